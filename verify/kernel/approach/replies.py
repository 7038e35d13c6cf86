"""Evidence that every mixed action of the opponent has a reply whose payoff is in the target.

The opponent's simplex is cut into cells, each with a reply for each corner. Inside a cell we reply by the same
weights. The payoff is then a mean of the terms checked here: its Bernstein coefficients.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.approach.games import Matrix
from verify.kernel.errors import FalseRecord
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS, Rational
from verify.kernel.matrices import means, read_distribution

Cell = list[list[Rational]]  # its corners


def whole_simplex(size: int) -> Cell:
    return [[mpq(i == j) for j in range(size)] for i in range(size)]


def split(cell: Cell, i: int, j: int, share: Rational) -> list[Cell]:
    """The two cells in which share·corner i + (1 - share)·corner j takes the place of j, and of i."""
    point = [share * a + (1 - share) * b for a, b in zip(cell[i], cell[j], strict=True)]
    return [[point if k == moved else corner for k, corner in enumerate(cell)] for moved in (j, i)]


def require_replies(excess: Sequence[Matrix], subdivision: object) -> None:
    """Follow the subdivision, depth first: [i, j, share] splits a cell, and {"replies": [...]} settles it."""
    cells = [whole_simplex(len(excess[0][0]))]
    for step in fields.sequence(subdivision):
        if not cells:
            raise FalseRecord("replies: more steps than cells")
        cell = cells.pop()
        if isinstance(step, list):
            cells += reversed(_split_cell(cell, *fields.sequence(step, 3, 3)))
        else:
            _require_in_target(excess, cell, fields.table(step, ["replies"])["replies"])
    if cells:
        raise FalseRecord("replies: a cell is left over")


def _split_cell(cell: Cell, one_end: object, other_end: object, written_share: object) -> list[Cell]:
    share = fields.number(written_share, MAX_PLAYED_DIGITS)
    i, j = (fields.whole(end, 0, len(cell) - 1) for end in (one_end, other_end))
    if i == j or not 0 < share < 1:
        raise FalseRecord("replies: a split needs a point inside an edge")
    return split(cell, i, j, share)


def _require_in_target(excess: Sequence[Matrix], cell: Cell, listed: object) -> None:
    """With these replies to the cell's corners, no Bernstein coefficient is past any bound of the target."""
    corners = len(cell)
    replies = [read_distribution(reply, len(excess[0])) for reply in fields.sequence(listed, corners, corners)]
    for matrix in excess:
        at_corner = [means(corner, matrix) for corner in cell]
        past = [means(reply, at_corner) for reply in replies]  # [the reply's corner][the opponent's]
        if any(past[v][w] + past[w][v] > 0 for v, w in combinations_with_replacement(range(corners), 2)):
            raise FalseRecord("replies: on some cell the payoff may leave the target")
