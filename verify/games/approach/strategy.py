"""Blackwell's strategy: play an action that keeps the payoff on the target's side of its nearest point."""

from collections import deque
from collections.abc import Iterator
from itertools import permutations
from operator import mul
from typing import NoReturn

from gmpy2 import lcm, mpq

from verify.games.approach.projection import Projector
from verify.kernel.approach.referee import ApproachReferee, Vector
from verify.kernel.exact.numbers import GRID, Rational
from verify.search import lp
from verify.search.matrix_games import optimal_strategies
from verify.search.points import nearest

_RECENT = 4


class Separated(Exception):
    """The referee has accepted a separation: the target cannot be approached."""


class Blackwell:
    """The player of Blackwell's game. It makes its moves through the referee, which tests each one."""

    def __init__(self, referee: ApproachReferee) -> None:
        self.referee, self.game = referee, referee.game
        self.size = len(self.game.payoff)
        self.multipliers: list[Rational] = [mpq(0)] * len(self.game.bounds)
        self.whole_payoff = self.game.whole_payoff().payoff
        self.uniform: Vector = next(self._roundings([1] * self.size))
        self.recent: deque[Vector] = deque(maxlen=_RECENT)
        self.projector = None if self.game.regret else Projector(self.game)
        if self.projector:
            self.projector.multipliers(referee.total, 1)  # refuses an empty target

    def act(self) -> Vector:
        """Leave a safe action on offer, or else separate the payoffs from the target."""
        offer = self.referee.offer
        if not any(self.referee.normal) and offer(self.uniform):
            return self.uniform
        for p in self.recent:  # the normal turns slowly, so an action often serves again
            if offer(p):
                return p
        for p in self._roundings(self._weights()):
            if offer(p):
                if not self.game.regret:  # there the action has a formula, which is followed in every round
                    self.recent.appendleft(p)
                return p
        self._separate()

    def observe(self, q: Vector) -> None:
        """Settle the round against q, and show the target's nearest point."""
        referee = self.referee
        referee.settle(q)
        if self.projector:
            self.multipliers = self.projector.multipliers(referee.total, referee.t)
        else:
            self.multipliers = [max(regret, 0) for regret in referee.total]
        if not referee.project(self.multipliers):
            self._separate()

    def _roundings(self, weights: Vector) -> Iterator[Vector]:
        """On a grid if the slack allows, since exact actions would soon be millions of bits long."""
        for total in (GRID, GRID**2, GRID**4) if self.game.epsilon else ():
            yield [mpq(count, total) for count in nearest(weights, total).counts]
        whole = sum(weights)
        yield [mpq(weight, whole) for weight in weights]

    def _along_normal(self) -> list[list[int]]:
        """Each payoff's product with the normal, on a scale that makes them whole."""
        scale = lcm(*(x.denominator for x in self.referee.normal))
        normal = [int(x * scale) for x in self.referee.normal]
        return [[sum(map(mul, normal, vector)) for vector in row] for row in self.whole_payoff]

    def _separate(self) -> NoReturn:
        self.referee.separate(optimal_strategies(self._along_normal())[1], self.multipliers)
        raise Separated

    def _weights(self) -> Vector:
        if self.game.regret == "external":  # regret matching
            return self.multipliers
        if self.game.regret:
            return _stationary(self.size, self.multipliers)
        return optimal_strategies(self._along_normal())[0]


def _stationary(size: int, rates: Vector) -> Vector:
    """The weights under which as much flows into each action as out of it, at these rates between pairs."""
    balance: list[dict[int, Rational]] = [{i: mpq(0)} for i in range(size)]
    for (source, goal), rate in zip(permutations(range(size), 2), rates, strict=True):
        balance[goal][source] = rate
        balance[source][source] -= rate
    program = lp.Program([0] * size, [*balance, dict.fromkeys(range(size), mpq(1))], [0] * size + [1], size + 1)
    return lp.solve(program).x
