"""Weighing forecasts by their record on rows that they were not fitted to."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.rows import Floats

_DOUBT = 0.1  # in rows
_MAX_DEFICIT = 25.0  # in nats, so that a part can soon come back when things change
_RATE = 0.3  # below Bayes's 1, so that parts with like records are averaged


@storable
@dataclass(frozen=True)
class Record:
    """Each part's log loss, in which old rows count for less."""

    losses: Floats

    @classmethod
    def opening(cls, parts: int, head_start: float) -> Self:
        """The first part is the forecast that the others try to improve. Its head start is in nats."""
        return cls(np.array([0.0] + [head_start] * (parts - 1)))

    def after(self, forecasts: Floats, counts: Floats, kept: float = 1) -> "Record":
        """`forecasts` are parts by outcomes by rows. `kept` is how much the record so far still counts."""
        outcome, row = np.nonzero(counts)
        losses = -(np.log(forecasts[:, outcome, row] + 1e-7) * counts[outcome, row]).sum(axis=1)
        return self.plus(losses, kept)

    def plus(self, losses: Floats, kept: float) -> "Record":
        return Record(kept * np.minimum(self.losses - self.losses.min(), _MAX_DEFICIT) + losses)

    def weights(self) -> Floats:
        weights: Floats = np.exp(_RATE * (self.losses.min() - self.losses))
        weights /= weights.sum()
        return weights


def blend(weights: Floats, forecasts: Floats) -> Floats:
    return np.asarray(np.einsum("j,jkn->kn", weights, forecasts))


def floored(forecasts: Floats, seen: Floats) -> Floats:
    """Keeps some doubt for all outcomes, and half a row's worth for those that have not been `seen`."""
    unseen = seen == 0
    floor = (_DOUBT / len(seen) + 0.5 * unseen / max(1, unseen.sum())) / (seen.sum() + 50)
    return np.asarray(forecasts * (1 - floor.sum()) + floor[:, None])
