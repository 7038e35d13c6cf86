"""Real roots of rational polynomials, in intervals that shrink on demand. FLINT certifies the isolation."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from threading import RLock
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly
from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational

_precision_lock = RLock()


@contextmanager
def precision(bits: int = 53) -> Iterator[None]:
    """Hold FLINT's precision, which the whole process shares: what is accepted must not depend on who else sets it."""
    with _precision_lock, ctx.workprec(bits):
        yield


def to_flint(value: Rational) -> fmpq:
    return fmpq(int(value.numerator), int(value.denominator))


def from_flint(value: fmpq) -> Rational:
    return mpq(int(value.p), int(value.q))


class Root:
    """The one root of an irreducible polynomial in [low, high]. The ends are equal if it is rational."""

    def __init__(self, polynomial: fmpq_poly, low: fmpq, high: fmpq) -> None:
        self.polynomial, self.low, self.high = polynomial, low, high
        self.image: Any = None  # the same number in a later root's field, once there is one

    @classmethod
    def rational(cls, value: fmpq) -> "Root":
        return cls(fmpq_poly([-value, 1]), value, value)

    def halve(self) -> None:
        """Keep the half of the interval that holds the root."""
        middle = (self.low + self.high) / 2
        if (self.polynomial(middle) > 0) == (self.polynomial(self.low) > 0):
            self.low = middle
        else:
            self.high = middle

    def __lt__(self, other: "Root") -> bool:
        """Irrational roots must come from one RootFinder. Afterwards, two that differ have disjoint intervals."""
        if self is other or self.low == self.high == other.low == other.high:
            return False
        while self.low <= other.high and other.low <= self.high:
            self.halve()
            other.halve()
        return self.high < other.low


class RootFinder:
    """Isolates real roots, and gives the same object whenever it meets the same root."""

    def __init__(self) -> None:
        self.known: dict[tuple[fmpq, ...], list[Root]] = {}

    def roots(self, polynomial: fmpq_poly) -> list[Root]:
        """Each real root once. A constant has none."""
        found = []
        for factor, _ in polynomial.factor()[1] if polynomial.degree() > 0 else []:
            monic = factor / factor.leading_coefficient()
            key = tuple(monic.coeffs())
            if key not in self.known:
                self.known[key] = _isolate(monic)
            found += self.known[key]
        return found


def _isolate(irreducible: fmpq_poly) -> list[Root]:
    if irreducible.degree() == 1:
        return [Root.rational(-irreducible[0])]
    with precision():
        found: Any = irreducible.numer().complex_roots()
    balls = [ball.real for ball, _ in found if ball.imag.is_zero()]  # FLINT makes it exactly 0 for real roots
    ends = [(exact_value(ball.mid()), exact_value(ball.rad())) for ball in balls]
    return [Root(irreducible, middle - radius, middle + radius) for middle, radius in ends]


def exact_value(point: arb) -> fmpq:
    """The one number in a ball of radius 0."""
    mantissa, exponent = point.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def short_decimal_between(left: Root, right: Root) -> fmpq:
    """A decimal with few places strictly between two roots, for left < right."""
    while right.low - left.high <= max(left.high - left.low, right.high - right.low):
        left.halve()
        right.halve()
    gap, middle = right.low - left.high, (right.low + left.high) / 2
    scale = 10 ** max(0, (gap.q.bit_length() - gap.p.bit_length()) * 3 // 10 - 1)
    while True:
        point = fmpq((middle * scale + fmpq(1, 2)).floor(), scale)
        if left.high < point < right.low:
            return point
        scale *= 10


def sign_samples(polynomials: Iterable[fmpq_poly]) -> list[Root]:
    """A point for every combination of signs that the polynomials take on the real line."""
    finder = RootFinder()
    roots = sorted({root for polynomial in polynomials for root in finder.roots(polynomial)})
    if not roots:
        return [Root.rational(fmpq(0))]
    outside = [fmpq(roots[0].low.floor() - 1), fmpq(roots[-1].high.ceil() + 1)]
    between = [short_decimal_between(left, right) for left, right in pairwise(roots)]
    return [*map(Root.rational, between + outside), *roots]
