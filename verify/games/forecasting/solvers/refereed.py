"""Lets the searches of the simplex question a referee about the move that it has announced."""

from math import lcm

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import GRID, Rational, to_grid
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.search.points import Point
from verify.search.simplex.oracle import Oracle


def as_forecast(point: Point) -> Forecast:
    factor, rest = divmod(GRID, point.total)
    return tuple([to_grid(mpq(count, point.total)) if rest else count * factor for count in point.counts])


def as_point(p: Forecast) -> Point:
    fineness = lcm(*[int(q.denominator) for q in p])
    return Point(tuple([int(q * fineness) for q in p]), GRID * fineness)


def oracle_for(referee: ContinuousReferee, slack: Rational, diameter: Rational | None = None) -> Oracle:
    """Each question is also a test of legality at that forecast."""
    return Oracle(referee.size, lambda x: referee.judge(as_forecast(x))[0], slack * referee.sceptic.scale, diameter)
