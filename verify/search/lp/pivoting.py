"""The simplex method in exact rationals, from any guess at a basis."""

import time
from collections.abc import Sequence

from flint import fmpq_mat
from gmpy2 import mpq

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import Rational
from verify.search.lp.programs import Program, Solution

_PATIENCE = 20  # pivots without progress before Bland's rule, which cannot cycle, takes over
_ZERO, _ONE = mpq(0), mpq(1)


def pivot(rows: Sequence[list[Rational]], row: list[Rational], column: int) -> None:
    """Scale `row` to 1 in the column, and clear the column from the other rows."""
    divisor = row[column]
    entries = [(j, value / divisor) for j, value in enumerate(row) if value]
    for j, value in entries:
        row[j] = value
    for other in rows:
        if other is not row and (factor := other[column]):
            for j, value in entries:
                other[j] -= factor * value


class _Tableau:
    """Columns: the variables, a slack for each row (an equality's is locked at 0), an artificial, the bounds."""

    def __init__(self, program: Program, guess: Sequence[int], deadline: float | None) -> None:
        self.size, height, self.deadline = len(program.objective), len(program.rows), deadline
        self.slacks = range(self.size, self.size + height)
        self.locked = self.slacks[: program.equalities]
        self.usable: list[int] = [*range(self.size), *self.slacks[program.equalities :]]
        self.artificial = self.size + height
        self.rows = [[_ZERO] * (self.artificial + 1) + [mpq(bound)] for bound in program.bounds]
        for row, entries, slack in zip(self.rows, program.rows, self.slacks, strict=True):
            row[slack] = _ONE
            for j, entry in entries.items():
                row[j] = mpq(entry)
        self.basis: list[int] = list(self.slacks)
        self.costs: list[Rational] = []
        if guess:
            self._jump_to([j for j in guess if j not in self.locked])
        for i, row in enumerate(self.rows):
            if self.basis[i] in self.locked:
                self._pivot_out(i, row)

    def _jump_to(self, guess: list[int]) -> None:
        order = list(dict.fromkeys([*guess, *self.usable[::-1], *self.locked, self.artificial, -1]))
        reduced, _ = fmpq_mat([[to_flint(row[j]) for j in order] for row in self.rows]).rref()
        for i, entries in enumerate(reduced.tolist()):
            for j, entry in zip(order, entries, strict=True):
                self.rows[i][j] = from_flint(entry) if entry else _ZERO
            self.basis[i] = next(j for j in order if self.rows[i][j])

    def _pivot_out(self, i: int, row: list[Rational]) -> None:
        if (column := next((j for j in self.usable if row[j]), None)) is not None:
            self.enter(i, column)

    def enter(self, i: int, column: int) -> None:
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise Undecided("the time ran out in a linear program")
        pivot([*self.rows, self.costs] if self.costs else self.rows, self.rows[i], column)
        self.basis[i] = column

    def maximise(self, objective: dict[int, Rational]) -> int | None:
        """Returns a column along which the objective is unbounded, if there is one."""
        self.costs = [-mpq(objective.get(j, 0)) for j in range(self.artificial + 2)]
        for row, column in zip(self.rows, self.basis, strict=True):
            pivot([self.costs], row, column)
        stalled = 0
        while improving := [j for j in self.usable if self.costs[j] < 0]:
            column = improving[0] if stalled > _PATIENCE else min(improving, key=self.costs.__getitem__)
            limits = [(row[-1] / row[column], self.basis[i], i) for i, row in enumerate(self.rows) if row[column] > 0]
            if not limits:
                return column
            step, _, i = min(limits)
            stalled = 0 if step else stalled + 1
            self.enter(i, column)
        return None

    def farkas_multipliers(self) -> list[Rational] | None:
        """Reach a feasible basis, or show that there is none."""
        for row, column in zip(self.rows, self.basis, strict=True):
            if column in self.locked and row[-1]:
                return [-row[slack] / row[-1] for slack in self.slacks]
        short = [i for i, row in enumerate(self.rows) if row[-1] < 0]
        if not short:
            return None
        for i in short:
            self.rows[i][self.artificial] = -_ONE
        self.enter(min(short, key=lambda i: self.rows[i][-1]), self.artificial)
        self.maximise({self.artificial: -_ONE})
        if self.costs[-1] < 0:
            return self.duals()
        if self.artificial in self.basis:
            i = self.basis.index(self.artificial)
            self._pivot_out(i, self.rows[i])
        return None

    def duals(self) -> list[Rational]:
        return [self.costs[slack] for slack in self.slacks]

    def column(self, j: int) -> list[Rational]:
        """By variable."""
        values = {column: row[j] for row, column in zip(self.rows, self.basis, strict=True)}
        return [values.get(variable, _ZERO) for variable in range(self.size)]


def solve_by_pivoting(program: Program, guess: Sequence[int], deadline: float | None) -> Solution:
    tableau = _Tableau(program, guess, deadline)
    if multipliers := tableau.farkas_multipliers():
        return Solution("infeasible", duals=multipliers)
    unbounded = tableau.maximise(dict(enumerate(program.objective)))
    if unbounded is None:
        return Solution("optimal", tableau.column(-1), tableau.duals())
    ray = [_ONE if j == unbounded else -value for j, value in enumerate(tableau.column(unbounded))]
    return Solution("unbounded", tableau.column(-1), ray=ray)
