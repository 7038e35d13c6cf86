"""A polynomial is non-negative wherever its unknowns are, if after subdivision no coefficient is negative.

For a form on a simplex, those are its Bernstein coefficients on each cell, up to positive factors.
"""

from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly

from verify.kernel import fields
from verify.kernel.algebraic.numbers import read_rational
from verify.kernel.errors import FalseRecord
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
    """Whether swapping the two unknowns leaves the form as it is."""
    t = list(form.context().gens())
    t[i], t[j] = t[j], t[i]
    return bool(form.compose(*t) == form)


def descending(form: fmpq_mpoly, unknowns: Sequence[int]) -> fmpq_mpoly:
    """The one cell in which these unknowns are in descending order."""
    t, tail = list(form.context().gens()), form.context().constant(0)
    for rank, unknown in reversed(list(enumerate(unknowns, 1))):
        tail = tail + t[unknown] / rank
        t[unknown] = tail
    return composed(form, t)


def require_nonnegative(form: fmpq_mpoly, subdivision: object) -> None:
    """Follow the subdivision, depth first: null settles a cell, {"symmetric": unknowns} sorts it, a list splits it."""
    cells = [form]
    for step in fields.sequence(subdivision):
        if not cells:
            raise FalseRecord("bernstein: more steps than cells")
        cell = cells.pop()
        if step is None:
            if any(coefficient < 0 for coefficient in cell.coeffs()):
                raise FalseRecord("bernstein: a cell has a negative coefficient")
        elif isinstance(step, dict):
            cells.append(_sorted_cell(cell, fields.table(step, ["symmetric"])["symmetric"]))
        else:
            cells += reversed(_split_cell(cell, *fields.sequence(step, 3, 3)))
    if cells:
        raise FalseRecord("bernstein: a cell is left over")


def _sorted_cell(cell: fmpq_mpoly, listed: object) -> fmpq_mpoly:
    unknowns = [_read_unknown(unknown, cell) for unknown in fields.sequence(listed, 2)]
    if len(set(unknowns)) < len(unknowns) or not all(is_symmetric(cell, unknowns[0], j) for j in unknowns):
        raise FalseRecord("bernstein: the form is not symmetric in those unknowns")
    return descending(cell, unknowns)


def _split_cell(cell: fmpq_mpoly, one_end: object, other_end: object, written_share: object) -> list[fmpq_mpoly]:
    i, j, share = _read_unknown(one_end, cell), _read_unknown(other_end, cell), read_rational(written_share)
    if i == j or not 0 < share < 1:
        raise FalseRecord("bernstein: a split needs a point inside an edge")
    return halves(cell, i, j, share)


def _read_unknown(position: object, form: fmpq_mpoly) -> int:
    return fields.whole(position, 0, form.context().nvars() - 1)
