"""Plays a Sceptic that is a portfolio of accounts."""

from dataclasses import dataclass
from operator import mul
from typing import Any

import gmpy2
from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import MAX_GROUPS, Facts, Forecast, Gains, Outcome, Sceptic
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.families.accounts import (
    MONEY,
    STAKE,
    Accounts,
    ByOutcome,
    Calibrate,
    Follow,
    Move,
    Pool,
    Prediction,
    Recalibrate,
    Stage,
)
from verify.kernel.families.recalibration import logistic

MAX_FAMILIES = 5_000
MAX_CELLS = 256
_LEAST_SHARE = mpq(1, 2**40)
_ROUND_UP = gmpy2.context(precision=64, round=gmpy2.RoundUp)


@in_snapshots
@dataclass(slots=True)
class PlacedBet:
    """What a portfolio has riding on one round."""

    wagers: list[tuple[Accounts, list[int], ByOutcome]]  # who bets, the money taken from them, and their stakes
    predictions: list[Prediction]


class Portfolio(Sceptic[Move, PlacedBet]):
    """A Sceptic whose capital is shared among accounts, each of which bets its own money."""

    scale = MONEY * STAKE * GRID * GRID

    def __init__(self, game: Game) -> None:
        self._game, self._size = game, len(game.outcomes)
        self._shares, self._free_slots = mpq(0), game.opening_slots
        self._families: list[Follow | Recalibrate | Calibrate] = []
        self._groups_seen: list[set[str | None]] = [{None} for _ in game.groups]
        with at("sceptic.accounts"):
            for entry in fields.sequence(fields.table(game.sceptic, ["accounts"])["accounts"], 0, MAX_FAMILIES):
                self._families.append(self._family(fields.mapping(entry)))
            if self._shares > 1:
                raise BadInput("the shares add up to more than the capital of 1")

    def _share(self, value: object) -> Rational:
        share = fields.number(value)
        if share < _LEAST_SHARE:
            raise BadInput(f"a share must be at least {_LEAST_SHARE}")
        self._shares += share
        return share

    def _family(self, entry: dict[str, Any]) -> Follow | Recalibrate | Calibrate:
        game, slots = self._game, self._game.opening_slots
        if entry.get("family") == "follow" or (entry.get("family") == "pool" and self._size == 2):
            fields.table(entry, ["family", "given", "share"])
            given = fields.whole(entry["given"], 0, len(game.given) - 1)
            return (Pool if entry["family"] == "pool" else Follow)(
                self._share(entry["share"]), given, self._size, slots
            )
        if entry.get("family") == "recalibrate":
            fields.table(entry, ["family", "given", "outcome", "stages"])
            stages = [self._stage(stage) for stage in fields.sequence(entry["stages"], 1, 1 + len(game.groups))]
            outcome = fields.whole(entry["outcome"], 0, self._size - 1)
            return Recalibrate(_position(entry["given"], len(game.given)), outcome, stages)
        if entry.get("family") == "calibrate":
            fields.table(entry, ["family", "outcome", "group", "cells", "stakes", "share"])
            group = _position(entry["group"], len(game.groups))
            share = self._share(entry["share"]) / (1 if group is None else MAX_GROUPS)
            stakes = [fields.whole(stake, 1, STAKE) for stake in fields.sequence(entry["stakes"], 1, 16)]
            cells = fields.whole(entry["cells"], 1, MAX_CELLS)
            return Calibrate(fields.whole(entry["outcome"], 0, self._size - 1), group, share, cells, stakes, slots)
        raise BadInput(f"unknown family {quoted(entry.get('family'))}")

    def _stage(self, stage: object) -> Stage:
        entry = fields.table(stage, ["share", "group", "priors"])
        priors = [fields.whole(prior, 1, 10**6) for prior in fields.sequence(entry["priors"], 2, 2)]
        accounts = Accounts(self._share(entry["share"]), [STAKE], self._game.opening_slots)
        return Stage(accounts, _position(entry["group"], len(self._game.groups)), priors, {})

    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> Move:
        for column, value in enumerate(facts.groups):
            seen = self._groups_seen[column]
            if value not in seen and len(seen) > MAX_GROUPS:
                name = quoted(self._game.groups[column])
                raise BadInput(f"the group column {name} is past the limit of {MAX_GROUPS:,} values")
            seen.add(value)
        move = Move(self._size)
        for family in self._families:
            family.bet(facts, move)
        return move

    def gains(self, move: Move, p: Forecast) -> Gains:
        stakes = [move.stake(outcome, probability) for outcome, probability in enumerate(p)]
        price = sum(map(mul, stakes, p))
        return tuple([stake * GRID - price for stake in stakes])

    def place(self, move: Move, p: Forecast) -> PlacedBet:
        if not self._free_slots:  # only an audit asks for more bets than max_open
            raise BadInput('accounts audit one row at a time; use = "standard" takes lags and shared times')
        self._free_slots -= 1
        wagers = [(accounts, accounts.take(), stakes) for accounts, stakes in move.common_stakes(p)]
        return PlacedBet(wagers, move.predictions)

    def settle(self, placed: PlacedBet, p: Forecast, gains: Gains, y: Outcome | None, batch: int = 1) -> None:
        self._free_slots += 1
        if y is None:
            for accounts, taken, _ in placed.wagers:
                accounts.repay(taken, 0)
            return
        happened = [0] * self._size
        if type(y) is int:
            happened[y] = GRID
        else:
            happened = [GRID - y * GRID, y * GRID]
        for accounts, taken, stakes in placed.wagers:
            gain = 0
            for outcome, stake in stakes:
                gain += stake * (happened[outcome] - p[outcome])
            accounts.repay(taken, gain)
        for learner, outcome, before, after, target in placed.predictions:
            now = learner.apply(before)  # other bets may have taught it since this one opened
            learner.learn(before, target if now == after else logistic(now), happened[outcome])

    def regret_bound(self, forecaster: int, capital: Rational) -> Rational | None:
        """The best that an account gives: a constant times ln(capital/share) for each slot, rounded up."""
        bounds = []
        for family in self._families:
            if isinstance(family, Follow) and family.given == forecaster:
                ratio = capital / family.share
                logarithm = mpq(_ROUND_UP.log(_ROUND_UP.div(ratio.numerator, ratio.denominator)))
                constant = mpq(1, 2) if isinstance(family, Pool) else 2 if self._size == 2 else 4
                bounds.append(mpq(logarithm * 10**8 // 1 + 2, 10**8) * constant * self._game.opening_slots)
        return min(bounds, default=None)

    def learned(self) -> tuple[Any, ...]:
        return self._families, self._groups_seen, self._free_slots

    def resume(self, learned: tuple[Any, ...]) -> None:
        self._families, self._groups_seen, self._free_slots = learned


def _position(value: object, count: int) -> int | None:
    return None if value is None else fields.whole(value, 0, count - 1)
