"""Scores of quantile forecasts, in floats. One model's quantiles are an array of tasks by levels."""

from collections.abc import Sequence
from typing import TypeAlias, cast

import numpy
from numpy.typing import NDArray

from verify.kernel.exact.numbers import Rational

Floats: TypeAlias = NDArray[numpy.float64]


def weighted_interval_scores(levels: Sequence[Rational], quantiles: Floats, observed: Floats) -> Floats:
    """For each task, twice the mean pinball loss over the levels that it has. NaN with no quantile or no outcome."""
    misses, heights = observed[:, None] - quantiles, numpy.array(levels, float)
    losses = numpy.maximum(heights * misses, (heights - 1) * misses)
    counts = numpy.count_nonzero(~numpy.isnan(losses), axis=1)
    return cast(Floats, 2 * numpy.nansum(losses, axis=1) / numpy.where(counts, counts, numpy.nan))


def mean_interval_score(levels: Sequence[Rational], quantiles: Floats, observed: Floats) -> float | None:
    """Over the tasks that have a score. None if none has."""
    scores = weighted_interval_scores(levels, quantiles, observed)
    scores = scores[~numpy.isnan(scores)]
    return float(scores.mean()) if len(scores) else None


def coverage(levels: Sequence[Rational], quantiles: Floats, observed: Floats) -> dict[str, float]:
    """From each central interval's width, such as "0.5", to the share of outcomes inside it, ends included."""
    places, shares = {level: place for place, level in enumerate(levels)}, {}
    for level in sorted((x for x in levels if 2 * x < 1 and 1 - x in places), reverse=True):
        lower, upper = quantiles[:, places[level]], quantiles[:, places[1 - level]]
        is_scored = ~(numpy.isnan(lower) | numpy.isnan(upper) | numpy.isnan(observed))
        if is_scored.any():
            is_inside = (lower <= observed) & (observed <= upper)
            shares[f"{float(1 - 2 * level):.15g}"] = float(is_inside[is_scored].mean())
    return shares
