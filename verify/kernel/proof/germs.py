"""Numbers that depend on a positive δ smaller than any that matters: one-sided limits, taken exactly."""

from itertools import zip_longest
from typing import Any

from verify.kernel.errors import Undecided
from verify.kernel.exact.ordered import Ordered, floor, inverse, sign

_MAX_LENGTH = 500


def _times(a: list[Any], b: list[Any]) -> list[Any]:
    if len(a) + len(b) > _MAX_LENGTH:
        raise Undecided("a limit is of too high a degree")
    product = [0] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            product[i + j] += x * y
    return product


def _leading(coefficients: list[Any]) -> tuple[int, Any]:
    return next(((order, c) for order, c in enumerate(coefficients) if c), (_MAX_LENGTH, 0))


class Germ(Ordered):
    """top(δ) / bottom(δ), with coefficients from the constant up."""

    def __init__(self, top: list[Any], bottom: list[Any] | None = None) -> None:
        self.top, self.bottom = top, bottom or [1]

    def __add__(self, other: Any) -> "Germ":
        other = other if isinstance(other, Germ) else Germ([other])
        pairs = zip_longest(_times(self.top, other.bottom), _times(other.top, self.bottom), fillvalue=0)
        return Germ([a + b for a, b in pairs], _times(self.bottom, other.bottom))

    def __mul__(self, other: Any) -> "Germ":
        other = other if isinstance(other, Germ) else Germ([other])
        return Germ(_times(self.top, other.top), _times(self.bottom, other.bottom))

    def inverse(self) -> "Germ":
        return Germ(self.bottom, self.top)

    def sign(self) -> int:
        return sign(_leading(self.top)[1]) * sign(_leading(self.bottom)[1])

    def limit(self) -> Any:
        (above, top), (below, bottom) = _leading(self.top), _leading(self.bottom)
        if above < below:
            raise Undecided("a limit is infinite")
        return top * inverse(bottom) if above == below else 0

    def floor(self) -> Any:
        whole = floor(self.limit())
        return whole - 1 if self < whole else whole

    def cut(self) -> Any:
        raise Undecided("the limit of cut is not taken")
