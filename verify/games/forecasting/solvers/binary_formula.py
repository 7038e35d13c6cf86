"""Forecaster's move against a formula Sceptic, with two outcomes.

For a legal move, p is defensive where both outcomes gain the same (the stake is 0), at 0 if the stake there
is negative, and at 1 if it is positive. Try a float root, then sharpen it exactly, then search every piece.
"""

from gmpy2 import mpq

from verify.games.forecasting.solvers.floats import compile_floats
from verify.games.forecasting.solvers.polynomial_form import cheapest, equal_forms
from verify.games.forecasting.solvers.slack import Judge, room
from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import GRID, Scaled
from verify.kernel.exact.ordered import Ordered
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic, Move
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.search.float_root import falling_root

_FLOAT_GRID = float(GRID)
_FINENESS = 10**18  # how much finer than the grid the exact stake is read
_USUAL_EVALUATIONS = 7  # of the float stake, in one search for a root
_SHARPENINGS = (1, 10**9, 10**27, 10**63)  # how much finer than the grid each exact secant step lands


class BinaryFormulaSolver:
    """Finds a root of the stake, from the cheapest method to the surest."""

    def __init__(self, referee: Judge, sceptic: FormulaSceptic) -> None:
        self.referee, self.sceptic = referee, sceptic
        (rest, p), (lost, won) = sceptic.strategy.p, sceptic.strategy.gains
        [stake] = terms.substitute([terms.sub(won, lost)], {rest: terms.sub(terms.ONE, p)})
        forms = equal_forms(stake, p)
        self.float_stake = compile_floats(sceptic, [p], cheapest(forms, p, _USUAL_EVALUATIONS))
        fine_stake = terms.floor(terms.mul(terms.const(GRID * _FINENESS), cheapest(forms, p, 1)))
        self.fine_stake = compile_function([sceptic.move_shape, p], sceptic.scales, [Result(fine_stake)])
        self.has_slack = referee.game.epsilon > 0

    def play(self, move: Move, start: Forecast) -> Forecast:
        if not self.has_slack:
            return self._search(move, start)
        try:
            origin = float(start[1]) / _FLOAT_GRID
            root, run = falling_root(self.float_stake(move), origin)
            second = start[1] if root == origin else int(root * _FLOAT_GRID)
            if run:  # float error alone would use up the slack within a few hundred thousand rounds
                second -= round(float(self.fine_stake(move, second)[0]) * run / _FINENESS)
        except (ArithmeticError, ValueError):  # past the range of floats
            return self._search(move, start)
        if not 0 <= second <= GRID:
            second = 0 if second < 0 else GRID
        if self.referee.offer(p := (GRID - second, second)):
            return p
        return self._sharpen(second) or self._search(move, start)

    def _stake(self, second: Scaled) -> Scaled:
        lost, won = self.referee.gains_at((GRID - second, second))
        return won - lost

    def _sharpen(self, second: Scaled) -> Forecast | None:
        previous = second + (1 if second < GRID // 2 else -1)
        before = self._stake(previous)
        for fineness in _SHARPENINGS:
            stake = self._stake(second)
            if stake != before:
                step = stake * (second - previous) * fineness // (before - stake)
                if step:
                    previous, before = second, stake
                    second += int(step) if fineness == 1 else mpq(step, fineness)
            if not 0 <= second <= GRID:
                return None
            if self.referee.offer(p := (GRID - second, second)):
                return p
        return None

    def _search(self, move: Move, start: Forecast) -> Forecast:
        # These import FLINT, which is slow, and most games never need them.
        from verify.games.forecasting.solvers.algebraic_offers import offer_exact
        from verify.games.forecasting.solvers.pieces import Cells
        from verify.kernel.algebraic.numbers import value_of

        referee, sceptic = self.referee, self.sceptic
        facts = sceptic.facts_of(move)
        if any(isinstance(value, Ordered) for value in facts.values()):
            from verify.games.forecasting.solvers.by_smt import forecast_by_smt

            return forecast_by_smt(referee, sceptic, move)
        cells, allowed = Cells(sceptic.strategy.gains, sceptic.strategy.p, facts), room(referee)
        for level in (allowed / 2**20, allowed) if allowed else (allowed,):
            for candidate in map(value_of, cells.candidates(mpq(start[1], GRID), level)):
                if p := offer_exact(referee, sceptic, (1 - candidate, candidate)):
                    return p
        raise Undecided('no forecast keeps the gain within the slack; if the move jumps in p, use kind = "randomized"')
