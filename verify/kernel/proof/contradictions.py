"""Evidence that polynomial literals cannot all hold.

A combination is a sum of parts that is identically 0, although no part is negative and one is positive.
An identity, Farkas multipliers, a sum of squares and a Bernstein subdivision are each a choice of parts.
"""

import operator
from collections.abc import Sequence
from typing import Any

from flint import fmpq, fmpq_mpoly

from verify.kernel import fields
from verify.kernel.algebraic.numbers import Exact, read_rational, value_at, value_of
from verify.kernel.algebraic.roots import sign_samples
from verify.kernel.errors import BadInput
from verify.kernel.proof import bernstein
from verify.kernel.proof.polynomials import (
    MAX_ATOMS,
    Literal,
    System,
    composed,
    in_one_unknown,
    read_polynomial,
    ring_of,
    times,
)

RELATIONS = {">=": operator.ge, ">": operator.gt, "==": operator.eq, "!=": operator.ne}


def require_combination(system: System, parts: object) -> None:
    total, has_positive = system.ring.constant(0), False
    for part in fields.sequence(parts):
        if "equality" in fields.mapping(part):
            fields.table(part, ["equality", "multiplier"])
            zero = system.literal(part["equality"], "==").polynomial
            total += times(zero, read_polynomial(part["multiplier"], system.ring))
        else:
            value, is_positive = _nonnegative_part(system, part)
            total, has_positive = total + value, has_positive or is_positive
    if not total.is_zero():
        raise BadInput("combination: the parts do not sum to 0")
    if not has_positive:
        raise BadInput("combination: no part is sure to be positive")


def _nonnegative_part(system: System, part: dict[str, Any]) -> tuple[fmpq_mpoly, bool]:
    fields.table(part, ["weight", "factors"], ["square", "gram", "bernstein"])
    value, is_positive = system.ring.constant(_positive(part["weight"])), len(part) == 2
    for position in fields.sequence(part["factors"], 0, 256):
        factor, relation = system.literal(position, ">=", ">", "!=")
        value = times(value, times(factor, factor) if relation == "!=" else factor)
        is_positive = is_positive and relation != ">="
    if "square" in part:
        root = read_polynomial(part["square"], system.ring)
        value = times(value, times(root, root))
    if "gram" in part:
        value = times(value, _sum_of_squares(system, part["gram"]))
    if "bernstein" in part:
        value = times(value, _bernstein_form(system, part["bernstein"]))
    return value, is_positive


def _positive(value: object) -> fmpq:
    if (number := read_rational(value)) <= 0:
        raise BadInput("combination: a weight is not positive")
    return number


def _sum_of_squares(system: System, gram: object) -> fmpq_mpoly:
    """zᵀQz, for the basis z and the symmetric Q whose lower triangle is given."""
    entry = fields.table(gram, ["basis", "matrix"])
    basis = [read_polynomial(z, system.ring) for z in fields.sequence(entry["basis"], 1, 500)]
    rows = fields.sequence(entry["matrix"], len(basis), len(basis))
    lower = [list(map(read_rational, fields.sequence(row, i + 1, i + 1))) for i, row in enumerate(rows)]
    if not is_semidefinite(lower):
        raise BadInput("gram: the matrix is not positive semidefinite")
    total = system.ring.constant(0)
    for i, row in enumerate(lower):
        total += times(basis[i], sum((2 * q * z for q, z in zip(row[:i], basis, strict=False)), row[i] * basis[i]))
    return total


def is_semidefinite(lower: Sequence[Sequence[fmpq]]) -> bool:
    """By completing the square in the last unknown, again and again."""
    rows = [list(row) for row in lower]
    while rows:
        *column, pivot = rows.pop()
        if pivot < 0 or (pivot == 0 and any(column)):
            return False
        for i, entry in enumerate(column):
            if entry:
                ratio = entry / pivot
                rows[i] = [value - ratio * other for value, other in zip(rows[i], column, strict=False)]
    return True


def _bernstein_form(system: System, evidence: object) -> fmpq_mpoly:
    """A form that is non-negative for non-negative unknowns, at positive multiples of literals (null: of 1)."""
    entry = fields.table(evidence, ["at", "form", "subdivision"])
    at = []
    for pair in fields.sequence(entry["at"], 1, MAX_ATOMS):
        weight, position = fields.sequence(pair, 2, 2)
        base = system.ring.constant(1) if position is None else system.literal(position, ">=", ">").polynomial
        at.append(_positive(weight) * base)
    form = read_polynomial(entry["form"], ring_of(len(at)))
    bernstein.require_nonnegative(form, entry["subdivision"])
    return composed(form, at)


def solutions_in_one_unknown(literals: Sequence[Literal], unknown: int) -> list[Exact]:
    """Empty only if there is no real solution."""
    polynomials = [in_one_unknown(literal.polynomial, unknown) for literal in literals]
    return [
        value_of(root)
        for root in sign_samples(polynomials)
        if all(RELATIONS[x.relation](value_at(q, root), 0) for x, q in zip(literals, polynomials, strict=True))
    ]


def require_no_root(system: System, evidence: object) -> None:
    entry = fields.table(evidence, ["unknown", "literals"])
    literals = [system.literal(position, *RELATIONS) for position in fields.sequence(entry["literals"])]
    if solutions_in_one_unknown(literals, fields.whole(entry["unknown"], 0, len(system.atoms) - 1)):
        raise BadInput("roots: the literals have a solution")
