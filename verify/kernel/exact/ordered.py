"""What the compiled formulas need of a number that is not rational."""

from abc import ABC, abstractmethod
from typing import TypeAlias

from gmpy2 import mpq

Number: TypeAlias = "mpq | int | Ordered"


class Ordered(ABC):
    """A number of an ordered field that extends the rationals: an algebraic number, a ball or a germ.

    A subclass gives +, *, the inverse, the sign, floor and cut. It raises Undecided rather than guess.
    """

    @abstractmethod
    def __add__(self, other: Number) -> Number: ...

    @abstractmethod
    def __mul__(self, other: Number) -> Number: ...

    @abstractmethod
    def inverse(self) -> Number: ...

    @abstractmethod
    def sign(self) -> int: ...

    @abstractmethod
    def floor(self) -> Number: ...

    @abstractmethod
    def cut(self) -> Number: ...

    def length(self) -> int:
        """The number's length in bits, for the kinds that can be part of a game's state."""
        raise NotImplementedError

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rmul__(self, other: Number) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -1

    def __abs__(self) -> Number:
        return self * self.sign()

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __truediv__(self, other: Number) -> Number:
        return self * inverse(other)

    def __rtruediv__(self, other: Number) -> Number:
        return self.inverse() * other

    def __floordiv__(self, other: Number) -> Number:
        return floor(self / other)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __eq__(self, other: object) -> bool:
        return sign(self - other) == 0

    def __lt__(self, other: Number) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Number) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Number) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Number) -> bool:
        return sign(self - other) >= 0


def sign(value: Number) -> int:
    return value.sign() if isinstance(value, Ordered) else int(value > 0) - int(value < 0)


def floor(value: Number) -> Number:
    return value.floor() if isinstance(value, Ordered) else value // 1


def inverse(value: Number) -> Number:
    return value.inverse() if isinstance(value, Ordered) else mpq(1, value)
