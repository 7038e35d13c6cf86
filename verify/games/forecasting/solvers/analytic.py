"""Forecaster's move against a Sceptic with exp, log or sqrt, whose gains are only known at the points asked about.

With two outcomes, follow the stake to a root: in floats, and then on the referee's gains. A stake such as the log-odds
is undefined at 0 and 1, so an end is tried only if the stake beside it still points there.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from gmpy2 import mpq

from verify.games.forecasting.solvers.floats import compile_floats
from verify.games.forecasting.solvers.on_simplex import MixtureSolver, offer_from_simplex
from verify.games.forecasting.solvers.slack import Judge, fair_share
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, Scaled, to_grid
from verify.kernel.forecasting.analytic_sceptic import Move, RoundedUp
from verify.kernel.forecasting.randomized import RandomizedReferee
from verify.kernel.formulas import terms
from verify.search.float_root import falling_root

_FLOAT_MARGIN = 1e-15  # floats stay this far from 0 and 1
_FINENESSES = (1, 10**9, 10**27, 10**54)  # how much finer than the grid a forecast may be, shortest first
_SCAN_POINTS = 256
_SIMPLE_DENOMINATORS = (10**3, 10**9, 10**18, 10**30)
_LEAST_SLACK = mpq(1, 10**60)  # below this, a search would only meet the rounding of the gains
_TOO_LITTLE_SLACK = (
    "there is too little slack for a Sceptic with exp, log or sqrt, whose gains are rounded up; "
    'give a larger epsilon, and not the "halving" schedule'
)
_NO_EXACT_ROOT = (
    "no forecast was found at which the Sceptic is sure to gain nothing: with exp, log or sqrt such a forecast is "
    "seldom rational, so give epsilon > 0, such as 1e-9"
)
_NOT_FOUND = (
    'no forecast was found that keeps the gain within the slack; if the move jumps in p, use kind = "randomized", '
    "and if the gains are huge, a larger epsilon"
)


class AnalyticSolver:
    """Finds a forecast in either game, for any number of outcomes."""

    def __init__(self, referee: Judge, sceptic: RoundedUp) -> None:
        self.referee, self.sceptic = referee, sceptic
        self.is_binary = len(referee.game.outcomes) == 2
        if self.is_binary:
            (rest, p), (lost, won) = sceptic.strategy.p, sceptic.strategy.gains
            [stake] = terms.substitute([terms.sub(won, lost)], {rest: terms.sub(terms.ONE, p)})
            self.float_stake = compile_floats(sceptic, [p], stake)

    def play(self, move: Move, start: Forecast) -> Forecast:
        referee = self.referee
        if self.is_binary and (p := self._offer_root(move, start[1])):
            return p
        if referee.game.epsilon and fair_share(referee) < _LEAST_SLACK:
            raise Undecided(_TOO_LITTLE_SLACK)
        if isinstance(referee, RandomizedReferee):
            return MixtureSolver(referee).play(move, start)
        if p := self._offer_any(start[1]) if self.is_binary else offer_from_simplex(referee, start):
            return p
        raise Undecided(_NOT_FOUND if referee.game.epsilon else _NO_EXACT_ROOT)

    def _offer_root(self, move: Move, start: Scaled) -> Forecast | None:
        referee = self.referee
        allowed = fair_share(referee) * self.sceptic.scale
        guess = self._float_root(move, start)
        if guess is not None and max(referee.gains_at(p := _forecast(guess))) <= allowed and referee.offer(p):
            return p
        if isinstance(referee, RandomizedReferee) and guess is not None and 0 < guess < GRID and self._jumps(guess):
            return None
        origin = second = min(max(start if guess is None else guess, 1), GRID - 1)
        for second in self._approaches(origin):
            if max(referee.gains_at(p := _forecast(second))) <= allowed and referee.offer(p):
                return p
        if isinstance(referee, RandomizedReferee):
            return None
        root = Fraction(*map(int, mpq(second, GRID).as_integer_ratio()))
        simple = [to_grid(mpq(root.limit_denominator(limit))) for limit in _SIMPLE_DENOMINATORS]
        return next((p for p in map(_forecast, [*simple, second]) if referee.offer(p)), None)

    def _float_root(self, move: Move, start: Scaled) -> Scaled | None:
        """None past the range of floats."""
        with suppress(ArithmeticError, ValueError):
            stake, origin = self.float_stake(move), float(start) / GRID

            def finite_stake(x: float) -> float:
                value: float = stake(min(max(x, _FLOAT_MARGIN), 1 - _FLOAT_MARGIN))
                if value - value:  # infinite, or not a number
                    raise OverflowError
                return value

            root, _ = falling_root(finite_stake, origin)
            return start if root == origin else int(root * GRID)
        return None

    def _stake(self, second: Scaled) -> Scaled:
        lost, won = self.referee.gains_at(_forecast(second))
        return won - lost

    def _jumps(self, guess: Scaled) -> bool:
        """Whether the stake falls across the guess by nearly as much in a short step as in a long one."""
        near, far = (
            self._stake(max(guess - step, 1)) - self._stake(min(guess + step, GRID - 1)) for step in (10**6, 10**9)
        )
        return bool(2 * near > far > 0)

    def _approaches(self, second: Scaled) -> Iterator[Scaled]:
        """Points ever nearer to where the stake falls through 0, or to the end at which it points outward."""
        yield second
        stake, step = self._stake(second), 1_000
        direction = 1 if stake > 0 else -1
        while True:  # lengthen the step until the stake turns
            other = min(max(second + direction * step, 1), GRID - 1)
            if other == second:
                other = GRID if direction > 0 else 0
            yield other
            other_stake = self._stake(other)
            if other_stake * direction <= 0:
                break
            if other in (0, GRID):
                return
            second, stake, step = other, other_stake, step * 1_000
        (low, at_low), (high, at_high) = sorted([(second, stake), (other, other_stake)])
        is_halving = False
        for fineness in _FINENESSES:
            while (count := (high - low) * fineness // 1) > 1 and at_low != at_high:
                # Secant steps are fast on a smooth stake, and halving between them is sure to end.
                offset = count // 2 if is_halving else min(max(count * at_low // (at_low - at_high), 1), count - 1)
                yield (middle := low + (int(offset) if fineness == 1 else mpq(offset, fineness)))
                is_halving = not is_halving
                if (stake := self._stake(middle)) > 0:
                    low, at_low = middle, stake
                else:
                    high, at_high = middle, stake

    def _offer_any(self, start: Scaled) -> Forecast | None:
        """A move that jumps, or is worse than fair, may be defensive away from the root that was followed."""
        scan = sorted(range(0, GRID + 1, GRID // _SCAN_POINTS), key=lambda second: abs(second - start))
        return next((p for p in map(_forecast, [start, *scan]) if self.referee.offer(p)), None)


def _forecast(second: Scaled) -> Forecast:
    return GRID - second, second
