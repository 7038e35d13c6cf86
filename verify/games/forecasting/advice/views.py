"""The transforms of some rows that the learners see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.regression import Inputs
from verify.games.forecasting.advice.rows import Floats, Rows

_BIAS_RIDGE = 2.0
_NARROW = 0.3  # a spread of log probabilities
_BUMP_CENTRES = np.linspace(0, 1, 13)[:, None]
_MAX_LINEAR_FEATURES = 45


@storable
@dataclass(frozen=True)
class Scales:
    """The centres and spreads by which inputs are made standard."""

    features: Floats  # each one's centre, then each one's spread, which is 0 if it has no numbers
    centre: Floats  # of each outcome's softened log probability
    spread: float


class Views:
    """Transforms of some rows, each worked out once."""

    def __init__(self, rows: Rows, base_rate: Floats, scales: Scales) -> None:
        self.rows, self._scales = rows, scales
        self._absent = np.asarray(np.isnan(rows.given).any(axis=1))
        # The mean of the given forecasts, or the base rate where there are none.
        self.pooled: Floats = rows.given[0] if len(rows.given) == 1 else np.nansum(rows.given, axis=0)
        if len(rows.given) != 1 or self._absent.any():
            present = (~self._absent).sum(axis=0)
            self.pooled = np.where(present > 0, self.pooled / np.maximum(present, 1), base_rate[:, None])

    @cached_property
    def each_given(self) -> Floats:
        return np.where(self._absent[:, None], self.pooled, self.rows.given)

    @cached_property
    def _logs(self) -> Floats:
        return np.log(self.pooled + 1e-300)

    @cached_property
    def _logits(self) -> Floats:
        return self._logs - np.log(np.maximum(1 - self.pooled, 1e-16))

    @cached_property
    def scores(self) -> Floats:
        """Log odds, drawn in so that 1e-300 and 1e-30 differ, but not by much."""
        return np.arcsinh(np.maximum(self._logits, -36) if len(self.pooled) == 2 else self._logits)

    @cached_property
    def _softened(self) -> Floats:
        return np.log(self.pooled + 0.001)

    @cached_property
    def _stretched(self) -> Floats:
        """Some models, such as AdaBoost, keep to a narrow range. A penalised weight alone could not widen it."""
        return np.clip((self._softened - self._scales.centre[:, None]) / self._scales.spread, -20, 20)

    def scales(self, totals: Floats) -> Scales:
        """Those of these rows, each of which counts `totals` times."""
        shares = totals / (totals.sum() + 1e-9)
        centre = (self._softened * shares).sum(axis=1)
        variance = ((self._softened - centre[:, None]) ** 2 * shares).sum() / len(centre)
        return Scales(_feature_scales(self.rows.numbers), centre, float(np.sqrt(variance + 1e-8)))

    @cached_property
    def _shapes(self) -> Floats:
        shapes = [self._softened, self._stretched, self.scores, 2 * self.pooled, np.clip(self._logits, -12, 12) / 2]
        if len(self.rows.given) > 1:
            shapes += list(np.log(self.each_given + 0.001) - self._softened)
        return np.array(shapes)

    def _inputs(self, offset: Floats, shared: Floats, free: list[Floats], ridge: float) -> Inputs:
        inputs = np.vstack([np.ones(len(self.rows)), *free])
        return Inputs(offset, shared, inputs, np.array([_BIAS_RIDGE] + [ridge] * (len(inputs) - 1)))

    def temperature(self) -> Inputs:
        logs = np.maximum(self._logs, -28)
        return self._inputs(logs, logs[None], [], 0)._replace(ridge=np.array([10 * _BIAS_RIDGE]))

    def shape(self) -> Inputs:
        """One curve for all outcomes, and a weight for each forecaster."""
        return self._inputs(self._softened, self._shapes, [], 0)

    def flexible(self) -> Inputs:
        """With two outcomes the curve may take any shape. With more, each probability bears on every outcome."""
        if len(self.pooled) == 2:
            bumps = np.maximum(0, 1 - np.abs(self.pooled[1] - _BUMP_CENTRES) * (len(_BUMP_CENTRES) - 1))
            free = [2 * bumps, self._softened]
        else:
            free = [self.scores - self.scores.mean(axis=0), 3 * self.pooled]
            if self._scales.spread < _NARROW:
                free = [self._stretched]
        return self._inputs(self._softened, self._shapes, [*free, np.where(self._absent, 3.0, 0.0)], 15.0)

    def linear(self) -> Inputs:
        """The numeric features, and whether each is missing."""
        used = np.flatnonzero(self._scales.features[1] > 0)[:_MAX_LINEAR_FEATURES]
        centre, spread = self._scales.features[:, used, None]
        standard = np.clip((self.rows.numbers[used] - centre) / spread, -4, 4)
        return self._inputs(
            self._softened, self._shapes, [np.nan_to_num(standard), np.isnan(standard).astype(float)], 15.0
        )


def _feature_scales(numbers: Floats) -> Floats:
    """Each feature's centre and spread, which a few wild values do not move."""
    scales = np.zeros((2, len(numbers)))
    for place, column in enumerate(numbers):
        if len(present := column[~np.isnan(column)]):
            tamed = np.clip(present, *np.quantile(present, [0.01, 0.99]))
            scales[:, place] = tamed.mean(), tamed.std()
    return scales
