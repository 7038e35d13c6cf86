"""Forecaster's move in the continuous game, against a formula Sceptic with three outcomes or more."""

from contextlib import suppress

from gmpy2 import mpq

from verify.games.forecasting.solvers.refereed import as_forecast, oracle_for
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, to_grid
from verify.kernel.exact.ordered import Ordered
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic, Move
from verify.search.points import nearest
from verify.search.simple_fractions import simple_forecasts_near
from verify.search.simplex.searches import approximations

_MESHES = 400
_NEARLY_NOTHING = (mpq(1, 10**40), mpq(1, 10**280))  # with epsilon 0: close enough to read a rational root off


class ManyOutcomesSolver:
    def __init__(self, referee: ContinuousReferee, sceptic: FormulaSceptic) -> None:
        self.referee, self.sceptic = referee, sceptic

    def play(self, move: Move, start: Forecast) -> Forecast:
        referee = self.referee
        is_rational = not any(isinstance(value, Ordered) for value in move[0])
        for slack in ([referee.fair_share()] if referee.game.epsilon else _NEARLY_NOTHING) if is_rational else ():
            with suppress(Undecided):
                for point in approximations(oracle_for(referee, slack), nearest(start, GRID), _MESHES):
                    if referee.offer(p := as_forecast(point)):
                        return p
                    for simple in simple_forecasts_near(point):
                        if referee.offer(p := tuple(map(to_grid, simple))):
                            return p
        from verify.games.forecasting.solvers.by_smt import forecast_by_smt  # slow to import, and seldom needed

        return forecast_by_smt(referee, self.sceptic, move)
