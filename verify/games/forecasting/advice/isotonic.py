"""Isotonic regression, smoothed by joining the middles of its steps."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.rows import Floats

_BINS = 400
_PRIOR_ROWS = 1.0


class _Step(NamedTuple):
    rows: float
    hits: float
    total_score: float


@storable
@dataclass(frozen=True)
class Isotonic:
    """For each outcome, a curve from its score to its frequency."""

    curves: list[Floats]  # each holds the scores of its corners, then their frequencies

    @classmethod
    def fit(cls, scores: Floats, counts: Floats) -> Self:
        totals, curves = counts.sum(axis=0), []
        for score, hits in zip(scores, counts, strict=True):
            bins = ((score - score.min()) * _BINS / (np.ptp(score) + 1e-9)).astype(np.int64)
            sums = np.array([np.bincount(bins, weights) for weights in (totals, hits, totals * score)])
            rows, hits, total_score = np.array(_pooled(sums.T[sums[0] > 1e-9].tolist())).T
            curves.append(np.array([total_score / rows, (hits + _PRIOR_ROWS / len(counts)) / (rows + _PRIOR_ROWS)]))
        return cls(curves)

    def predict(self, scores: Floats) -> Floats:
        heights: Floats = np.array([np.interp(score, *curve) for score, curve in zip(scores, self.curves, strict=True)])
        heights /= heights.sum(axis=0)
        return heights


def _pooled(bins: list[list[float]]) -> list[_Step]:
    """Pools adjacent violators."""
    steps: list[_Step] = []
    for rows, hits, total_score in bins:
        while steps and steps[-1].hits * rows >= hits * steps[-1].rows:
            last = steps.pop()
            rows, hits, total_score = rows + last.rows, hits + last.hits, total_score + last.total_score
        steps.append(_Step(rows, hits, total_score))
    return steps
