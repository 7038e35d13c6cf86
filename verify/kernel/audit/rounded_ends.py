"""Bets against forecasts in which a probability of 0 stands for any up to half a step of rounding."""

from typing import Any

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.betting.protocol import AnySceptic, Facts, Forecast, Gains, Outcome, Sceptic, at_outcome
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranges import Range


def read_step(value: object, span: Range | None) -> Rational:
    """With a range, it is in that range's units."""
    with at("rounded_to"):
        if not 0 <= (step := fields.number(value)) < (span.width if span else 1):
            raise BadInput(f"it must be at least 0 and below {'the width of the range' if span else 1}, such as 0.01")
    return step


class RoundedEnds(Sceptic[Any, Any]):
    """A Sceptic who stakes shares of his capital, with one more bet: that an outcome given 0 will happen.

    That bet is priced at the most that those outcomes' chance could be, and is made only in that direction. His own
    bet is void if one of them happens. So both are fair or worse, whatever the zeros stood for.
    """

    stakes_shares = True

    def __init__(self, sceptic: AnySceptic, step: Rational) -> None:
        self._sceptic, self._half_step, self.scale = sceptic, step / 2, sceptic.scale
        self._rows_with_zero, self._misses = 0, mpq(0)  # a miss: an outcome that was given 0 happened

    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> Any:
        return self._sceptic.move(facts, n, capital)

    def gains(self, move: Any, p: Forecast) -> Gains:
        gains = self._sceptic.gains(move, p)
        if 0 not in p:
            return gains
        price, rate = p.count(0) * self._half_step, self._misses / (self._rows_with_zero + 2)
        share = (rate - price) / (1 - price) if rate > price else mpq(0)  # Kelly's, and below 1
        missed = share * self.scale * (1 / price - 1)
        exact = [(1 - share) * gain - share * self.scale if q else missed for gain, q in zip(gains, p, strict=True)]
        return tuple([int(gain // 1) for gain in exact])

    def place(self, move: Any, p: Forecast) -> Any:
        return self._sceptic.place(move, p)

    def settle(self, placed: Any, p: Forecast, gains: Gains, y: Outcome | None, batch: int = 1) -> None:
        if y is not None and 0 in p:
            self._rows_with_zero += 1
            self._misses += at_outcome([int(not q) for q in p], y)
        self._sceptic.settle(placed, p, gains, y, batch)

    def learned(self) -> tuple[Any, ...]:
        return self._sceptic.learned(), self._rows_with_zero, self._misses

    def resume(self, learned: tuple[Any, ...]) -> None:
        own, self._rows_with_zero, self._misses = learned
        self._sceptic.resume(own)


class RoundedMeans(RoundedEnds):
    """The same for means, whose bettors would see rounding anywhere. Each other bet pays what that could gain it."""

    def gains(self, move: Any, p: Forecast) -> Gains:
        gains = super().gains(move, p)
        if 0 in p:
            return gains
        price = self._half_step * abs(gains[1] - gains[0])
        affordable = self.scale / (self.scale + price)
        return tuple([int((gain - price) * affordable // 1) for gain in gains])
