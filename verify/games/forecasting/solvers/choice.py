"""Which solver answers which game."""

from typing import Any, Protocol

from verify.games.forecasting.solvers.advised import AdvisedSolver
from verify.games.forecasting.solvers.binary_formula import BinaryFormulaSolver
from verify.games.forecasting.solvers.binary_portfolio import BinaryPortfolioSolver, PoolingSolver
from verify.games.forecasting.solvers.slack import Judge
from verify.kernel.betting.protocol import Forecast
from verify.kernel.forecasting.analytic_sceptic import RoundedUp
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.kernel.forecasting.randomized import RandomizedReferee


class Solver(Protocol):
    """Forecaster's strategy. It only proposes: what was played is read from the referee."""

    def play(self, move: Any, start: Forecast) -> Forecast:
        """Offer forecasts, near `start` if there is a choice, until the referee takes one; or raise Undecided."""


class AsGiven:
    """Offers the given forecast, whatever the move."""

    def __init__(self, referee: Judge) -> None:
        self.referee = referee

    def play(self, move: Any, start: Forecast) -> Forecast:
        self.referee.offer(start)  # in this game, a forecast that is not defensive is a foul
        return start


def solver_for(referee: Judge) -> Solver:
    if referee.game.as_given:
        return AsGiven(referee)
    if referee.game.is_advised:
        return AdvisedSolver(referee)
    sceptic, is_binary = referee.sceptic, len(referee.game.outcomes) == 2
    # Solvers that are slow to load are imported only for the games that need them.
    if isinstance(sceptic, RoundedUp):
        from verify.games.forecasting.solvers.analytic import AnalyticSolver

        return AnalyticSolver(referee, sceptic)
    if not isinstance(sceptic, FormulaSceptic):  # a portfolio is continuous, so one forecast is enough in either game
        if all(account["family"] == "pool" for account in referee.game.sceptic["accounts"]):
            return PoolingSolver(referee)
        if is_binary:
            return BinaryPortfolioSolver(referee)
        from verify.games.forecasting.solvers.many_portfolio import ManyPortfolioSolver

        return ManyPortfolioSolver(referee)
    if is_binary and not isinstance(referee, RandomizedReferee):
        return BinaryFormulaSolver(referee, sceptic)
    from verify.games.forecasting.solvers.on_simplex import ManyOutcomesSolver, MixtureSolver

    return MixtureSolver(referee) if isinstance(referee, RandomizedReferee) else ManyOutcomesSolver(referee, sceptic)
