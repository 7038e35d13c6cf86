"""Forecaster's move against pooling accounts: the root of their stake has a closed form."""

import gmpy2
from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID
from verify.kernel.families.accounts import Move
from verify.kernel.forecasting.continuous import ContinuousReferee

_CONTEXT = gmpy2.context(precision=100)


class PoolingSolver:
    def __init__(self, referee: ContinuousReferee) -> None:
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
