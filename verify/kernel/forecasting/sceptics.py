"""Which kind of Sceptic a statement describes."""

from gmpy2 import mpq

from verify.kernel.advised.sceptic import AdvisedSceptic
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import AnySceptic
from verify.kernel.families.portfolio import Portfolio
from verify.kernel.forecasting.analytic_sceptic import RoundedDown, RoundedUp, WithAnalyticClaims
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.kernel.forecasting.outcomes import Ends
from verify.kernel.forecasting.strategy import Strategy
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.enclosing import is_analytic


def read_sceptic(game: Game, is_auditing: bool = False) -> AnySceptic:
    if game.is_advised:
        return AdvisedSceptic(game)
    if "accounts" in game.sceptic:
        return Portfolio(game)
    outcomes = Ends(game.range) if game.range and not game.bets_on_shares else game.outcomes
    strategy, weight = Strategy(game.sceptic, outcomes, game.epsilon), mpq(1, game.opening_slots)
    if is_analytic(leaves([strategy.gains, strategy.updates, list(strategy.opening.values())])):
        return RoundedDown(strategy, weight) if is_auditing else RoundedUp(strategy, weight)
    if is_analytic([*strategy.invariants.values(), *strategy.reports.values()]):
        return WithAnalyticClaims(strategy, weight)
    return FormulaSceptic(strategy, weight)
