"""Which solver answers which game."""

from typing import Any, Protocol

from verify.games.forecasting.solvers.binary_formula import BinaryFormulaSolver
from verify.games.forecasting.solvers.binary_portfolio import BinaryPortfolioSolver
from verify.games.forecasting.solvers.pooling import PoolingSolver
from verify.kernel.betting.protocol import Forecast
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.kernel.forecasting.randomized import RandomizedReferee


class Solver(Protocol):
    def play(self, move: Any, start: Forecast) -> Forecast:
        """Offer forecasts, near `start` if there is a choice, until the referee takes one; or raise Undecided."""


class AsGiven:
    def __init__(self, referee: ContinuousReferee) -> None:
        self.referee = referee

    def play(self, move: Any, start: Forecast) -> Forecast:
        self.referee.offer(start)  # in this game, a forecast that is not defensive is a foul
        return start


def solver_for(referee: ContinuousReferee) -> Solver:
    if referee.game.as_given:
        return AsGiven(referee)
    sceptic, is_randomized = referee.sceptic, isinstance(referee, RandomizedReferee)
    if not isinstance(sceptic, FormulaSceptic) and all(x["family"] == "pool" for x in referee.game.sceptic["accounts"]):
        return PoolingSolver(referee)
    if referee.size == 2 and not isinstance(sceptic, FormulaSceptic):  # it is continuous: one forecast is enough
        return BinaryPortfolioSolver(referee)
    if referee.size == 2 and isinstance(sceptic, FormulaSceptic) and not is_randomized:
        return BinaryFormulaSolver(referee, sceptic)
    # The searches of the simplex are loaded only for the games that need them.
    from verify.games.forecasting.solvers.many_outcomes import ManyOutcomesSolver
    from verify.games.forecasting.solvers.many_portfolio import ManyPortfolioSolver
    from verify.games.forecasting.solvers.randomized import MixtureSolver

    if not isinstance(sceptic, FormulaSceptic):
        return ManyPortfolioSolver(referee)
    return MixtureSolver(referee) if isinstance(referee, RandomizedReferee) else ManyOutcomesSolver(referee, sceptic)
