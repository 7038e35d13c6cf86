"""Numbers, roundings and shapes, as docs/certificate.md defines them."""

import math
import re
from fractions import Fraction

import gmpy2


class Invalid(Exception):
    """The certificate breaks a rule of the format page."""


class NoOpinion(Exception):
    """The second checker cannot tell."""


class Undefined(Exception):
    """A formula has no value. The class itself stands for such a value until it is used."""


def need(condition, reason):
    if not condition:
        raise Invalid(reason)


def keys(value, required, optional=""):
    need(isinstance(value, dict), "not an object")
    need(set(required.split()) <= set(value) <= set(f"{required} {optional}".split()), f"keys {list(value)}")


def listed(value, length=None):
    need(isinstance(value, list) and length in (None, len(value)), "not a list of the right length")
    return value


def whole(value, low=-math.inf, high=math.inf):
    need(type(value) is int and low <= value <= high, "not a whole number in range")
    return value


def names(value):
    need(all(isinstance(name, str) for name in listed(value)) and len(set(value)) == len(value), "names")
    return value


def number(text):
    need(isinstance(text, str), "a number is a string")
    text = re.sub(" */ *", "/", text.strip())
    need(re.fullmatch(r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)", text, re.ASCII), "not a number")
    return Fraction(text)


def setting(value):
    return Fraction(value) if type(value) is int else number(value)


def down(x, unit):
    return x // unit * unit


def up(x, unit):
    return -down(-x, unit)


def last_place(x, bits):
    """The value of the last of x's first `bits` binary digits."""
    x = abs(Fraction(x))
    exponent = x.numerator.bit_length() - x.denominator.bit_length()
    return Fraction(2) ** (exponent - bits + (x >= Fraction(2) ** exponent))


def down_bits(x, bits):
    return down(x, last_place(x, bits))


def cut(x):
    return down_bits(x, 128) if x >= 0 else -down_bits(-x, 128)


def rounded(function, x, bits, direction=gmpy2.RoundDown):
    """exp or log, with the argument and the result each rounded."""
    with gmpy2.context(precision=bits, round=direction):
        value = getattr(gmpy2, function)(gmpy2.mpfr(gmpy2.mpq(x.numerator, x.denominator)))
    return Fraction(*map(int, value.as_integer_ratio()))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def indicator(w, size):
    return [Fraction(v == w) for v in range(size)]


def forecast(value, size):
    p = [1 - number(value), number(value)] if size == 2 else [number(x) for x in listed(value, size)]
    need(min(p) >= 0 and sum(p) == 1, "not a distribution")
    return p


def outcome(value, size):
    """The weight of each outcome, or None for a withdrawal."""
    if value is None:
        return None
    if type(value) is int:
        return indicator(whole(value, 0, size - 1), size)
    need(size == 2 and 0 < number(value) < 1, "not a partial win")
    return forecast(value, 2)


def loss(p, y):
    return (p[1] - y[1]) ** 2 if len(p) == 2 else sum((a - b) ** 2 for a, b in zip(p, y, strict=True))
