"""Two outcomes: close in on a place where the stake turns from positive to negative, and mix the two sides."""

from collections.abc import Sequence
from math import isqrt, lcm

from verify.search.points import Point, power_of_ten_above
from verify.search.simplex.oracle import ALLOWED, Mixture, Oracle, mixture_of

_REFINEMENT = 10**6


def by_bracket(oracle: Oracle, start: Point, earlier: Sequence[Point] = ()) -> Mixture:
    """`earlier` is the last round's support, which often serves again."""
    known = [(point, oracle.gains(point)) for point in earlier]
    if len(known) < 2 or not known[0][1][1] > known[0][1][0] or not known[1][1][1] < known[1][1][0]:
        gains = oracle.gains(start)
        end = Point((0, 1) if gains[1] > gains[0] else (1, 0), 1)
        known = [(start, gains), (end, oracle.gains(end))][:: 1 if end.counts[1] else -1]
    (left, (left_loss, up)), (right, (right_loss, down)) = known
    up, down = up - left_loss, right_loss - down  # the stake is `up` on the left and `-down` on the right
    total = lcm(left.total, right.total, power_of_ten_above(max(up, down) // ALLOWED * 8))
    low, high = (point.counts[1] * (total // point.total) for point in (left, right))
    diameter = oracle.diameter
    widest = None if diameter is None else diameter * diameter / 2
    seen, is_smooth = [(low, up), (high, -down)], True
    while left_loss * down + right_loss * up > ALLOWED * (up + down) or (
        widest and (high - low) ** 2 > widest * total**2
    ):
        if high - low < 2:
            total, low, high = (value * _REFINEMENT for value in (total, low, high))
            seen = [(x * _REFINEMENT, stake) for x, stake in seen[-3:]]
        guess = _interpolated_root(seen) if is_smooth else low
        x = guess if low < guess < high else (low + high) // 2
        loss, win = oracle.gains(point := Point((total - x, x), total))
        stake = win - loss
        is_smooth = stake != seen[-1][1] and 3 * abs(stake) < 2 * min(up, down)  # else interpolation only crawls
        seen.append((x, stake))
        if stake > 0:
            left, low, left_loss, up = point, x, loss, stake
        else:
            right, high, right_loss, down = point, x, loss, -stake
    return mixture_of([down, up], [left, right])


def _interpolated_root(seen: list[tuple[int, int]]) -> int:
    """Muller's method: of the parabola through the last three points, the nearer root. Failing that, a secant."""
    (before, earlier_stake), (x, stake) = seen[-2:]
    run, rise = x - before, stake - earlier_stake
    if len(seen) > 2:
        first, first_stake = seen[-3]
        # The parabola at x + d is stake + (slope·d + bend·d²)/scale.
        scale = run * (before - first) * (x - first)
        bend = rise * (before - first) - (earlier_stake - first_stake) * run
        slope = rise * (before - first) * (x - first) + bend * run
        if slope and (square := slope * slope - 4 * bend * stake * scale) >= 0:
            return x - 2 * stake * scale // (slope + isqrt(square) if slope > 0 else slope - isqrt(square))
    return x - stake * run // rise
