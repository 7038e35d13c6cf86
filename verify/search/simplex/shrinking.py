"""A guess that saves many meshes: near a point where jumps meet, a move looks the same at every scale.

Jumps usually lie at short decimals or simple fractions. So shrink a cell toward such a point that it spans, and
see whether its weights still serve.
"""

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.search.points import Point, nearest, power_of_ten_above
from verify.search.simple_fractions import as_distribution, least_simple, shortest_decimal_between, simplest_between
from verify.search.simplex.oracle import COARSE_ALLOWED, Mixture, Oracle, is_within_slack, mixture_of
from verify.search.simplex.restarts import Cell

_DECIMAL_MESH = 200  # it shows jumps at hundredths; longer decimals are no likelier than other fractions


def shrunk(oracle: Oracle, cell: Cell) -> Mixture | None:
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
