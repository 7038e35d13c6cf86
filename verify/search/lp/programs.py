"""Linear programs, their answers, and the test of an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gmpy2 import lcm, mpq

from verify.kernel.exact.numbers import Rational


@dataclass(frozen=True)
class Program:
    """Maximise objective·x over x >= 0, with row·x == bound for the first `equalities` rows, and <= for the rest."""

    objective: Sequence[Rational]
    rows: Sequence[Mapping[int, Rational]]
    bounds: Sequence[Rational]
    equalities: int = 0


@dataclass(frozen=True)
class Solution:
    """optimal: x, and duals of the same value. infeasible: Farkas multipliers as duals. unbounded: x and a ray."""

    status: Literal["optimal", "infeasible", "unbounded"]
    x: Sequence[Rational] = ()
    duals: Sequence[Rational] = ()
    ray: Sequence[Rational] = ()


def dot(a: Sequence[Rational], b: Sequence[Rational]) -> Rational:
    return sum((x * y for x, y in zip(a, b, strict=True) if x), mpq(0))


def certifies(program: Program, solution: Solution) -> bool:
    if solution.status == "infeasible":
        nothing = [0] * len(program.objective)
        return _bounds_above(program, solution.duals, nothing) and dot(solution.duals, program.bounds) < 0
    if not _is_feasible(program, solution.x, program.bounds):
        return False
    if solution.status == "unbounded":
        return _is_feasible(program, solution.ray, [0] * len(program.rows)) and dot(program.objective, solution.ray) > 0
    is_tight = dot(solution.duals, program.bounds) == dot(program.objective, solution.x)
    return is_tight and _bounds_above(program, solution.duals, program.objective)


def _over_one_denominator(values: Sequence[Rational]) -> tuple[list[Rational], Rational]:
    """Sums of long fractions would spend their time on gcds."""
    denominator = lcm(1, *{value.denominator for value in values})
    return [(value * denominator).numerator for value in values], denominator


def _is_feasible(program: Program, x: Sequence[Rational], bounds: Sequence[Rational]) -> bool:
    whole, scale = _over_one_denominator(x)
    support = [j for j, value in enumerate(whole) if value]
    for i, (row, bound) in enumerate(zip(program.rows, bounds, strict=True)):
        excess = sum([row[j] * whole[j] for j in support if j in row]) - bound * scale
        if excess > 0 or (excess and i < program.equalities):
            return False
    return all(value >= 0 for value in x)


def _bounds_above(program: Program, duals: Sequence[Rational], objective: Sequence[Rational]) -> bool:
    whole, scale = _over_one_denominator(duals)
    totals = [-cost * scale for cost in objective]
    for dual, row in zip(whole, program.rows, strict=True):
        if dual:
            for j, entry in row.items():
                totals[j] += dual * entry
    return all(total >= 0 for total in totals) and all(dual >= 0 for dual in duals[program.equalities :])
