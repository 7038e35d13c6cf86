"""The Brier score's exact split into miscalibration, discrimination and uncertainty. Descriptive."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational, Scaled


class Level(NamedTuple):
    """Rows whose forecasts run from `low` to `high`, and that the isotonic fit gives one probability."""

    low: Scaled
    high: Scaled
    rows: int
    happened: Rational


def levels(said: Sequence[Scaled], happened: Sequence[Rational]) -> list[Level]:
    """Pool adjacent violators, with equal forecasts pooled from the start."""
    order = sorted(range(len(said)), key=said.__getitem__)
    found: list[tuple[Scaled, Scaled, int, Rational]] = []
    position = 0
    while position < len(order):
        low = high = said[order[position]]
        rows = total = 0
        while position < len(order) and said[order[position]] == low:
            rows, total, position = rows + 1, total + happened[order[position]], position + 1
        while found and found[-1][3] * rows >= total * found[-1][2]:
            low, _, more_rows, more = found.pop()
            rows, total = rows + more_rows, total + more
        found.append((low, high, rows, total))
    return [Level(*level) for level in found]


def recalibrated_and_base(said: Sequence[Scaled], happened: Sequence[Rational]) -> tuple[Rational, Rational]:
    """The Brier scores of the isotonic fit and of the base rate."""
    rows, squares = len(said), sum([y * y for y in happened])
    explained = sum(mpq(level.happened**2, level.rows) for level in levels(said, happened))
    return (squares - explained) / rows, (squares - mpq(sum(happened) ** 2, rows)) / rows
