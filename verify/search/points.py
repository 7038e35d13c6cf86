"""Distributions on a grid, in whole numbers."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from verify.kernel.exact.numbers import Rational, Scaled


class Point(NamedTuple):
    """The forecast counts/total. Totals are products of 2s and 5s, so that forecasts are short decimals."""

    counts: tuple[int, ...]
    total: int

    def is_near(self, other: "Point", distance: Rational) -> bool:
        gaps = [a * other.total - b * self.total for a, b in zip(self.counts, other.counts, strict=True)]
        return bool(sum(map(mul, gaps, gaps)) <= (distance * self.total * other.total) ** 2)


def nearest(weights: Sequence[Scaled], total: int) -> Point:
    """In proportion to the weights; the largest takes what rounding leaves."""
    whole = sum(weights)
    counts = [int((2 * weight * total + whole) // (2 * whole)) for weight in weights]
    counts[counts.index(max(counts))] += total - sum(counts)
    return Point(tuple(counts), total)


def power_of_ten_above(number: int) -> int:
    return int(10 ** (number.bit_length() * 30_103 // 100_000 + 1))
