"""Proved rational bounds on the result of one operation, from those on its arguments. See PointBounds.v."""

from typing import NamedTuple

import gmpy2
from gmpy2 import mpfr, mpq

from verify.coq.inferences import Inference
from verify.coq.notation import whole
from verify.kernel.exact import numbers
from verify.kernel.exact.numbers import CUT_BITS, Rational

TEST = "test_passes"
MAX_BITS = 30_000  # Coq's stack overflows on a numeral that is much longer
MAX_EXACT_BITS = 8_192  # exact values have few zeros, and Coq multiplies bit by bit
MAX_EXP_ARGUMENT = 20_000  # whose exp is just within that
_GUARD_BITS = 40  # exp and log are worked out this much finer than the margin that is put around them
_BY_ENCLOSURE = "ltac:(cbv [Q2R Qnum Qden]; by_enclosure)"


def rational(value: Rational) -> str:
    """As a `Q`."""
    return f"({whole(int(value.numerator))} # {whole(int(value.denominator))})"


class Bounds(NamedTuple):
    """A proof of `has_bounds x low high`."""

    low: Rational
    high: Rational
    proof: Inference

    @property
    def is_exact(self) -> bool:
        return bool(self.low == self.high)

    @property
    def is_too_long(self) -> bool:
        limit = MAX_EXACT_BITS if self.is_exact else MAX_BITS
        return max(numbers.bits(self.low), numbers.bits(self.high)) > limit

    def is_exactly(self, value: int) -> bool:
        return bool(self.low == self.high == value)


def of_constant(value: Rational) -> Bounds:
    top, bottom = whole(int(value.numerator)), whole(int(value.denominator))
    proof = Inference("bounded_whole", top) if value.denominator == 1 else Inference("bounded_fraction", top, bottom)
    return Bounds(value, value, proof)


def _exactly(value: int, lemma: str, *premises: Inference | str) -> Bounds:
    return Bounds(mpq(value), mpq(value), Inference(lemma, *premises))


def absorbing(lemma: str, zero: Bounds, other: str) -> Bounds:
    """A product or quotient that is 0 whatever the other argument is."""
    return _exactly(0, lemma, other, zero.proof)


class Arithmetic:
    """The operations at one precision. Exact results stay exact, and None is a result that cannot be bounded."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self._down, self._up = (gmpy2.context(precision=bits, round=way) for way in (gmpy2.RoundDown, gmpy2.RoundUp))
        self._fine = gmpy2.context(precision=bits + _GUARD_BITS)

    def _outward(self, values: list[Rational]) -> tuple[Rational, Rational]:
        low, high = min(values), max(values)
        if low == high:
            return low, high
        return mpq(mpfr(low, self.bits, self._down)), mpq(mpfr(high, self.bits, self._up))

    def _spanning(self, values: list[Rational], lemma: str, *arguments: Bounds) -> Bounds:
        low, high = self._outward(values)
        premises = [argument.proof for argument in arguments]
        return Bounds(low, high, Inference(lemma, rational(low), rational(high), *premises, TEST))

    def add(self, a: Bounds, b: Bounds) -> Bounds:
        return self._spanning([a.low + b.low, a.high + b.high], "bounded_add", a, b)

    def mul(self, a: Bounds, b: Bounds) -> Bounds:
        if a.is_exact and b.is_exact:
            product = a.low * b.low
            return Bounds(product, product, Inference("bounded_mul_exactly", rational(product), a.proof, b.proof, TEST))
        return self._spanning([x * y for x in (a.low, a.high) for y in (b.low, b.high)], "bounded_mul", a, b)

    def div(self, a: Bounds, b: Bounds) -> Bounds | None:
        if b.low <= 0 <= b.high:
            return None
        return self._spanning([x / y for x in (a.low, a.high) for y in (b.low, b.high)], "bounded_div", a, b)

    def either(self, condition: str, a: Bounds, b: Bounds) -> Bounds:
        return self._spanning([a.low, a.high, b.low, b.high], f"bounded_either {condition}", a, b)

    def floor(self, a: Bounds) -> Bounds:
        low, high = int(a.low // 1), int(a.high // 1)
        return Bounds(mpq(low), mpq(high), Inference("bounded_floor", whole(low), whole(high), a.proof, TEST))

    def cut(self, a: Bounds) -> Bounds:
        value = numbers.cut(a.low)
        if value == 0 or value != numbers.cut(a.high):
            factors = (1 - mpq(1, 2 ** (CUT_BITS - 1)), mpq(1))
            return self._spanning([x * factor for x in (a.low, a.high) for factor in factors], "bounded_cut", a)
        exponent = value.numerator.bit_length() - value.denominator.bit_length() - (CUT_BITS - 1)
        mantissa = int(abs(value) / mpq(2) ** exponent)
        lemma = "bounded_cut_positive" if value > 0 else "bounded_cut_negative"
        return Bounds(value, value, Inference(lemma, whole(mantissa), whole(exponent), rational(value), a.proof, TEST))

    def sqrt(self, a: Bounds) -> Bounds:
        return self._spanning([self._root(a.low, self._down), self._root(a.high, self._up)], "bounded_sqrt", a)

    def _root(self, square: Rational, rounding: gmpy2.context) -> Rational:
        square = max(square, mpq(0))
        if gmpy2.is_square(square.numerator) and gmpy2.is_square(square.denominator):
            return mpq(gmpy2.isqrt(square.numerator), gmpy2.isqrt(square.denominator))
        return mpq(rounding.sqrt(mpfr(square, self.bits, rounding)))

    def exp(self, a: Bounds) -> Bounds | None:
        if a.is_exactly(0):
            return _exactly(1, "bounded_exp_of_zero", a.proof)
        if max(-a.low, a.high) > MAX_EXP_ARGUMENT:
            return None
        least, most = (mpq(self._fine.exp(self._near(end))) for end in (a.low, a.high))
        low, high = self._outward([least - least / 2**self.bits, most + most / 2**self.bits])
        return Bounds(low, high, Inference("bounded_exp", a.proof, *self._at_ends("exp", a, low, high)))

    def log(self, a: Bounds) -> Bounds | None:
        if a.is_exactly(1):
            return _exactly(0, "bounded_ln_of_one", a.proof)
        if a.high <= 0:
            return _exactly(0, "bounded_ln_outside", a.proof, TEST)
        if a.low <= 0:
            return None
        least, most = (mpq(self._fine.log(self._near(end))) for end in (a.low, a.high))
        margin = (1 + max(abs(least), abs(most))) / 2**self.bits
        low, high = self._outward([least - margin, most + margin])
        return Bounds(low, high, Inference("bounded_ln", a.proof, *self._at_ends("ln", a, low, high), TEST))

    def _near(self, value: Rational) -> mpfr:
        return mpfr(value, self._fine.precision, self._fine)

    def _at_ends(self, function: str, a: Bounds, low: Rational, high: Rational) -> list[Inference]:
        """That a rising function is above `low` at the argument's lower bound, and below `high` at its upper."""
        statements = [
            f"Q2R {rational(low)} <= {function} (Q2R {rational(a.low)})",
            f"{function} (Q2R {rational(a.high)}) <= Q2R {rational(high)}",
        ]
        return [Inference(_BY_ENCLOSURE, ":", statement, needs="Enclosures") for statement in statements]
