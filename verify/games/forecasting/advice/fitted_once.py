"""A calibration that is fitted once, to rows in any order, and does not change after."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.games.forecasting.advice.blending import Record, blend, floored
from verify.games.forecasting.advice.curve import KNOT_ROWS, Curve, at_knots
from verify.games.forecasting.advice.fits import Fits
from verify.games.forecasting.advice.plain import from_plain, storable, to_plain
from verify.games.forecasting.advice.rows import Floats, Rows, Settled

_FOLDS = 5
_GIVEN_HEAD_START = 4.0
_NEGLIGIBLE_WEIGHT = 0.02
_CELLS_AT_ONCE = 2**14  # so that the work stays in the processor's cache


@storable
@dataclass(frozen=True)
class Calibration:
    """A map from a model's probabilities to calibrated ones."""

    fits: Fits
    parts: list[str]
    weights: Floats
    seen: Floats  # how often each outcome happened

    def apply(self, given: Floats) -> Floats:
        """Rows by outcomes, both in and out."""
        given = np.asarray(given, float)
        with np.errstate(all="ignore"):
            if len(self.seen) == 2:
                second = self._curve.at_each(given[:, 1])
                return np.column_stack([1 - second, second])
            calibrated, at_once = np.empty(given.shape), max(512, _CELLS_AT_ONCE // len(self.seen))
            for start in range(0, len(given), at_once):
                chosen = slice(start, start + at_once)
                calibrated[chosen] = self._predict(Rows.of_forecasts(given[chosen].T)).T
            return calibrated

    def state(self) -> dict[str, Any]:
        return dict(to_plain(self))

    @staticmethod
    def restore(state: dict[str, Any]) -> "Calibration":
        restored: Calibration = from_plain(state)
        return restored

    def _predict(self, rows: Rows) -> Floats:
        if len(rows) == 1:  # NumPy adds up a lone row in another order
            return self._predict(rows[np.zeros(2, np.int64)])[:, :1]
        forecasts = blend(self.weights, self.fits.predict(rows, self.parts))
        return floored(forecasts / forecasts.sum(axis=0), self.seen)

    @cached_property
    def _curve(self) -> Curve:
        return Curve(self._predict(KNOT_ROWS)[1])


def calibration(given: Floats, happened: NDArray[Any]) -> Calibration:
    """Fits the parts to the rows, and weighs them by cross-validation. `given` is rows by outcomes."""
    outcomes = given.shape[1]
    order = np.random.default_rng(0).permutation(len(given))  # rows may come sorted, and a fit takes only so many
    settled = Settled.of(Rows.of_forecasts(given.T), happened)[order]

    def tallied(rows: Settled) -> Settled:
        return at_knots(rows) if outcomes == 2 else rows

    fits = Fits.unfitted(outcomes)
    record, fold_of = Record.opening(len(fits.parts), _GIVEN_HEAD_START), np.arange(len(given)) % _FOLDS
    with np.errstate(all="ignore"):
        for fold in range(_FOLDS if len(given) >= _FOLDS else 0):
            # From the opening weights each time: another fold's fit has seen these rows.
            trained = fits.refitted(tallied(settled[np.flatnonzero(fold_of != fold)]))
            tested = tallied(settled[np.flatnonzero(fold_of == fold)])
            record = record.after(trained.predict(tested.rows), tested.counts)
        fits = fits.refitted(tallied(settled))
        weights = record.weights()
    used = np.flatnonzero(weights > _NEGLIGIBLE_WEIGHT)
    return Calibration(fits, [fits.parts[place] for place in used], weights[used], settled.counts.sum(axis=1))
