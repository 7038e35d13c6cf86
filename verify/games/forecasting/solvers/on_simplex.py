"""Forecaster's move against a formula Sceptic, by a search of the simplex that questions the referee."""

from contextlib import suppress
from math import lcm

from gmpy2 import mpq

from verify.games.forecasting.solvers.slack import Judge, fair_share
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, Rational, to_grid
from verify.kernel.exact.ordered import Ordered
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic, Move
from verify.kernel.forecasting.randomized import RandomizedReferee
from verify.search.points import Point, nearest
from verify.search.simple_fractions import simple_forecasts_near
from verify.search.simplex.oracle import Oracle
from verify.search.simplex.searches import approximations, find_mixture

_MESHES = 400
_NEARLY_NOTHING = (mpq(1, 10**40), mpq(1, 10**280))  # with epsilon 0: close enough to read a rational root off


class ManyOutcomesSolver:
    """Finds a forecast in the continuous game, with three outcomes or more."""

    def __init__(self, referee: Judge, sceptic: FormulaSceptic) -> None:
        self.referee, self.sceptic = referee, sceptic

    def play(self, move: Move, start: Forecast) -> Forecast:
        referee = self.referee
        is_rational = not any(isinstance(value, Ordered) for value in self.sceptic.state)
        if is_rational and (p := offer_from_simplex(referee, start)):
            return p
        from verify.games.forecasting.solvers.by_smt import forecast_by_smt  # slow to import, and seldom needed

        return forecast_by_smt(referee, self.sceptic, move)


class MixtureSolver:
    """Finds a mixture in the randomized game, where the move may jump anywhere."""

    def __init__(self, referee: RandomizedReferee) -> None:
        self.referee = referee

    def play(self, move: Move, start: Forecast) -> Forecast:
        referee = self.referee
        oracle = _oracle(referee, fair_share(referee), referee.diameter())
        earlier = [_as_point(p) for _, p in referee.mixture] if referee.size == len(referee.mixture) == 2 else ()
        mixture = find_mixture(oracle, nearest(start, GRID), earlier)
        if drawn := referee.offer_mixture([(weight, _as_forecast(point)) for weight, point in mixture]):
            return drawn
        raise Undecided("the mixture that was found did not pass the referee")


def offer_from_simplex(referee: Judge, start: Forecast) -> Forecast | None:
    """Offer rational forecasts ever nearer to a defensive one. Returns the one that the referee takes."""
    for slack in [fair_share(referee)] if referee.game.epsilon else _NEARLY_NOTHING:
        with suppress(Undecided):
            for point in approximations(_oracle(referee, slack), nearest(start, GRID), _MESHES):
                if referee.offer(p := _as_forecast(point)):
                    return p
                for simple in simple_forecasts_near(point):
                    if referee.offer(p := tuple(map(to_grid, simple))):
                        return p
    return None


def _oracle(referee: Judge, slack: Rational, diameter: Rational | None = None) -> Oracle:
    """Each question is also a test of legality at that forecast."""
    size = len(referee.game.outcomes)
    return Oracle(size, lambda x: referee.gains_at(_as_forecast(x)), slack * referee.sceptic.scale, diameter)


def _as_forecast(point: Point) -> Forecast:
    factor, rest = divmod(GRID, point.total)
    return tuple([to_grid(mpq(count, point.total)) if rest else count * factor for count in point.counts])


def _as_point(p: Forecast) -> Point:
    fineness = lcm(*[int(q.denominator) for q in p])
    return Point(tuple([int(q * fineness) for q in p]), GRID * fineness)
