"""Which searches to try, in which order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from gmpy2 import mpq

from verify.kernel.errors import Undecided
from verify.search.points import Point
from verify.search.simplex.bracket import by_bracket
from verify.search.simplex.columns import by_columns
from verify.search.simplex.newton import by_newton
from verify.search.simplex.oracle import Defended, Mixture, Oracle, is_within_slack, mixture_of
from verify.search.simplex.restarts import Cell, cells, shrunk

_NEWTON_MESHES = 6


def _smooth_search(oracle: Oracle, start: Point, mesh: int = 1) -> bool:
    with suppress(OverflowError):  # the gains span more than floats do
        return by_newton(oracle, start, mesh)
    return False


def _cells_with_newton(oracle: Oracle, start: Point, is_smooth: bool) -> Iterator[Cell]:
    """Newton's method needs a good start, and each cell is a better one."""
    for count, cell in enumerate(cells(oracle, start)):
        yield cell
        if is_smooth and (count < _NEWTON_MESHES or count % _NEWTON_MESHES == 0):
            _smooth_search(oracle, cell.near_centre(), cell.points[0].total)


def _by_cells(oracle: Oracle, start: Point, is_smooth: bool, meshes: int | None) -> Mixture:
    """Empty if these meshes are too coarse."""
    for cell in islice(_cells_with_newton(oracle, start, is_smooth), meshes):
        if is_within_slack(cell.weights, cell.gains) and oracle.is_narrow(cell.points):
            return mixture_of(cell.weights, cell.points)
        if not is_smooth and (mixture := shrunk(oracle, cell)):
            return mixture
    return []


def find_mixture(oracle: Oracle, start: Point, earlier: Sequence[Point] = ()) -> Mixture:
    """At most one forecast per outcome, within the slack and the diameter. Raises Undecided past the budget."""
    try:
        if oracle.size == 2:
            return by_bracket(oracle, start, earlier)
        is_smooth = _smooth_search(oracle, start)
        if oracle.diameter is None:
            if is_smooth and (mixture := _by_cells(oracle, start, is_smooth, _NEWTON_MESHES + 1)):
                return mixture
            with suppress(Undecided):
                return by_columns(oracle, start)
            oracle.steps = 0  # columns crawl where the gains differ hugely in size, which cells do not mind
        return _by_cells(oracle, start, is_smooth, None)
    except Defended as defended:
        return [(mpq(1), defended.point)]


def approximations(oracle: Oracle, start: Point, meshes: int) -> Iterator[Point]:
    """Points ever nearer to a defensive one. If one is within the slack, it is the last."""
    try:
        _smooth_search(oracle, start)
        for cell in islice(_cells_with_newton(oracle, start, True), meshes):
            yield cell.near_centre()
    except Defended as defended:
        yield defended.point
