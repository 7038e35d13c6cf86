"""What the compiled formulas need of a number that is not rational."""

from abc import ABC, abstractmethod
from typing import Any

from gmpy2 import mpq


class Ordered(ABC):
    """A subclass gives +, *, the inverse, the sign, floor and cut. It raises Undecided rather than guess."""

    @abstractmethod
    def __add__(self, other: Any) -> Any: ...

    @abstractmethod
    def __mul__(self, other: Any) -> Any: ...

    @abstractmethod
    def inverse(self) -> Any: ...

    @abstractmethod
    def sign(self) -> int: ...

    @abstractmethod
    def floor(self) -> Any: ...

    @abstractmethod
    def cut(self) -> Any: ...

    def length(self) -> int:
        """In bits, for the kinds that can be part of a game's state."""
        raise NotImplementedError

    def __radd__(self, other: Any) -> Any:
        return self + other

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return self * self.sign()

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * inverse(other)

    def __rtruediv__(self, other: Any) -> Any:
        return self.inverse() * other

    def __floordiv__(self, other: Any) -> Any:
        return floor(self / other)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __eq__(self, other: object) -> bool:
        return sign(self - other) == 0

    def __lt__(self, other: Any) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Any) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Any) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Any) -> bool:
        return sign(self - other) >= 0


def sign(value: Any) -> int:
    return value.sign() if isinstance(value, Ordered) else int(value > 0) - int(value < 0)


def floor(value: Any) -> Any:
    return value.floor() if isinstance(value, Ordered) else value // 1


def inverse(value: Any) -> Any:
    return value.inverse() if isinstance(value, Ordered) else mpq(1, value)
