"""A table of quantiles as rows to bet on: one for each level of each task, and one for each of its intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from verify.games.audit.bets import AuditedTable, Bets, Forecaster, Mask, Settings
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.referee import Statement
from verify.kernel.tallies.quantiles import QUANTILE
from verify.kernel.tallies.records import LevelCount
from verify.tables.long.quantiles import QuantileTable


class Interval(NamedTuple):
    """The positions of its two levels, and the probability between them."""

    lower: int
    upper: int
    width: Rational


def intervals_of(levels: Sequence[Rational]) -> list[Interval]:
    """The central ones, narrowest first. With none, the one from the lowest level to the highest."""
    places = {level: place for place, level in enumerate(levels)}
    pairs = [(places[x], places[1 - x]) for x in reversed(levels) if 2 * x < 1 and 1 - x in places]
    return [Interval(i, j, levels[j] - levels[i]) for i, j in pairs or [(0, len(levels) - 1)] if i < j]


def in_units(probability: Rational) -> int:
    """Within one unit, and 0 or GRID only where that is exact."""
    return max(int(probability * GRID // 1), int(probability > 0))


class AuditedQuantiles(AuditedTable):
    """A table of quantiles with the settings of its audit. Its `table` has a row for each task."""

    def __init__(self, read: QuantileTable, settings: Settings, *, as_if_ordered: bool = False) -> None:
        self.read, self.levels, self.intervals = read, list(read.levels), intervals_of(read.levels)
        super().__init__(read.tasks, settings, as_if_ordered=as_if_ordered)

    def _leak(self) -> None:
        """Numbers may well rise or fall with time."""

    def statement(self) -> Statement:
        statement = {key: value for key, value in super().statement().items() if key != "outcomes"}
        return statement | {"kind": "quantiles", "levels": list(map(str, self.levels)), "given": list(self.read.models)}


class QuantileForecaster(Forecaster):
    """One model's quantiles. Its `rows` and `scored` are tasks, and so are the `rows` of its bets."""

    audited: AuditedQuantiles

    def __init__(self, audited: AuditedQuantiles, position: int, *, without_blanks: bool = False) -> None:
        self.audited, self.position, self._bets = audited, position, {}
        self.quantiles, self.observed = audited.read.quantiles[audited.read.models[position]], audited.read.observed
        is_given, self.is_blank = ~numpy.isnan(self.quantiles).all(axis=1), numpy.isnan(self.observed)
        self._drops_blanks = without_blanks or audited.table.options.blank_outcomes == "ignore"
        self.scored = numpy.flatnonzero(is_given & ~self.is_blank)
        self.rows = self.scored if self._drops_blanks else numpy.flatnonzero(is_given)

    def _read(self, target: int) -> Bets:
        """Every comparison is strict, so a tie and a blank are neither won nor lost."""
        y, q, intervals = self.observed, self.quantiles.T, self.audited.intervals
        if target == QUANTILE:
            return self._bets_on(target, self.audited.levels, ~numpy.isnan(q), wins=y < q, losses=y > q)
        lower, upper = q[[x.lower for x in intervals]], q[[x.upper for x in intervals]]
        is_given, widths = ~numpy.isnan(lower) & ~numpy.isnan(upper), [x.width for x in intervals]
        return self._bets_on(target, widths, is_given, wins=(lower < y) & (y < upper), losses=(y < lower) | (y > upper))

    def _bets_on(self, target: int, said: Sequence[Rational], is_given: Mask, wins: Mask, losses: Mask) -> Bets:
        """Each array is by probability, then by task."""
        places, tasks = numpy.nonzero(is_given & ~self.is_blank if self._drops_blanks else is_given)
        units = numpy.array(list(map(in_units, said)), numpy.int64)[places]
        won, lost = (x[places, tasks].astype(numpy.int64) for x in (wins, losses))
        return Bets(target, tasks, units, won, lost, None, 1, self.audited.columns)

    def by_level(self, tasks: Mask | None = None) -> list[LevelCount]:
        """Of these tasks, or of all."""
        y, q = (self.observed, self.quantiles) if tasks is None else (self.observed[tasks], self.quantiles[tasks])
        counts = [
            x.sum(axis=0).tolist() for x in (~numpy.isnan(q) & ~numpy.isnan(y)[:, None], y[:, None] < q, y[:, None] > q)
        ]
        return list(map(LevelCount, *counts))
