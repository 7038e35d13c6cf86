"""The scores by which forecasters are compared, and how far apart two forecasters' scores could be. All in floats."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy
from numpy.typing import NDArray

from verify.games.quantile_scores import weighted_interval_scores
from verify.kernel.exact.numbers import Rational

Floats: TypeAlias = NDArray[numpy.float64]
Integers: TypeAlias = NDArray[numpy.int64]


class Bounds(NamedTuple):
    """In each row, the least and the greatest difference in loss that any outcome could give."""

    low: Floats
    high: Floats


class ScoredRows(Protocol):
    """Some rows, scored for every forecaster."""

    losses: Floats  # forecasters by rows; 0 where the outcome is blank

    def bounds(self, a: int, b: int) -> Bounds: ...


class ProbabilityLosses:
    """Rows of probabilities, or of means within 0 to 1, under the Brier or the log score."""

    def __init__(self, score: str, said: Floats, happened: Floats) -> None:
        """`said` is forecasters by outcomes by rows. `happened` is each outcome's share of the win, or 0 if blank."""
        if score == "log":
            with numpy.errstate(divide="ignore"):
                self._by_outcome = 0 - numpy.log(said)
            self.losses: Floats = (numpy.where(happened > 0, self._by_outcome, 0) * happened).sum(axis=1)
        elif len(happened) == 2:
            second = said[:, -1]
            self._by_outcome = numpy.stack([second**2, (1 - second) ** 2], axis=1)
            self.losses = (second - happened[1]) ** 2 * happened.any(axis=0)
        else:
            self._by_outcome = (said**2).sum(axis=1, keepdims=True) - said**2 + (1 - said) ** 2
            self.losses = (self._by_outcome * happened).sum(axis=1)

    def bounds(self, a: int, b: int) -> Bounds:
        """The difference is linear in a partial win, so it is greatest and least at whole outcomes."""
        differences = self._by_outcome[a] - self._by_outcome[b]
        return Bounds(differences.min(axis=0), differences.max(axis=0))


class IntervalLosses:
    """Tasks with quantiles, under the weighted interval score."""

    def __init__(self, levels: Sequence[Rational], quantiles: Floats, observed: Floats) -> None:
        """`quantiles` is forecasters by tasks by levels. Where one forecaster's is NaN, all are."""
        self.losses: Floats = numpy.nan_to_num([weighted_interval_scores(levels, x, observed) for x in quantiles])
        is_given = ~numpy.isnan(quantiles[0])
        self._quantiles = numpy.where(is_given, quantiles, numpy.nanmin(quantiles[0], axis=1, keepdims=True))
        self._heights, self._weights = numpy.array(levels, float), 2 / is_given.sum(axis=1)

    def bounds(self, a: int, b: int) -> Bounds:
        """The difference is constant beyond the outermost quantiles, and bends only at a quantile."""
        first, second = self._quantiles[a], self._quantiles[b]
        far_below = ((first - second) * (1 - self._heights)).sum(axis=1)
        bends = numpy.hstack([first, second])
        order = bends.argsort(axis=1, kind="stable")
        slopes = numpy.where(order < first.shape[1], 1, -1).cumsum(axis=1)[:, :-1]
        changes = (slopes * numpy.diff(numpy.take_along_axis(bends, order, axis=1))).cumsum(axis=1)
        low, high = far_below + changes.min(axis=1, initial=0), far_below + changes.max(axis=1, initial=0)
        return Bounds(low * self._weights, high * self._weights)
