"""Counts forecasts and outcomes for a reliability diagram, as a game is played."""

import random
from collections import defaultdict

from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.cells import cell_of
from verify.results.bands import Totals

_NARROW_BINS = 2_000
_ALL_COUNTED = 20_000


class RowSample:
    """Which rows a diagram counts: all at first, then a thinning sample. Gaps are random, as data cycle."""

    def __init__(self) -> None:
        self.next, self._last, self._chance = 1, 0, random.Random(0)

    def take(self) -> int:
        """How many rows the one at `next` stands for."""
        weight, self._last = self.next - self._last, self.next
        self.next += 1
        if self._last >= _ALL_COUNTED:
            self.next += self._chance.randint(0, 2 * (self._last // _ALL_COUNTED))
        return weight

    @property
    def remark(self) -> str:
        return f"Past {_ALL_COUNTED:,} rows, the counts are estimated from a sample." * (self._last > _ALL_COUNTED)


class RowCounts:
    """One forecaster's rows. With more than two outcomes, it counts the likeliest one of each row."""

    def __init__(self, is_mean: bool) -> None:
        self._is_mean = is_mean
        self._sums: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(Totals._fields))

    def add(self, p: Forecast, y: Outcome, weight: int) -> None:
        if len(p) == 2:
            units, happened = p[1], float(y)
        else:
            happened = float(p.index(units := max(p)) == y)
        whole = units if type(units) is int else int(units // 1)
        # Means may keep to a small part of their range, wherever that is.
        sums, said = self._sums[whole * _NARROW_BINS // GRID if self._is_mean else cell_of(whole)], whole / GRID
        sums[0] += weight
        sums[1] += weight * said
        sums[2] += weight * happened
        sums[3] += weight * weight
        sums[4] += weight * (happened - said) ** 2

    def pieces(self) -> list[Totals]:
        totals = [Totals(*sums) for _, sums in sorted(self._sums.items())]
        return totals if self._is_mean else [x._replace(squared_errors=None) for x in totals]
