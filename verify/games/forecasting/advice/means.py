"""The learner of a mean. Outcomes may vary far less than their range allows, so it goes by the errors that it sees."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from verify.games.forecasting.advice import boosting
from verify.games.forecasting.advice.blending import Record
from verify.games.forecasting.advice.boosting import Boosting
from verify.games.forecasting.advice.least_squares import Corrections, pooled
from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.rows import Floats, Rows, Settled, joined

_LONGEST_BATCH, _BATCH_SHARE = 64, 1 / 48
_GROWTH, _TREES_GROWTH = 1.1, 1.5  # of the rows, from one refit to the next
_MAX_KEPT_ROWS, _MAX_KEPT_CELLS = 2**15, 2**21
_HEAD_START = 2.0  # of the given forecast, in nats
_VARIANCE_MEMORY = 256  # in rows
_DRIFT_MEMORIES = np.array([20.0, 300.0])  # in rows


@storable
@dataclass
class MeanLearner:
    """Blends the given forecast, its corrections by least squares, trees, and shifts that follow drift."""

    fits_record: Record
    finalists_record: Record
    recent_errors: Floats  # of the blend of the fits, summed with each memory
    recent_rows: Floats
    max_kept_rows: int
    base: float = 0.5  # the mean outcome, for rows with no forecast
    variance: float = 0.0  # of the blend's errors
    corrections: Corrections | None = None
    trees: Boosting | None = None
    kept: list[Settled] = field(default_factory=list)
    rows: int = 0
    next_refit: int = 1
    next_trees: int = boosting.MIN_ROWS

    @classmethod
    def opening(cls, forecasters: int, groups: int, features: int) -> Self:
        drifts = len(_DRIFT_MEMORIES)
        return cls(
            fits_record=Record.opening(2 + len(Corrections.NAMES), _HEAD_START),
            finalists_record=Record.opening(1 + drifts, _HEAD_START),
            recent_errors=np.zeros(drifts),
            recent_rows=np.zeros(drifts),
            max_kept_rows=min(_MAX_KEPT_ROWS, _MAX_KEPT_CELLS // (2 * forecasters + groups + 2 * features + 2)),
        )

    @property
    def batch_size(self) -> int:
        return min(_LONGEST_BATCH, max(4, int(self.rows * _BATCH_SHARE)))

    def predict(self, rows: Rows) -> Floats:
        """The weights of the two ends of the range, by rows."""
        finalists = self._finalists(self._parts(rows))
        mean = np.clip(np.nan_to_num(_blend(self.finalists_record, finalists), nan=self.base), 0, 1)
        return np.array([1 - mean, mean])

    def learn(self, batch: Settled) -> None:
        self._score(batch)
        self.rows += len(batch.rows)
        self.kept.append(batch)
        if self.rows >= self.next_refit:
            self.next_refit = min(int(self.rows * _GROWTH), self.rows + self.max_kept_rows)
            self._refit(joined(self.kept)[-self.max_kept_rows :])

    def _refit(self, settled: Settled) -> None:
        self.kept, self.base = [settled], float(settled.counts[1].mean())
        with suppress(np.linalg.LinAlgError):
            self.corrections = Corrections.fit(settled, self.base)
        if len(settled.rows.numbers) and self.rows >= self.next_trees:
            self.next_trees = int(self.rows * _TREES_GROWTH)
            with suppress(Exception):  # the other parts do without
                self.trees = Boosting.fit(settled, is_mean=True)

    def _score(self, batch: Settled) -> None:
        """Nothing has been fitted to these rows yet, so they are a fair test."""
        happened, count = batch.counts[1], len(batch.rows)
        parts = self._parts(batch.rows)
        finalists = self._finalists(parts)
        errors = happened - finalists[0]
        memory = min(max(100, self.rows), self.max_kept_rows)
        self.variance += (float((errors**2).sum()) - count * self.variance) / min(self.rows + count, _VARIANCE_MEMORY)
        kept, scale = float(np.exp(-count / memory)), 2 * self.variance + 1e-24
        self.fits_record = self.fits_record.plus(((parts - happened) ** 2).sum(axis=1) / scale, kept)
        self.finalists_record = self.finalists_record.plus(((finalists - happened) ** 2).sum(axis=1) / scale, kept)
        fading = np.exp(-count / _DRIFT_MEMORIES)
        self.recent_errors = fading * self.recent_errors + errors.sum()
        self.recent_rows = fading * self.recent_rows + count

    def _parts(self, rows: Rows) -> Floats:
        given = pooled(rows, self.base)
        corrected = self.corrections.predict(rows) if self.corrections else [given] * len(Corrections.NAMES)
        by_trees = self.trees.predict(rows)[1] if self.trees else corrected[-1]
        return np.array([given, *corrected, by_trees]).clip(0, 1)

    def _finalists(self, parts: Floats) -> Floats:
        shifts = np.append(0, self.recent_errors / (self.recent_rows + _DRIFT_MEMORIES / 4))
        return np.asarray(_blend(self.fits_record, parts) + shifts[:, None])


def _blend(record: Record, forecasts: Floats) -> Floats:
    """Part by part, so that a row's sum does not depend on how many rows come with it."""
    return np.asarray(sum(weight * part for weight, part in zip(record.weights().tolist(), forecasts, strict=True)))
