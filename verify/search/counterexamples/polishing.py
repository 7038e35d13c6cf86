"""The last digits: from a point where floats cannot tell whether a claim fails, go on in long arithmetic."""

from itertools import product

import gmpy2
import numpy as np

from verify.kernel.proof.obligations import Point
from verify.search.counterexamples.estimates import PRECISE, PRECISE_BITS, Array
from verify.search.counterexamples.landscapes import Landscape
from verify.search.counterexamples.witnesses import rational_near

MAX_VARIABLES = 8
_STEPS = 5
_DISTANCES = [10.0**-digits for digits in (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 32, 50)]
_DIFFERENCE = 2.0**-120
_long = np.frompyfunc(gmpy2.mpfr, 1, 1)


def polished(landscape: Landscape, start: Point, chance: np.random.Generator) -> Point | None:
    """A nearby point where the claim seems to fail. Tries Newton's step, and steps of every length around."""
    region, size = landscape.region, len(start)
    with gmpy2.context(precision=PRECISE_BITS):
        point = _long(np.array([[rational_near(start[x])] for x in region.variables], dtype=object))
        for step in range(_STEPS):
            scale = np.where(point == 0, 1, abs(point))
            moves = [point * 0, _newton_step(landscape, point, scale) * np.array([1, 0.5, 2, 3])]
            if not step:
                axes = np.hstack([np.eye(size), chance.normal(size=(size, size - 1))])
                moves += [scale * axes * sign * distance for sign, distance in product((1, -1), _DISTANCES)]
            trials = region.placed(point + np.hstack(moves), PRECISE)
            survey = landscape.survey(trials, PRECISE)
            slack = survey.slack + survey.error
            best = min(np.flatnonzero((survey.shortfall == 0) & (slack == slack)), key=slack.__getitem__, default=0)
            if slack[best] < 0 and all(map(gmpy2.is_finite, trials[:, best])):
                return region.exact(trials[:, best])
            if not best:
                return None
            point = trials[:, best, None]
    return None


def _newton_step(landscape: Landscape, point: Array, scale: Array) -> Array:
    """Toward the stationary point of the slack. A variable at an end of its range stays there."""
    region = landscape.region
    floats = point.astype(float)
    is_inside = (region.low < floats) & (floats < region.high)
    axes = np.eye(len(point)) * scale * is_inside * _DIFFERENCE
    pairs = (axes[:, :, None] + axes[:, None, :]).reshape(len(point), -1)
    trials = region.placed(point + np.hstack([point * 0, axes, -axes, pairs]), PRECISE)
    here, ahead, behind, both = np.split(landscape.survey(trials, PRECISE).slack, np.arange(3) * len(point) + 1)
    gradient = ((ahead - behind) / (2 * _DIFFERENCE)).astype(float)
    hessian = ((both.reshape(len(point), -1) - ahead - ahead[:, None] + here) / _DIFFERENCE**2).astype(float)
    if not (np.isfinite(gradient).all() and np.isfinite(hessian).all()):
        return point * 0
    step: Array = scale * is_inside * np.linalg.lstsq(hessian, -gradient, rcond=1e-12)[0][:, None]
    return step
