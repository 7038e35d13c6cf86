"""Advice: the mean of the given forecasts, drawn toward the base rate."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import GRID

Floats = NDArray[np.float64]


class Known(NamedTuple):
    """What is known of some rows before their outcomes."""

    given: Floats
    groups: Sequence[Sequence[str | None]] = ()
    features: Sequence[Floats | Sequence[str | None]] = ()


class Calibration(NamedTuple):
    """A fitted map from given forecasts to better ones."""

    base_rate: Floats

    def apply(self, given: Floats) -> Floats:
        return 0.99 * given + 0.01 * self.base_rate

    def state(self) -> dict[str, Any]:
        return {"base_rate": self.base_rate.tolist()}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Calibration":
        return cls(np.array(state["base_rate"]))


def calibration(given: Floats, happened: NDArray[Any]) -> Calibration:
    counts = np.bincount(np.rint(happened).astype(int), minlength=given.shape[1]) + 1.0
    return Calibration(counts / counts.sum())


class Adviser:
    """Learns from settled rows, and advises on new ones."""

    def __init__(self, outcomes: int, forecasters: int, groups: int, features: int) -> None:
        self._counts = np.ones(outcomes)
        self._rate = self._counts / outcomes
        self.rows_until_change = 64

    def advise(self, known: Known) -> NDArray[np.int64]:
        present = (~np.isnan(known.given[:, :, :1])).sum(axis=1)
        mean = (np.nansum(known.given, axis=1) + 0.01 * self._rate) / (present + 0.01)
        advice: NDArray[np.int64] = np.maximum(mean * 1e9, 1).astype(np.int64) * (GRID // 10**9)
        advice[np.arange(len(advice)), advice.argmax(axis=1)] += GRID - advice.sum(axis=1)
        return advice

    def learn(self, known: Known, happened: NDArray[Any]) -> None:
        for y in happened.tolist():
            self.learn_one((), (), (), y)

    def advise_one(self, given: Sequence[Forecast | None], groups: Sequence[Any], features: Sequence[Any]) -> Forecast:
        size = len(self._counts)
        rows = [[np.nan] * size if one is None else [float(p) / GRID for p in one] for one in given]
        return tuple(self.advise(Known(np.array(rows).reshape(1, -1, size)))[0].tolist())

    def learn_one(
        self, given: Sequence[Forecast | None], groups: Sequence[Any], features: Sequence[Any], y: Any
    ) -> None:
        self._counts[round(float(y))] += 1
        self.rows_until_change -= 1
        if not self.rows_until_change:
            self._rate, self.rows_until_change = self._counts / self._counts.sum(), 64

    def state(self) -> dict[str, Any]:
        return {"counts": self._counts.tolist(), "rate": self._rate.tolist(), "left": self.rows_until_change}

    def restore(self, state: dict[str, Any]) -> None:
        self._counts, self._rate = np.array(state["counts"]), np.array(state["rate"])
        self.rows_until_change = state["left"]
