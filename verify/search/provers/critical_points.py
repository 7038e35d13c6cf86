"""Newton's method on a face of a product of simplices, to find where an inequality is tight."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq, fmpq_mat, fmpq_mpoly

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.kernel.exact.numbers import Rational
from verify.search.provers.points import nearest_fraction

_MAX_WORK = 300_000  # terms evaluated in one iteration
_ITERATIONS = 12
_GRID, _CONVERGED = 2**60, fmpq(1, 2**30)
_DENOMINATOR = 10**6


def critical_point(
    form: fmpq_mpoly, groups: Sequence[Sequence[int]], start: Sequence[Rational]
) -> list[Rational] | None:
    """Simple fractions near an isolated critical point. Each group keeps its sum, and what is 0 stays 0."""
    supports = [[i for i in group if start[i]] for group in groups]
    directions = [(i, support[0]) for support in supports for i in support[1:]]
    if not 0 < len(form) * len(directions) ** 2 <= _MAX_WORK:
        return None
    slopes = [form.derivative(i) - form.derivative(j) for i, j in directions]
    curvatures = [[slope.derivative(i) - slope.derivative(j) for i, j in directions] for slope in slopes]
    t = list(map(to_flint, start))
    with suppress(ZeroDivisionError):  # the point would not be isolated
        for _ in range(_ITERATIONS):
            hessian = fmpq_mat([[curvature(*t) for curvature in row] for row in curvatures])
            exact = hessian.solve(fmpq_mat([[slope(*t)] for slope in slopes])).entries()
            steps = [fmpq((step * _GRID).floor(), _GRID) for step in exact]
            for (i, j), step in zip(directions, steps, strict=True):
                t[i], t[j] = t[i] - step, t[j] + step
            if max(map(abs, t)) > 2:
                return None
            if max(map(abs, steps)) < _CONVERGED:
                point = [nearest_fraction(from_flint(x), _DENOMINATOR) for x in t]
                is_inside = min(point) >= 0 and all(sum(point[i] for i in group) == 1 for group in groups)
                return point if is_inside else None
    return None
