"""Forecaster's move in the randomized game, against a formula Sceptic that may jump anywhere."""

from typing import Any

from verify.games.forecasting.solvers.refereed import as_forecast, as_point, oracle_for
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID
from verify.kernel.forecasting.randomized import RandomizedReferee
from verify.search.points import nearest
from verify.search.simplex.searches import find_mixture


class MixtureSolver:
    def __init__(self, referee: RandomizedReferee) -> None:
        self.referee = referee

    def play(self, move: Any, start: Forecast) -> Forecast:
        referee = self.referee
        oracle = oracle_for(referee, referee.fair_share(), referee.diameter())
        earlier = [as_point(p) for _, p in referee.mixture] if referee.size == len(referee.mixture) == 2 else ()
        mixture = find_mixture(oracle, nearest(start, GRID), earlier)
        if drawn := referee.offer_mixture([(weight, as_forecast(point)) for weight, point in mixture]):
            return drawn
        raise Undecided("the mixture that was found did not pass the referee")
