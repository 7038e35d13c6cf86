"""Algebraic numbers, each replaced by a fraction within about 2⁻³⁰⁰ of it."""

from fractions import Fraction
from functools import lru_cache

import sympy
from second_checker.naive_numbers import keys, listed, need, number

NEGLIGIBLE = Fraction(1, 2**250)


@lru_cache(maxsize=1000)
def isolated_root(coefficients, low, high):
    polynomial = sympy.Poly(reversed(coefficients), sympy.Symbol("t"), domain="QQ")
    need(polynomial.degree() > 0 and polynomial.is_irreducible, "the polynomial is reducible")
    need(low <= high and polynomial.count_roots(low, high) == 1, "not exactly one root")
    sign_at_low = at(low, coefficients)
    while high - low > Fraction(1, 2**300):
        middle = (low + high) / 2
        low, high = (middle, high) if at(middle, coefficients) * sign_at_low > 0 else (low, middle)
    return low


def at(root, coefficients):
    return sum(x * root**power for power, x in enumerate(coefficients))


def read_root(value):
    keys(value, "minpoly interval")
    return isolated_root(tuple(map(number, listed(value["minpoly"]))), *map(number, listed(value["interval"], 2)))


def approximated(value, root):
    """A number as it was written, or the text of a fraction for a polynomial in the root."""
    if not isinstance(value, list):
        return value
    need(root is not None, "there is no root")
    return str(at(root, list(map(number, value))))
