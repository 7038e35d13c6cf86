"""Corrections of a forecast of a mean: ridge regressions of its errors on standardised inputs, and labels' effects."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from verify.games.forecasting.advice.plain import storable
from verify.games.forecasting.advice.rows import Floats, Integers, Rows, Settled

_KNOTS = np.linspace(0.1, 0.9, 5)  # quantiles of the forecast, at which its curve may bend
_MAX_FEATURES = 60
_WILD = 6  # standard deviations, at which an input is cut off
_SHIFT_RIDGE, _SLOPE_RIDGE, _RIDGE = 0.5, 3.0, 15.0  # in rows


def pooled(rows: Rows, base: float) -> Floats:
    """The mean of the given forecasts, or `base` where there are none."""
    total, present = np.zeros(len(rows)), np.zeros(len(rows))
    for given in rows.given[:, 1]:
        total, present = total + np.nan_to_num(given), present + ~np.isnan(given)
    return np.where(present > 0, total / np.maximum(present, 1), base)


def _inputs(rows: Rows, base: float, knots: Floats) -> Floats:
    """Inputs by rows: the pooled forecast, each forecaster's distance from it, the features, then the bends."""
    given = pooled(rows, base)
    distances = np.nan_to_num(rows.given[:, 1] - given) if len(rows.given) > 1 else np.zeros((0, len(rows)))
    return np.vstack([given, distances, rows.numbers[:_MAX_FEATURES], np.abs(given - knots[:, None])])


@storable
@dataclass(frozen=True)
class Corrections:
    """Fits that read ever more of the inputs. The last adds the effects of the labels to the linear one."""

    NAMES: ClassVar = ("shift", "slope", "curve", "linear", "labels")

    base: float
    knots: Floats
    centres: Floats
    spreads: Floats
    weights: Floats  # regressions by inputs, with the constant first
    effects: list[Floats]  # for each column, that of each label's code

    @classmethod
    def fit(cls, settled: Settled, base: float) -> Self:
        rows, given = settled.rows, pooled(settled.rows, base)
        knots, errors = np.quantile(given, _KNOTS), settled.counts[1] - given
        raw = np.ma.masked_invalid(_inputs(rows, base, knots))
        centres, spreads = raw.mean(axis=1).filled(0), raw.std(axis=1).filled(0)
        inputs = _standard(raw.filled(np.nan), centres, spreads)
        products, along = np.einsum("dn,en->de", inputs, inputs), np.einsum("dn,n->d", inputs, errors)
        products += np.diag([_SHIFT_RIDGE, _SLOPE_RIDGE] + [_RIDGE] * (len(inputs) - 2))
        places = list(range(len(inputs)))
        linear, bends = places[: -len(knots)], places[-len(knots) :]
        weights = np.zeros((4, len(inputs)))
        for fit, used in zip(weights, ([0], [0, 1], [0, 1, *bends], linear), strict=True):
            fit[used] = np.linalg.solve(products[np.ix_(used, used)], along[used])
        left, effects = errors - np.einsum("d,dn->n", weights[-1], inputs), []
        for codes in rows.labels:
            effects.append(_shrunk_means(codes, left))
            left = left - effects[-1][codes]
        return cls(base, knots, centres, spreads, weights, effects)

    def predict(self, rows: Rows) -> list[Floats]:
        raw = _inputs(rows, self.base, self.knots)
        inputs = _standard(raw, self.centres, self.spreads)
        fitted = raw[0] + (self.weights[:, :, None] * inputs).cumsum(axis=1)[:, -1]  # in one order, for any rows
        with_labels = fitted[-1]
        for effect, codes in zip(self.effects, rows.labels, strict=True):
            with_labels = with_labels + np.where(codes < len(effect), effect.take(codes, mode="clip"), 0)
        return [*fitted, with_labels]


def _standard(raw: Floats, centres: Floats, spreads: Floats) -> Floats:
    """With a constant in front. An input that is missing, or never varied, is 0."""
    varies = spreads > 1e-12 * np.abs(centres)
    standard = np.nan_to_num((raw - centres[:, None]) / np.where(varies, spreads, np.inf)[:, None])
    return np.vstack([np.ones(raw.shape[1]), np.clip(standard, -_WILD, _WILD)])


def _shrunk_means(codes: Integers, errors: Floats) -> Floats:
    """Each label's mean error, drawn toward 0 as far as chance explains the spread among them."""
    sizes, sums = np.bincount(codes), np.bincount(codes, errors)
    means, labels = sums / np.maximum(sizes, 1), np.count_nonzero(sizes)
    if len(errors) <= labels:
        return np.zeros(len(sizes))
    within = float(((errors - means[codes]) ** 2).sum()) / (len(errors) - labels)
    between = max(0.0, float((sums * means).sum()) - labels * within) / len(errors)
    return np.asarray(sums * between / (sizes * between + within + 1e-300))
