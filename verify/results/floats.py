"""Exact numbers as floats, for showing. gmpy2's current context is not used: it is the caller's to change."""

from typing import Any

import gmpy2


def six_digits(number: Any) -> str:
    with gmpy2.context():
        return format(gmpy2.mpfr(number), ".6g")


def as_float(number: Any) -> float:
    """Infinite, and no error, where it is too large. A chart leaves such points out."""
    with gmpy2.context():
        return float(gmpy2.mpfr(number))


def log10(number: Any) -> float:
    with gmpy2.context():
        return float(gmpy2.log10(number))
