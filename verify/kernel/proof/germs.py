"""Numbers that depend on a positive δ smaller than any that matters: one-sided limits, taken exactly."""

from itertools import zip_longest
from typing import NamedTuple, NoReturn

from verify.kernel.errors import Undecided
from verify.kernel.exact.ordered import Number, Ordered, floor, inverse, sign

_MAX_LENGTH = 500


class _Monomial(NamedTuple):
    """coefficient·δ**order"""

    order: int
    coefficient: Number


def _times(a: list[Number], b: list[Number]) -> list[Number]:
    if len(a) + len(b) > _MAX_LENGTH:
        raise Undecided("a limit is of too high a degree")
    product: list[Number] = [0] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            product[i + j] += x * y
    return product


def _leading(coefficients: list[Number]) -> _Monomial:
    """The monomial that outweighs the rest as δ goes to 0."""
    nonzero = (_Monomial(order, coefficient) for order, coefficient in enumerate(coefficients) if coefficient)
    return next(nonzero, _Monomial(_MAX_LENGTH, 0))


class Germ(Ordered):
    """A rational function top(δ) / bottom(δ) near 0, with coefficients from the constant up."""

    def __init__(self, top: list[Number], bottom: list[Number] | None = None) -> None:
        self.top, self.bottom = top, bottom or [1]

    def __add__(self, other: Number) -> "Germ":
        other = other if isinstance(other, Germ) else Germ([other])
        pairs = zip_longest(_times(self.top, other.bottom), _times(other.top, self.bottom), fillvalue=0)
        return Germ([a + b for a, b in pairs], _times(self.bottom, other.bottom))

    def __mul__(self, other: Number) -> "Germ":
        other = other if isinstance(other, Germ) else Germ([other])
        return Germ(_times(self.top, other.top), _times(self.bottom, other.bottom))

    def inverse(self) -> "Germ":
        return Germ(self.bottom, self.top)

    def sign(self) -> int:
        return sign(_leading(self.top).coefficient) * sign(_leading(self.bottom).coefficient)

    def limit(self) -> Number:
        """The limit as δ falls to 0."""
        top, bottom = _leading(self.top), _leading(self.bottom)
        if top.order < bottom.order:
            raise Undecided("a limit is infinite")
        return top.coefficient * inverse(bottom.coefficient) if top.order == bottom.order else 0

    def floor(self) -> Number:
        whole = floor(self.limit())
        return whole - 1 if self < whole else whole

    def cut(self) -> NoReturn:
        raise Undecided("the limit of cut is not taken")
