"""The level of a quantile."""

import re

from gmpy2 import mpq

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables.cells import number_if_any

MAX_LEVELS = 1_000
_USUAL_STEP = mpq(1, 10**4)
_FLOAT_NOISE = mpq(1, 10**7)  # as in 0.15000000000000002, or in a 32-bit float that was widened
_NAMED_LEVEL = re.compile(r"[^\W\d]+[ _-]?(0?\.[0-9]+)")


def read_level(text: str) -> Rational:
    """Strictly between 0 and 1. Float noise is dropped, so that 1 - 0.975 is the level 0.025."""
    text = text.strip()
    level = None if text.isalpha() else number_if_any(text)
    if level is None:
        if named := _NAMED_LEVEL.fullmatch(text):
            raise BadInput(f"the level {quoted(text)} is not a number; write it as {named[1]}")
        raise BadInput(f"the level {quoted(text)} is not a number between 0 and 1")
    if 1 < level < 100 and "%" not in text:
        raise BadInput(
            f"the level {quoted(text)} is not between 0 and 1; "
            f"if it is a percentage, write {float(level / 100):g} or {text}%"
        )
    if not 0 < level < 1:
        raise BadInput(f"the level {quoted(text)} is not strictly between 0 and 1")
    usual = (level / _USUAL_STEP + mpq(1, 2)) // 1 * _USUAL_STEP
    return usual if 0 < usual < 1 and abs(level - usual) <= _FLOAT_NOISE else level
