"""With two outcomes and one forecaster, advice is a curve. It is learned at fixed knots, and is straight between."""

from bisect import bisect_right
from functools import cached_property

import numpy as np

from verify.games.forecasting.advice.rows import Floats, Rows, Settled

_LOG_ODDS = np.sinh(np.linspace(-6.3, 6.3, 401)) / 8  # close together near 0, where timid models put all their rows
_KNOTS = np.concatenate([[0], 1 / (1 + np.exp(-_LOG_ODDS)), [1]])
_KNOT_LIST: list[float] = _KNOTS.tolist()
_MIDDLES = (_KNOTS[1:] + _KNOTS[:-1]) / 2
_EDGES = np.append(_MIDDLES, np.inf)  # NaN sorts after infinity
_WITH_GAP = np.append(_KNOTS, np.nan)
KNOT_ROWS = Rows.of_forecasts(np.array([1 - _WITH_GAP, _WITH_GAP]))  # the last is for rows with no forecast


def at_knots(settled: Settled) -> Settled:
    """The same outcomes, each counted at the knot nearest to its forecast."""
    nearest = _EDGES.searchsorted(settled.rows.given[0, 1])
    return Settled(KNOT_ROWS, np.array([np.bincount(nearest, counts, len(KNOT_ROWS)) for counts in settled.counts]))


class Curve:
    """A map from the second outcome's given probability to its advised one. Both methods round alike."""

    def __init__(self, heights: Floats) -> None:
        self._heights = heights
        self._slopes = np.append(np.diff(heights[:-1]) / np.diff(_KNOTS), 0)

    def at_each(self, given: Floats) -> Floats:
        knot = _KNOTS.searchsorted(given, side="right") - 1
        heights = self._heights[knot] + self._slopes[knot] * (given - _KNOTS[knot])
        return np.asarray(np.where(np.isnan(given), self._heights[-1], heights))

    def at(self, given: float | None) -> float:
        heights, slopes = self._lists
        if given is None:
            return heights[-1]
        knot = bisect_right(_KNOT_LIST, given) - 1
        return heights[knot] + slopes[knot] * (given - _KNOT_LIST[knot])

    @cached_property
    def _lists(self) -> tuple[list[float], list[float]]:
        return self._heights.tolist(), self._slopes.tolist()
