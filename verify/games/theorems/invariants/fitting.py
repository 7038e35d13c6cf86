"""Conditions that every simulated play meets: equalities, and bounds with no room to spare."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product

import numpy as np
from gmpy2 import mpq

from verify.games.theorems.invariants.samples import TOLERANCE, columns, holds_at
from verify.games.theorems.invariants.templates import (
    Guess,
    Monomial,
    Quantity,
    degree_of,
    monomials,
    position_of_rounds,
    reads_state,
)
from verify.kernel.exact.numbers import Rational
from verify.search.counterexamples.estimates import Array
from verify.search.simple_fractions import simplest_between

_ROWS_FOR_EQUALITIES = 2_000
_MAX_DENOMINATOR = 10_000
_MAX_COMPARED = 60  # monomials that are compared in pairs
_MAX_GROWTH = 1.4
_ROOM = 0.15  # a bound that plays only approach is sought this far beyond them


def _fraction(value: float, largest_denominator: int = _MAX_DENOMINATOR) -> Rational:
    return mpq(Fraction(value).limit_denominator(largest_denominator))


def equalities(quantities: Sequence[Quantity], reached: Array) -> Iterator[Guess]:
    """One for each monomial that is a combination of earlier ones, unless that follows from a factor's being one."""
    values = reached[:: max(1, len(reached) // _ROWS_FOR_EQUALITIES)]
    every = monomials(quantities, 3)
    table = columns(every, values)
    table /= abs(table).max(axis=1, keepdims=True)
    lengths = np.linalg.norm(table, axis=0)
    table /= np.where(lengths > 0, lengths, 1)
    independent: list[int] = []
    dependent: list[Monomial] = []
    basis = np.empty((len(table), 0))
    for j, monomial in enumerate(every):
        if any(all(monomial.count(i) >= factor.count(i) for i in factor) for factor in dependent):
            continue
        rest = table[:, j] - basis @ (basis.T @ table[:, j])
        rest -= basis @ (basis.T @ rest)  # once more, for what rounding left
        if (length := np.linalg.norm(rest)) > TOLERANCE:
            independent.append(j)
            basis = np.column_stack([basis, rest / length])
            continue
        dependent.append(monomial)
        weights = np.linalg.lstsq(table[:, independent], table[:, j])[0] * lengths[j] / lengths[independent]
        combination = {every[k]: _fraction(weight) for k, weight in zip(independent, weights, strict=True)}
        if holds_at(guess := Guess.of(combination | {monomial: -1}, "=="), reached).all():
            yield guess


def _is_mild(quantities: Sequence[Quantity], reached: Array) -> Array:
    """Which states come early, and have no extreme parameter. A true bound shows in these already."""
    played = reached[:, position_of_rounds(quantities)]
    sizes = abs(reached[:, [x.role == "parameter" for x in quantities]])
    low, high = np.quantile(sizes, [0.15, 0.85], axis=0) if sizes.size else (0, 0)
    return np.asarray((played <= played.max() / 2) & ((low <= sizes) & (sizes <= high)).all(axis=1))


def _ceilings(most: float, most_mild: float) -> list[Rational]:
    """Simple numbers to bound values with these maxima. None if longer or wilder plays would go on raising them."""
    exact = _fraction(most, 1000)
    if abs(exact - most_mild) < TOLERANCE > abs(exact - most):
        return [exact]
    if most <= TOLERANCE:
        return [mpq(0)]
    if most > _MAX_GROWTH * most_mild:
        return []
    unit = mpq(10) ** int(np.floor(np.log10(most)))
    rounded = next(step * unit for step in (1, 2, 5, 10) if step * unit >= most - TOLERANCE)
    return [simplest_between(mpq(most * (1 - TOLERANCE)), mpq(most * (1 + _ROOM))), rounded]


def _multiples_above(bounded: Array, unit: Array, is_mild: Array) -> list[Rational]:
    """Simple numbers c with bounded <= c * unit throughout."""
    is_positive = unit > TOLERANCE
    if unit.min() < -TOLERANCE or not is_positive.any() or (bounded[~is_positive] > TOLERANCE**0.5).any():
        return []
    ratios = bounded[is_positive] / unit[is_positive]
    return _ceilings(float(ratios.max()), float(ratios[is_mild[is_positive]].max(initial=ratios.min())))


def bounds(quantities: Sequence[Quantity], reached: Array) -> Iterator[Guess]:
    """Of each state variable, and of its change since the opening, by parameters and the number of rounds."""
    units = [x for x in monomials(quantities, 2) if not reads_state(x, quantities)][:_MAX_COMPARED]
    table = columns(units, reached)
    column = dict(zip(units, table.T, strict=True))
    rounds = position_of_rounds(quantities)
    at_opening, is_mild = reached[:, rounds] == 0, _is_mild(quantities, reached)
    for i, sign in product(_of_state(quantities), (-1, 1)):
        values = sign * reached[:, i]
        if values.max() < 0:
            yield Guess.of({(i,): -sign}, "<")
        origins: list[tuple[Monomial, Rational]] = [((), mpq(0))]
        for unit in units:
            if (c := _proportion(values[at_opening], column[unit][at_opening])) and rounds not in unit:
                origins.append((unit, c))
        for (origin, start), unit in product(origins, units):
            for c in _multiples_above(values - float(start) * column[origin], column[unit], is_mild):
                yield Guess.of({(i,): -sign, origin: start} | {unit: c + start * (unit == origin)})


def _proportion(values: Array, unit: Array) -> Rational | None:
    """The c with values = c * unit throughout."""
    c = _fraction(float(values @ unit / (unit @ unit or 1)))
    return c if np.allclose(values, float(c) * unit) else None


def comparisons(quantities: Sequence[Quantity], reached: Array) -> Iterator[Guess]:
    """Of one monomial with another, and of the sum or difference of two variables with a constant or the rounds."""
    every = monomials(quantities, 2)[:_MAX_COMPARED]
    column = dict(zip(every, np.ascontiguousarray(columns(every, reached).T), strict=True))
    state, is_mild = _of_state(quantities), _is_mild(quantities, reached)
    clocks: list[Monomial] = [(), (position_of_rounds(quantities),)]
    for (i, j), a, b, unit in product(combinations(state[:8], 2), (-1, 1), (-1, 1), clocks):
        for c in _multiples_above(a * reached[:, i] + b * reached[:, j], columns([unit], reached)[:, 0], is_mild):
            yield Guess.of({(i,): -a, (j,): -b, unit: c})
    units = [x for x in every if column[x].min() >= -TOLERANCE]
    pairs = [(x, unit) for x, unit in product(every, units) if set(x).isdisjoint(unit) and reads_state(x, quantities)]
    for monomial, unit in sorted(pairs, key=lambda pair: degree_of(pair[0] + pair[1], quantities)):
        for sign in (1,) if monomial in units else (1, -1):
            for c in _multiples_above(sign * column[monomial], column[unit], is_mild):
                yield Guess.of({monomial: -sign, unit: c})


def _of_state(quantities: Sequence[Quantity]) -> list[int]:
    return [i for i, x in enumerate(quantities) if x.role == "state"]
