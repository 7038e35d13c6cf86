"""Where a float function on [0, 1] falls through zero."""

from collections.abc import Callable

_STEPS = range(150)
_SECANT_STEPS = 14  # after these, the function is not smooth: bisect too


def falling_root(stake: Callable[[float], float], start: float) -> tuple[float, float]:
    """Go from `start` the way the stake points, to a root or to the end of the interval.

    Returns the point, and near a root the inverse of the slope, for one last step on an exact value (else 0).
    The secant method inside a bracket. scipy's would cost more to import than a long run costs to play.
    """
    before = stake(start)
    if before == 0.0:
        return start, 0.0
    if before > 0.0:
        low, high, x, value = start, 1.0, 1.0, stake(1.0)
        if value >= 0.0:
            return 1.0, 0.0
    else:
        low, high, x, value = 0.0, start, 0.0, stake(0.0)
        if value <= 0.0:
            return 0.0, 0.0
    step = x - start
    for count in _STEPS:
        run = step / (value - before) if value != before else 0.0
        last, step = step, -value * run
        if -1e-14 < step * last < 1e-14 and run:  # the error of a secant step is about this product
            return (x + step, run) if low <= x + step <= high else (x, 0.0)
        if not low < x + step < high or (count > _SECANT_STEPS and count % 3 == 0):
            step = (low + high) * 0.5 - x
        x += step
        before, value = value, stake(x)
        if value > 0.0:
            low = x
        elif value < 0.0:
            high = x
        else:
            return x, step / -before
    return x, 0.0
