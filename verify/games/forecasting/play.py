"""One forecasting game in progress: the referee, a solver, and the record of what was played."""

import random
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any

from gmpy2 import mpq

from verify.games.forecasting.round_writer import RoundWriter
from verify.games.forecasting.solvers.choice import solver_for
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Foul, Outcome
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.randomized import Mixture, RandomizedReferee
from verify.kernel.referee import Statement
from verify.kernel.verdict import Verdict
from verify.runs.recording import Write, header_line


def new_referee(statement: Statement, seed: object = 0) -> ContinuousReferee:
    is_randomized = statement["kind"] == "randomized"
    return RandomizedReferee(statement, partial(draw, seed)) if is_randomized else ContinuousReferee(statement)


class Play:
    """Raises Foul when the game ends in a refutation, and Undecided when no forecast is found."""

    def __init__(self, referee: ContinuousReferee, log: RoundWriter) -> None:
        """It goes on from where the referee stands."""
        self.referee, self.log = referee, log
        self.drawing = referee if isinstance(referee, RandomizedReferee) else None
        self.mixture: Mixture = ()  # from which the last forecast was drawn
        self.solver = solver_for(referee)
        self.preferred = _on_simplex([1] * referee.size)  # where no forecast is given

    def forecast(self, bet: BetId, facts: Facts) -> Forecast:
        move = self.referee.announce(bet, facts)
        with suppress(Foul):  # what happened is read from the referee, whatever the solver says
            self.solver.play(move, self._consensus(facts) if facts[1] else self.preferred)
        if foul := self.referee.foul:
            self.log.opened(bet, facts, self.referee.fouled_at)
            raise Foul(foul["kind"])
        if bet not in self.referee.open:
            raise Undecided("the solver gave no forecast that the referee accepts")
        p = self.referee.open[bet][1]
        if self.drawing:
            self.mixture = self.drawing.mixture
        self.log.opened(bet, facts, p, self.mixture)
        return p

    def rehearse(self, facts: Facts) -> Forecast:
        """The forecast that would be played now, in the continuous game."""
        referee = self.referee
        move = referee.sceptic.move(facts, referee.n)
        rehearsal = _Rehearsal(referee, facts, move)
        if not rehearsal.offer(p := solver_for(rehearsal).play(move, self._consensus(facts))):
            raise Undecided("the solver gave no forecast that the referee accepts")
        return p

    def observe(self, bet: BetId, y: Outcome | None) -> None:
        try:
            self.referee.settle(bet, y)
        except Foul:
            self.log.settled(bet, y)
            raise
        self.log.settled(bet, y)

    def verdict(self) -> Verdict:
        """The record is whole up to here; the closing line is the caller's to add."""
        self.log.flush()
        return self.referee.close()

    def _consensus(self, facts: Facts) -> Forecast:
        given = [forecast for forecast in facts.given if forecast]
        if len(given) == 1:
            return given[0]
        return _on_simplex(list(map(sum, zip(*given, strict=True)))) if given else self.preferred


class _Rehearsal(ContinuousReferee):
    """A copy of a referee that judges forecasts, and plays none."""

    def __init__(self, referee: ContinuousReferee, facts: Facts, move: Any) -> None:
        vars(self).update(vars(referee))
        self.announced = 0, facts, move

    def offer(self, p: Forecast) -> bool:
        return self.judge(p)[1]


def new_play(statement: Statement, write: Write) -> Play:
    """For a game that is no run's: its header and its records go to `write`."""
    play = Play(new_referee(statement), RoundWriter(write))
    write(header_line(statement))
    return play


def draw(seed: object, n: int, weights: Sequence[Rational]) -> int:
    """Each round has its own stream, apart from any that Reality uses."""
    if len(weights) == 1:
        return 0
    chance = mpq(random.Random(f"draw {seed} {n}").getrandbits(256), 2**256)
    return next(i for i, reached in enumerate(accumulate(weights)) if chance < reached)


def _on_simplex(weights: list[Any]) -> Forecast:
    """The point of the grid nearest to proportional."""
    total = sum(weights)
    rest = [int(weight * GRID // total) for weight in weights[1:]]
    return GRID - sum(rest), *rest
