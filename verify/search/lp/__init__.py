"""The project's one LP solver: a float basis from HiGHS, solved exactly, with exact pivoting behind it."""

from verify.search.lp.pivoting import solve_by_pivoting
from verify.search.lp.programs import Program, Solution, certifies

__all__ = ["Program", "Solution", "certifies", "solve"]
_SMALL = 2_500  # entries; below this, pivoting is done before HiGHS is imported


def solve(program: Program, deadline: float | None = None, small: int = _SMALL) -> Solution:
    """An answer with its certificate. Raises Undecided at the deadline, on the monotonic clock."""
    basis: list[int] = []
    if len(program.rows) * len(program.objective) > small:
        from verify.search.lp.float_basis import float_basis, solution_at

        basis = float_basis(program, deadline)
        if (solution := solution_at(program, basis)) and certifies(program, solution):
            return solution
    return solve_by_pivoting(program, basis, deadline)
