"""A forecast as Python users get it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from verify.kernel.betting.protocol import BetId, Forecast, Mixture
from verify.kernel.exact.numbers import GRID
from verify.kernel.exact.ordered import Ordered


def as_fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


class ExactForecast:
    """One Fraction per outcome, by position or by name. `float(p)` is the second outcome's probability."""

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

    def __eq__(self, other: object) -> bool:
        return self._scaled == other._scaled if isinstance(other, ExactForecast) else NotImplemented

    def __hash__(self) -> int:
        return hash(float(self))

    def __repr__(self) -> str:
        shown = {name: float(value / GRID) for name, value in zip(self.outcomes, self._scaled, strict=True)}
        return f"ExactForecast({shown})"
