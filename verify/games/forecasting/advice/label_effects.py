"""A bias and a slope for each label of each column, shrunk by as much as the column looks like noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.regression import softmax
from verify.games.forecasting.advice.rows import Floats, Integers

_SWEEPS = 5


@storable
@dataclass(frozen=True)
class LabelEffects:
    """Corrections to a base forecast. A label that the fit did not see counts as a missing one."""

    effects: dict[int, Floats]  # for each column: bias and slope, by outcomes, by labels
    centre: Floats  # the mean logits, about which slopes turn

    @classmethod
    def fit(cls, base: Floats, labels: Integers, counts: Floats) -> Self:
        logits = _logits(base)
        centre = logits.mean(axis=1, keepdims=True)
        inputs = np.array([np.ones_like(logits), logits - centre])
        effects = {c: np.zeros((2, len(base), codes.max() + 1)) for c, codes in enumerate(labels) if codes.any()}
        # Two outcomes' effects push the same odds, so each takes half of a Newton step.
        share = 0.5 if len(base) == 2 else 0.7
        for _ in range(_SWEEPS):
            for column, both in effects.items():
                codes = labels[column]
                for effect, values in zip(both, inputs, strict=True):
                    forecasts = softmax(logits)
                    curvature = _by_label(codes, forecasts * (1 - forecasts) * values**2) / share
                    evidence = _by_label(codes, (counts - forecasts) * values) + curvature * effect
                    # The variance of the true effects, by the method of moments.
                    variance = max(0, (evidence**2 - share * curvature).sum()) / ((curvature**2).sum() + 1e-9)
                    shrunk = evidence * variance / (share + curvature * variance)
                    step = np.clip(shrunk - effect, -1, 1)
                    effect += step
                    logits += step.take(codes, axis=1) * values
        return cls(effects, centre)

    def predict(self, base: Floats, labels: Integers) -> Floats:
        logits = _logits(base)
        centred = logits - self.centre
        for column, both in self.effects.items():
            bias, slope = both.take(np.where(labels[column] < both.shape[2], labels[column], 0), axis=2)
            logits += bias + slope * centred
        return softmax(logits)


def _logits(forecasts: Floats) -> Floats:
    logs: Floats = np.log(forecasts + 1e-9)
    logs -= logs.mean(axis=0)
    return logs


def _by_label(codes: Integers, values: Floats) -> Floats:
    return np.array([np.bincount(codes, of_outcome) for of_outcome in values])
