"""Forecaster's move against a portfolio, with three outcomes or more.

The stake on each outcome is piecewise linear in its own probability. A forecast is defensive where the stakes
are level, but for outcomes of probability 0, which may be lower. Given each outcome's cell, that is linear.
Newton's method over the cells is quick but can cycle; the search in `level_stakes` is sure to end.
"""

from math import prod

from gmpy2 import mpq

from verify.games.forecasting.solvers.level_stakes import level_forecast
from verify.games.forecasting.solvers.slack import Judge
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, Scaled, to_grid
from verify.kernel.families.accounts import Move
from verify.search.points import nearest

_CELL_CHANGES = 12


class ManyPortfolioSolver:
    """Finds a forecast at which the stakes are level."""

    def __init__(self, referee: Judge) -> None:
        self.referee = referee

    def play(self, move: Move, start: Forecast) -> Forecast:
        count = max([bumps.cells for bumps in move.bumps[0]])
        if (guess := _by_newton(move, count, start)) and (p := self._offer(guess)):
            return p
        if p := self._offer(level_forecast(move.stake, GRID // count, nearest(start, GRID).counts)):
            return p
        raise Undecided("the forecast at which the portfolio's stakes are level was not defensive")

    def _offer(self, root: list[Scaled]) -> Forecast | None:
        """Rounded to the grid if the slack pays for that. The exact root needs no slack."""
        if self.referee.game.epsilon and self.referee.offer(p := _off_zero(nearest(root, GRID).counts)):
            return p
        whole = sum(root)
        p = tuple([to_grid(mpq(value, whole)) for value in root])
        return p if self.referee.offer(p) else None


def _off_zero(counts: tuple[int, ...]) -> Forecast:
    """The slack pays for one step of the grid, and then a log loss is finite."""
    if 0 not in counts:
        return counts
    raised = [count or 1 for count in counts]
    raised[raised.index(max(raised))] -= counts.count(0)
    return tuple(raised)


def _by_newton(move: Move, count: int, start: Forecast) -> list[Scaled] | None:
    """A level point, if the search over `count` cells settles. It is in proportion, to keep the numbers whole."""
    width, stake = GRID // count, move.stake
    cells: list[int] = [min(int(p // width), count - 1) for p in start]  # -1: the probability is 0
    for _ in range(_CELL_CHANGES):
        lines = {w: (stake(w, c * width), stake(w, (c + 1) * width)) for w, c in enumerate(cells) if c >= 0}
        falls = [left - right for left, right in lines.values()]
        product = prod(falls)
        if not product or not lines:
            return None
        runs = {w: prod(falls[:i] + falls[i + 1 :]) for i, w in enumerate(lines)}  # 1/fall, times the product
        # In cells, outcome w is at cells[w] + (left - level)/fall, and these sum to `count`.
        top = sum([lines[w][0] * run + cells[w] * product for w, run in runs.items()]) - count * product
        bottom = sum(runs.values())
        if bottom < 0:
            top, bottom = -top, -bottom
        if not bottom:
            return None
        unit, sign = abs(product) * bottom, 1 if product > 0 else -1
        point: list[Scaled] = [0] * len(cells)
        moved = list(cells)
        for w, cell in enumerate(cells):
            if cell < 0:
                moved[w] = 0 if stake(w, 0) * bottom > top else -1
                continue
            point[w] = at = cell * unit + (lines[w][0] * bottom - top) * runs[w] * sign
            if not cell * unit <= at <= (cell + 1) * unit:
                moved[w] = min(max(int(at // unit), 0 if cell else -1), count - 1)
        if moved == cells:
            return point if min(point) >= 0 else None
        cells = moved
    return None
