"""Reliability diagrams: how often an outcome happened, against the probability that it was given."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.exact.numbers import GRID
from verify.results.pictures import Picture, Series

_BINS = 10
_BIN_WIDTH = GRID // _BINS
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


@dataclass(slots=True)
class _Bin:
    """Totals over the rows whose probability falls in one tenth."""

    rows: int = 0
    said: int = 0
    happened: Outcome = 0


class Reliability:
    """The points of one diagram. With more than two outcomes, all their probabilities are pooled."""

    def __init__(self) -> None:
        self.bins = [_Bin() for _ in range(_BINS)]

    def add(self, p: Forecast, y: Outcome, weight: int) -> None:
        if len(p) != 2:
            for w, q in enumerate(p):
                self.add((0, q), int(w == y), weight)
            return
        said = p[1] if type(p[1]) is int else int(p[1] // 1)
        totals = self.bins[said // _BIN_WIDTH if said < GRID else -1]
        totals.rows += weight
        totals.said += weight * said
        totals.happened += weight * y

    def series(self, name: str) -> Series:
        enough = sum(x.rows for x in self.bins) / 200
        points = [(x.said / GRID / x.rows, float(x.happened / x.rows)) for x in self.bins if x.rows > enough]
        return Series(name, points, "dots")


def reliability_diagram(series: Sequence[Series]) -> Picture:
    caption = (
        "Forecasts are grouped by tenths; groups with under 0.5% of them are left out. Small groups stray by chance."
    )
    diagonal = Series("perfect calibration", [(0, 0), (1, 1)], "bound")
    return Picture("Reliability", caption, ("probability given", "how often it happened"), [*series, diagonal])
