"""How far the outcomes of some rows may lie from their true rate by chance. It describes, and certifies nothing."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from verify.results.pictures import Band

_FEWEST_FOR_A_VARIANCE = 10


class Totals(NamedTuple):
    """Sums over rows with like forecasts. Means and their outcomes are shares of their range."""

    trials: float
    said: float
    happened: float
    squared_weights: float  # the same as `trials`, unless the rows are a weighted sample
    squared_errors: float | None = None  # of means, where they are known

    @classmethod
    def sum(cls, parts: Iterable["Totals"]) -> "Totals":
        trials, said, happened, weights, errors = zip(*parts, strict=True)
        return cls(sum(trials), sum(said), sum(happened), sum(weights), None if None in errors else sum(errors))


class Estimate(NamedTuple):
    """What some rows were forecast to be, and what they were, on average."""

    trials: float
    said: float
    happened: float
    worth: float  # so many independent trials of yes or no would tell as much

    @classmethod
    def of_independent(cls, totals: Totals) -> "Estimate":
        trials = totals.trials
        said, happened = (min(1.0, max(0.0, total / trials)) for total in (totals.said, totals.happened))
        worth = trials**2 / totals.squared_weights
        if totals.squared_errors is not None and worth >= _FEWEST_FOR_A_VARIANCE:
            variance = totals.squared_errors / trials - (happened - said) ** 2
            worth *= max(1.0, happened * (1 - happened) / variance) if variance > 0 else 1
        return cls(trials, said, happened, worth)


class Allowance(NamedTuple):
    """What one forecaster's bands allow for."""

    level: float  # the chance that one of a picture's bands may miss, shared among them
    margin: float = 0  # by which rounding may have moved any forecast
    end_margin: float = 0  # or one of 0 or 1
    may_miss: bool = True  # False: the text finds no fault, so no band may seem to show one

    def band(self, estimate: Estimate, among: int) -> Band:
        """Chernoff's interval for the true rate, widened by the rounding. Its x is the mean forecast."""
        room = (math.log(2 * among) - math.log(max(self.level, 1e-300))) / estimate.worth
        is_at_an_end = min(estimate.said, 1 - estimate.said) <= self.end_margin
        margin = max(self.margin, self.end_margin * is_at_an_end)
        low = max(0.0, _furthest(estimate.happened, 0.0, room) - margin)
        high = min(1.0, _furthest(estimate.happened, 1.0, room) + margin)
        is_short = not self.may_miss and not low <= estimate.said <= high
        return Band(estimate.said, low, high, estimate.said if is_short else None)


def _furthest(seen: float, end: float, room: float) -> float:
    """The rate nearest to that end whose divergence from the one seen is within the room."""
    inside, outside = seen, end
    for _ in range(48):
        rate = (inside + outside) / 2
        if not 0 < rate < 1:
            return end
        divergence = sum(a * math.log(a / b) for a, b in ((seen, rate), (1 - seen, 1 - rate)) if a > 0)
        inside, outside = (rate, outside) if divergence <= room else (inside, rate)
    return outside
