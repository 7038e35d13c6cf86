"""Accounts that multiply their money by 1 + stake·(y - p), and the families that choose their stakes.

An account's money is split evenly over the bets that may be open at once. A bet takes one such slot with it,
and what comes back is shared among the free slots. So no account overdraws, in whatever order bets settle.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from verify.kernel.betting.protocol import Facts, Forecast, new_record
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.kernel.families.pooling import Factors, factors, pooling_stake
from verify.kernel.families.recalibration import Recalibration, logistic, logit

MONEY = 2**80  # the units in a capital of 1
STAKE = 2**10  # the units in a multiple of 1
_RATE_BITS = 60
_RETURN_BITS = _RATE_BITS + 10
_MINUS_ONE = -(2**_RATE_BITS)
_GRID_SQUARED = GRID * GRID

ByOutcome: TypeAlias = Sequence[tuple[int, Scaled]]  # some of the outcomes, each with a number


@in_snapshots
class Accounts:
    """Accounts that always bet together, each with its own multiple of one stake."""

    __slots__ = ("free", "multiples", "total", "wealth")

    def __init__(self, share: Rational, multiples: Sequence[int], slots: int) -> None:
        self.multiples, self.free = multiples, slots
        self.wealth = [int(share * MONEY / len(multiples))] * len(multiples)  # in each free slot
        self.total = self.wealth[0] * sum(multiples)  # the money staked per unit of the common stake

    def take(self) -> list[int]:
        """The money of one free slot, for a bet."""
        self.free -= 1
        return self.wealth

    def repay(self, taken: list[int], gain: Scaled) -> None:
        """`gain` is the common stake times (y - p), in units of 1/GRID². Money is rounded up."""
        loss_rate = int(gain * _MINUS_ONE // _GRID_SQUARED)
        free, held, wealth, total = self.free, self.wealth, [], 0
        for i, multiple in enumerate(self.multiples):
            money = taken[i]
            money -= money * multiple * loss_rate >> _RETURN_BITS
            if free:
                money = (money + held[i] * free + free) // (free + 1)
            wealth.append(money)
            total += money * multiple
        self.free, self.wealth, self.total = free + 1, wealth, total


@in_snapshots
class Bumps:
    """Triangular bumps in the probability of one outcome, peaking at 0, 1/cells, ..., 1."""

    def __init__(self, share: Rational, cells: int, stakes: Sequence[int], slots: int) -> None:
        up, down = list(stakes), [-stake for stake in stakes]
        # Staking down at 0 or up at 1 would make certainty a defensive forecast.
        multiples = [up, *[up + down] * (cells - 1), down]
        self.cells = cells
        self.peaks = [Accounts(share * len(m) / (2 * cells * len(stakes)), m, slots) for m in multiples]

    def around(self, p: Scaled) -> tuple[Accounts, Accounts, Scaled]:
        """The bumps on either side of p, and the height of the upper one there. The two sum to GRID."""
        position = p * self.cells
        cell = position // GRID if 0 <= p < GRID else self.cells - 1
        return self.peaks[cell], self.peaks[cell + 1], position - cell * GRID


@in_snapshots
class Prediction(NamedTuple):
    """What a recalibration said in one round, kept so that it can learn from the outcome."""

    learner: Recalibration
    outcome: int
    logit_before: int
    logit_after: int
    probability: int


@in_snapshots
class Move:
    """Sceptic's move. On each outcome w it stakes a function of p[w] alone."""

    __slots__ = ("bumps", "intercepts", "pooled", "predictions", "slopes", "targets")

    def __init__(self, outcomes: int) -> None:
        self.intercepts: list[Scaled] = [0] * outcomes
        self.slopes = [0] * outcomes
        self.targets: list[tuple[Accounts, ByOutcome]] = []
        self.bumps: list[list[Bumps]] = [[] for _ in range(outcomes)]
        self.pooled: list[tuple[Accounts, Factors]] = []
        self.predictions: list[Prediction] = []

    def stake_toward(self, accounts: Accounts, targets: ByOutcome) -> None:
        """Stake target - p[w] on each listed outcome w."""
        self.targets.append((accounts, targets))
        for outcome, target in targets:
            self.intercepts[outcome] += accounts.total * target
            self.slopes[outcome] += accounts.total

    def stake(self, outcome: int, probability: Scaled) -> Scaled:
        stake = self.intercepts[outcome] - self.slopes[outcome] * probability
        for bumps in self.bumps[outcome]:
            lower, upper, height = bumps.around(probability)
            stake += lower.total * (GRID - height) + upper.total * height
        if self.pooled and outcome:
            stake += sum([accounts.total * common for accounts, common in self._pooling_stakes(probability)])
        return stake

    def _pooling_stakes(self, probability: Scaled) -> list[tuple[Accounts, int]]:
        ours = factors(probability, 1)
        return [(accounts, pooling_stake(ours, theirs)) for accounts, theirs in self.pooled]

    def common_stakes(self, p: Forecast) -> list[tuple[Accounts, ByOutcome]]:
        """Who bets at p, with the stake on each outcome that they bet on."""
        bets: list[tuple[Accounts, ByOutcome]] = [
            (accounts, [(w, t - p[w]) for w, t in targets]) for accounts, targets in self.targets
        ]
        for outcome, active in enumerate(self.bumps):
            for bumps in active:
                lower, upper, height = bumps.around(p[outcome])
                bets += (lower, [(outcome, GRID - height)]), (upper, [(outcome, height)])
        if self.pooled:
            bets += [(accounts, [(1, common)]) for accounts, common in self._pooling_stakes(p[1])]
        return bets


@in_snapshots
class Follow:
    """One account that stakes toward a given forecast."""

    def __init__(self, share: Rational, given: int, outcomes: int, slots: int) -> None:
        self.share, self.given = share, given
        self.accounts = Accounts(share, [STAKE if outcomes == 2 else STAKE // 2], slots)

    def bet(self, facts: Facts, move: Move) -> None:
        if given := facts.given[self.given]:
            move.stake_toward(self.accounts, [(1, given[1])] if len(given) == 2 else list(enumerate(given)))


@in_snapshots
class Pool(Follow):
    """One account that backs a given forecast with the stake of pooling.py, whose regret bound is the smallest."""

    def bet(self, facts: Facts, move: Move) -> None:
        if given := facts.given[self.given]:
            move.pooled.append((self.accounts, factors(given[1], -1)))


@in_snapshots
class Stage(NamedTuple):
    """One account, which stakes toward a recalibration: overall, or one for each value of a group column."""

    accounts: Accounts
    group: int | None
    priors: list[int]
    learners: dict[str, Recalibration]


@in_snapshots
class Recalibrate:
    """A chain of stages for one outcome. The first recalibrates a given forecast, and each other the one before."""

    def __init__(self, given: int | None, outcome: int, stages: Sequence[Stage]) -> None:
        self.given, self.outcome, self.stages = given, outcome, stages

    def bet(self, facts: Facts, move: Move) -> None:
        if self.given is None:  # where nobody gives a forecast, start from the uniform one
            if any(facts.given):
                return
            z = logit(GRID // len(move.slopes))
        elif given := facts.given[self.given]:
            z = logit(given[self.outcome])
        else:
            return
        for accounts, group, priors, learners in self.stages:
            value = "" if group is None else facts.groups[group]
            if value is not None:
                learner = learners.get(value) or learners.setdefault(value, Recalibration(*priors))
                before, z = z, learner.apply(z)
                target = logistic(z)
                move.stake_toward(accounts, [(self.outcome, target)])
                move.predictions.append(new_record(Prediction, (learner, self.outcome, before, z, target)))


@in_snapshots
class Calibrate:
    """Bumps in the probability of one outcome: overall, or a set for each value of a group column."""

    def __init__(
        self, outcome: int, group: int | None, share: Rational, cells: int, stakes: list[int], slots: int
    ) -> None:
        self.outcome, self.group = outcome, group
        self.share, self.cells, self.stakes, self.slots = share, cells, stakes, slots  # of each set
        self.bumps: dict[str, Bumps] = {}

    def bet(self, facts: Facts, move: Move) -> None:
        value = "" if self.group is None else facts.groups[self.group]
        if value is not None:
            if value not in self.bumps:
                self.bumps[value] = Bumps(self.share, self.cells, self.stakes, self.slots)
            move.bumps[self.outcome].append(self.bumps[value])
