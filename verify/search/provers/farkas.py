"""Combinations of literals and their products, and points that meet linear literals, by linear programming."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement, islice
from math import prod
from typing import Any, NamedTuple

from flint import fmpq_mpoly
from gmpy2 import mpq

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.kernel.exact.numbers import Rational
from verify.kernel.proof.polynomials import Literal, unknowns_of, write_polynomial
from verify.search import lp
from verify.search.provers.effort import Effort, Part

_MAX_PRODUCTS = 3_000
_MAX_PRODUCT_TERMS = 2_000
_MAX_ENTRIES = 400_000


class _Column(NamedTuple):
    """A part that the linear program may give a weight."""

    polynomial: fmpq_mpoly
    factors: tuple[int, ...] = ()
    square: fmpq_mpoly | None = None
    multiplier: fmpq_mpoly | None = None  # of the equality factors[0]


def combination(literals: Mapping[int, Literal], length: int, effort: Effort) -> list[Part] | None:
    """Parts that are products of at most `length` literals."""
    if not literals:
        return None
    columns = list(_columns(literals, length))
    entries = [{powers: from_flint(c) for powers, c in column.polynomial.terms()} for column in columns]
    is_strict = [
        column.square is None
        and column.multiplier is None
        and all(literals[i].relation != ">=" for i in column.factors)
        for column in columns
    ]
    useful = _cancellable(entries)
    if not any(is_strict[j] for j in useful):
        return None
    rows: dict[Any, dict[int, Rational]] = {}
    for k, j in enumerate(useful):
        for powers, value in entries[j].items():
            rows.setdefault(powers, {})[k] = value
    if len(rows) * len(useful) > _MAX_ENTRIES:
        return None
    objective = [mpq(is_strict[j]) for j in useful]
    normalising = {k: cost for k, cost in enumerate(objective) if cost}
    program = lp.Program(objective, [*rows.values(), normalising], [0] * len(rows) + [1], len(rows))
    weights = lp.solve(program, effort.deadline).x
    if not any(weights[k] for k in normalising):
        return None
    return [_part(columns[j], weight) for j, weight in zip(useful, weights, strict=True) if weight]


def _columns(literals: Mapping[int, Literal], length: int) -> Iterator[_Column]:
    ring = next(iter(literals.values())).polynomial.context()
    one, degrees = ring.constant(1), {i: x.polynomial.total_degree() for i, x in literals.items()}
    most = max(2, *degrees.values()) + (length > 2)
    signed = {i: x.polynomial for i, x in literals.items() if x.relation in (">=", ">")}
    columns = [_Column(one), *(_Column(polynomial, (i,)) for i, polynomial in signed.items())]
    present = {powers for x in literals.values() for powers in x.polynomial.monoms() if sum(powers) > 1}
    for count in range(2, length + 1):
        short = [i for i, polynomial in signed.items() if degrees[i] < most]
        for factors in islice(combinations_with_replacement(short, count), _MAX_PRODUCTS):
            if sum(degrees[i] for i in factors) <= most and prod(len(signed[i]) for i in factors) <= _MAX_PRODUCT_TERMS:
                product = prod((signed[i] for i in factors), start=one)
                if not present.isdisjoint(product.monoms()) or any(degrees[i] > 1 for i in factors):
                    columns.append(_Column(product, factors))
    unknowns = sorted({k for x in literals.values() for k in unknowns_of(x.polynomial)})
    for i, (polynomial, relation) in literals.items():
        if relation == "!=" and (polynomial.is_constant() or (length > 1 and len(polynomial) <= 20)):
            columns.append(_Column(polynomial * polynomial, (i,)))
        if relation == "==":
            multipliers = [one, *map(ring.gen, unknowns)] if length > 1 and degrees[i] < most else [one]
            columns += [_Column(m * sign * polynomial, (i,), None, m * sign) for m in multipliers for sign in (1, -1)]
    yield from columns
    monomials = dict.fromkeys(powers for column in columns for powers in column.polynomial.monoms())
    for powers in monomials:
        if any(powers) and not any(power % 2 for power in powers):
            root = ring.term(1, [power // 2 for power in powers])
            yield _Column(root * root, (), root)


def _cancellable(entries: list[dict[Any, Rational]]) -> list[int]:
    """Drop columns with a term that no other column can cancel, until none is left to drop."""
    signs = [[(powers, value > 0) for powers, value in column.items()] for column in entries]
    kept = list(range(len(entries)))
    while True:
        counts = Counter(sign for j in kept for sign in signs[j])
        still = [j for j in kept if all((powers, not up) in counts for powers, up in signs[j])]
        if len(still) == len(kept):
            return kept
        kept = still


def _part(column: _Column, weight: Rational) -> Part:
    if column.multiplier is not None:
        return {
            "equality": column.factors[0],
            "multiplier": write_polynomial(column.multiplier * to_flint(weight)),
        }
    part: Part = {"weight": str(weight), "factors": list(column.factors)}
    return part if column.square is None else part | {"square": write_polynomial(column.square)}


def affine(polynomial: fmpq_mpoly) -> tuple[dict[int, Rational], Rational]:
    """The coefficient of each unknown, and the constant."""
    slopes = {powers.index(1) if any(powers) else -1: from_flint(c) for powers, c in polynomial.terms()}
    constant = slopes.pop(-1, mpq(0))
    return slopes, constant


def linear_point(literals: Mapping[int, Literal], effort: Effort) -> dict[int, Rational] | None:
    """A point that meets the linear literals, with as much room as it can in the strict ones."""
    linear = [x for x in literals.values() if x.polynomial.total_degree() == 1 and x.relation != "!="]
    linear.sort(key=lambda x: x.relation != "==")
    unknowns = sorted({k for x in linear for k in unknowns_of(x.polynomial)})
    column, room = {k: 2 * i for i, k in enumerate(unknowns)}, 2 * len(unknowns)
    rows, bounds = [], []
    for polynomial, relation in linear:
        slopes, constant = affine(polynomial)
        row = {column[k] + side: slope if side else -slope for k, slope in slopes.items() for side in (0, 1)}
        rows.append(row | {room: max(map(abs, slopes.values()))} if relation == ">" else row)
        bounds.append(constant)
    equalities = sum(x.relation == "==" for x in linear)
    solution = lp.solve(lp.Program([0] * room + [1], [*rows, {room: 1}], [*bounds, 1], equalities), effort.deadline)
    return {k: solution.x[j] - solution.x[j + 1] for k, j in column.items()} if solution.x else None
