"""The rules of Blackwell's game, compiled: one function for each stage of a round."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

from verify.kernel.approach.games import VectorGame
from verify.kernel.approach.rules import given_scope, handed_on, with_rules
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function, leaves

REMEMBERED_ACTIONS = 8  # an action often serves again, and its payoffs are most of a round's work
Replies: TypeAlias = Sequence[Sequence[Scaled]]  # an action's payoff vector against each reply


class Projection(NamedTuple):
    """What a set of multipliers shows about the total. Each field is the rule of that name."""

    normal: Sequence[Rational]
    offset: Rational
    gap_squared: Rational
    limit: Rational
    is_projection: bool
    is_on_rate: bool


class Stages:
    """One game's compiled rules. An action is in units of 1/GRID, and its replies in units of 1/reply_scale."""

    def __init__(self, game: VectorGame) -> None:
        # The payoffs against one reply are arguments: as constants, all of them would take long to compile.
        ours, coordinates = range(len(game.payoff)), range(len(game.normals[0]))
        nonzero = [(i, c) for i, c in product(ours, coordinates) if any(vector[c] for vector in game.payoff[i])]
        entries = {(i, c): terms.var(f"payoff[{i}][{c}]") for i, c in nonzero}
        payoff = [[[entries.get((i, c), terms.ZERO) for c in coordinates]] for i in ours]
        given = given_scope(game, {"payoff": payoff})
        scale, whole = game.whole_payoff()
        self.reply_scale = GRID * scale
        self._columns = [[whole[i][j][c] for i, c in nonzero] for j in range(len(game.payoff[0]))]

        [reply] = with_rules(given | {"theirs": [terms.ZERO]}, ["reply"])["reply"]
        scales = dict.fromkeys(given["p"], GRID) | dict.fromkeys(entries.values(), scale)
        self._reply = compile_function([given["p"], list(entries.values())], scales, [Result(reply, self.reply_scale)])
        self.replies = lru_cache(REMEMBERED_ACTIONS)(self._replies)

        rule = with_rules(given | handed_on(given), ["slack", "is_safe", "paid", "next_total"])
        scales = dict.fromkeys(leaves(rule["reply"]), self.reply_scale)
        self._is_safe = compile_function(
            [rule["normal"], rule["offset"], rule["reply"]], scales, [Result(rule["is_safe"])]
        )
        self._next_total = compile_function(
            [rule["total"], rule["reply"], rule["q"]], scales, [Result(rule["next_total"])]
        )

        rule = with_rules(given, ["normal", "room", "slack", *Projection._fields[1:]])
        self._project = compile_function(
            [rule["total"], rule["t"], rule["multiplier"]], {}, [Result(rule[name]) for name in Projection._fields]
        )

    def is_safe(self, projection: Projection, replies: Replies) -> bool:
        [is_safe] = self._is_safe(projection.normal, projection.offset, replies)
        return bool(is_safe)

    def next_total(self, total: Sequence[Rational], replies: Replies, q: Sequence[Rational]) -> Sequence[Rational]:
        next_total: Sequence[Rational] = self._next_total(total, replies, q)[0]
        return next_total

    def project(self, total: Sequence[Rational], t: int, multipliers: Sequence[Rational]) -> Projection:
        return Projection._make(self._project(total, t, multipliers))

    def _replies(self, p: tuple[Scaled, ...]) -> Replies:
        return tuple([self._reply(p, column)[0] for column in self._columns])
