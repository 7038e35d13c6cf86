"""The advised Sceptic's move: a stake on each outcome, which is a function of that outcome's probability alone.

    a likelihood account on g stakes g[w]/p[w] of its money on each outcome w
    a follow account stakes g[1] - p[1] on the second of two outcomes, and (g[w] - p[w])/2 on each of more
    the bumps stake on the second of two outcomes, and on the advice's favourite of more

A slot's money is listed as the advice's likelihood account, then each given forecast's likelihood and follow accounts.
"""

from collections.abc import Sequence
from operator import mul

from verify.kernel.advised.bumps import Bumps, bump_stake
from verify.kernel.betting.protocol import Forecast, Gains
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.exact.numbers import GRID

# Sceptic pays this many units of money above the price of its stakes. That is more than their rounding can gain it,
# so a forecast near enough to level stakes gains it nothing, however little slack is left.
FEE = 5


@in_snapshots
class TwoOutcomeMove:
    """The totals of the accounts that bet. Those with a forecast in them are in units of money times GRID."""

    __slots__ = ("advice", "backing", "bumps", "followed", "following", "given")
    bumped = 1  # the outcome that the bumps bet on

    def __init__(
        self, wealth: list[int], advice: Forecast, given: Sequence[Forecast | None], bumps: list[Bumps]
    ) -> None:
        self.advice, self.given, self.bumps = advice, given, bumps
        first, second = wealth[0] * advice[0], wealth[0] * advice[1]
        followed = following = 0
        account = 1
        for forecast in given:
            if forecast:
                first += wealth[account] * forecast[0]
                second += wealth[account] * forecast[1]
                followed += wealth[account + 1] * forecast[1]
                following += wealth[account + 1]
            account += 2
        self.backing = first, second  # the likelihood accounts' money times their forecasts
        self.followed, self.following = followed, following  # the follow accounts' likewise; and their money

    def gains(self, p: Forecast) -> Gains:
        first, second = p
        on_first = self.backing[0] // first
        on_second = self.backing[1] // second + (self.followed - self.following * second) // GRID
        on_second += bump_stake(self.bumps, second)
        price = (on_first * first + on_second * second) // GRID + FEE
        return on_first - price, on_second - price


@in_snapshots
class ManyOutcomeMove:
    """The same totals, with `backing` and `followed` for each outcome."""

    __slots__ = ("advice", "backing", "bumped", "bumps", "followed", "following", "given")

    def __init__(
        self, wealth: list[int], advice: Forecast, given: Sequence[Forecast | None], bumps: list[Bumps]
    ) -> None:
        self.advice, self.given, self.bumps = advice, given, bumps
        self.bumped = advice.index(max(advice))
        money = wealth[0]
        self.backing, self.followed, self.following = [money * q for q in advice], [0] * len(advice), 0
        for forecast, likelihood, follow in zip(given, wealth[1::2], wealth[2::2], strict=True):
            if forecast:
                self.backing = [total + likelihood * q for total, q in zip(self.backing, forecast, strict=True)]
                self.followed = [total + follow * q for total, q in zip(self.followed, forecast, strict=True)]
                self.following += follow

    def gains(self, p: Forecast) -> Gains:
        following, halved = self.following, 2 * GRID
        stakes = [
            backing // q + (followed - following * q) // halved
            for backing, followed, q in zip(self.backing, self.followed, p, strict=True)
        ]
        stakes[self.bumped] += bump_stake(self.bumps, p[self.bumped])
        price = sum(map(mul, stakes, p)) // GRID + FEE
        return tuple([stake - price for stake in stakes])
