"""Differential evolution on many small populations at once, each with its own yardstick.

SciPy's runs one population at a time and keeps to one scale. Here one pass over the formula serves them all.
"""

import numpy as np

from verify.search.counterexamples.budgets import POPULATION
from verify.search.counterexamples.estimates import Array
from verify.search.counterexamples.landscapes import Landscape

_SAMPLES_PER_MEMBER = 4


class Evolution:
    """Populations that move downhill. Population k has the columns from k * POPULATION on."""

    def __init__(self, landscape: Landscape, yardsticks: Array, chance: np.random.Generator) -> None:
        """There is a population for each entry of `yardsticks`."""
        self.landscape, self.region, self.chance = landscape, landscape.region, chance
        self.yardsticks = np.repeat(yardsticks, POPULATION)
        self.size = len(self.yardsticks)
        self.points = self.region.placed(self.region.sample(self.size, chance))
        self.costs = landscape.survey(self.points).cost(self.yardsticks)
        self.fresh = self.points.copy()
        for _ in range(_SAMPLES_PER_MEMBER - 1):
            self.fresh = self.region.sample(self.size, chance)
            self._select(self.fresh)

    def leaders(self) -> Array:
        """The column of each population's best point."""
        columns: Array = self.costs.reshape(-1, POPULATION).argmin(axis=1) + np.arange(0, self.size, POPULATION)
        return columns

    def step(self) -> None:
        chance, points, size = self.chance, self.points, self.size
        first = np.arange(size) // POPULATION * POPULATION
        base, ahead, behind = first + chance.integers(POPULATION, size=(3, size))
        base = np.where(chance.random(size) < 0.4, np.repeat(self.leaders(), POPULATION), base)
        stride, style = chance.uniform(0.3, 1.1, size), chance.random(size)
        trials = points[:, base] + stride * (points[:, ahead] - points[:, behind])

        # The same move in the log of the distance from an end crosses many scales.
        low, high = self.region.low, self.region.high
        end = np.where(points - low < high - points, low, high)
        end = np.where(abs(points - end) <= abs(points), end, 0)
        ratio = abs((points[:, ahead] - end) / (points[:, behind] - end))
        scaled = end + (points[:, base] - end) * ratio**stride
        trials = np.where((style < 0.35) & np.isfinite(scaled), scaled, trials)

        # A population that has shrunk to a point gets out by a jolt of any size, or by a fresh coordinate.
        jolted = points[:, base] + (points[:, base] - end) * chance.normal(size=points.shape) * stride**12
        is_jolted = chance.random(points.shape) < 0.5
        trials = np.where(style > 0.85, np.where(is_jolted, jolted, points[:, base]), trials)
        is_fresh = (style > 0.95) & (chance.random(points.shape) < 1 / len(points))
        trials = np.where(is_fresh, self.fresh[:, chance.integers(size, size=size)], trials)
        is_kept = chance.random(points.shape) < chance.choice([0, 0, 0.5], size)
        self._select(np.where(is_kept, points, trials))

    def _select(self, trials: Array) -> None:
        trials = self.region.placed(trials)
        costs = self.landscape.survey(trials).cost(self.yardsticks)
        is_better = (costs <= self.costs) & np.isfinite(trials).all(axis=0)
        self.points, self.costs = np.where(is_better, trials, self.points), np.where(is_better, costs, self.costs)
