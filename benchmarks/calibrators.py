"""The calibrators that people use now, and the scores by which they are compared."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from venn_abers import VennAbersCalibrator


class Scores(NamedTuple):
    log_loss: float
    brier: float


def scores(forecasts: np.ndarray, happened: np.ndarray) -> Scores:
    """With two outcomes, `happened` may hold partial wins, and the Brier score is that of the second outcome."""
    is_binary = forecasts.shape[1] == 2
    truth = np.column_stack([1 - happened, happened]) if is_binary else np.eye(forecasts.shape[1])[happened]
    log_loss = -(truth * np.log(np.maximum(forecasts, 1e-15))).sum(axis=1).mean()
    return Scores(log_loss, ((forecasts - truth) ** 2).sum(axis=1).mean() / (2 if is_binary else 1))


class _AsGiven(ClassifierMixin, BaseEstimator):
    """A classifier whose inputs are its probabilities."""

    def fit(self, given: np.ndarray, happened: np.ndarray) -> "_AsGiven":
        self.classes_ = np.arange(given.shape[1])
        return self

    def predict_proba(self, given: np.ndarray) -> np.ndarray:
        return given

    def predict(self, given: np.ndarray) -> np.ndarray:
        return given.argmax(axis=1)


def best_of_peers(given: np.ndarray, happened: np.ndarray) -> Scores:
    """Each score's best among sigmoid, isotonic, temperature and Venn-Abers: fit on one half, scored on the other."""
    half = len(given) // 2
    first, seen, second = given[:half], happened[:half], given[half:]
    model = FrozenEstimator(_AsGiven().fit(first, seen))
    forecasts = [
        CalibratedClassifierCV(model, method=method, cv=2).fit(first, seen).predict_proba(second)
        for method in ("sigmoid", "isotonic", "temperature")
    ]
    with warnings.catch_warnings(action="ignore"):  # it warns of tied probabilities
        forecasts.append(VennAbersCalibrator().predict_proba(p_cal=first, y_cal=seen, p_test=second))
    return Scores(*np.nanmin([scores(one, happened[half:]) for one in forecasts], axis=0))


def online_platt(given: np.ndarray, happened: np.ndarray, delay: int = 0) -> np.ndarray:
    """Gupta and Ramdas (2023), Algorithm 1: online Newton steps on a slope and a bias, with their settings."""
    inputs = np.column_stack([logit(np.clip(given[:, 1], 0.01, 0.99)), np.ones(len(given))])
    weights, curvature, forecasts = np.array([1.0, 0.0]), 100 * np.eye(2), np.empty(len(given))
    for row, x in enumerate(inputs):
        forecasts[row] = expit(weights @ x)
        if (settled := row - delay) >= 0:
            gradient = (expit(weights @ inputs[settled]) - happened[settled]) * inputs[settled]
            curvature += np.outer(gradient, gradient)
            weights = weights - 10 * np.linalg.solve(curvature, gradient)
    return np.column_stack([1 - forecasts, forecasts])
