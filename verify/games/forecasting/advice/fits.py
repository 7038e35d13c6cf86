"""The learners that are fitted to many rows at once. One that fails gives way to a simpler one."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from verify.games.forecasting.advice import boosting, regression
from verify.games.forecasting.advice.boosting import Boosting
from verify.games.forecasting.advice.isotonic import Isotonic
from verify.games.forecasting.advice.label_effects import LabelEffects
from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.rows import Floats, Rows, Settled
from verify.games.forecasting.advice.views import Scales, Views

_REGRESSIONS = {
    "temperature": Views.temperature,
    "shape": Views.shape,
    "flexible": Views.flexible,
    "linear": Views.linear,
}
_MAX_FLEXIBLE_OUTCOMES = 30  # its weights grow as the square
_MAX_REGRESSION_CELLS = 2**17  # rows times outcomes
_MIN_REGRESSION_ROWS = 5_000


@storable
@dataclass
class Fits:
    """The fitted learners. Each makes one or more named forecasts, called parts."""

    parts: list[str]
    base_rate: Floats
    scales: Scales
    weights: dict[str, Floats] = field(default_factory=dict)  # of each regression
    isotonic: Isotonic | None = None
    label_effects: LabelEffects | None = None
    boosting: Boosting | None = None

    @classmethod
    def unfitted(cls, outcomes: int, forecasters: int = 1, groups: int = 0, features: int = 0) -> Self:
        parts = ["given", "temperature", "shape", "isotonic", "shape and isotonic"]
        parts += ["flexible", "flexible and isotonic"] if outcomes <= _MAX_FLEXIBLE_OUTCOMES else []
        parts += [f"forecaster {place}" for place in range(forecasters)] if forecasters > 1 else []
        parts += ["linear"] if features else []
        parts += ["labels"] if groups or features else []
        parts += ["boosting", "boosting and labels"] if features and outcomes <= boosting.MAX_OUTCOMES else []
        return cls(parts, np.full(outcomes, 1 / outcomes), Scales(np.zeros((2, features)), np.zeros(outcomes), 1.0))

    def refitted(self, settled: Settled) -> "Fits":
        recent = settled[-max(_MIN_REGRESSION_ROWS, _MAX_REGRESSION_CELLS // len(self.base_rate)) :]
        seen = recent.counts.sum(axis=1) + 0.5
        base_rate = seen / seen.sum()
        new = Fits(self.parts, base_rate, Views(recent.rows, base_rate, self.scales).scales(recent.counts.sum(axis=0)))
        views = Views(recent.rows, new.base_rate, new.scales)
        for name, inputs in _REGRESSIONS.items():
            if name in self.parts:
                with suppress(Exception):
                    new.weights[name] = regression.fit(inputs(views), recent.counts, self.weights.get(name))
        with suppress(Exception):
            new.isotonic = Isotonic.fit(views.scores, recent.counts)
        if "labels" in self.parts:
            with suppress(Exception):
                base = _Forecasts(new, views)[new.base_of_labels]
                new.label_effects = LabelEffects.fit(base, recent.rows.labels, recent.counts)
        if "boosting" in self.parts and len(settled.rows) >= boosting.MIN_ROWS:
            with suppress(Exception):
                new.boosting = Boosting.fit(settled)
        return new

    @property
    def base_of_labels(self) -> str:
        return "linear" if "linear" in self.parts else "shape"

    def predict(self, rows: Rows, parts: Collection[str] | None = None) -> Floats:
        """Parts by outcomes by rows."""
        forecasts = _Forecasts(self, Views(rows, self.base_rate, self.scales))
        return np.array([forecasts[name] for name in parts or self.parts])


class _Forecasts(dict[str, Floats]):
    """The parts' forecasts of some rows, each made when it is first asked for."""

    def __init__(self, fits: Fits, views: Views) -> None:
        self._fits, self._views = fits, views

    def __missing__(self, name: str) -> Floats:
        self[name] = or_else(lambda: self._make(name), self._views.pooled)
        return self[name]

    def _make(self, name: str) -> Floats:
        fits, views = self._fits, self._views
        match name.split():
            case [one, "and", other]:
                return (self[one] + self[other]) / 2
            case ["forecaster", place]:
                return np.asarray(views.each_given[int(place)])
            case ["isotonic"] if fits.isotonic:
                return fits.isotonic.predict(views.scores)
            case ["labels"] if fits.label_effects:
                return fits.label_effects.predict(self[fits.base_of_labels], views.rows.labels)
            case ["boosting"]:
                return fits.boosting.predict(views.rows) if fits.boosting else self["labels"]
            case _ if name in fits.weights:
                return regression.predict(_REGRESSIONS[name](views), fits.weights[name])
        return views.pooled


def or_else(make: Callable[[], Floats], fallback: Floats) -> Floats:
    """The forecasts that `make` gives, with the fallback in each row where it fails."""
    try:
        forecasts = make()
        is_sound = np.abs(np.abs(forecasts).sum(axis=-2, keepdims=True) - 1) < 0.01
        return forecasts if is_sound.all() else np.where(is_sound, forecasts, fallback)
    except Exception:
        return fallback
