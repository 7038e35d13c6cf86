"""The adviser: it takes rows as they come, hands them to the learner in fixed batches, and rounds to the grid."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.games.forecasting.advice.curve import Curve
from verify.games.forecasting.advice.learner import Learner
from verify.games.forecasting.advice.means import MeanLearner
from verify.games.forecasting.advice.plain import from_plain, to_plain
from verify.games.forecasting.advice.rows import Floats, Integers, Known, Settled, in_numbers, joined
from verify.kernel.betting.protocol import Forecast, Outcome
from verify.kernel.exact.numbers import GRID

_STEPS = 10**9  # advice has nine decimals, which keeps logs short
_STEP = GRID // _STEPS
_CELLS_AT_ONCE = 2**16

Given: TypeAlias = Sequence[Forecast | None]
Groups: TypeAlias = Sequence[str | None]
Features: TypeAlias = Sequence[str | float | None]


class _Row(NamedTuple):
    given: Given
    groups: Groups
    features: Features


class Adviser:
    """Learns from settled rows, and advises on new ones.

    Its advice depends only on the sequence of rows that it has learned, not on how they were cut into calls. It stays
    the same function until `rows_until_change` more rows have been learned.
    """

    def __init__(self, outcomes: int, forecasters: int, groups: int, features: int, is_mean: bool = False) -> None:
        self._outcomes, self._forecasters = outcomes, forecasters
        self._learner: Learner | MeanLearner = (
            MeanLearner.opening(forecasters, groups, features)
            if is_mean
            else Learner.opening(outcomes, forecasters, groups, features)
        )
        self._codes: list[dict[str, int]] = [{} for _ in range(groups + features)]
        self._batch: list[Settled] = []
        self._single_rows: list[_Row] = []  # these follow the batch, and are not yet in arrays
        self._single_outcomes: list[float] = []
        self.rows_until_change = self._learner.batch_size

    def advise(self, known: Known) -> Integers:
        """Rows by outcomes, in units of 1/GRID. Each row sums to GRID, and each entry is above 0."""
        if curve := self._curve:
            steps = (curve.at_each(known.given[:, 0, 1]) * _STEPS).astype(np.int64)
            second = np.minimum(np.maximum(steps, 1), _STEPS - 1) * _STEP
            return np.column_stack([GRID - second, second])
        advice = np.empty((len(known.given), self._outcomes), np.int64)
        at_once = max(2, _CELLS_AT_ONCE // (self._outcomes * max(1, self._forecasters)))
        with np.errstate(all="ignore"):
            rows = in_numbers(known, self._codes, learn_labels=False)
            for start in range(0, len(rows), at_once):
                chosen = slice(start, start + at_once)
                advice[chosen] = _on_grid(self._learner.predict(rows[chosen]).T)
        return advice

    def learn(self, known: Known, happened: NDArray[Any]) -> None:
        """`happened` holds each outcome's position or, with two outcomes, a partial win."""
        self._gather_single_rows()
        settled, start = self._settled(known, happened), 0
        while start < len(happened):
            count = min(self.rows_until_change, len(happened) - start)
            self._batch.append(settled if count == len(happened) else settled[start : start + count])
            start += count
            self._count(count)

    def advise_one(self, given: Given, groups: Groups, features: Features) -> Forecast:
        """What `advise` gives for one row, whose forecasts are in units of 1/GRID."""
        if not (curve := self._curve):
            return tuple(self.advise(self._known([_Row(given, groups, features)]))[0].tolist())
        height = curve.at(None if given[0] is None else float(given[0][1] / GRID))
        second = min(max(int(height * _STEPS), 1), _STEPS - 1) * _STEP
        return GRID - second, second

    def learn_one(self, given: Given, groups: Groups, features: Features, y: Outcome) -> None:
        self._single_rows.append(_Row(given, groups, features))
        self._single_outcomes.append(float(y))
        self._count(1)

    def state(self) -> dict[str, Any]:
        """Plain values, from which `restore` goes on exactly as this adviser would."""
        self._gather_single_rows()
        return {
            "learner": to_plain(self._learner),
            "codes": [list(code) for code in self._codes],
            "batch": to_plain([joined(self._batch)] if self._batch else []),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._learner, self._batch = from_plain(state["learner"]), from_plain(state["batch"])
        self._codes = [{label: code for code, label in enumerate(labels, 1)} for labels in state["codes"]]
        self._single_rows, self._single_outcomes = [], []
        self.rows_until_change = self._learner.batch_size - sum(len(piece.rows) for piece in self._batch)

    @property
    def _curve(self) -> Curve | None:
        learner = self._learner
        return learner.curve if isinstance(learner, Learner) and learner.is_curve else None

    def _count(self, rows: int) -> None:
        self.rows_until_change -= rows
        if self.rows_until_change == 0:
            self._gather_single_rows()
            with np.errstate(all="ignore"):
                self._learner.learn(joined(self._batch))
            self._batch, self.rows_until_change = [], self._learner.batch_size

    def _gather_single_rows(self) -> None:
        if self._single_rows:
            self._batch.append(self._settled(self._known(self._single_rows), np.array(self._single_outcomes)))
            self._single_rows, self._single_outcomes = [], []

    def _settled(self, known: Known, happened: NDArray[Any]) -> Settled:
        return Settled.of(in_numbers(known, self._codes, learn_labels=True), happened)

    def _known(self, rows: Sequence[_Row]) -> Known:
        absent = (np.nan,) * self._outcomes
        given = np.array([p / GRID for row in rows for forecast in row.given for p in forecast or absent], float)
        return Known(
            given.reshape(len(rows), self._forecasters, self._outcomes),
            list(zip(*(row.groups for row in rows), strict=True)),
            list(zip(*(row.features for row in rows), strict=True)),
        )


def _on_grid(forecasts: Floats) -> Integers:
    """What rounding takes from a row goes to its likeliest outcome."""
    steps: Integers = np.maximum(forecasts * _STEPS, 1).astype(np.int64)
    steps[np.arange(len(steps)), steps.argmax(axis=1)] += _STEPS - steps.sum(axis=1)
    return steps * _STEP
