"""Gradient boosting on the features, groups and given forecasts. Only this loads scikit-learn."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from verify.games.forecasting.advice.least_squares import pooled
from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.rows import Floats, Integers, Rows, Settled

MIN_ROWS = 200
MAX_OUTCOMES = 20  # each outcome has trees of its own
_MAX_TREES = 600
_ROWS_TO_STOP_EARLY = 4_000  # with fewer, the rows held out are missed, and too few to tell
_MAX_LABELS = 250  # scikit-learn takes 255 in a column
_RARE = 10  # rows of a label or an outcome


@storable
@dataclass(frozen=True)
class Boosting:
    """Boosted trees. They are stored as the rows that they grow from, since a snapshot holds only plain values."""

    settled: Settled
    is_mean: bool = False  # then the trees are fitted to the errors of the given forecast

    @classmethod
    def fit(cls, settled: Settled, is_mean: bool = False) -> Self:
        boosting = cls(settled, is_mean)
        boosting.predict(settled.rows[:2])  # grows the trees, so that a failure shows here
        return boosting

    def predict(self, rows: Rows) -> Floats:
        if self.is_mean:
            with _threads().limit(limits=1, user_api="openmp"):
                errors = self._error_trees.predict(self._columns(rows)[self._varies].T)
            mean = pooled(rows, self._mean_outcome) + errors
            return np.array([1 - mean, mean])
        outcomes, trees = len(self.settled.counts), self._trees
        forecasts = np.full((outcomes, len(rows)), 1 / len(self.settled.rows))
        with _threads().limit(limits=1, user_api="openmp"):
            forecasts[trees.classes_] = trees.predict_proba(self._columns(rows)[self._varies].T).T
        forecasts /= forecasts.sum(axis=0)
        return forecasts

    @cached_property
    def _categories(self) -> list[Floats]:
        """For each column, the category of each label's code. Rare labels are missing."""
        tables = []
        for codes in self.settled.rows.labels:
            sizes = np.bincount(codes)
            common = np.argsort(-sizes, kind="stable")[: min(_MAX_LABELS, int((sizes >= _RARE).sum()))]
            table = np.full(len(sizes), np.nan)
            table[common] = np.arange(len(common))
            tables.append(table)
        return tables

    def _columns(self, rows: Rows) -> Floats:
        """The labels come first."""
        labels = [
            table[np.where(codes < len(table), codes, 0)]
            for table, codes in zip(self._categories, rows.labels, strict=True)
        ]
        given = rows.given[:, 1] if rows.given.shape[1] == 2 else rows.given.reshape(-1, len(rows))
        return np.vstack([*labels, rows.numbers, given])

    @cached_property
    def _varies(self) -> Integers:
        columns = self._columns(self.settled.rows)
        return np.flatnonzero([len(np.unique(column)) > 1 for column in columns])

    @cached_property
    def _mean_outcome(self) -> float:
        return float(self.settled.counts[1].mean())

    @cached_property
    def _error_trees(self) -> Any:
        from sklearn.ensemble import HistGradientBoostingRegressor

        rows = self.settled.rows
        trees = HistGradientBoostingRegressor(**self._settings(len(rows)))
        errors = self.settled.counts[1] - pooled(rows, self._mean_outcome)
        return trees.fit(self._columns(rows)[self._varies].T, errors)

    def _settings(self, rows: int) -> dict[str, Any]:
        stops_early = rows >= _ROWS_TO_STOP_EARLY
        return {
            "max_iter": min(200 if stops_early else 80, _MAX_TREES // len(self.settled.counts)),
            "max_leaf_nodes": int(np.clip(rows**0.5 / 3, 6, 31)),
            "l2_regularization": 3.0,
            "categorical_features": self._varies < len(self._categories),
            "early_stopping": stops_early,
            "n_iter_no_change": 8,
            "random_state": 0,
        }

    @cached_property
    def _trees(self) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        counts = self.settled.counts
        common = counts * ((counts > 0).sum(axis=1, keepdims=True) >= _RARE)
        row, outcome = np.nonzero(common.T)  # a partial win is a row for each outcome
        weights = counts[outcome, row]
        trees = HistGradientBoostingClassifier(**self._settings(len(row)))
        with _threads().limit(limits=1, user_api="openmp"):
            columns = self._columns(self.settled.rows)[self._varies].T[row]
            return trees.fit(columns, outcome, sample_weight=None if (weights == 1).all() else weights)


@cache
def _threads() -> Any:
    """Sums in one thread come out the same every time."""
    import sklearn.ensemble  # noqa: F401  (it loads the library whose threads are limited)
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController()
