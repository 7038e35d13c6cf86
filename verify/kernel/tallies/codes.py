"""The prior weights of the numbers in a bettor's description. Each kind's weights sum to at most 1."""

from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational

LEAST_SIZE, GREATEST_SIZE = -160, 51
_OCTAVES = {-4: mpq(8, 100), -3: mpq(23, 100), -2: mpq(33, 100), -1: mpq(18, 100), 0: mpq(7, 100)}
_MAX_DIGITS = 15  # so that a threshold is the shortest spelling of a float


def declining(k: int, offset: int) -> Rational:
    """For k = 0, 1, 2, ...: these telescope to 1. A larger offset declines more slowly."""
    return mpq(offset, (k + offset) * (k + offset + 1))


def around_zero(k: int, offset: int) -> Rational:
    """For every whole k."""
    return declining(abs(k), offset) / (2 if k else 1)


class Size(NamedTuple):
    """How much a bettor stakes. There are four sizes to an octave: ..., 1/2, 5/8, 3/4, 7/8, 1, 5/4, ... has 1 at 0."""

    position: int

    @classmethod
    def read(cls, value: object) -> "Size":
        return cls(fields.whole(value, LEAST_SIZE, GREATEST_SIZE))

    @property
    def value(self) -> Rational:
        octave, quarter = divmod(self.position, 4)
        return mpq(4 + quarter, 4) * mpq(2) ** octave

    @property
    def weight(self) -> Rational:
        octave = self.position // 4
        if octave in _OCTAVES:
            return _OCTAVES[octave] / 4
        tail = mpq(3, 100) * declining(octave - 1, 1) if octave > 0 else mpq(8, 100) * declining(-5 - octave, 3)
        return tail / 4


def decimal_weight(number: Rational) -> Rational:
    """A decimal pays for its sign, its order of magnitude and its significant digits."""
    if not number:
        return mpq(3, 20)
    digits, magnitude = _digits_and_magnitude(abs(number))
    sign = mpq(3, 5) if number > 0 else mpq(1, 4)
    return sign * _magnitude_weight(magnitude) * _digits_weight(digits)


def _digits_and_magnitude(number: Rational) -> tuple[int, int]:
    places = int(number.denominator.bit_length())  # enough for any decimal
    shifted = number * 10**places
    text = str(shifted.numerator)
    if shifted.denominator != 1 or len(text.rstrip("0")) > _MAX_DIGITS:
        raise BadInput(f"a threshold or a centre must be a decimal of at most {_MAX_DIGITS} significant digits")
    return len(text.rstrip("0")), len(text) - 1 - places


def _magnitude_weight(magnitude: int) -> Rational:
    if magnitude >= 1:
        return mpq(30, 100) * declining(magnitude - 1, 2)
    if magnitude <= -2:
        return mpq(18, 100) * declining(-2 - magnitude, 2)
    return mpq(22 if magnitude == 0 else 30, 100)


def _digits_weight(digits: int) -> Rational:
    """The length's share, split evenly among the strings of that length that neither start nor end with 0."""
    if digits == 1:
        return mpq(1, 2) / 9
    share = mpq(1, 3) if digits == 2 else mpq(1, 6) / 2 ** (digits - 2)
    return share / (81 * 10 ** (digits - 2))
