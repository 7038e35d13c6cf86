"""Pictures of an audit by tallies."""

import math
from collections.abc import Mapping, Sequence

from verify.kernel.exact.numbers import GRID
from verify.kernel.ranges import Range
from verify.kernel.tallies.cells import MIDDLES
from verify.kernel.tallies.counting import CellTally
from verify.results.pictures import Picture, Point, Series
from verify.results.reliability import MeanTotals, reliability_diagram, series_of_means

_BINS = 10
_CAPITALS_SHOWN, _RELIABILITY_SHOWN = 6, 3


def reliability(tallies: Mapping[str, CellTally], span: Range | None = None) -> list[Picture]:
    """From each forecaster's tally of all its rows."""
    series = [
        series_of_means(name, _by_cell(tally), span) if span else Series(name, _by_tenth(tally), "dots")
        for name, tally in tallies.items()
        if tally
    ]
    return [reliability_diagram(series[:_RELIABILITY_SHOWN], is_mean=bool(span))] if series else []


def _by_cell(tally: CellTally) -> list[MeanTotals]:
    return [
        MeanTotals(scored, scored * count.said / count.trials / GRID, float(count.wins))
        for _, count in sorted(tally.items())
        if (scored := float(count.wins + count.losses))
    ]


def _by_tenth(tally: CellTally) -> list[Point]:
    trials, said, won = [0.0] * _BINS, [0.0] * _BINS, [0.0] * _BINS
    for (_, cell), count in tally.items():
        tenth, scored = min(MIDDLES[cell] * _BINS // GRID, _BINS - 1), float(count.wins + count.losses)
        trials[tenth] += scored
        said[tenth] += scored * count.said / count.trials / GRID
        won[tenth] += float(count.wins)
    return [(x / n, y / n) for n, x, y in zip(trials, said, won, strict=True) if n > sum(trials) / 200]


def capitals(curves: Sequence[Series], log_threshold: float) -> list[Picture]:
    """From each forecaster's log₁₀ capital against the number of rows."""
    shown = sorted(curves, key=lambda curve: -max(y for _, y in curve.points))[:_CAPITALS_SHOWN]
    if not shown:
        return []
    height, rows = log_threshold / math.log(10), max(curve.points[-1][0] for curve in shown)
    caption = (
        "Each step up of 1 is ten times the money. True forecasts seldom let it reach the threshold, even once. "
        "The curve is worked out in floats, and passes through the points that are certified."
    )
    threshold = Series("the threshold of evidence", [(0, height), (rows, height)], "bound")
    return [Picture("What the bets made", caption, ("rows, in order of time", "log₁₀ capital"), [*shown, threshold])]
