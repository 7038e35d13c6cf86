"""A goal as a function to minimise. Its last fact is the failure of a claim, and the others are hypotheses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal, by_disjuncts, goal_of
from verify.search.counterexamples.estimates import DOUBLE, Arithmetic, Array, estimate, is_strict
from verify.search.counterexamples.regions import Region

OUTSIDE = 1e100  # a point that breaks a hypothesis costs more than this, and any other point at most this
_MAX_CASES = 6
_MAX_YARDSTICKS = 14


class Survey(NamedTuple):
    """What floats say of some points."""

    shortfall: Array  # by how much the hypotheses fail; 0 where they seem to hold
    slack: Array  # by how much the claim holds
    error: Array  # of the slack
    yardsticks: Array  # a row for each size by which the slack may be measured; the first is 1

    def cost(self, yardstick: Array | int = 0) -> Array:
        """Negative where the claim fails by more than rounding explains. Each point may have its own yardstick."""
        relative = (self.slack + self.error) / self.yardsticks[yardstick, np.arange(len(self.slack))]
        inside = np.where(np.isfinite(relative), np.minimum(relative, OUTSIDE), OUTSIDE)
        return np.where(self.shortfall == 0, inside, OUTSIDE * (2 + 1e50 * np.fmin(self.shortfall, 1e150)))

    def may_fail(self) -> Array:
        """Where the claim fails, or rounding hides whether it does."""
        is_close: Array = (self.shortfall == 0) & (self.slack <= self.error) & (self.error < OUTSIDE)
        return is_close


class Landscape:
    """The slack of a claim over the region of its hypotheses.

    A claim that is tight along a curve has slack 0 all along it, so the slack alone leads nowhere. Divided by a part
    of the claim that vanishes on the same curve, it shows where a constant is too bold. Such parts are the yardsticks.
    """

    def __init__(self, goal: Goal) -> None:
        self.region, self.nodes = Region(goal), terms.walk(goal)
        *self.hypotheses, self.failure = goal
        parts = [x for x in terms.walk([self.failure]) if x.degree and x.op in ("mul", "div", "log", "var")]
        parts = [x for x in parts if not (x.op == "mul" and x.args[0].op == "const" and x.args[1].op in ("mul", "var"))]
        self.parts = parts[::-1][:_MAX_YARDSTICKS]
        self.yardstick_count = 2 + len(self.parts)

    def survey(self, points: Array, arithmetic: Arithmetic = DOUBLE) -> Survey:
        known, zero = estimate(self.nodes, self.region.by_variable(points), arithmetic), np.zeros(points.shape[1])
        shortfall = zero
        for fact in self.hypotheses:
            margin, error = known[fact]
            holds = margin > error
            if not is_strict(fact):
                holds = holds | (margin >= -error) & (error < OUTSIDE)
            shortfall = shortfall + np.where(holds, 0, abs(margin) + error + 1e-40)
        margin, error = known[self.failure]
        # The error grows with the largest terms, so as a yardstick it makes the slack relative.
        sizes = [zero + 1, zero + error / arithmetic.rounding, *(zero + abs(known[x].value) for x in self.parts)]
        return Survey(shortfall, zero - margin, zero + error, np.array(sizes))


def landscapes(facts: Sequence[Term]) -> list[Landscape]:
    """One for each part of the claim, since a part that is tight would draw the minimiser away from one that fails."""
    cases = [goal_of(facts)]
    for _ in range(_MAX_CASES):
        split = [by_disjuncts(case, case[-1]) if case and case[-1].op == "or" else [case] for case in cases]
        if sum(map(len, split)) > _MAX_CASES:
            break
        cases = [case for parts in split for case in parts]
    return [Landscape(case) for case in cases if terms.variables(case)]
