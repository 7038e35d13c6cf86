"""Forecaster's move against a portfolio, with two outcomes: a root of its stake."""

import gmpy2
from gmpy2 import mpq

from verify.games.forecasting.solvers.slack import Judge
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, Scaled, to_grid
from verify.kernel.families.accounts import Move

_CONTEXT = gmpy2.context(precision=100)


class PoolingSolver:
    """Plays against pooling accounts alone, where the root has a closed form."""

    def __init__(self, referee: Judge) -> None:
        self.referee = referee

    def play(self, move: Move, start: Forecast) -> Forecast:
        second = start[1]
        if len({factors for _, factors in move.pooled}) > 1:
            against, in_favour = (sum(accounts.total * factors[y] for accounts, factors in move.pooled) for y in (0, 1))
            root = mpq(1, 2) + mpq(_CONTEXT.log(_CONTEXT.div(in_favour, against))) / 4
            second = min(max(int(root * GRID + mpq(1, 2)), 0), GRID)
        if self.referee.offer(p := (GRID - second, second)):
            return p
        raise Undecided("pooling uses about 1e-17 of slack a round, and none is left; raise epsilon")


class BinaryPortfolioSolver:
    """Finds the nearest root of a piecewise linear stake."""

    def __init__(self, referee: Judge) -> None:
        self.referee = referee

    def play(self, move: Move, start: Forecast) -> Forecast:
        top, bottom = _nearest_root(move, start[1])
        if self.referee.game.epsilon:
            second = min(max(int(top // bottom), 1), GRID - 1)
            if self.referee.offer(p := (GRID - second, second)):
                return p
        second = to_grid(mpq(top, bottom * GRID))
        if self.referee.offer(p := (GRID - second, second)):
            return p
        raise Undecided("the root of the portfolio's stake was not defensive")


def _nearest_root(move: Move, start: Scaled) -> tuple[Scaled, Scaled]:
    """As a numerator and denominator. The cells of all bumps are halvings of one another."""
    stake = move.stake(1, start)
    if not stake:
        return start, 1
    width = GRID // max([bumps.cells for bumps in move.bumps[1]])
    ahead = _root_toward(move, start, stake, width if stake > 0 else -width, GRID)
    if ahead is None:
        return (GRID if stake > 0 else 0), 1
    reach = abs(ahead[0] // ahead[1] - start)
    behind = _root_toward(move, start, stake, -width if stake > 0 else width, reach)
    return behind if behind and abs(behind[0] // behind[1] - start) < reach else ahead


def _root_toward(move: Move, start: Scaled, stake: Scaled, step: int, reach: Scaled) -> tuple[Scaled, Scaled] | None:
    """Walk from knot to knot until the stake changes sign."""
    here, knot = start, (start // step + 1) * step
    if abs(knot - start) > reach:  # the cell of `start` has one root at most, and it lies ahead
        return None
    while 0 <= knot <= GRID and abs(here - start) <= reach:
        there = move.stake(1, knot)
        if there <= 0 if stake > 0 else there >= 0:
            return knot * stake - here * there, stake - there
        here, stake, knot = knot, there, knot + step
    return None
