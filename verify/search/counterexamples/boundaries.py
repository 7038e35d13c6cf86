"""Descent along a curved boundary, where a population crawls: most of its steps break a hypothesis."""

from functools import lru_cache

import numpy as np

from verify.kernel.formulas import terms
from verify.kernel.proof.goals import sides
from verify.search.counterexamples.estimates import DOUBLE, Array, estimate
from verify.search.counterexamples.landscapes import Landscape

_MAX_VARIABLES = 30
_ITERATIONS = 40
_DIFFERENCE = 1e-6
_PRESSED = 1e13  # a hypothesis is in the way if it holds by less than this many rounding errors
_CLEARANCE = 20  # how many rounding errors inside each hypothesis the descent stays


def slid(landscape: Landscape, start: Array) -> Array | None:
    """Where sequential quadratic programming ends, if the start is pressed against a hypothesis that is not a range."""
    region, size = landscape.region, len(start)
    at_start = estimate(landscape.nodes, region.by_variable(start[:, None]), DOUBLE)
    walls = [fact for fact in landscape.hypotheses if sides(fact) and len(terms.variables([fact])) > 1]
    if size > _MAX_VARIABLES or not any(at_start[x].value[0] < _PRESSED * at_start[x].error[0] for x in walls):
        return None
    from scipy.optimize import Bounds, minimize

    scale = np.where(start == 0, 1, abs(start))
    stencil = np.hstack([np.zeros((size, 1)), np.eye(size), -np.eye(size)]) * _DIFFERENCE
    facts = [landscape.failure, *walls]
    units = np.array([[at_start[x].error[0] / DOUBLE.rounding] for x in facts])

    @lru_cache(maxsize=1)
    def measured(*scaled: float) -> Array:
        """A row for each fact: its margin, then the margin's gradient."""
        points = region.placed((np.array(scaled)[:, None] + stencil) * scale[:, None])
        known = estimate(landscape.nodes, region.by_variable(points), DOUBLE)
        margins = np.array([known[x].value - _CLEARANCE * known[x].error + 0 * points[0] for x in facts]) / units
        return np.hstack([margins[:, :1], (margins[:, 1 : size + 1] - margins[:, size + 1 :]) / (2 * _DIFFERENCE)])

    result = minimize(
        lambda x: (-measured(*x)[0, 0], -measured(*x)[0, 1:]),
        start / scale,
        jac=True,
        method="SLSQP",
        bounds=Bounds(region.low[:, 0] / scale, region.high[:, 0] / scale),
        constraints={"type": "ineq", "fun": lambda x: measured(*x)[1:, 0], "jac": lambda x: measured(*x)[1:, 1:]},
        options={"maxiter": _ITERATIONS, "ftol": 1e-16},
    )
    return region.placed((result.x * scale)[:, None])[:, 0] if np.isfinite(result.x).all() else None
