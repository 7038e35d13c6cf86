"""What the searches share: how well a pattern did at each size, and which bettors are worth listing."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Protocol, cast

import numpy
from numpy.typing import NDArray

from verify.games.audit.bets import Bets, Floats, Wholes
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.tallies.cells import CELLS, SHAPE_UNIT
from verify.kernel.tallies.codes import GREATEST_SIZE, LEAST_SIZE, Size
from verify.kernel.tallies.family import Pattern, Shape
from verify.kernel.tallies.records import Listing
from verify.kernel.tallies.rows import FORECAST
from verify.kernel.tallies.selections import Category, Condition, EachLabel, Linear, Rule, Selection, nearest_float

_SIZES_OF_A_FINDING = 4


class Scored(NamedTuple):
    """The log of one pattern's weighted capital, at each of several sizes."""

    pattern: Pattern
    positions: Wholes  # of the sizes
    logs: Floats

    @property
    def log(self) -> float:
        return log_sum(self.logs)

    def best(self, count: int) -> "Scored":
        kept = numpy.argsort(-self.logs, kind="stable")[:count]
        return Scored(self.pattern, self.positions[kept], self.logs[kept])


class Fit(NamedTuple):
    """The bettors that one record lists, strongest first."""

    scored: Sequence[Scored]
    until: int | None  # the last step that it holds; None for all the rows

    @property
    def log(self) -> float:
        return log_sum(numpy.concatenate([x.logs for x in self.scored]))

    def listings(self) -> list[Listing]:
        return [Listing(x.pattern, list(map(Size, x.positions.tolist()))) for x in self.scored]


class Curve(NamedTuple):
    """The log of some bettors' weighted capitals after certain steps."""

    steps: Wholes
    logs: Floats


class Model(Protocol):
    """The bettors of one way."""

    def fit(self, until: int | None = None) -> Fit: ...

    def curve(self, fits: Sequence[Fit]) -> Curve:
        """Of these fits' bettors, and some that may have done well for a while."""


def sums_by(keys: NDArray[numpy.integer], values: Floats, length: int = 0) -> Floats:
    """The sum of the values with each key."""
    return numpy.bincount(keys, values, length).astype(float, copy=False)


def log_of(number: Rational) -> float:
    return math.log(int(number.numerator)) - math.log(int(number.denominator))


def log_sum(logs: Floats) -> float:
    return float(numpy.logaddexp.reduce(logs)) if len(logs) else -math.inf


def size_values(positions: Wholes) -> Floats:
    return numpy.ldexp(1 + positions % 4 / 4, positions // 4)


def size_logs(positions: Wholes) -> Floats:
    return _size_logs()[positions // 4 - LEAST_SIZE // 4]


@cache
def _size_logs() -> Floats:
    return numpy.array([log_of(Size(position).weight) for position in range(LEAST_SIZE, GREATEST_SIZE, 4)])


def shape_values(shape: Shape, sign: int, cells: Wholes) -> Floats:
    """The kernel works out each cell's value once, and only for the cells that occur."""
    known = _known_values(shape, sign)
    for cell in numpy.flatnonzero(numpy.isnan(known) & (numpy.bincount(cells, minlength=CELLS) > 0)).tolist():
        known[cell] = shape.at(cell, sign) / SHAPE_UNIT
    return known[cells]


@cache
def _known_values(shape: Shape, sign: int) -> Floats:
    return numpy.full(CELLS, numpy.nan)


def listed(scored: Sequence[Scored], most: int, findings: Sequence[Scored], until: int | None) -> Fit:
    """The bettors that add most to the sum, and enough of each finding's to certify it."""
    logs = numpy.sort(numpy.concatenate([x.logs for x in scored]))[::-1]
    least = max(logs[:most][-1], log_sum(logs) - math.log(25 * most))
    counts = {x.pattern: int(numpy.count_nonzero(x.logs >= min(least, logs[0]))) for x in scored}
    for finding in findings:
        counts[finding.pattern] = max(counts.get(finding.pattern, 0), _SIZES_OF_A_FINDING)
    by_pattern = {x.pattern: x for x in (*scored, *findings)}
    kept = [by_pattern[pattern].best(min(count, most)) for pattern, count in counts.items() if count]
    return Fit(sorted(kept, key=lambda x: -x.log), until)


def levels(selection: Selection, bets: Bets) -> Wholes:
    """The kernel's levels, for all the rows at once."""
    if isinstance(selection, Rule):
        met = [_met(condition, bets) for condition in selection.conditions]
        chosen = (met[0] * met[1] < 0) if selection.is_exclusive else numpy.min(met, axis=0) > 0
        return numpy.where(chosen, 1, -1 if selection.is_contrast else 0)
    if isinstance(selection, Linear):
        numbers, edges = bets.numbers(selection.column), selection.edges
        return numpy.where(numpy.isnan(numbers), 0, 2 * numpy.searchsorted(edges, numbers, side="right") - len(edges))
    if isinstance(selection, EachLabel):
        codes, labels = bets.labelled(selection.column)
        return numpy.array(list(map(dict(selection.by_label).__getitem__, labels)), numpy.int64)[codes]
    return numpy.ones(len(bets), numpy.int64)


def _met(condition: Condition, bets: Bets) -> numpy.typing.NDArray[numpy.int8]:
    """1 where it holds, -1 where its opposite does, and 0 where a number is missing."""
    if isinstance(condition, Category):
        codes, labels = bets.labelled(condition.column)
        holds = (codes == labels.index(condition.label)) == condition.is_equal
        return cast(numpy.typing.NDArray[numpy.int8], numpy.subtract(holds, ~holds, dtype=numpy.int8))
    if condition.column == FORECAST:
        above = bets.units >= int(condition.value * GRID)
        below = ~above
    else:
        numbers, threshold = bets.numbers(condition.column), nearest_float(condition.value)
        above, below = numbers >= threshold, numbers < threshold
    return numpy.subtract(*((above, below) if condition.holds_above else (below, above)), dtype=numpy.int8)
