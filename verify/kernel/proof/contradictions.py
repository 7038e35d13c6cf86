"""Evidence that polynomial literals cannot all hold.

A combination is a sum of parts that is identically 0, although no part is negative and one is positive.
An identity, Farkas multipliers, a sum of squares and a Bernstein subdivision are each a choice of parts.
"""

import operator
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.kernel import fields
from verify.kernel.algebraic.numbers import Exact, read_rational, value_at, value_of
from verify.kernel.algebraic.roots import sign_samples
from verify.kernel.errors import FalseRecord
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
from verify.kernel.referee import Record

RELATIONS = {">=": operator.ge, ">": operator.gt, "==": operator.eq, "!=": operator.ne}
MAX_FACTORS = 256
MAX_GRAM_ROWS = 500


class Part(NamedTuple):
    """A polynomial that is not negative wherever the literals hold."""

    polynomial: fmpq_mpoly
    is_positive: bool


def require_combination(system: System, parts: object) -> None:
    """The parts sum to 0, and one of them is positive."""
    total, has_positive = system.ring.constant(0), False
    for entry in map(fields.mapping, fields.sequence(parts)):
        part = _zero_part(system, entry) if "equality" in entry else _nonnegative_part(system, entry)
        total += part.polynomial
        has_positive = has_positive or part.is_positive
    if not total.is_zero():
        raise FalseRecord("the parts do not sum to 0")
    if not has_positive:
        raise FalseRecord("no part is sure to be positive")


def _zero_part(system: System, entry: Record) -> Part:
    """Any multiple of a literal that is 0."""
    fields.table(entry, ["equality", "multiplier"])
    zero = system.literal(entry["equality"], "==").polynomial
    return Part(times(zero, read_polynomial(entry["multiplier"], system.ring)), is_positive=False)


def _nonnegative_part(system: System, entry: Record) -> Part:
    """A positive weight times literals, and perhaps times a square, a sum of squares or a Bernstein form."""
    fields.table(entry, ["weight", "factors"], ["square", "gram", "bernstein"])
    product = system.ring.constant(_positive(entry["weight"]))
    is_positive = entry.keys() == {"weight", "factors"}  # each of the other three may be 0
    for position in fields.sequence(entry["factors"], 0, MAX_FACTORS):
        factor, relation = system.literal(position, ">=", ">", "!=")
        product = times(product, times(factor, factor) if relation == "!=" else factor)
        is_positive = is_positive and relation != ">="
    if "square" in entry:
        root = read_polynomial(entry["square"], system.ring)
        product = times(product, times(root, root))
    if "gram" in entry:
        product = times(product, _sum_of_squares(system, entry["gram"]))
    if "bernstein" in entry:
        product = times(product, _bernstein_form(system, entry["bernstein"]))
    return Part(product, is_positive)


def _positive(value: object) -> fmpq:
    weight = read_rational(value)
    if weight <= 0:
        raise FalseRecord("a weight is not positive")
    return weight


def _sum_of_squares(system: System, gram: object) -> fmpq_mpoly:
    """zᵀQz, for the basis z and the symmetric Q whose lower triangle is given."""
    entry = fields.table(gram, ["basis", "matrix"])
    basis = [read_polynomial(z, system.ring) for z in fields.sequence(entry["basis"], 1, MAX_GRAM_ROWS)]
    rows = fields.sequence(entry["matrix"], len(basis), len(basis))
    lower = [list(map(read_rational, fields.sequence(row, i + 1, i + 1))) for i, row in enumerate(rows)]
    if not is_semidefinite(lower):
        raise FalseRecord("gram: the matrix is not positive semidefinite")
    total = system.ring.constant(0)
    for i, row in enumerate(lower):
        below_diagonal = (2 * q * z for q, z in zip(row[:i], basis, strict=False))
        total += times(basis[i], sum(below_diagonal, row[i] * basis[i]))
    return total


def is_semidefinite(lower: Sequence[Sequence[fmpq]]) -> bool:
    """Whether the symmetric matrix is positive semidefinite: complete the square in the last unknown, repeatedly."""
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
    """Some values of the unknown that meet every literal. There are none only if no real number does."""
    polynomials = [in_one_unknown(literal.polynomial, unknown) for literal in literals]
    return [
        value_of(root)
        for root in sign_samples(polynomials)
        if all(RELATIONS[x.relation](value_at(q, root), 0) for x, q in zip(literals, polynomials, strict=True))
    ]


def require_no_root(system: System, evidence: object) -> None:
    """The listed literals are in one unknown, and no real number meets them all."""
    entry = fields.table(evidence, ["unknown", "literals"])
    literals = [system.literal(position, *RELATIONS) for position in fields.sequence(entry["literals"])]
    if solutions_in_one_unknown(literals, fields.whole(entry["unknown"], 0, len(system.atoms) - 1)):
        raise FalseRecord("the literals have a solution")
