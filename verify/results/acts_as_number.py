"""A forecast that stands for one number can be formatted, compared and calculated with."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, SupportsFloat, overload


def array_interface(floats: Any) -> dict[str, Any]:
    """For `numpy.asarray`. Given `__array__` instead, pandas and our own tables would take the floats too."""
    import numpy  # it is loaded already, since it is the caller

    array = numpy.array(floats, float, order="C")
    return {"version": 3, "shape": array.shape, "typestr": array.dtype.str, "data": array}


def _is_array(value: object) -> bool:
    return hasattr(value, "shape")


def _comparison(holds: Callable[[Any, Any], Any]) -> Callable[["ActsAsNumber", SupportsFloat], bool]:
    def compare(self: "ActsAsNumber", other: SupportsFloat) -> Any:
        if isinstance(other, ActsAsNumber):
            return bool(holds(self._exact(), other._exact()))
        if isinstance(other, Rational | Decimal):
            return bool(holds(self._exact(), Fraction(other)))
        return holds(self._rounded(), other) if isinstance(other, Real) or _is_array(other) else NotImplemented

    return compare


def _arithmetic(
    apply: Callable[[Any, Any], Any], *, is_reflected: bool = False
) -> Callable[["ActsAsNumber", SupportsFloat], float]:
    def calculate(self: "ActsAsNumber", other: SupportsFloat) -> Any:
        if isinstance(other, ActsAsNumber):
            other = other._rounded()
        elif isinstance(other, Real | Decimal):
            other = float(other)
        elif not _is_array(other):
            return NotImplemented
        return apply(other, self._rounded()) if is_reflected else apply(self._rounded(), other)

    return calculate


class ActsAsNumber(ABC):
    """Arithmetic gives floats. A comparison is exact, unless it is with a float."""

    __slots__ = ()
    __pandas_priority__ = 5_000  # above a frame's, which would pair its rows with the outcomes

    @abstractmethod
    def _exact(self) -> Any:
        """The number. Raises TypeError if this forecast is not one."""

    def _rounded(self) -> float:
        return float(self._exact())

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    _equals = _comparison(operator.eq)
    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, is_reflected=True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, is_reflected=True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, is_reflected=True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, is_reflected=True)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv), _arithmetic(operator.floordiv, is_reflected=True)
    __mod__, __rmod__ = _arithmetic(operator.mod), _arithmetic(operator.mod, is_reflected=True)
    __pow__, __rpow__ = _arithmetic(operator.pow), _arithmetic(operator.pow, is_reflected=True)

    def __eq__(self, other: Any) -> bool:
        return self._equals(other)

    def __hash__(self) -> int:
        return hash(self._rounded())

    def __neg__(self) -> float:
        return -self._rounded()

    def __pos__(self) -> float:
        return self._rounded()

    def __abs__(self) -> float:
        return abs(self._rounded())

    @overload
    def __round__(self, digits: None = None) -> int: ...

    @overload
    def __round__(self, digits: int) -> float: ...

    def __round__(self, digits: int | None = None) -> float:
        return round(self._rounded(), digits)

    def __format__(self, layout: str) -> str:
        return format(self._rounded(), layout) if layout else str(self)

    def _floats(self) -> Any:
        return self._rounded()

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return array_interface(self._floats())

    def _is_number(self) -> bool:
        return True

    def __array_ufunc__(self, function: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        """`numpy.log(p)` and `y - p` take the number. Sums and matrix products take what `numpy.asarray` does."""
        is_elementwise = method == "__call__" and function.signature is None

        def plain(x: ActsAsNumber) -> Any:
            return x._rounded() if is_elementwise and x._is_number() else x._floats()

        return getattr(function, method)(*(plain(x) if isinstance(x, ActsAsNumber) else x for x in inputs), **keywords)
