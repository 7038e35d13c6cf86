"""Softmax regression with a ridge penalty, fitted by L-BFGS. SciPy's would add half a second to every start."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from verify.games.forecasting.advice.rows import Floats

_MAX_STEPS = 25
_SMALL_GAIN = 0.05  # in nats over all the rows: far less than chance moves a fit
_SHARED_RIDGE = 0.5


class Inputs(NamedTuple):
    """What a regression sees. With all weights at 0, its logits are the offset."""

    offset: Floats  # outcomes by rows
    shared: Floats  # inputs by outcomes by rows: each has one weight, which all outcomes share
    free: Floats  # inputs by rows: each has a weight for every outcome
    ridge: Floats  # the penalty on each free input's weights

    @property
    def weight_count(self) -> int:
        return len(self.shared) + len(self.free) * len(self.offset)


def softmax(logits: Floats) -> Floats:
    """Over the last axis but one."""
    powers: Floats = np.exp(logits - logits.max(axis=-2, keepdims=True))
    powers /= powers.sum(axis=-2, keepdims=True)
    return powers


def predict(inputs: Inputs, weights: Floats) -> Floats:
    shared, free = weights[: len(inputs.shared)], weights[len(inputs.shared) :].reshape(len(inputs.free), -1)
    logits = np.einsum("s,skn->kn", shared, inputs.shared)
    logits += np.einsum("dk,dn->kn", free, inputs.free)
    logits += inputs.offset
    return softmax(logits)


def fit(inputs: Inputs, counts: Floats, start: Floats | None) -> Floats:
    totals, seen = counts.sum(axis=0), np.flatnonzero(counts)
    seen_counts = counts.ravel()[seen]
    ridge = np.concatenate([np.full(len(inputs.shared), _SHARED_RIDGE), np.repeat(inputs.ridge, len(counts))])

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        forecasts = predict(inputs, weights)
        loss = (ridge * weights**2).sum() / 2 - (seen_counts * np.log(forecasts.ravel()[seen] + 1e-300)).sum()
        errors = forecasts * totals - counts
        shared, free = np.einsum("skn,kn->s", inputs.shared, errors), np.einsum("dn,kn->dk", inputs.free, errors)
        return loss, np.concatenate([shared, free.ravel()]) + ridge * weights

    if start is None or len(start) != inputs.weight_count:
        start = np.zeros(inputs.weight_count)
    return _minimise(loss_and_gradient, start, _rough_newton_step(inputs, predict(inputs, start), totals))


def _rough_newton_step(inputs: Inputs, forecasts: Floats, totals: Floats) -> Callable[[Floats], Floats]:
    """Divides a gradient by the curvature, as if shared and free weights were unrelated and all outcomes alike."""
    outcomes, split = len(forecasts), len(inputs.shared)
    forecasts = 0.99 * forecasts + 0.01 / outcomes  # a sure forecast has no curvature
    centred = inputs.shared - np.einsum("skn,kn->sn", inputs.shared, forecasts)[:, None]
    shared = np.einsum("skn,tkn->st", centred * (forecasts * totals), centred) + _SHARED_RIDGE * np.eye(split)
    variances = totals * (forecasts * (1 - forecasts)).sum(axis=0) / (outcomes - 1)
    free = np.einsum("dn,en->de", inputs.free * variances, inputs.free) + np.diag(inputs.ridge)
    shared_inverse, free_inverse = np.linalg.inv(shared), np.linalg.inv(free)

    def step(gradient: Floats) -> Floats:
        free_step = np.einsum("de,ek->dk", free_inverse, gradient[split:].reshape(-1, outcomes))
        return np.concatenate([shared_inverse @ gradient[:split], free_step.ravel()])

    return step


def _minimise(
    function: Callable[[Floats], tuple[float, Floats]], point: Floats, rough_step: Callable[[Floats], Floats]
) -> Floats:
    value, gradient = function(point)
    history: list[tuple[Floats, Floats, float]] = []  # each move, the change of gradient, and their product
    for _ in range(_MAX_STEPS):
        direction, shares = gradient, []
        for move, change, product in reversed(history):
            shares.append(move @ direction / product)
            direction = direction - shares[-1] * change
        direction = rough_step(direction)
        for (move, change, product), share in zip(history, reversed(shares), strict=True):
            direction = direction + (share - change @ direction / product) * move
        if not gradient @ direction > _SMALL_GAIN:
            break
        for length in 0.3 ** np.arange(12):
            move = -length * direction
            new_value, new_gradient = function(point + move)
            if new_value < value + 0.1 * (gradient @ move):
                break
        else:
            break
        change = new_gradient - gradient
        history = [*history[-7:], (move, change, float(move @ change))]
        point, value, gradient = point + move, new_value, new_gradient
    return point
