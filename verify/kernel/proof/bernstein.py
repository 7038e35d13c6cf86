"""A polynomial is non-negative wherever its unknowns are, if after subdivision no coefficient is negative.

For a form on a simplex, those are its Bernstein coefficients on each cell, up to positive factors.
"""

from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly

from verify.kernel import fields
from verify.kernel.algebraic.numbers import read_rational
from verify.kernel.errors import BadInput
from verify.kernel.proof.polynomials import composed


def halves(form: fmpq_mpoly, i: int, j: int, share: fmpq) -> list[fmpq_mpoly]:
    """The two cells in which share·eᵢ + (1 - share)·eⱼ takes the place of eⱼ, and of eᵢ."""
    cells = []
    for kept, moved, weight in ((i, j, share), (j, i, 1 - share)):
        t = list(form.context().gens())
        t[kept], t[moved] = t[kept] + weight * t[moved], (1 - weight) * t[moved]
        cells.append(composed(form, t))
    return cells


def is_symmetric(form: fmpq_mpoly, i: int, j: int) -> bool:
    t = list(form.context().gens())
    t[i], t[j] = t[j], t[i]
    return bool(form.compose(*t) == form)


def descending(form: fmpq_mpoly, unknowns: Sequence[int]) -> fmpq_mpoly:
    """The one cell in which these unknowns are in descending order."""
    t, tail = list(form.context().gens()), form.context().constant(0)
    for rank, unknown in reversed(list(enumerate(unknowns, 1))):
        t[unknown] = tail = tail + t[unknown] / rank
    return composed(form, t)


def require_nonnegative(form: fmpq_mpoly, subdivision: object) -> None:
    """The steps are in depth-first order: null for a leaf, [i, j, share], or {"symmetric": unknowns}."""
    last, cells = form.context().nvars() - 1, [form]
    for step in fields.sequence(subdivision):
        if not cells:
            raise BadInput("bernstein: more steps than cells")
        cell = cells.pop()
        if step is None:
            if any(coefficient < 0 for coefficient in cell.coeffs()):
                raise BadInput("bernstein: a cell has a negative coefficient")
            continue
        if isinstance(step, dict):
            listed = fields.sequence(fields.table(step, ["symmetric"])["symmetric"], 2)
            unknowns = [fields.whole(unknown, 0, last) for unknown in listed]
            if len(set(unknowns)) < len(unknowns) or not all(is_symmetric(cell, unknowns[0], j) for j in unknowns):
                raise BadInput("bernstein: the form is not symmetric in those unknowns")
            cells.append(descending(cell, unknowns))
        else:
            i, j, share = fields.sequence(step, 3, 3)
            if fields.whole(i, 0, last) == fields.whole(j, 0, last) or not 0 < read_rational(share) < 1:
                raise BadInput("bernstein: a split needs a point inside an edge")
            cells += reversed(halves(cell, i, j, read_rational(share)))
    if cells:
        raise BadInput("bernstein: a cell is left over")
