"""Irrational numbers as enclosures, from docs/enclosures.md. A value is a Fraction or an Enclosure.

Operations come in the order in which a formula is written, so the last bits may differ from the kernel's.
"""

import math
from fractions import Fraction
from functools import reduce

import gmpy2
from second_checker import naive_numbers
from second_checker.naive_numbers import NoOpinion, Undefined, need

DOWN, UP = (gmpy2.context(precision=256, round=direction) for direction in (gmpy2.RoundDown, gmpy2.RoundUp))


class TooClose(NoOpinion):
    """The enclosures leave a comparison open."""


class Enclosure:
    def __init__(self, low, high):
        self.low, self.high = low, high

    def at_corners(self, operation, other):
        corners = [(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Enclosure(
            *(pick(getattr(way, operation)(*x) for x in corners) for pick, way in ((min, DOWN), (max, UP)))
        )

    def __add__(self, other):
        other = enclosed(other)
        return Enclosure(DOWN.add(self.low, other.low), UP.add(self.high, other.high))

    def __neg__(self):
        return Enclosure(DOWN.minus(self.high), UP.minus(self.low))

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __mul__(self, other):
        return Fraction(0) if is_exactly(other, 0) else self.at_corners("mul", enclosed(other))

    def __truediv__(self, other):
        if other == 0:
            raise Undefined
        return self.at_corners("div", enclosed(other))

    def __rtruediv__(self, other):
        quotient = enclosed(other) / self
        return Fraction(0) if other == 0 else quotient

    def __pow__(self, exponent):
        return 1 / self**-exponent if exponent < 0 else math.prod([self] * exponent, start=Fraction(1))

    def __abs__(self):
        return greatest([self, -self])

    def __lt__(self, other):
        other = enclosed(other)
        return decided(self.high < other.low, self.low >= other.high)

    def __gt__(self, other):
        return enclosed(other) < self

    def __le__(self, other):
        return not self > other

    def __ge__(self, other):
        return not self < other

    def __eq__(self, other):
        return not (self < other or self > other)

    def __bool__(self):
        return self != 0

    __radd__, __rmul__ = __add__, __mul__


def decided(is_true, is_false):
    if not (is_true or is_false):
        raise TooClose("a comparison is open")
    return is_true


def is_exactly(x, value):
    return not isinstance(x, Enclosure) and x == value


def enclosed(x):
    if isinstance(x, Enclosure):
        return x
    exact = gmpy2.mpq(x.numerator, x.denominator)
    return Enclosure(gmpy2.mpfr(exact, 0, DOWN), gmpy2.mpfr(exact, 0, UP))


def as_fraction(end):
    if abs(gmpy2.get_exp(end)) > 20_000:
        raise NoOpinion("a number is too long to write out")
    return Fraction(*map(int, end.as_integer_ratio()))


def lower(x):
    return as_fraction(x.low) if isinstance(x, Enclosure) else x


def upper(x):
    return as_fraction(x.high) if isinstance(x, Enclosure) else x


def exactly(x):
    decided(lower(x) == upper(x), False)
    return lower(x)


def greatest(values):
    def greater(a, b):
        try:
            return a if a >= b else b
        except TooClose:
            a, b = enclosed(a), enclosed(b)
            return Enclosure(max(a.low, b.low), max(a.high, b.high))

    need(values := list(values), "the greatest of nothing")
    return reduce(greater, values)


def least(values):
    return -greatest(-x for x in values)


def stepped(function, x):
    low, high = Fraction(function(lower(x))), Fraction(function(upper(x)))
    return low if low == high else Enclosure(enclosed(low).low, enclosed(high).high)


def floor(x):
    return stepped(math.floor, x)


def cut(x):
    return stepped(naive_numbers.cut, x)


def rising(function, x):
    x = enclosed(x)
    return Enclosure(getattr(DOWN, function)(x.low), getattr(UP, function)(x.high))


def exp(x):
    if enclosed(abs(x)).high > 500_000:
        raise NoOpinion("exp of a huge number")
    return Fraction(1) if is_exactly(x, 0) else rising("exp", x)


def log(x):
    if x <= 0:
        raise Undefined
    return Fraction(0) if is_exactly(x, 1) else rising("log", x)


def sqrt(x):
    if x < 0:
        raise Undefined
    if isinstance(x, Fraction) and (root := Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))) ** 2 == x:
        return root
    return rising("sqrt", x)


def cosh(x):
    return (exp(x) + exp(-x)) / 2


def sinh(x):
    return (exp(x) - exp(-x)) / 2


def tanh(x):
    return sinh(x) / cosh(x)


def xlogx(x):
    return x * log(x) if x else Fraction(0)


def kl(p, q):
    if not (0 <= p <= 1 and 0 <= q <= 1):
        raise Undefined
    return sum((a * log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a), Fraction(0))


def power(base, exponent):
    return Fraction(0) if base == 0 and exponent > 0 else exp(exponent * log(base))


def kept(x):
    """What the state keeps of a value."""
    if isinstance(x, Fraction) and x.numerator.bit_length() + x.denominator.bit_length() <= 4096:
        return x
    low, high = lower(x := enclosed(x)), upper(x)
    if high - low > abs(high) / 2**64:
        need(high - low <= Fraction(1, 2**64), "the state is too vague")
        return x
    if high - low > abs(low + high) / 2**100:
        raise NoOpinion("only a long play has its state cut down")
    return x
