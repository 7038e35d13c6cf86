"""One forecasting game in progress: the referee, a solver, and the record of what was played."""

import random
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate

from gmpy2 import mpq

from verify.games.forecasting.round_writer import RoundWriter
from verify.games.forecasting.solvers.choice import solver_for
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Foul, Mixture, Outcome
from verify.kernel.errors import FalseRecord, Undecided
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.randomized import Draw, RandomizedReferee
from verify.kernel.referee import Statement
from verify.kernel.verdict import Verdict
from verify.runs.recording import Write, header_line

_NOT_ACCEPTED = "the solver gave no forecast that the referee accepts"


def new_referee(statement: Statement, seed: object = 0) -> ContinuousReferee:
    is_randomized = statement["kind"] == "randomized"
    return RandomizedReferee(statement, partial(draw, seed)) if is_randomized else ContinuousReferee(statement)


class Play:
    """Plays Forecaster's side of a game, and records each round as the referee accepted it.

    Raises Foul when the game ends in a refutation, and Undecided when no forecast is found.
    """

    def __init__(self, referee: ContinuousReferee, log: RoundWriter) -> None:
        """It goes on from where the referee stands."""
        self.referee, self.log = referee, log
        self.drawing = referee if isinstance(referee, RandomizedReferee) else None
        self.mixture: Mixture = ()  # from which the last forecast was drawn
        self.solver = solver_for(referee)
        self.preferred = _on_simplex([1] * referee.size)  # where no forecast is given

    def forecast(self, bet: BetId, facts: Facts, draw: Draw | None = None) -> Forecast:
        """The facts hold any advice. In the randomized game, `draw` replaces the referee's usual one."""
        referee = self.referee
        move = self.drawing.announce(bet, facts, draw) if self.drawing else referee.announce(bet, facts)
        try:  # noqa: SIM105 (suppress is slow)
            self.solver.play(move, facts.advice or (self._consensus(facts) if facts.given else self.preferred))
        except Foul:
            pass  # what happened is read from the referee, whatever the solver says
        if foul := referee.foul:
            self.log.opened(bet, facts, foul.forecast)
            raise Foul(foul.kind)
        if not (accepted := referee.open_bets.get(bet)):
            raise Undecided(_NOT_ACCEPTED)
        self.mixture = accepted.mixture
        self.log.opened(bet, accepted.facts, accepted.forecast, accepted.mixture)
        return accepted.forecast

    def preview(self, facts: Facts) -> Forecast:
        """The forecast that would be played now, in the continuous game."""
        preview = self.referee.preview(facts)
        p = solver_for(preview).play(preview.move, self._consensus(facts))
        with suppress(FalseRecord):  # no forecast like it could be played
            if preview.offer(p):
                return p
        raise Undecided(_NOT_ACCEPTED)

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


def _on_simplex(weights: list[Scaled]) -> Forecast:
    """The point of the grid nearest to proportional."""
    total = sum(weights)
    rest = [int(weight * GRID // total) for weight in weights[1:]]
    return GRID - sum(rest), *rest
