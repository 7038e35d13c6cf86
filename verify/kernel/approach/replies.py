"""Evidence that every mixed action of the opponent has a reply whose payoff is in the target.

The opponent's simplex is cut into cells, each with a reply for each corner. Inside a cell we reply by the same
weights. The payoff is then a mean of the terms checked here: its Bernstein coefficients.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.approach.games import Matrix
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS, Rational
from verify.kernel.matrices import means, read_distribution

Cell = list[list[Rational]]  # its corners


def whole_simplex(size: int) -> Cell:
    return [[mpq(i == j) for j in range(size)] for i in range(size)]


def split(cell: Cell, i: int, j: int, share: Rational) -> list[Cell]:
    """At share·corner i + (1 - share)·corner j, which takes the place of j, and of i."""
    point = [share * a + (1 - share) * b for a, b in zip(cell[i], cell[j], strict=True)]
    return [[point if k == moved else corner for k, corner in enumerate(cell)] for moved in (j, i)]


def require_replies(excess: Sequence[Matrix], subdivision: object) -> None:
    """Depth first: [i, j, share] splits a cell, and {"replies": [...]} settles it."""
    ours, theirs = len(excess[0]), len(excess[0][0])
    cells = [whole_simplex(theirs)]
    for step in fields.sequence(subdivision):
        if not cells:
            raise BadInput("replies: more steps than cells")
        cell = cells.pop()
        if isinstance(step, list):
            i, j, text = fields.sequence(step, 3, 3)
            share = fields.number(text, MAX_PLAYED_DIGITS)
            if fields.whole(i, 0, theirs - 1) == fields.whole(j, 0, theirs - 1) or not 0 < share < 1:
                raise BadInput("replies: a split needs a point inside an edge")
            cells += reversed(split(cell, i, j, share))
            continue
        listed = fields.sequence(fields.table(step, ["replies"])["replies"], theirs, theirs)
        replies = [read_distribution(reply, ours) for reply in listed]
        for matrix in excess:
            at_corner = [means(corner, matrix) for corner in cell]
            terms = [means(reply, at_corner) for reply in replies]
            if any(terms[v][w] + terms[w][v] > 0 for v, w in combinations_with_replacement(range(theirs), 2)):
                raise BadInput("replies: on some cell the payoff may leave the target")
    if cells:
        raise BadInput("replies: a cell is left over")
