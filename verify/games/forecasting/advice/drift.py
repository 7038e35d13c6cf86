"""Following drift: Kalman filters on a slope and on each outcome's bias, which are taken to wander."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.regression import softmax
from verify.games.forecasting.advice.rows import Floats

# Each row below is a filter, and each pair is for its slope and for a bias. A slow and a faster filter correct the
# given forecast; then a slow and a very fast one correct the fitted forecast.
_OPENING_VARIANCE = np.array([[0.12, 0.015], [0.7, 0.02], [0.002, 0.005], [0.01, 0.0005]])
_WANDERING = np.array([[1e-7, 1e-7], [1.5e-5, 6e-6], [3e-8, 1.5e-6], [1e-4, 1e-3]])  # the variance that a row adds
_FORGETTING = np.array([3.0, 1.0, 2.0, 0.0])  # evidence fades as the number of rows to this power
_LONGEST_STEP = 0.7
FILTERS = len(_WANDERING)


def inputs_of(given: Floats, fitted: Floats) -> Floats:
    """Filters by outcomes by rows."""
    return np.log(np.array([given, fitted]) + 1e-6).repeat(2, axis=0)


@storable
@dataclass(frozen=True)
class Drift:
    """What each filter believes of its weights: first the change of slope, then the biases."""

    mean: Floats
    covariance: Floats

    @classmethod
    def opening(cls, outcomes: int) -> Self:
        return cls(np.zeros((FILTERS, outcomes + 1)), _diagonals(_OPENING_VARIANCE, outcomes))

    def predict(self, inputs: Floats) -> Floats:
        return softmax((1 + self.mean[:, :1, None]) * inputs + self.mean[:, 1:, None])

    def after(self, inputs: Floats, forecasts: Floats, counts: Floats, rows_before: int) -> "Drift":
        """One Newton step for all these rows, of which `forecasts` were this filter's."""
        totals, identity = counts.sum(axis=0), np.eye(len(counts) + 1)
        expected = forecasts * totals
        centred = inputs - (forecasts * inputs).sum(axis=1, keepdims=True)
        errors, weighted = counts - expected, expected * centred
        gradient = np.column_stack([np.einsum("fkn,fkn->f", errors, centred), errors.sum(axis=2)])
        curvature = np.empty_like(self.covariance)
        curvature[:, 0, 0] = np.einsum("fkn,fkn->f", weighted, centred)
        curvature[:, 0, 1:] = curvature[:, 1:, 0] = weighted.sum(axis=2)
        curvature[:, 1:, 1:] = expected.sum(axis=2)[:, None] * identity[1:, 1:]
        curvature[:, 1:, 1:] -= np.einsum("fkn,fln->fkl", expected, forecasts)
        # Some weights meet no evidence, such as a slope when all forecasts are even. This bounds their variance.
        curvature += 0.01 * identity
        forgetting = 1 + _FORGETTING[:, None, None] * totals.sum() / (rows_before + 500)
        prior = self.covariance * forgetting + totals.sum() * _diagonals(_WANDERING, len(counts))
        covariance = np.linalg.solve(identity + np.einsum("fij,fjk->fik", prior, curvature), prior)
        step = np.einsum("fij,fj->fi", covariance, gradient)
        step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP)
        return Drift(self.mean + step, covariance) if np.isfinite(step).all() else self.opening(len(counts))


def _diagonals(variances: Floats, outcomes: int) -> Floats:
    """Each filter's covariance, from the variances of its slope and of a bias."""
    return variances.repeat([1, outcomes], axis=1)[:, None] * np.eye(outcomes + 1)
