"""Plays the advised Sceptic. Its bounds hold whatever the advice is, and wherever that came from."""

from collections.abc import Sequence
from math import ceil
from operator import mul, sub
from typing import Any, TypeAlias

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.advised.bumps import BumpBet, Bumps, new_bumps, place_bumps, settle_bumps
from verify.kernel.advised.moves import ManyOutcomeMove, TwoOutcomeMove
from verify.kernel.advised.slots import MONEY, Slots
from verify.kernel.betting.game import Game
from verify.kernel.betting.log_scores import log_above
from verify.kernel.betting.protocol import MAX_GROUPS, Facts, Forecast, Gains, Outcome, Sceptic, at_outcome
from verify.kernel.errors import BadInput, FalseRecord, at, quoted
from verify.kernel.exact.numbers import GRID, Rational

Move: TypeAlias = TwoOutcomeMove | ManyOutcomeMove
# The move, the forecast rounded down to the grid, the slot's money, and the bumps' bets.
Placed: TypeAlias = tuple[Move, Forecast, list[int], list[BumpBet]]

_LEAST_SHARE = mpq(1, 2**40)
_RESERVE_PARTS = 4_096  # the advice's account is topped up to one such part of the reserve
_GRID_SQUARED = GRID * GRID
_BAD_ADVICE = "the advice is not a probability distribution of 18 decimal places, all above 0"


class AdvisedSceptic(Sceptic[Move, Placed]):
    """Likelihood accounts, follow accounts and bumps, and a reserve that keeps the advice's account from dying out."""

    scale = MONEY

    def __init__(self, game: Game) -> None:
        self._game, self._is_binary = game, len(game.outcomes) == 2
        self._new_move = TwoOutcomeMove if self._is_binary else ManyOutcomeMove
        with at("sceptic.advised"):
            stated = fields.table(game.sceptic, ["advised"])["advised"]
            shares = fields.table(stated, ["advice", "reserve", "bumps", "likelihood", "follow", "group_bumps"])
            advice, reserve, bumps = _shares([shares["advice"], shares["reserve"], shares["bumps"]], 3)
            self._likelihood = _shares(shares["likelihood"], len(game.given))
            self._follow = _shares(shares["follow"], len(game.given))
            self._group_shares = _shares(shares["group_bumps"], len(game.groups))
            if sum([advice, reserve, bumps, *self._likelihood, *self._follow, *self._group_shares]) > 1:
                raise BadInput("the shares add up to more than the capital of 1")
        paired = [share for pair in zip(self._likelihood, self._follow, strict=True) for share in pair]
        self._slot_count = game.opening_slots
        self._accounts = Slots([int(share * MONEY) for share in [advice, *paired]], game.opening_slots)
        self._reserve_per_slot = int(reserve * MONEY)
        self._reserve = self._reserve_per_slot * game.opening_slots
        self._bumps = new_bumps(bumps, game.opening_slots)
        self._group_bumps: list[dict[str, Bumps]] = [{} for _ in game.groups]

    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> Move:
        advice, given = facts.advice, facts.given
        total = 0
        for probability in advice or ():
            if type(probability) is not int or probability <= 0:
                raise FalseRecord(_BAD_ADVICE)
            total += probability
        if not advice or total != GRID:
            raise FalseRecord(_BAD_ADVICE)
        for forecast in given:
            if forecast and (type(forecast[0]) is not int or type(sum(forecast)) is not int):
                given = tuple([p and tuple(map(int, map(ceil, p))) for p in given])  # rounded up to the grid
                break
        bumps = [self._bumps, *self._bumps_of(facts.groups)] if facts.groups else [self._bumps]
        return self._new_move(self._accounts.wealth, advice, given, bumps)

    def _bumps_of(self, groups: Sequence[str | None]) -> list[Bumps]:
        active = []
        for column, value in enumerate(groups):
            if value is not None:
                by_value = self._group_bumps[column]
                if value not in by_value:
                    if len(by_value) == MAX_GROUPS:
                        name = quoted(self._game.groups[column])
                        raise BadInput(f"the group column {name} is past the limit of {MAX_GROUPS:,} values")
                    by_value[value] = new_bumps(self._group_shares[column] / MAX_GROUPS, self._game.opening_slots)
                active.append(by_value[value])
        return active

    def gains(self, move: Move, p: Forecast) -> Gains:
        for probability in p:
            if not 0 < probability < GRID:
                raise FalseRecord("the forecast is not defensive: each probability must be above 0 and below 1")
        return move.gains(p)

    def place(self, move: Move, p: Forecast) -> Placed:
        if not self._accounts.free:
            self._slot_count += 1
            self._reserve += self._reserve_per_slot
        if type(sum(p)) is not int:
            p = tuple([int(q // 1) for q in p])
        return move, p, self._accounts.take(), place_bumps(move.bumps, p[move.bumped])

    def settle(self, placed: Placed, p: Forecast, gains: Gains, y: Outcome | None, batch: int = 1) -> None:
        """Each account's money is multiplied by its factor, and rounded up."""
        move, on_grid, taken, bump_bets = placed
        if y is None:
            self._accounts.repay(taken)
            settle_bumps(bump_bets, 0)
            return
        if self._is_binary:
            miss = (y * GRID if type(y) is int else int(y * GRID)) - on_grid[1]
        else:
            misses = [-q for q in on_grid]
            misses[y] += GRID
            miss = misses[move.bumped]
        money, account = [_after_likelihood(taken[0], move.advice, p, y)], 1
        for forecast in move.given:
            likelihood, follow = taken[account], taken[account + 1]
            if forecast:
                likelihood = _after_likelihood(likelihood, forecast, p, y)
                if self._is_binary:
                    follow -= follow * (on_grid[1] - forecast[1]) * miss // _GRID_SQUARED
                else:
                    follow -= follow * sum(map(mul, map(sub, on_grid, forecast), misses)) // (2 * _GRID_SQUARED)
            money += likelihood, follow
            account += 2
        if (least := self._reserve // (_RESERVE_PARTS * self._slot_count)) > money[0]:
            self._reserve -= least - money[0]
            money[0] = least
        self._accounts.repay(money)
        settle_bumps(bump_bets, miss)

    def regret_bound(self, forecaster: int, capital: Rational) -> Rational:
        return (2 if self._is_binary else 4) * self._growth_bound(self._follow[forecaster], capital)

    def log_regret_bound(self, forecaster: int, capital: Rational) -> Rational:
        return self._growth_bound(self._likelihood[forecaster], capital)

    def _growth_bound(self, share: Rational, capital: Rational) -> Rational:
        """Of the logarithm of an account's factors, multiplied: ln(capital/share) for each slot, rounded up."""
        return self._slot_count * mpq(log_above(capital, share) * 10**8 // 1 + 2, 10**8)

    def learned(self) -> tuple[Any, ...]:
        return self._accounts, self._slot_count, self._reserve, self._bumps, self._group_bumps

    def resume(self, learned: tuple[Any, ...]) -> None:
        self._accounts, self._slot_count, self._reserve, self._bumps, self._group_bumps = learned


def _after_likelihood(money: int, backed: Forecast, p: Forecast, y: Outcome) -> int:
    """The money times backed[y]/p[y]."""
    if type(y) is int:
        return -int(-money * backed[y] // p[y])
    return -int(-money * at_outcome([mpq(q, ours) for q, ours in zip(backed, p, strict=True)], y) // 1)


def _shares(stated: object, count: int) -> list[Rational]:
    shares = list(map(fields.number, fields.sequence(stated, count, count)))
    if any(share < _LEAST_SHARE for share in shares):
        raise BadInput(f"a share must be at least {_LEAST_SHARE}")
    return shares
