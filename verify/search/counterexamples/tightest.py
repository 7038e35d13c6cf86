"""Where a claim with no known counterexample comes nearest to failing."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from verify.kernel.errors import BadInput
from verify.kernel.formulas.terms import Term
from verify.search.counterexamples.evolution import Evolution
from verify.search.counterexamples.landscapes import OUTSIDE, Landscape, landscapes
from verify.search.counterexamples.proposals import roundings

_POPULATIONS, _GENERATIONS = 12, 80
_MAX_NODES = 5_000
_NEGLIGIBLE = 1e-9  # a plainer point is preferred if its margin is larger by no more than this


class Tightest(NamedTuple):
    """A point that meets the hypotheses, and by how much the claim holds there. Both are estimates in floats."""

    point: dict[Term, float]
    margin: float  # 0 if rounding hides its sign


def tightest(goal: Sequence[Term]) -> Tightest | None:
    """The goal's last fact is the claim's failure. None if there is no variable, or no point met the other facts."""
    with np.errstate(all="ignore"), suppress(BadInput):
        found = [_lowest(landscape) for landscape in landscapes(goal) if len(landscape.nodes) <= _MAX_NODES]
        return min(filter(None, found), key=lambda candidate: candidate.margin, default=None)
    return None


def _lowest(landscape: Landscape) -> Tightest | None:
    evolution = Evolution(landscape, np.zeros(_POPULATIONS, int), np.random.default_rng(0))
    for _ in range(_GENERATIONS):
        evolution.step()
    points = landscape.region.placed(np.hstack(roundings(evolution.points[:, evolution.leaders()])))
    survey = landscape.survey(points)
    costs = survey.cost()
    if costs.min() >= OUTSIDE:
        return None
    lowest = np.flatnonzero(costs <= costs.min() + _NEGLIGIBLE)
    coarsest = lowest[lowest // _POPULATIONS == lowest[0] // _POPULATIONS]
    best = min(coarsest, key=lambda column: np.abs(points[:, column]).sum())
    margin = float(survey.slack[best]) if abs(survey.slack[best]) > survey.error[best] else 0.0
    return Tightest({x: float(row[best]) + 0.0 for x, row in landscape.region.by_variable(points).items()}, margin)
