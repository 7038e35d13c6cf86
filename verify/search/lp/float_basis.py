"""A guess at the optimal basis, from HiGHS. Column n + i is the slack of row i."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
from flint import fmpq_mat
from gmpy2 import mpq

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.search.lp.programs import Program, Solution

_LARGEST = 1e15  # well short of 1e20, from which HiGHS reads a bound or a cost as infinite


def _floats(values: Sequence[object]) -> np.ndarray:
    return np.array([float(max(-_LARGEST, min(value, _LARGEST))) for value in values])  # type: ignore[call-overload]


def float_basis(program: Program, deadline: float | None) -> list[int]:
    """Possibly wrong, or empty. Rows are scaled exactly first, since HiGHS drops tiny entries."""
    sizes = [mpq(max(map(abs, row.values()), default=1) or 1) for row in program.rows]
    lp = highspy.HighsLp()
    lp.num_col_, lp.num_row_ = len(program.objective), len(program.rows)
    lp.sense_ = highspy.ObjSense.kMaximize
    lp.col_cost_ = _floats(program.objective)
    lp.col_lower_, lp.col_upper_ = np.zeros(lp.num_col_), np.full(lp.num_col_, highspy.kHighsInf)
    lp.row_upper_ = upper = _floats([bound / size for bound, size in zip(program.bounds, sizes, strict=True)])
    lp.row_lower_ = np.where(np.arange(lp.num_row_) < program.equalities, upper, -highspy.kHighsInf)
    lp.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    lp.a_matrix_.start_ = np.cumsum([0, *map(len, program.rows)]).tolist()
    lp.a_matrix_.index_ = [j for row in program.rows for j in row]
    lp.a_matrix_.value_ = [float(x / size) for row, size in zip(program.rows, sizes, strict=True) for x in row.values()]
    # HiGHS fixes its number of threads once for each thread that calls it, and then refuses any other number.
    # On a thread of its own, it neither meets nor sets the choice of a user who also solves with it.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_optimal_basis, lp, deadline).result()


def _optimal_basis(lp: highspy.HighsLp, deadline: float | None) -> list[int]:
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in {"output_flag": False, "threads": 1, "solver": "simplex", "presolve": "off"}.items():
        highs.setOptionValue(option, value)  # type: ignore[arg-type]
    if deadline is not None:
        highs.setOptionValue("time_limit", max(0.01, deadline - time.monotonic()))
    highs.passModel(lp)
    highs.run()
    basis = highs.getBasis()
    statuses = [*basis.col_status, *basis.row_status] if basis.valid else []
    return [j for j, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kBasic]


def solution_at(program: Program, basis: Sequence[int]) -> Solution | None:
    """The basis's exact primal and dual points, which need not be feasible."""
    size, basic = len(program.objective), set(basis)
    columns = [j for j in basis if j < size]
    tight = [i for i in range(len(program.rows)) if size + i not in basic]
    if len(columns) != len(tight):
        return None
    count = len(columns)
    square = fmpq_mat(count, count, [to_flint(program.rows[i].get(j, 0)) for i in tight for j in columns])
    try:
        primal = square.solve(fmpq_mat(count, 1, [to_flint(program.bounds[i]) for i in tight]))
        dual = square.transpose().solve(fmpq_mat(count, 1, [to_flint(program.objective[j]) for j in columns]))
    except ZeroDivisionError:
        return None
    x, duals = [mpq(0)] * size, [mpq(0)] * len(program.rows)
    for values, positions, solved in ((x, columns, primal), (duals, tight, dual)):
        for position, value in zip(positions, solved.entries(), strict=True):
            values[position] = from_flint(value)
    return Solution("optimal", x, duals)
