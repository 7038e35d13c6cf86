"""The whole learner: fits that are renewed as the rows grow, filters that follow drift, and their blend."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from verify.games.forecasting.advice import drift
from verify.games.forecasting.advice.blending import Record, blend, floored
from verify.games.forecasting.advice.curve import KNOT_ROWS, Curve, at_knots
from verify.games.forecasting.advice.drift import Drift
from verify.games.forecasting.advice.fits import Fits, or_else
from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.rows import Floats, Rows, Settled, joined

_SHORTEST_BATCH, _LONGEST_BATCH = 8, 192
_BATCH_SHARE = 1 / 48  # of the rows so far
_GROWTH = 1.25  # of the rows, from one refit to the next
_MAX_KEPT_ROWS = 2**16
_MAX_KEPT_CELLS = 2**21
_GIVEN_HEAD_START = 8.0
_FITTED_HEAD_START = 1.0
_DRIFT_MEMORY = 8_000  # rows over which the filters' records fade


class _Stages(NamedTuple):
    """The forecasts of some rows on the way to the advice."""

    parts: Floats  # the fits'
    inputs: Floats  # the filters'
    finalists: Floats  # the blend of the parts, then each filter's forecast


@storable
@dataclass
class Learner:
    """All that has been learned, one batch of rows at a time."""

    is_curve: bool
    fits: Fits
    fits_record: Record
    drift: Drift
    finalists_record: Record
    seen: Floats  # how often each outcome has happened
    max_kept_rows: int
    kept: list[Settled] = field(default_factory=list)  # the latest batches; for a curve, one tally of them all
    rows: int = 0
    next_refit: int = 16

    @classmethod
    def opening(cls, outcomes: int, forecasters: int, groups: int, features: int) -> Self:
        fits = Fits.unfitted(outcomes, forecasters, groups, features)
        cells_in_a_row = (forecasters + 1) * outcomes + groups + 2 * features
        rows_of_use = _MAX_KEPT_ROWS if outcomes == 2 or features else _MAX_KEPT_ROWS // 4
        return cls(
            is_curve=(outcomes, forecasters, groups, features) == (2, 1, 0, 0),
            fits=fits,
            fits_record=Record.opening(len(fits.parts), _GIVEN_HEAD_START),
            drift=Drift.opening(outcomes),
            finalists_record=Record.opening(1 + drift.FILTERS, _FITTED_HEAD_START),
            seen=np.zeros(outcomes),
            max_kept_rows=max(_LONGEST_BATCH, min(rows_of_use, _MAX_KEPT_CELLS // cells_in_a_row)),
        )

    @property
    def batch_size(self) -> int:
        return min(_LONGEST_BATCH, max(_SHORTEST_BATCH, int(self.rows * _BATCH_SHARE)))

    def predict(self, rows: Rows) -> Floats:
        if len(rows) == 1:  # NumPy adds up a lone row in another order
            return self.predict(rows[np.zeros(2, np.int64)])[:, :1]
        base_rate = np.repeat(self.fits.base_rate[:, None], len(rows), axis=1)
        weights = self.finalists_record.weights()
        return floored(or_else(lambda: blend(weights, self._stages(rows).finalists), base_rate), self.seen)

    @cached_property
    def curve(self) -> Curve:
        with np.errstate(all="ignore"):
            return Curve(self.predict(KNOT_ROWS)[1])

    def learn(self, batch: Settled) -> None:
        count = len(batch.rows)
        batch = at_knots(batch) if self.is_curve else batch
        with suppress(Exception):
            self._score(batch, count)
        self.rows += count
        self.seen = self.seen + batch.counts.sum(axis=1)
        self._keep(batch, count)
        vars(self).pop("curve", None)
        vars(self).pop("_stages_at_knots", None)
        if self.rows >= self.next_refit:
            self.next_refit = min(int(self.rows * _GROWTH) + 8, self.rows + 2 * self.max_kept_rows)
            with suppress(Exception):
                self.fits = self.fits.refitted(joined(self.kept))
            vars(self).pop("_parts_at_knots", None)

    def _score(self, batch: Settled, count: int) -> None:
        """Nothing has been fitted to these rows yet, so they are a fair test."""
        parts, inputs, finalists = self._stages(batch.rows)
        # A fit improves as it gets more rows, so its early record fades.
        fits_memory = min(max(100, self.rows), self.max_kept_rows)
        self.fits_record = self.fits_record.after(parts, batch.counts, np.exp(-count / fits_memory))
        kept = np.exp(-count / _DRIFT_MEMORY)
        self.finalists_record = self.finalists_record.after(finalists, batch.counts, kept)
        self.drift = self.drift.after(inputs, finalists[1:], batch.counts, self.rows)

    def _keep(self, batch: Settled, count: int) -> None:
        if self.is_curve:
            earlier = self.kept[0].counts * (1 - count / self.max_kept_rows) if self.kept else 0
            self.kept = [Settled(KNOT_ROWS, earlier + batch.counts)]
            return
        self.kept.append(batch)
        while sum(len(piece.rows) for piece in self.kept) > self.max_kept_rows:
            del self.kept[0]

    def _stages(self, rows: Rows) -> _Stages:
        return self._stages_at_knots if rows is KNOT_ROWS else self._stages_from(self.fits.predict(rows))

    def _stages_from(self, parts: Floats) -> _Stages:
        fitted = blend(self.fits_record.weights(), parts)
        inputs = drift.inputs_of(parts[0], fitted)
        followed = or_else(lambda: self.drift.predict(inputs), np.broadcast_to(fitted, inputs.shape))
        return _Stages(parts, inputs, np.concatenate([fitted[None], followed]))

    @cached_property
    def _parts_at_knots(self) -> Floats:
        return self.fits.predict(KNOT_ROWS)

    @cached_property
    def _stages_at_knots(self) -> _Stages:
        return self._stages_from(self._parts_at_knots)
