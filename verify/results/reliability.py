"""Reliability diagrams: how often an outcome happened, against the probability that it was given."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.exact.numbers import GRID
from verify.kernel.ranges import Range
from verify.results.pictures import Picture, Series

_BINS = 10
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


@dataclass(slots=True)
class _Bin:
    """Totals over the rows whose probability falls in one bin."""

    rows: int = 0
    said: int = 0
    happened: Outcome = 0


class Reliability:
    """The points of one diagram. With more than two outcomes, all their probabilities are pooled."""

    def __init__(self, span: Range | None = None) -> None:
        """Means may keep to a small part of their range, so they are counted in narrow bins."""
        self._span, self._width = span, GRID // (_NARROW_BINS if span else _BINS)
        self.bins = [_Bin() for _ in range(GRID // self._width)]

    def add(self, p: Forecast, y: Outcome, weight: int) -> None:
        if len(p) != 2:
            for w, q in enumerate(p):
                self.add((0, q), int(w == y), weight)
            return
        said = p[1] if type(p[1]) is int else int(p[1] // 1)
        totals = self.bins[said // self._width if said < GRID else -1]
        totals.rows += weight
        totals.said += weight * said
        totals.happened += weight * y

    def series(self, name: str) -> Series:
        if self._span:
            totals = [MeanTotals(x.rows, x.said / GRID, float(x.happened)) for x in self.bins if x.rows]
            return series_of_means(name, totals, self._span)
        enough = sum(x.rows for x in self.bins) / 200
        points = [(x.said / GRID / x.rows, float(x.happened / x.rows)) for x in self.bins if x.rows > enough]
        return Series(name, points, "dots")


class MeanTotals(NamedTuple):
    """Rows with like forecasts, and the sums of their forecasts and outcomes as shares of the range."""

    rows: float
    said: float
    happened: float


def series_of_means(name: str, ascending: Sequence[MeanTotals], span: Range) -> Series:
    """Neighbours are joined until each point has about a tenth of the rows."""
    tenths: dict[int, list[MeanTotals]] = {}
    all_rows, before = sum(x.rows for x in ascending), 0.0
    for totals in ascending:
        tenths.setdefault(int((before + totals.rows / 2) * _BINS / all_rows), []).append(totals)
        before += totals.rows
    sums = [MeanTotals(*map(sum, zip(*tenth, strict=True))) for tenth in tenths.values()]
    low, width = float(span.low), float(span.width)
    return Series(name, [(low + width * x.said / x.rows, low + width * x.happened / x.rows) for x in sums], "dots")


def reliability_diagram(series: Sequence[Series], is_mean: bool = False) -> Picture:
    if is_mean:
        values = [value for one in series for point in one.points for value in point] or [0]
        unbiased = Series("no bias", [(min(values),) * 2, (max(values),) * 2], "bound")
        caption = "Rows are grouped by forecast, about a tenth of them to a point. Small groups stray by chance."
        return Picture("Outcomes against forecasts", caption, ("mean forecast", "mean outcome"), [*series, unbiased])
    caption = (
        "Forecasts are grouped by tenths; groups with under 0.5% of them are left out. Small groups stray by chance."
    )
    diagonal = Series("perfect calibration", [(0, 0), (1, 1)], "bound")
    return Picture("Reliability", caption, ("probability given", "how often it happened"), [*series, diagonal])
