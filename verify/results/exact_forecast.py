"""A forecast as Python users get it."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import nan
from typing import Any

from verify.kernel.betting.protocol import BetId, Forecast, Mixture
from verify.kernel.exact.numbers import GRID
from verify.kernel.exact.ordered import Ordered
from verify.results.acts_as_number import ActsAsNumber, array_interface


def as_fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


class ExactForecast(ActsAsNumber):
    """A forecast with an exact probability for each outcome.

    `p[1]` or `p["rain"]` is a `Fraction`, and `numpy.asarray(p)` has a float for each outcome. A forecast of two
    outcomes also acts as a number, the probability of the second: it can be formatted and compared, and arithmetic
    on it gives floats.

    Attributes
    ----------
    outcomes : sequence of str
        The names of the outcomes, in order.
    id : int, str or None
        The id under which a `Forecaster` waits for its outcome.

    Examples
    --------
    >>> p = verify.Forecaster(outcomes=["dry", "rain"]).forecast()
    >>> p["dry"] + p["rain"]
    Fraction(1, 1)
    >>> f"{p:.0%}", p > 0.4, 1 - p
    ('50%', True, 0.5)
    """

    __slots__ = ("_mixture", "_scaled", "id", "outcomes")

    def __init__(
        self, scaled: Forecast, outcomes: Sequence[str], mixture: Mixture = (), id: BetId | None = None
    ) -> None:
        self._scaled, self.outcomes, self._mixture = scaled, outcomes, mixture
        self.id = id  # of an online forecast

    @property
    def mixture(self) -> list[tuple[Fraction, "ExactForecast"]]:
        """The weights and forecasts from which an online forecast was drawn."""
        pairs = self._mixture or [(1, self._scaled)]
        return [(as_fraction(weight), ExactForecast(p, self.outcomes)) for weight, p in pairs]

    def __getitem__(self, outcome: int | str) -> Any:
        """A Fraction; or an exact algebraic number, which has `float`, `str`, arithmetic and comparisons."""
        value = self._scaled[self.outcomes.index(outcome) if isinstance(outcome, str) else outcome]
        return value / GRID if isinstance(value, Ordered) else as_fraction(value) / GRID

    def __len__(self) -> int:
        return len(self._scaled)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __float__(self) -> float:
        return float(self._scaled[1] / GRID)

    def _is_number(self) -> bool:
        return len(self) == 2

    def _exact(self) -> Any:
        if not self._is_number():
            raise TypeError(
                f"a forecast of {len(self)} outcomes is not one number; choose an outcome, as in "
                f"float(p[{self.outcomes[0]!r}]), or use numpy.asarray(p)"
            )
        return self[1]

    def _floats(self) -> list[float]:
        return [float(value / GRID) for value in self._scaled]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ExactForecast):
            return self._scaled == other._scaled
        return super().__eq__(other) if self._is_number() else NotImplemented

    def __hash__(self) -> int:
        return hash(float(self))

    def __repr__(self) -> str:
        return f"ExactForecast({dict(zip(self.outcomes, self._floats(), strict=True))})"


class Forecasts(list[ExactForecast | Any]):
    """A forecast for each row, or None where a row was not played. NumPy sees floats, and NaN for those rows."""

    def __init__(self, forecasts: Iterable[ExactForecast | Any], outcomes: Sequence[str] | None) -> None:
        """Forecasts of a mean have no `outcomes`."""
        super().__init__(forecasts)
        self._outcomes = outcomes

    def _floats(self) -> list[Any]:
        if self._outcomes is None:
            return [nan if mean is None else float(mean) for mean in self]
        return [[nan] * len(self._outcomes) if p is None else p._floats() for p in self]

    def float_columns(self) -> dict[str, Sequence[float]]:
        """Under their titles in forecasts.csv."""
        if self._outcomes is None:
            return {"mean": self._floats()}
        columns = zip(*self._floats(), strict=True)
        return {f"p_{name}": column for name, column in zip(self._outcomes, columns, strict=True)}

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return array_interface(self._floats())
