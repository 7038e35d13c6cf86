"""Simple fractions near given numbers: where exact roots, breakpoints and jumps usually lie."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.search.points import Point


def simplest_between(low: Rational, high: Rational) -> Rational:
    """The fraction of least denominator in [low, high], for low >= 0."""
    whole = -(-low // 1)
    if whole <= high:
        return mpq(whole)
    return whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))


def shortest_decimal_between(low: Rational, high: Rational) -> Rational:
    """The largest of the decimals with fewest places in [low, high], which must hold one."""
    scale = 1
    while (decimal := mpq(high * scale // 1, scale)) < low:
        scale *= 10
    return decimal


def least_simple(guesses: Sequence[Rational]) -> int:
    return max(range(len(guesses)), key=lambda w: (guesses[w].denominator, guesses[w]))


def as_distribution(guesses: list[Rational]) -> list[Rational] | None:
    """The least simple guess gives way, if it can."""
    adjusted = guesses.copy()
    adjusted[least_simple(guesses)] += 1 - sum(guesses)
    return adjusted if min(adjusted) >= 0 else None


def simple_forecasts_near(point: Point) -> Iterator[list[Rational]]:
    """No decimal grid holds a forecast such as 1/3."""
    exact = [Fraction(count, point.total) for count in point.counts]
    for bound in dict.fromkeys(max(2, int(point.total.bit_length() * share)) for share in (0.1, 0.25, 0.45)):
        if simple := as_distribution([mpq(value.limit_denominator(2**bound)) for value in exact]):
            yield simple
