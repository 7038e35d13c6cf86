"""Blackwell's strategy: play an action that keeps the payoff on the target's side of its nearest point."""

from collections import deque
from collections.abc import Sequence
from itertools import permutations
from operator import mul

from gmpy2 import lcm, mpq

from verify.kernel.approach.referee import ApproachReferee
from verify.kernel.numbers import GRID, Rational
from verify.solvers import lp
from verify.solvers.approach.projection import Projector
from verify.solvers.matrix_games import optimal_strategies
from verify.solvers.points import nearest


class Separated(Exception):
    """The referee has accepted a separation: the target cannot be approached."""


class Blackwell:
    def __init__(self, referee: ApproachReferee) -> None:
        self.referee, self.game = referee, referee.game
        self.size = len(self.game.payoff)
        self.multipliers: list[Rational] = [mpq(0)] * len(self.game.bounds)
        self.payoff_scale = lcm(1, *{x.denominator for row in self.game.payoff for vector in row for x in vector})
        self.whole_payoff = [
            [[int(x * self.payoff_scale) for x in vector] for vector in row] for row in self.game.payoff
        ]
        self.recent: deque[tuple[int, ...]] = deque(maxlen=4)
        self.projector = None if self.game.regret else Projector(self.game)
        if self.projector:
            self.projector.multipliers(referee.total, 1)  # refuses an empty target

    def act(self) -> Sequence[Rational]:
        """On a grid if the slack allows, since exact actions would soon be millions of bits long."""
        weights = self._weights() if any(self.referee.normal) else [1] * self.size
        for total in (GRID, GRID**2, GRID**4) if self.game.epsilon else ():
            if self.referee.offer(p := [mpq(count, total) for count in nearest(weights, total).counts]):
                return p
        whole = sum(weights)
        if not self.referee.offer(p := [mpq(weight, whole) for weight in weights]):
            self._separate()
        return p

    def observe(self, q: Sequence[Rational]) -> None:
        referee = self.referee
        referee.settle(q)
        if self.projector:
            self.multipliers = self.projector.multipliers(referee.total, referee.t)
        else:
            self.multipliers = [max(regret, 0) for regret in referee.total]
        if not referee.project(self.multipliers):
            self._separate()

    def _along_normal(self) -> tuple[list[list[int]], Rational]:
        """Each payoff's product with the normal, and the most that is safe, on a scale that makes them whole."""
        referee = self.referee
        scale = lcm(1, *(x.denominator for x in referee.normal))
        normal = [int(x * scale) for x in referee.normal]
        products = [[sum(map(mul, normal, vector)) for vector in row] for row in self.whole_payoff]
        return products, referee.offset * scale * self.payoff_scale

    def _separate(self) -> None:
        self.referee.separate(optimal_strategies(self._along_normal()[0])[1], self.multipliers)
        raise Separated

    def _weights(self) -> Sequence[Rational]:
        if self.game.regret == "external":  # regret matching
            return self.multipliers
        if self.game.regret:
            return _stationary(self.size, self.multipliers)
        products, safe = self._along_normal()
        columns = list(zip(*products, strict=True))
        for earlier in reversed(self.recent):  # the normal turns slowly, so an action often serves again
            if max([sum(map(mul, earlier, column)) for column in columns]) <= safe * GRID:
                return earlier
        weights = optimal_strategies(products)[0]
        self.recent.append(nearest(weights, GRID).counts)
        return weights


def _stationary(size: int, rates: Sequence[Rational]) -> Sequence[Rational]:
    """The weights under which as much flows into each action as out of it, at these rates between pairs."""
    balance: list[dict[int, Rational]] = [{i: mpq(0)} for i in range(size)]
    for (source, goal), rate in zip(permutations(range(size), 2), rates, strict=True):
        balance[goal][source] = rate
        balance[source][source] -= rate
    program = lp.Program([0] * size, [*balance, dict.fromkeys(range(size), mpq(1))], [0] * size + [1], size + 1)
    return lp.solve(program).x
