"""Merrill's method: on ever finer triangulations, follow a path to a cell on which the mean gains are level.

The triangulation is Freudenthal's, on a slab between two levels. On level 0 a vertex is labelled by the way
back to the last answer. On level 1 it is labelled by the move's gains; or, outside the simplex, by the outcome
whose probability is most negative.
"""

import random
from collections.abc import Iterator
from functools import cache
from operator import add, itemgetter, mul
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.search.points import Point, nearest, power_of_ten_above
from verify.search.simple_fractions import as_distribution, least_simple, shortest_decimal_between, simplest_between
from verify.search.simplex.basis import Basis
from verify.search.simplex.oracle import COARSE_ALLOWED, Mixture, Oracle, is_within_slack, mixture_of

_BACK = 5  # rungs at most
_PATIENCE = 8  # pivots, per outcome squared
Vertex = tuple[int, ...]  # the counts, then the level
_DECIMAL_MESH = 200  # it shows jumps at hundredths; longer decimals are no likelier than other fractions


class Cell(NamedTuple):
    """The corners of a small simplex of forecasts, with the move's gains and a weight at each."""

    weights: list[int]
    points: list[Point]
    gains: list[list[int]]

    def centre(self) -> list[int]:
        """In proportion."""
        return [sum(map(mul, self.weights, counts)) for counts in zip(*(x.counts for x in self.points), strict=True)]

    def near_centre(self) -> Point:
        return nearest(self.centre(), self.points[0].total * 100)


def _column(label: list[int]) -> list[int]:
    return [1, *[value - label[0] for value in label[1:]]]


@cache
def _first_facet(size: int) -> tuple[list[Vertex], list[int], Basis]:
    """Its vertices from the origin, their sum, and its basis: the same at every restart."""
    vertices = [(-i, *(int(j <= i) for j in range(1, size)), 0) for i in range(size)]
    total, basis = [sum(column) for column in zip(*vertices, strict=True)][:size], Basis(size)
    rows: dict[int, int] = {}
    for i, vertex in enumerate(vertices):
        expressed = basis.express(_column([whole - size * z for whole, z in zip(total, vertex, strict=False)]))
        rows[i] = next(row for row, entry in enumerate(expressed) if entry and row not in rows.values())
        basis.replace(rows[i], expressed)
    basis.rows = [basis.rows[rows[i]] for i in range(size)]
    return vertices, total, basis


def _mesh(rung: int) -> int:
    """4, 20, 50, 100, 200, ... The first only finds the neighbourhood, which takes few pivots on a coarse mesh."""
    return int((10, 20, 50)[rung % 3] * 10 ** (rung // 3)) if rung else 4


def cells(oracle: Oracle, start: Point) -> Iterator[Cell]:
    """One for each mesh, without end: the oracle's budget stops it."""
    size, chance = oracle.size, None
    centre, order, patience = list(start.counts), list(range(size)), _PATIENCE * size**2
    coarsest = rung = 0 if size <= 5 else 1 if size <= 10 else 2
    while True:
        found = _path(oracle, centre, _mesh(rung), order, patience)
        if isinstance(found, Cell):
            yield found
            centre, rung = found.centre(), rung + 1
            continue
        # The last answer came of its mesh, and the next is far. Go on with a coarser mesh, cut another way.
        chance = chance or random.Random(0)
        centre, rung = [max(0, count) for count in found], max(coarsest, rung - chance.randint(0, _BACK))
        chance.shuffle(order)
        patience += patience // 16


def _path(oracle: Oracle, centre: list[int], total: int, order: list[int], patience: int) -> Cell | Vertex:
    """The cell at the path's end; or, after so many pivots, where the path has got to.

    Vertices list the outcomes in `order`, which decides how the cubes of the grid are cut into simplices.
    """
    in_order, restored = itemgetter(*order), itemgetter(*map(order.index, range(len(order))))
    centre = in_order(centre)
    size, whole = oracle.size, sum(centre)
    offsets, offset_sum, first_basis = _first_facet(size)
    corner = [
        (2 * (size * c * total - s * whole) + size * whole) // (2 * size * whole)
        for c, s in zip(centre, offset_sum, strict=True)
    ]
    corner[0] += total - sum(corner)
    middle = [size * z + s for z, s in zip(corner, offset_sum, strict=True)]
    simplex = [tuple(map(add, offset, [*corner, 0])) for offset in offsets]
    held, basis, gains = list(simplex), first_basis.copy(), dict[Vertex, list[int]]()
    simplex.append(entering := (*simplex[-1][:-1], 1))
    for _ in range(patience):
        if not entering[-1]:
            label = [m - size * z for m, z in zip(middle, entering)]  # noqa: B905
        elif (lowest := min(entering)) < 0:
            label = [0] * size
            label[entering.index(lowest)] = 1
        else:
            label = gains.get(entering) or gains.setdefault(
                entering, list(in_order(oracle.coarse_gains(Point(restored(entering), total))))
            )
        oracle.step()
        expressed = basis.express(_column(label))
        row = basis.leaving(expressed)
        basis.replace(row, expressed)
        position, held[row] = simplex.index(held[row]), entering
        if position == 0 and simplex[1][-1]:
            inside = [
                (row[0], vertex) for row, vertex in zip(basis.rows, held, strict=True) if row[0] and vertex in gains
            ]
            return Cell(
                [w for w, _ in inside],
                [Point(restored(v), total) for _, v in inside],
                [list(restored(gains[v])) for _, v in inside],
            )
        entering = _reflect(simplex, position)
    return tuple(restored(entering))


def _reflect(simplex: list[Vertex], position: int) -> Vertex:
    """Step to the neighbour across the facet opposite this vertex."""
    last = len(simplex) - 1
    before, after = simplex[position - 1], simplex[position + 1 if position < last else 0]
    vertex = tuple([a + b - c for a, b, c in zip(before, after, simplex.pop(position))])  # noqa: B905
    simplex.insert(last if position == 0 else 0 if position == last else position, vertex)
    return vertex


def shrunk(oracle: Oracle, cell: Cell) -> Mixture | None:
    """A guess that saves many meshes: near a point where jumps meet, a move looks the same at every scale.

    Jumps usually lie at short decimals or simple fractions. So shrink the cell toward such a point that it spans, and
    see whether its weights still serve.
    """
    total, tried = cell.points[0].total, []
    by_outcome = zip(*(point.counts for point in cell.points), strict=True)
    spans = [(mpq(min(counts), total), mpq(max(counts), total)) for counts in by_outcome]
    for guess in (shortest_decimal_between, simplest_between) if total <= _DECIMAL_MESH else (simplest_between,):
        focus = as_distribution([guess(low, high) for low, high in spans])
        if focus and focus not in tried:
            tried.append(focus)
            if mixture := _shrunk_toward(oracle, cell, focus):
                return mixture
    return None


def _shrunk_toward(oracle: Oracle, cell: Cell, focus: list[Rational]) -> Mixture | None:
    """A guess that saves many meshes: near a point where jumps meet, a move looks the same at every scale.

    Jumps usually lie at short decimals or simple fractions. So shrink the cell toward such a point that it spans, and
    see whether its weights still serve.
    """
    total, loosest = cell.points[0].total, least_simple(focus)
    needed = max(abs(gain) for gains in cell.gains for gain in gains) // COARSE_ALLOWED
    if oracle.diameter is not None:
        needed = max(needed, int(1 / oracle.diameter))
    factor = power_of_ten_above(8 * oracle.size * needed // total)
    fine = total * factor * 100
    base = [count * (factor - 1) // factor for count in nearest(focus, fine).counts]
    points, gains = [], []
    for point, before in zip(cell.points, cell.gains, strict=True):
        counts = [far + count * 100 for far, count in zip(base, point.counts, strict=True)]
        counts[loosest] += fine - sum(counts)
        points.append(Point(tuple(counts), fine))
        gains.append(oracle.coarse_gains(points[-1]))
        changes = [a - b for a, b in zip(gains[-1], before, strict=True)]
        if max(changes) - min(changes) > 2:  # other stakes than before
            return None
    is_good = is_within_slack(cell.weights, gains) and oracle.is_narrow(points)
    return mixture_of(cell.weights, points) if is_good else None
