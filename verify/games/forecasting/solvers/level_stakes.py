"""A search for a forecast at which a portfolio's stakes are level, in exact arithmetic. It cannot fail.

The stake on each outcome is continuous in that outcome's probability, and linear between knots. Call the sum of
the stakes' integrals the height of a forecast. A forecast is defensive just where no shift of probability from one
outcome to another starts uphill. So the search climbs, by two kinds of step:

- While the outcomes that lie between knots have different stakes, it moves those alone, and never downhill, until
  they are level or one more of them lies on a knot. That takes at most one step per outcome.
- Then, unless the forecast is defensive, it shifts probability from the lowest stake to the highest: strictly uphill.

It ends. Say of each outcome which knot it is on, or which two it is between: there are finitely many such faces.
On one face the height is quadratic, so it is the same at all the level points there. Each shift starts from such a
point, higher than the last, so no face comes twice.
"""

from collections.abc import Callable
from typing import TypeAlias

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import Rational, Scaled

Direction: TypeAlias = dict[int, Rational]  # how fast each outcome's probability changes; the rates sum to 0


def level_forecast(stake: Callable[[int, Scaled], Scaled], width: int, start: Forecast) -> list[Rational]:
    """The knots of `stake(outcome, probability)` are the multiples of `width`, which divides the sum of `start`."""
    climb = _Climb(stake, width, start)
    while direction := climb.levelling() or climb.shift():
        climb.go(direction)
    return climb.p


class _Climb:
    """A forecast on its way uphill, with the stakes there."""

    def __init__(self, stake: Callable[[int, Scaled], Scaled], width: int, start: Forecast) -> None:
        self.stake, self.width = stake, width
        self.p = [mpq(probability) for probability in start]
        self.stakes = [stake(outcome, probability) for outcome, probability in enumerate(start)]

    def levelling(self) -> Direction | None:
        """For the outcomes between knots, unless they are level: a line along which their stakes become level.

        If their slopes allow no such line, it is one along which the height is linear.
        """
        free = [w for w, probability in enumerate(self.p) if probability % self.width]
        if len({self.stakes[w] for w in free}) < 2:
            return None
        slopes = {w: self._slope(w, 1) for w in free}
        flat = [w for w in free if not slopes[w]]
        if len(flat) > 1:
            return {flat[0]: mpq(1), flat[1]: mpq(-1)}
        runs = {w: 1 / slope for w, slope in slopes.items() if slope}
        if flat:
            level = self.stakes[flat[0]]
        elif total_run := sum(runs.values()):
            level = sum(self.stakes[w] * run for w, run in runs.items()) / total_run
        else:
            return runs
        direction = {w: (level - self.stakes[w]) * run for w, run in runs.items()}
        return direction | {w: -sum(direction.values()) for w in flat}

    def shift(self) -> Direction | None:
        """From the lowest stake that has any probability, to the highest; None if the forecast is defensive."""
        highest = self.stakes.index(max(self.stakes))
        lowest = min((w for w, probability in enumerate(self.p) if probability), key=self.stakes.__getitem__)
        return {highest: mpq(1), lowest: mpq(-1)} if self.stakes[lowest] < self.stakes[highest] else None

    def go(self, direction: Direction) -> None:
        """Along this line, whichever way is not downhill: to the first knot, or sooner if the height stops rising."""
        rise = sum(self.stakes[w] * rate for w, rate in direction.items())
        rates = {w: rate if rise >= 0 else -rate for w, rate in direction.items() if rate}
        length = min((self._next_knot(w, rate) - self.p[w]) / rate for w, rate in rates.items())
        bend = sum(self._slope(w, rate) * rate * rate for w, rate in rates.items())
        if bend < 0:
            length = min(length, abs(rise) / -bend)
        for w, rate in rates.items():
            self.p[w] += length * rate
            self.stakes[w] = self.stake(w, self.p[w])

    def _next_knot(self, outcome: int, rate: Rational) -> int:
        step = self.width if rate > 0 else -self.width
        return (int(self.p[outcome] // step) + 1) * step

    def _slope(self, outcome: int, rate: Rational) -> Rational:
        """Of the outcome's stake, on the side that it is moving to."""
        knot = self._next_knot(outcome, rate)
        return (self.stake(outcome, knot) - self.stakes[outcome]) / (knot - self.p[outcome])
