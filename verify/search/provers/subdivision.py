"""Searches for a Bernstein subdivision, or for a vertex at which the polynomial is negative."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations
from math import comb, factorial, prod
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_mpoly
from gmpy2 import mpq

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.kernel.exact.numbers import Rational
from verify.kernel.proof import bernstein
from verify.kernel.proof.polynomials import write_polynomial
from verify.search.counterexamples.witnesses import nearest_fraction
from verify.search.provers.effort import Effort, Part
from verify.search.provers.frames import Frame

_MAX_TERMS = 200_000
_CELL_COST = 40  # in terms
_LOOKS_FOR_A_ZERO = (16, 64, 256, 1_024)  # after so many splits
_HALF = fmpq(1, 2)
Vertices = list[list[Rational]]
_MAX_WORK = 300_000  # terms evaluated in one iteration
_ITERATIONS = 12
_GRID, _CONVERGED = 2**60, fmpq(1, 2**30)
_DENOMINATOR = 10**6


class Negative(Exception):
    """A point at which the polynomial is negative."""

    def __init__(self, point: dict[int, Rational]) -> None:
        super().__init__()
        self.point = point


def subdivide(polynomial: fmpq_mpoly, frame: Frame, budget: int, effort: Effort) -> Part | None:
    """A part that equals the polynomial. `budget` counts terms over all cells. May raise Negative."""
    degree = int(polynomial.total_degree())
    sizes = [comb(len(group) - 1 + degree, degree) for group in frame.groups]
    if max(sizes) > _MAX_TERMS or min(prod(sizes), len(polynomial) * 2 ** len(sizes)) > _MAX_TERMS:
        return None
    form, size = frame.form(polynomial), len(frame.at)
    steps: list[Any] = []
    cell, vertices = form, [[mpq(i == j) for j in range(size)] for i in range(size)]
    if min(form.coeffs(), default=0) < 0:
        for unknowns in _symmetries(form, frame.groups):
            steps.append({"symmetric": unknowns})
            cell = bernstein.descending(cell, unknowns)
            for rank, unknown in enumerate(unknowns, 1):
                vertices[unknown] = [mpq(j in unknowns[:rank], rank) for j in range(size)]
    cells, splits = [(cell, vertices, 0)], 0
    corner_scale = prod(factorial(len(step["symmetric"])) for step in steps)
    while cells:
        effort.check()
        cell, vertices, depth = cells.pop()
        budget -= len(cell) + _CELL_COST
        edge = _edge_to_split(cell, vertices, frame)
        if edge is None:
            steps.append(None)
            continue
        if budget < 0 or depth > 40 * size:
            return None
        steps.append([*edge, "1/2"])
        middle = [(a + b) / 2 for a, b in zip(vertices[edge[0]], vertices[edge[1]], strict=True)]
        splits += 1
        if splits in _LOOKS_FOR_A_ZERO:
            starts = [_centre(frame)] if splits == _LOOKS_FOR_A_ZERO[0] else []
            if any(
                _has_hidden_zero(form, frame, start, corner_scale) for start in [*starts, _spot(vertices, edge, frame)]
            ):
                return None
        for half, moved in zip(bernstein.halves(cell, *edge, _HALF)[::-1], edge, strict=True):
            cells.append((half, [middle if i == moved else v for i, v in enumerate(vertices)], depth + 1))
    at = [[str(weight), position] for weight, position in frame.at]
    return {
        "weight": "1",
        "factors": [],
        "bernstein": {"at": at, "form": write_polynomial(form), "subdivision": steps},
    }


def _centre(frame: Frame) -> list[Rational]:
    shares = {i: mpq(1, len(group)) for group in frame.groups for i in group}
    return [shares[i] for i in sorted(shares)]


def _spot(vertices: Vertices, edge: tuple[int, int], frame: Frame) -> list[Rational]:
    """The middle of the edge, at the middle of the cell in the other groups."""
    chosen = [edge if edge[0] in group else group for group in frame.groups]
    return [sum(vertices[i][k] / len(group) for group in chosen for i in group) for k in range(len(vertices))]


def _has_hidden_zero(form: fmpq_mpoly, frame: Frame, start: list[Rational], corner_scale: int) -> bool:
    """Halving never ends around an isolated zero that is no cell's vertex. May raise Negative.

    Times `corner_scale`, the coordinates of every vertex have a power of 2 as their denominator.
    """
    if (point := critical_point(form, frame.groups, start)) is None:
        return False
    if (value := form(*map(to_flint, point))) < 0:
        raise Negative(frame.point(point))
    return value == 0 and any((x * corner_scale).denominator.bit_count() > 1 for x in point)


def _symmetries(form: fmpq_mpoly, groups: Sequence[Sequence[int]]) -> list[list[int]]:
    found = []
    for group in groups:
        classes: list[list[int]] = []
        for i in group:
            home = next((known for known in classes if bernstein.is_symmetric(form, known[0], i)), None)
            if home is None:
                classes.append([i])
            else:
                home.append(i)
        found += [unknowns for unknowns in classes if len(unknowns) > 1]
    return found


def _edge_to_split(cell: fmpq_mpoly, vertices: Vertices, frame: Frame) -> tuple[int, int] | None:
    """The longest edge under the worst Bernstein coefficient; None if no coefficient is negative."""
    coefficients = cell.coeffs()
    negative = [k for k, coefficient in enumerate(coefficients) if coefficient < 0]
    if not negative:
        return None
    monomials = {k: list(map(int, cell.monomial(k))) for k in negative[:: 1 + len(negative) // 200]}
    worst = monomials[min(monomials, key=lambda k: from_flint(coefficients[k]) * prod(map(factorial, monomials[k])))]
    _probe(cell, worst, vertices, frame)
    edges = [edge for group in frame.groups for edge in combinations([i for i in group if worst[i]], 2)]
    return max(edges, key=_length(vertices))


def _length(vertices: Vertices) -> Callable[[tuple[int, int]], Rational]:
    return lambda edge: sum([(a - b) ** 2 for a, b in zip(vertices[edge[0]], vertices[edge[1]], strict=True)])


def _probe(cell: fmpq_mpoly, powers: list[int], vertices: Vertices, frame: Frame) -> None:
    """Raise Negative if the form is negative at the point where this coefficient weighs most."""
    weights = [fmpq(0)] * len(powers)
    for group in frame.groups:
        total = sum(powers[i] for i in group)
        for i in group:
            weights[i] = fmpq(powers[i], total) if total else fmpq(1, len(group))
    if cell(*weights) < 0:
        shares = list(map(from_flint, weights))
        raise Negative(frame.point([sum(map(mpq.__mul__, shares, column)) for column in zip(*vertices, strict=True)]))


def critical_point(
    form: fmpq_mpoly, groups: Sequence[Sequence[int]], start: Sequence[Rational]
) -> list[Rational] | None:
    """Simple fractions near an isolated critical point, where an inequality may be tight, by Newton's method.

    Each group keeps its sum, and what is 0 stays 0.
    """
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
