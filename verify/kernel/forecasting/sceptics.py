"""Which kind of Sceptic a statement describes."""

from gmpy2 import mpq

from verify.kernel.advised.sceptic import AdvisedSceptic
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import AnySceptic
from verify.kernel.families.portfolio import Portfolio
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.kernel.forecasting.strategy import Strategy


def read_sceptic(game: Game) -> AnySceptic:
    if game.is_advised:
        return AdvisedSceptic(game)
    if "accounts" in game.sceptic:
        return Portfolio(game)
    return FormulaSceptic(Strategy(game.sceptic, game.outcomes, game.epsilon), mpq(1, game.opening_slots))
