"""Exact numbers: reading, writing, rounding and their size limits."""

import re
from typing import Any, TypeAlias

from gmpy2 import isqrt_rem, mpq, mpz

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.ordered import Ordered

Rational: TypeAlias = mpq
# A value times a fixed scale. Usually whole, which is fast; any other exact number is just as right.
Scaled: TypeAlias = Any

GRID_DIGITS = 18
GRID: int = 10**GRID_DIGITS  # the scale of probabilities and inputs in play
CUT_BITS = 128
MAX_BITS = 65_536
MAX_LITERAL_DIGITS = 1_000
MAX_EXPONENT = 400
MAX_PLAYED_DIGITS = 20_000  # room for any number of MAX_BITS bits

_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")
_FRACTION = re.compile(r"([+-]?)([0-9]+) */ *([0-9]+)")


def read_number(text: str, max_digits: int = MAX_LITERAL_DIGITS) -> Rational:
    """Exactly the decimal or fraction that the text spells."""
    if match := _DECIMAL.fullmatch(text):
        sign, whole, places, exponent = match.groups("")
        if len(exponent) > 8 or abs(int(exponent or 0)) > MAX_EXPONENT:
            raise BadInput(f"the exponent of {quoted(text)} is past the limit of ±{MAX_EXPONENT}")
        top, bottom = whole + places, "1"
        shift = int(exponent or 0) - len(places)
    elif match := _FRACTION.fullmatch(text):
        sign, top, bottom = match.groups()
        shift = 0
    else:
        raise BadInput(f"{quoted(text)} is not a number; write a decimal such as 0.25 or a fraction, 1/4")
    if max(len(top.removeprefix("0")), len(bottom)) > max_digits:
        raise BadInput(f"{quoted(text)} is past the limit of {max_digits:,} digits")
    if not bottom.strip("0"):
        raise BadInput(f"{quoted(text)} divides by zero")
    value = mpq(mpz(top, 10), mpz(bottom, 10)) * mpq(10) ** shift
    return -value if sign == "-" else value


def to_grid(value: Rational) -> Scaled:
    """The value in units of 1/GRID. Nothing is rounded."""
    scaled = value * GRID
    return int(scaled) if scaled.denominator == 1 else scaled


def read_scaled(text: str, max_digits: int = MAX_LITERAL_DIGITS) -> Scaled:
    """`read_number`, in units of 1/GRID."""
    places = text[2:]
    if text[:2] == "0." and len(places) <= GRID_DIGITS and places.isascii() and places.isdigit():
        return int(places.ljust(GRID_DIGITS, "0"))
    if text[:2] == "0." and len(places) <= min(max_digits, 2 * GRID_DIGITS) and places.isascii() and places.isdigit():
        return to_grid(mpq(int(places), 10 ** len(places)))  # a float in full
    return to_grid(read_number(text, max_digits))


def scaled_text(value: Scaled) -> str:
    """Text that `read_scaled` reads back equal."""
    if type(value) is int and 0 < value < GRID:
        return "0." + str(value).zfill(GRID_DIGITS).rstrip("0")
    return str(mpq(value, GRID))


def bits(value: Scaled) -> int:
    """The length of the longer of numerator and denominator."""
    if isinstance(value, Ordered):
        return value.length()
    return int(max(value.numerator.bit_length(), value.denominator.bit_length()))


def cut(value: Rational) -> Rational:
    """The value rounded toward zero, to CUT_BITS significant bits."""
    if isinstance(value, Ordered):
        return value.cut()
    top, bottom = abs(value.numerator), value.denominator
    shift = CUT_BITS + 1 - top.bit_length() + bottom.bit_length()
    mantissa = (top << shift) // bottom if shift >= 0 else top // (bottom << -shift)
    excess = max(0, mantissa.bit_length() - CUT_BITS)
    size = (mantissa >> excess) * mpq(2) ** (excess - shift)
    return size if value >= 0 else -size


def root_above(square: Rational) -> Rational:
    """The square root, rounded up with about 12 significant digits or more."""
    leading_zeros = max(0, len(str(square.denominator)) - len(str(square.numerator)))
    scale = 10 ** (12 + leading_zeros)
    root, remainder = isqrt_rem(-(-square * scale**2 // 1))
    return mpq(root + 1 if remainder else root, scale)
