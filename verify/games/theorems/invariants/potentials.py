"""Finds by linear programming a potential: a polynomial that starts at 0 or more, and never falls below a share of
its last value. If it is also at most the margin of a promise, then its being non-negative implies that promise."""

import time
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from gmpy2 import mpq
from scipy.optimize import linprog

from verify.games.theorems.invariants.templates import Guess, Monomial
from verify.kernel.exact.numbers import Rational
from verify.search.counterexamples.estimates import Array

_ROWS_AT_A_TIME = 120
_MAX_PASSES = 25
_TOLERANCE = 2e-7  # just over the solver's own
_SIMPLE = 1_000
_DENOMINATORS = (1, 2, 4, 12, 100, 1_000, 100_000)


class Program:
    """Coefficients c with rows @ c >= least. Of the many rows, the solver sees only those that have been broken."""

    def __init__(self, costs: Mapping[Monomial, float], rows: Array, least: Array, deadline: float) -> None:
        sizes = np.maximum(np.maximum(abs(rows).max(axis=1), abs(least)), 1e-3)
        self._rows, self._least = rows / sizes[:, None], least / sizes
        self._monomials, self._deadline = list(costs), deadline
        self._costs = np.array(list(costs.values()))
        self._seen = np.arange(0, len(rows), max(1, len(rows) // _ROWS_AT_A_TIME))

    def simple_solution(self) -> Guess | None:
        """The coefficients are fixed one at a time, each at the simplest fraction that leaves a solution."""
        solution = self._solve({})
        if solution is None:
            return None
        fixed: dict[int, Rational] = {}
        while solution is not None and (free := [j for j in np.flatnonzero(abs(solution) > 1e-9) if j not in fixed]):
            j = int(free[abs(solution - solution.round())[free].argmin()])
            solution = self._fix(j, solution, fixed)
        guess = Guess.of({self._monomials[j]: value for j, value in fixed.items()})
        return guess if solution is not None and guess.coefficients else None

    def _fix(self, j: int, solution: Array, fixed: dict[int, Rational]) -> Array | None:
        if abs((simple := Fraction(solution[j]).limit_denominator(_SIMPLE)) - solution[j]) < 1e-9:
            fixed[j] = mpq(simple)
            return solution
        nearest = [Fraction(solution[j]).limit_denominator(most) for most in _DENOMINATORS]
        for value in dict.fromkeys(
            [nearest[0], Fraction(int(np.sign(solution[j]) * np.ceil(abs(solution[j]) - 1e-6))), *nearest]
        ):
            fixed[j] = mpq(value)
            if (found := self._solve(fixed)) is not None:
                return found
        return None

    def _solve(self, fixed: dict[int, Rational]) -> Array | None:
        """The solution of least weighted size, which tends to have few terms."""
        count = len(self._costs)
        limits = np.tile([0, np.inf], (2 * count, 1))  # of the positive parts, and then of the negative parts
        for j, value in fixed.items():
            limits[j], limits[count + j] = max(float(value), 0), max(-float(value), 0)
        for _ in range(_MAX_PASSES):
            if (left := self._deadline - time.monotonic()) <= 0:
                break
            rows, least = self._rows[self._seen], self._least[self._seen]
            costs, options = np.tile(self._costs, 2), {"time_limit": left}
            found = linprog(costs, np.hstack([-rows, rows]), -least, bounds=limits, options=options)
            if not found.success:
                break
            solution: Array = found.x[:count] - found.x[count:]
            shortfalls = self._least - self._rows @ solution
            broken = np.flatnonzero(shortfalls > _TOLERANCE)
            if not len(broken):
                return solution
            self._seen = np.union1d(self._seen, broken[np.argsort(-shortfalls[broken])[:_ROWS_AT_A_TIME]])
        return None
