"""Forecaster's move against the advised Sceptic: a forecast at which its stakes are level.

But for the outcome that the bumps bet on, each stake falls as its probability rises, from infinity. So a level fixes
those probabilities, and the bumped outcome gets the rest. Its stake less the level is continuous in the level, and goes
from above 0 to below. Bisection therefore finds a root, and near enough to a root Sceptic's fee leaves it no gain.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import gmpy2
from gmpy2 import mpfr, mpq

from verify.games.forecasting.solvers.slack import Judge
from verify.kernel.advised.bumps import CELLS, STAKE_DIVISOR, WIDTH, net_money
from verify.kernel.advised.moves import TwoOutcomeMove
from verify.kernel.advised.sceptic import Move
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, Scaled

Real: TypeAlias = Any  # a float, or an mpfr of _PRECISE_BITS bits

# An account has at least 2**-80 of the capital, and advice is at least 2**-60, so no root is much below 2**-140.
_PRECISE_BITS, _PRECISE_TOLERANCE = 512, 2.0**-400
_FLOAT_TOLERANCE = 2.0**-34  # of Newton's last step, whose own error is about its square
_FINER_GRIDS = (10**12, 10**60)  # steps in one of the grid's
_NEWTON_STEPS = 12
_BUMP_STAKE = WIDTH / STAKE_DIVISOR


class AdvisedSolver:
    """Offers ever more precise forecasts. The first is nearly always taken."""

    def __init__(self, referee: Judge) -> None:
        self.referee = referee

    def play(self, move: Move, start: Forecast) -> Forecast:
        if type(move) is TwoOutcomeMove and (p := _near_the_mean(move)) and self.referee.offer(p):
            return p
        for p in self._forecasts(move):
            if min(p) > 0 and self.referee.offer(p):
                return p
        raise Undecided("the forecast at which the stakes are level was not defensive")

    def _forecasts(self, move: Move) -> Iterator[Forecast]:
        # Floats use a hundred times the slack that the grid does, so they may not use it all.
        if 4 * self.referee.slack_used < self.referee.game.epsilon:
            yield _rounded(_Stakes(move, float, math.sqrt).level_forecast(_FLOAT_TOLERANCE), 1)
        with gmpy2.context(precision=_PRECISE_BITS):
            root = _Stakes(move, mpfr, gmpy2.sqrt).level_forecast(_PRECISE_TOLERANCE)
            forecasts = [_rounded(root, steps) for steps in (1, *_FINER_GRIDS)]
        yield from forecasts


def _rounded(root: Sequence[Real], steps: int) -> Forecast:
    """Up, since a small probability that is too low gains Sceptic much. The largest pays for that."""
    whole = GRID * steps
    counts: list[Scaled] = [int(q * whole // 1) + 1 for q in root]
    counts[counts.index(max(counts))] += whole - sum(counts)
    return tuple(counts) if steps == 1 else tuple([mpq(count, steps) for count in counts])


def _near_the_mean(move: TwoOutcomeMove) -> Forecast | None:
    """Newton's method for the shift from the likelihood accounts' mean, if it settles within that mean's cell.

    The shift is p·(1 - p) times the other accounts' stake, over the likelihood accounts' money. It is small, so in
    floats it is as precise as the grid.
    """
    first, second = move.backing
    backing = first + second
    mean = second * GRID // backing
    cell, height = divmod(mean, WIDTH)
    lower, upper = net_money(move.bumps, cell)
    per_money = 1e18 / backing
    rise = (upper - lower) * _BUMP_STAKE * CELLS
    stake = (move.followed - move.following * mean) / 1e18 + lower * _BUMP_STAKE + rise * (height / 1e18)
    stake *= per_money
    slope = (rise - move.following) * per_money
    curvature = abs(stake) + abs(slope)
    above, below, shift = mean / 1e18, (GRID - mean) / 1e18, 0.0
    for _ in range(_NEWTON_STEPS):
        p, rest, there = above + shift, below - shift, stake + slope * shift
        variance = p * rest
        steepness = 1 - (rest - p) * there - variance * slope
        if not steepness > 0.01:
            return None
        step = (variance * there - shift) / steepness
        shift += step
        if step * step * curvature < 1e-18 * variance:  # the error that is left is below one step of the grid
            moved = int(shift * 1e18) + (2 if p < 0.5 else -1)  # away from the nearer end
            return (GRID - mean - moved, mean + moved) if 0 < height + moved < WIDTH else None
    return None


class _Stakes:
    """A move's stakes in one kind of real number: backing/p + followed - following·p, and the bumps."""

    def __init__(self, move: Move, real: Callable[[int], Real], sqrt: Callable[[Real], Real]) -> None:
        self.move, self.real, self.sqrt = move, real, sqrt
        grid = real(GRID)
        self.backing = [real(total) / grid for total in move.backing]
        if isinstance(move, TwoOutcomeMove):  # half of the stake up on one outcome, and half down on the other
            followed = [move.following * GRID - move.followed, move.followed]
        else:
            followed = move.followed
        self.followed, self.following = [real(total) / (2 * grid) for total in followed], real(move.following) / 2
        self.own_backing, self.own_followed = self.backing.pop(move.bumped), self.followed.pop(move.bumped)

    def level_forecast(self, tolerance: float) -> list[Real]:
        """Newton's method on the level, within a bracket that is halved wherever that is not quick."""
        money = sum(self.backing) + self.own_backing
        bump_money = sum([max(max(peak.wealth) for peak in peaks) for peaks in self.move.bumps])
        low = max(map(sum, zip(self.backing, self.followed, strict=True))) - self.following  # it leaves no rest
        high = 2 * money + self.following + bump_money
        level, last_step = max(money, low), high - low
        for _ in range(4 * _PRECISE_BITS):
            others, falls = self._others_at(level)
            rest, step = 1 - sum(others), None
            if rest <= 0:
                low = level
            else:
                excess, slope = self._excess(rest, level)
                low, high = (level, high) if excess > 0 else (low, level)
                if steepness := slope * sum(falls) - rest:
                    step = -excess / steepness
                    if abs(step) <= tolerance * (money + self.following):
                        others = [p - fall * step for p, fall in zip(others, falls, strict=True)]
                        break
            if step is None or not low < level + step < high or 2 * abs(step) > last_step:
                step = (low + high) / 2 - level
            if level + step == level:
                break
            level, last_step = level + step, abs(step)
        others.insert(self.move.bumped, 1 - sum(others))
        return others

    def _others_at(self, level: Real) -> tuple[list[Real], list[Real]]:
        """The other outcomes' probabilities at this level of stake, and how fast each falls as it rises."""
        following, sqrt = self.following, self.sqrt
        others, falls = [], []
        for backing, followed in zip(self.backing, self.followed, strict=True):
            gap = level - followed
            root = sqrt(gap * gap + 4 * following * backing)
            p = 2 * backing / (gap + root) if gap > 0 else (root - gap) / (2 * following)
            others.append(p)
            falls.append(p / root)
        return others, falls

    def _excess(self, p: Real, level: Real) -> tuple[Real, Real]:
        """p times the bumped outcome's stake above the level, which has no pole at 0; and its slope in p."""
        cell = min(int(p * CELLS // 1), CELLS - 1)  # `int` alone rounds an mpfr to nearest
        lower, upper = map(self.real, net_money(self.move.bumps, cell))
        slope = (upper - lower) * _BUMP_STAKE * CELLS - self.following
        linear = self.own_followed + (lower - (upper - lower) * cell) * _BUMP_STAKE + slope * p - level
        return self.own_backing + p * linear, linear + p * slope
