"""Algebraic points: every coordinate is a polynomial in one isolated real root."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat, fmpq_poly
from gmpy2 import context, mpfr

from verify.kernel import fields
from verify.kernel.algebraic.roots import Root, RootFinder, from_flint, to_flint
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact import numbers
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS, Rational
from verify.kernel.exact.ordered import Number, Ordered, sign

MAX_DEGREE = 64

Exact: TypeAlias = Any  # a rational or an Algebraic


def value_at(polynomial: fmpq_poly, root: Root) -> Exact:
    """The polynomial's value at the root: a rational whenever it is one."""
    reduced = polynomial % root.polynomial
    return Algebraic(reduced, root) if reduced.degree() > 0 else from_flint(reduced[0])


def value_of(root: Root) -> Exact:
    return value_at(fmpq_poly([0, 1]), root)


class Algebraic(Ordered):
    """A real algebraic number: a polynomial's value at a root.

    It is always irrational, since the root's polynomial is irreducible and of higher degree than this one.
    """

    def __init__(self, polynomial: fmpq_poly, root: Root) -> None:
        self.polynomial, self.root = polynomial, root

    def latest(self) -> "Algebraic":
        """Rewrite the number in the last root that its own has been embedded in."""
        while (image := self.root.image) is not None:
            self.polynomial, self.root = _composed(self.polynomial, image.latest()), image.root
        return self

    def _lifted(self, other: Number) -> fmpq | fmpq_poly:
        """The other number as a polynomial in this one's root."""
        if not isinstance(other, Algebraic):
            return to_flint(other)
        if other.latest().root is not self.latest().root:
            raise BadInput("two algebraic numbers are not written in the same root")
        return other.polynomial

    def __add__(self, other: Number) -> Number:
        if isinstance(other, Ordered) and not isinstance(other, Algebraic):
            return other + self
        return value_at(self._lifted(other) + self.polynomial, self.root)

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, Ordered) and not isinstance(other, Algebraic):
            return other * self
        return value_at(self._lifted(other) * self.polynomial, self.root)

    def inverse(self) -> Exact:
        unit, multiple, _ = self.polynomial.xgcd(self.root.polynomial)
        return value_at(multiple / unit[0], self.root)

    def enclosure(self) -> tuple[Rational, Rational]:
        """A lower and an upper bound, by Horner's rule on the root's interval."""
        low = high = fmpq(0)
        for coefficient in reversed(self.polynomial.coeffs()):
            products = [end * x for end in (low, high) for x in (self.root.low, self.root.high)]
            low, high = min(products) + coefficient, max(products) + coefficient
        return from_flint(low), from_flint(high)

    def settled(self, step_function: Callable[[Rational], Rational]) -> Rational:
        """The value of a monotone function that jumps only at rationals."""
        halvings = 8
        while True:
            low, high = map(step_function, self.enclosure())
            if low == high:
                return low
            for _ in range(halvings):
                self.root.halve()
            halvings += halvings // 2

    def sign(self) -> int:
        return int(self.settled(sign))

    def floor(self) -> Rational:
        return self.settled(lambda x: x // 1)

    def cut(self) -> Rational:
        return self.settled(numbers.cut)

    def __float__(self) -> float:
        return float(self.cut())

    def length(self) -> int:
        return max(map(numbers.bits, self.polynomial.coeffs()))

    def own_root(self) -> Root:
        """The number as the root of its own minimal polynomial."""
        modulus, powers = self.root.polynomial, range(self.root.polynomial.degree())
        shifted = [self.polynomial.left_shift(power) % modulus for power in powers]
        minimal = fmpq_mat([[row[power] for power in powers] for row in shifted]).minpoly()
        return next(x for x in RootFinder().roots(minimal) if from_flint(x.low) <= self <= from_flint(x.high))

    def __str__(self) -> str:
        minimal = polynomial_text(_texts(self.own_root().polynomial.numer().coeffs()))
        with context():  # not the caller's rounding: this text is among a certificate's claims
            return f"root of {minimal} near {format(mpfr(self.cut(), 128), '.20g')}"


def polynomial_text(coefficients: list[str]) -> str:
    """The polynomial in t with these coefficients, which run from the constant up."""
    monomials = [f"{c}*t**{i}" if i > 1 else f"{c}*t" if i else c for i, c in enumerate(coefficients) if c != "0"]
    return re.sub(r"\b1\*t", "t", " + ".join(reversed(monomials)).replace("+ -", "- "))


def _composed(polynomial: fmpq_poly, value: Algebraic) -> fmpq_poly:
    total = fmpq_poly([])
    for coefficient in reversed(polynomial.coeffs()):
        total = (total * value.polynomial + coefficient) % value.root.polynomial
    return total


def embed(root: Root, image: Exact) -> None:
    """Record that the root equals `image`, so that numbers written in it can meet those in the image's root."""
    is_new = isinstance(image, Algebraic) and root.image is None and image.latest().root is not root
    is_a_root = is_new and not _composed(root.polynomial, image)
    if not is_a_root or not from_flint(root.low) <= image <= from_flint(root.high):
        raise FalseRecord("the earlier root is not what it is said to be in the new one")
    root.image = image


def read_root(value: object) -> Root:
    """A root, written as its "minpoly" from the constant up and an "interval" that holds no other."""
    entry = fields.table(value, ["minpoly", "interval"])
    polynomial = _read_polynomial(entry["minpoly"])
    low, high = (Root.rational(read_rational(end)) for end in fields.sequence(entry["interval"], 2, 2))
    inside = [root for root in RootFinder().roots(polynomial) if low < root < high]
    if len(inside) != 1 or inside[0].polynomial.degree() != polynomial.degree():
        raise FalseRecord("a root needs an irreducible polynomial, and an interval that holds exactly one root")
    return inside[0]


def read_exact(value: object, root: Root | None) -> Exact:
    """A number; or a list of coefficients, for that polynomial at the root."""
    if isinstance(value, list) and root:
        return value_at(_read_polynomial(value), root)
    return fields.number(value, MAX_PLAYED_DIGITS)


def read_rational(value: object) -> fmpq:
    return to_flint(fields.number(value, MAX_PLAYED_DIGITS))


def _read_polynomial(value: object) -> fmpq_poly:
    return fmpq_poly([read_rational(item) for item in fields.sequence(value, 1, MAX_DEGREE + 1)])


def write_root(root: Root) -> dict[str, list[str]]:
    return {"minpoly": _texts(root.polynomial.numer().coeffs()), "interval": _texts([root.low, root.high])}


def write_exact(value: Exact) -> str | list[str]:
    return _texts(value.latest().polynomial.coeffs()) if isinstance(value, Algebraic) else str(numbers.Rational(value))


def _texts(values: Iterable[object]) -> list[str]:
    return [str(value) for value in values]
