"""Plays a Sceptic that is a portfolio of accounts."""

from operator import mul
from typing import Any

import gmpy2
from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import MAX_GROUPS, Facts, Forecast, Gains, Outcome
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.families.accounts import MONEY, STAKE, Calibrate, Follow, Move, Pool, Recalibrate
from verify.kernel.families.recalibration import logistic

MAX_FAMILIES = 5_000
MAX_CELLS = 256
_LEAST_SHARE = mpq(1, 2**40)
_ROUND_UP = gmpy2.context(precision=64, round=gmpy2.RoundUp)


class Portfolio:
    scale = MONEY * STAKE * GRID * GRID

    def __init__(self, game: Game) -> None:
        self.game, self.size = game, len(game.outcomes)
        self.shares = mpq(0)
        self.families: list[Follow | Recalibrate | Calibrate] = []
        self.groups_seen: list[set[str | None]] = [{None} for _ in game.groups]
        with at("sceptic.accounts"):
            for entry in fields.sequence(fields.table(game.sceptic, ["accounts"])["accounts"], 0, MAX_FAMILIES):
                self.families.append(self._family(fields.mapping(entry)))
            if self.shares > 1:
                raise BadInput("the shares add up to more than the capital of 1")

    def _share(self, value: object) -> Rational:
        share = fields.number(value)
        if share < _LEAST_SHARE:
            raise BadInput(f"a share must be at least {_LEAST_SHARE}")
        self.shares += share
        return share

    def _family(self, entry: dict[str, Any]) -> Follow | Recalibrate | Calibrate:
        game, slots = self.game, self.game.max_open
        if entry.get("family") == "follow" or (entry.get("family") == "pool" and self.size == 2):
            fields.table(entry, ["family", "given", "share"])
            given = fields.whole(entry["given"], 0, len(game.given) - 1)
            return (Pool if entry["family"] == "pool" else Follow)(self._share(entry["share"]), given, self.size, slots)
        if entry.get("family") == "recalibrate":
            fields.table(entry, ["family", "given", "outcome", "stages"])
            stages = [self._stage(stage) for stage in fields.sequence(entry["stages"], 1, 1 + len(game.groups))]
            outcome = fields.whole(entry["outcome"], 0, self.size - 1)
            return Recalibrate(_position(entry["given"], len(game.given)), outcome, stages, slots)
        if entry.get("family") == "calibrate":
            fields.table(entry, ["family", "outcome", "group", "cells", "stakes", "share"])
            group = _position(entry["group"], len(game.groups))
            share = self._share(entry["share"]) / (1 if group is None else MAX_GROUPS)
            stakes = [fields.whole(stake, 1, STAKE) for stake in fields.sequence(entry["stakes"], 1, 16)]
            bumps = share, fields.whole(entry["cells"], 1, MAX_CELLS), stakes, slots
            return Calibrate(fields.whole(entry["outcome"], 0, self.size - 1), group, bumps)
        raise BadInput(f"unknown family {quoted(entry.get('family'))}")

    def _stage(self, stage: object) -> tuple[Rational, int | None, list[int]]:
        entry = fields.table(stage, ["share", "group", "priors"])
        priors = [fields.whole(prior, 1, 10**6) for prior in fields.sequence(entry["priors"], 2, 2)]
        return self._share(entry["share"]), _position(entry["group"], len(self.game.groups)), priors

    def start(self) -> None:
        """A portfolio has no invariant to break."""

    def move(self, facts: Facts, n: int) -> Move:
        for column, value in enumerate(facts.groups):
            seen = self.groups_seen[column]
            if value not in seen and len(seen) > MAX_GROUPS:
                name = quoted(self.game.groups[column])
                raise BadInput(f"the group column {name} is past the limit of {MAX_GROUPS:,} values")
            seen.add(value)
        move = Move(self.size)
        for family in self.families:
            family.bet(facts, move)
        return move

    def gains(self, move: Move, p: Forecast) -> Gains:
        stakes = [move.stake(outcome, probability) for outcome, probability in enumerate(p)]
        price = sum(map(mul, stakes, p))
        return tuple([stake * GRID - price for stake in stakes])

    def place(self, move: Move, p: Forecast) -> Any:
        return move, [(accounts, accounts.take(), stakes) for accounts, stakes in move.common_stakes(p)]

    def settle(self, bet: Any, p: Forecast, gains: Gains, y: Outcome | None) -> None:
        move, placed = bet
        if y is None:
            for accounts, taken, _ in placed:
                accounts.repay(taken, 0)
            return
        happened = [0] * self.size
        if type(y) is int:
            happened[y] = GRID
        else:
            happened = [GRID - y * GRID, y * GRID]
        for accounts, taken, stakes in placed:
            gain = 0
            for outcome, stake in stakes:
                gain += stake * (happened[outcome] - p[outcome])
            accounts.repay(taken, gain)
        for learner, outcome, before, after, target in move.lessons:
            now = learner.apply(before)  # other bets may have taught it since this one opened
            learner.learn(before, target if now == after else logistic(now), happened[outcome])

    def regret_bound(self, forecaster: int, capital: Rational) -> Rational | None:
        """The best that an account gives: a constant times ln(capital/share) for each slot, rounded up."""
        bounds = []
        for family in self.families:
            if isinstance(family, Follow) and family.given == forecaster:
                ratio = capital / family.share
                logarithm = mpq(_ROUND_UP.log(_ROUND_UP.div(ratio.numerator, ratio.denominator)))
                constant = mpq(1, 2) if isinstance(family, Pool) else 2 if self.size == 2 else 4
                bounds.append(mpq(logarithm * 10**8 // 1 + 2, 10**8) * constant * self.game.max_open)
        return min(bounds, default=None)


def _position(value: object, count: int) -> int | None:
    return None if value is None else fields.whole(value, 0, count - 1)
