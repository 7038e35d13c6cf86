"""A quasi-Newton search for one defensive forecast against a smooth move.

At such a forecast the outcomes of positive probability all gain the same, and the others no more. Steps are
worked out in floats, but the point and its gains are exact, so the accuracy has no limit.
"""

from collections.abc import Sequence
from operator import mul, sub

from verify.search.points import Point, nearest, power_of_ten_above
from verify.search.simplex.oracle import ALLOWED, Oracle

_PROBE = 10**5  # differences are taken over at most 1/_PROBE
_STEPS = 60
_SETBACKS = 3
Slopes = Sequence[Sequence[float]]  # [outcome][probability]


def _relative(gains: list[int], unit: int) -> list[float]:
    """Only differences matter, and they are taken before rounding."""
    first = gains[0]
    return [(gain - first) / unit for gain in gains]


def by_newton(oracle: Oracle, start: Point, mesh: int = 1) -> bool:
    """Raises Defended on success. Otherwise says whether the move looked smooth.

    Slopes are taken within a cell of the mesh that gave the start, so a steep stake does not look like a jump for ever.
    """
    probe = max(_PROBE, mesh)
    gains = oracle.gains(start)
    unit = max(map(abs, gains))
    point = nearest(start.counts, max(start.total, probe, power_of_ten_above(unit // ALLOWED * 100)))
    values, slopes = _relative(gains, unit), []
    largest, shift = point.counts.index(max(point.counts)), point.total // probe
    for j in range(oracle.size):
        if j == largest:
            slopes.append([0.0] * oracle.size)
            continue
        counts = list(point.counts)
        counts[j], counts[largest] = counts[j] + shift, counts[largest] - shift
        moved = _relative(oracle.gains(Point(tuple(counts), point.total)), unit)
        slopes.append([change * probe for change in map(sub, moved, values)])
        if mesh <= _PROBE and j == (largest == 0) and not 3 * probe / unit < max(map(abs, slopes[j])) < probe / 50:
            return False  # flat, as inside a bin; or different at every point
    if mesh > _PROBE:  # the steeper the move, the more digits a defensive forecast needs
        finer = power_of_ten_above(int(max(abs(slope) for row in slopes for slope in row)))
        point = Point(tuple(count * finer for count in point.counts), point.total * finer)
    _iterate(oracle, point, values, list(zip(*slopes, strict=True)), unit, max(gains))
    return True


def _iterate(oracle: Oracle, point: Point, values: list[float], slopes: Slopes, unit: int, best: int) -> None:
    setbacks, (counts, total) = 0, point
    for _ in range(_STEPS):
        x = [count / total for count in counts]
        moved = [
            0 if d == -at else max(0, count + _scaled(d, total))
            for count, at, d in zip(counts, x, _step(x, values, slopes), strict=True)
        ]
        moved[moved.index(max(moved))] += total - sum(moved)
        changes, counts = list(map(sub, moved, counts)), tuple(moved)
        longest = max(map(abs, changes))
        if not longest or min(counts) < 0:
            return
        gains = oracle.gains(Point(counts, total))
        worst = max(gains)
        setbacks, best = setbacks + (worst > best * 9 // 10), min(best, worst)
        if setbacks > _SETBACKS:
            return
        before, values, stretch = values, _relative(gains, unit), total / longest
        direction = [change / longest for change in changes]
        slopes = _updated(slopes, direction, [rise * stretch for rise in map(sub, values, before)])


def _updated(slopes: Slopes, direction: list[float], seen: list[float]) -> Slopes:
    """Broyden's update: the least change that gives the slopes just seen in this direction."""
    length, rows = sum(map(mul, direction, direction)), []
    for row, slope in zip(slopes, seen, strict=True):
        surprise = (slope - sum(map(mul, row, direction))) / length
        rows.append([a + surprise * d for a, d in zip(row, direction)] if surprise else row)  # noqa: B905
    return rows


def _scaled(value: float, total: int) -> int:
    top, bottom = value.as_integer_ratio()
    return top * total // bottom


def _step(x: list[float], values: list[float], slopes: Slopes) -> list[float]:
    """To the defensive point of the linear model, trying supports until one is consistent.

    If none is, the stakes push outward: go to the outcome that gains most.
    """
    outcomes, tried = range(len(x)), list[list[int]]()
    support = [w for w in outcomes if x[w]]
    while support not in tried and len(tried) < 2 * len(x):
        tried.append(support)
        step = _levelling_step(x, values, slopes, support)
        if step is None:
            break
        lowest, leaving = min([(x[w] + step[w], w) for w in support])
        if lowest < 0:
            support = [w for w in support if w != leaving]
            continue
        if len(support) == len(x):
            return step
        reached = [values[w] + sum(map(mul, slopes[w], step)) for w in outcomes]
        entering = reached.index(max(reached))
        if entering in support:
            return step
        support = sorted([*support, entering])
    favourite = values.index(max(values))
    return [(w == favourite) - x[w] for w in outcomes]


def _levelling_step(x: list[float], values: list[float], slopes: Slopes, support: list[int]) -> list[float] | None:
    """The outcomes outside the support give their probability to its first, and that one trades with the others."""
    first, *others = support
    step = [-at for at in x]
    for w in support:
        step[w] = 0.0
    step[first] = -sum(step)
    rows = []
    for w in others:
        row = list(map(sub, slopes[w], slopes[first]))
        rows.append([row[j] - row[first] for j in others] + [values[first] - values[w] - sum(map(mul, row, step))])
    trades = _solve(rows)
    if trades is None:
        return None
    for w, trade in zip(others, trades, strict=True):
        step[w] = trade
    step[first] -= sum(trades)
    return step


def _solve(rows: list[list[float]]) -> list[float] | None:
    """Gaussian elimination. NumPy would take longer to import than thousands of these take to solve."""
    eliminated = []
    while rows:
        sizes = [abs(row[0]) for row in rows]
        pivot, *rest = rows.pop(sizes.index(max(sizes)))
        if not 1e-13 < abs(pivot) < 1e30:
            return None
        eliminated.append(rest := [value / pivot for value in rest])
        rows = [[a - row[0] * b for a, b in zip(row[1:], rest)] for row in rows]  # noqa: B905
    solution: list[float] = []
    for row in reversed(eliminated):
        solution.insert(0, row[-1] - sum(map(mul, row, solution)))
    return solution
