"""Real numbers, held exactly while they are known to be rational, and otherwise between two binary numbers.

Every end is correctly rounded, away from the number, so it is the same on any machine. As in a formula's terms, each
operation is total. The operators of `mpfr` round to the thread's own precision, so only its comparisons are used.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import gmpy2
from gmpy2 import mpfr, mpq

from verify.kernel.errors import BadInput
from verify.kernel.exact import numbers
from verify.kernel.exact.numbers import Rational
from verify.kernel.exact.ordered import Ordered

BITS = 256
MAX_EXP_ARGUMENT = 500_000
MAX_BINARY_EXPONENT = 2**20
DOWN, UP = (
    gmpy2.context(precision=BITS, round=direction, trap_overflow=True, trap_underflow=True)
    for direction in (gmpy2.RoundDown, gmpy2.RoundUp)
)
_ZERO, _ONE = mpq(0), mpq(1)
_NOTHING, _LEAST_EXP_ARGUMENT = mpfr(0), mpfr(-MAX_EXP_ARGUMENT, BITS)
_LARGEST, _SMALLEST = (UP.exp2(sign * MAX_BINARY_EXPONENT) for sign in (1, -1))
TOO_LARGE = f"a value's binary exponent is past the limit of {MAX_BINARY_EXPONENT:,}"


class Enclosure(NamedTuple):
    """A real number that is known to lie from `low` to `high`."""

    low: mpfr
    high: mpfr

    def __float__(self) -> float:
        return float(self.low)


class Unbounded(BadInput):
    """No enclosure can be given. It stands in for the value, and is raised by whatever needs that value."""


Real: TypeAlias = Rational | Enclosure
Truth: TypeAlias = bool | None  # None: the enclosures do not settle it


def ends(x: Real) -> Enclosure:
    if type(x) is Enclosure:
        return x
    if isinstance(x, Unbounded):
        raise Unbounded(*x.args)
    return Enclosure(mpfr(x, BITS, DOWN), mpfr(x, BITS, UP))


def of_exact(x: Rational | Ordered) -> Real:
    """An algebraic number lies between its `cut` and a little further from 0."""
    if not isinstance(x, Ordered):
        return x
    near = x.cut()
    return hull(near, near + near / 2 ** (numbers.CUT_BITS - 1))


def within_limits(x: Real) -> Real:
    """The number, with ends that are short enough to be written as fractions."""
    if isinstance(x, mpq):
        return x
    low, high = ends(x)
    if max(UP.abs(low), UP.abs(high)) >= _LARGEST:
        raise Unbounded(TOO_LARGE)
    if UP.abs(low) < _SMALLEST:
        low = _NOTHING if low >= 0 else UP.minus(_SMALLEST)
    if UP.abs(high) < _SMALLEST:
        high = _NOTHING if high <= 0 else _SMALLEST
    return Enclosure(low, high)


def lower(x: Real) -> Rational:
    return mpq(x.low) if type(x) is Enclosure else x


def upper(x: Real) -> Rational:
    return mpq(x.high) if type(x) is Enclosure else x


def hull(x: Real, y: Real) -> Real:
    """What holds both."""
    if isinstance(x, mpq) and isinstance(y, mpq) and x == y:
        return x
    (a, b), (c, d) = ends(x), ends(y)
    return Enclosure(min(a, c), max(b, d))


def add(*parts: Real) -> Real:
    """The exact parts are summed first, and the others are added to that from left to right."""
    exact, enclosed = _ZERO, []
    for part in parts:
        if type(part) is mpq:
            exact += part
        else:
            enclosed.append(ends(part))
    if not enclosed:
        return exact
    low, high = ends(exact) if exact else enclosed.pop(0)
    for part_low, part_high in enclosed:
        low, high = DOWN.add(low, part_low), UP.add(high, part_high)
    return Enclosure(low, high)


def mul(x: Real, y: Real) -> Real:
    if isinstance(x, mpq) and isinstance(y, mpq):
        return x * y
    (a, b), (c, d) = ends(x), ends(y)
    if (isinstance(x, mpq) and not x) or (isinstance(y, mpq) and not y):
        return _ZERO
    if c >= 0:
        return Enclosure(DOWN.mul(a, c if a >= 0 else d), UP.mul(b, d if b >= 0 else c))
    if d <= 0:
        return Enclosure(DOWN.mul(b, c if b >= 0 else d), UP.mul(a, d if a >= 0 else c))
    return Enclosure(min(DOWN.mul(a, d), DOWN.mul(b, c)), max(UP.mul(a, c), UP.mul(b, d)))


def div(x: Real, y: Real) -> Real:
    if isinstance(x, mpq) and isinstance(y, mpq):
        return x / y if y else _ZERO
    (a, b), (c, d) = ends(x), ends(y)
    if c <= 0 <= d and c != d:
        raise Unbounded(f"a divisor cannot be told from 0 at {BITS} bits")
    if not c or (isinstance(x, mpq) and not x):
        return _ZERO
    if c > 0:
        return Enclosure(DOWN.div(a, d if a >= 0 else c), UP.div(b, c if b >= 0 else d))
    return Enclosure(DOWN.div(b, d if b >= 0 else c), UP.div(a, c if a >= 0 else d))


@lru_cache(maxsize=1_024, typed=True)  # the move and the updates often ask for the same values
def exp(x: Real) -> Real:
    if isinstance(x, mpq) and not x:
        return _ONE
    low, high = ends(x)
    if high > MAX_EXP_ARGUMENT:
        raise Unbounded(f"the argument of exp is past the limit of {MAX_EXP_ARGUMENT:,}")
    return Enclosure(DOWN.exp(low) if low >= _LEAST_EXP_ARGUMENT else _NOTHING, UP.exp(max(high, _LEAST_EXP_ARGUMENT)))


def log(x: Real) -> Real:
    low, high = ends(x)
    if high <= 0 or (isinstance(x, mpq) and x == 1):
        return _ZERO
    if low <= 0:
        raise Unbounded(f"the argument of log cannot be told from 0 at {BITS} bits")
    return Enclosure(DOWN.log(low), UP.log(high))


def sqrt(x: Real) -> Real:
    if isinstance(x, mpq) and gmpy2.is_square(x.numerator) and gmpy2.is_square(x.denominator):
        return mpq(gmpy2.isqrt(x.numerator), gmpy2.isqrt(x.denominator))
    low, high = ends(x)
    return Enclosure(DOWN.sqrt(max(low, _NOTHING)), UP.sqrt(high)) if high > 0 else _ZERO


def _at_both_ends(rising: Callable[[Rational], Rational], x: Real) -> Real:
    x = within_limits(x)
    return hull(rising(lower(x)), rising(upper(x)))


def floor(x: Real) -> Real:
    return _at_both_ends(lambda end: mpq(end // 1), x)


def cut(x: Real) -> Real:
    return _at_both_ends(numbers.cut, x)


def le(x: Real, y: Real) -> Truth:
    """An exact number is compared as it is."""
    (a, b), (c, d) = ((z, z) if type(z) is mpq else ends(z) for z in (x, y))
    return True if b <= c else False if a > d else None


def lt(x: Real, y: Real) -> Truth:
    return not_(le(y, x))


def eq(x: Real, y: Real) -> Truth:
    return and_(le(x, y), le(y, x))


def _known(truth: Truth | Unbounded) -> Truth:
    if isinstance(truth, Unbounded):
        raise Unbounded(*truth.args)
    return truth


def not_(truth: Truth) -> Truth:
    return None if _known(truth) is None else not truth


def and_(*truths: Truth) -> Truth:
    """Nothing after a false one is needed."""
    result: Truth = True
    for truth in map(_known, truths):
        if truth is False:
            return False
        result = result and truth
    return result


def or_(*truths: Truth) -> Truth:
    """Nothing after a true one is needed."""
    result: Truth = False
    for truth in map(_known, truths):
        if truth:
            return True
        result = None if truth is None else result
    return result


def ite(condition: Truth, then: Real, otherwise: Real) -> Real:
    if _known(condition) is None:
        return hull(then, otherwise)
    return then if condition else otherwise
