"""Forecasts of a mean as users meet them: in the outcome's own units, where a game has shares of its range."""

from collections.abc import Mapping
from fractions import Fraction
from math import isfinite
from typing import Any

from gmpy2 import mpq

from verify.kernel.betting.protocol import BetId, Forecast, Mixture
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.exact.ordered import Ordered
from verify.kernel.ranges import Range
from verify.results.acts_as_number import ActsAsNumber
from verify.results.exact_forecast import as_fraction

_RENAMED = {"brier": "mean_squared_error", "brier_given": "mean_squared_error_given"}
_SQUARED = {*_RENAMED, "regret_bound", "mcb", "dsc", "unc"}
_VALUES = {"said", "happened", "p_range"}
_OF_PROBABILITIES = {"log_loss", "log_loss_given", "log_regret_bound", "outcomes", "outcome"}


class ExactMean(ActsAsNumber):
    """A forecast of a mean. `mean` is its exact value, and `float` gives the nearest float."""

    __slots__ = ("_mixture", "_scaled", "_span", "id")

    def __init__(self, scaled: Forecast, span: Range, mixture: Mixture = (), id: BetId | None = None) -> None:
        self._scaled, self._span, self._mixture = scaled, span, mixture
        self.id = id  # of an online forecast

    @property
    def mean(self) -> Any:
        """A Fraction; or an exact algebraic number, which has `float`, `str`, arithmetic and comparisons."""
        value = mean_of(self._scaled, self._span)
        return value if isinstance(value, Ordered) else as_fraction(value)

    @property
    def mixture(self) -> list[tuple[Fraction, "ExactMean"]]:
        """The weights and forecasts from which an online forecast was drawn."""
        return [(as_fraction(weight), ExactMean(p, self._span)) for weight, p in self._mixture or [(1, self._scaled)]]

    def __float__(self) -> float:
        return float(self.mean)

    def _exact(self) -> Any:
        return self.mean

    def __repr__(self) -> str:
        return f"ExactMean({float(self)})"


def mean_of(p: Forecast, span: Range) -> Rational:
    return p[1] * (span.width / GRID) + span.low


def figures_in_units(figures: Mapping[str, Any], span: Range | None) -> dict[str, Any]:
    """One level of JSON keys. With a range, scores and values take its units, and those of probabilities go."""
    if span is None:
        return dict(figures)
    return {
        _RENAMED.get(key, key): _converted(key, value, span)
        for key, value in figures.items()
        if key not in _OF_PROBABILITIES
    }


def _converted(key: str, value: Any, span: Range) -> Any:
    if value is None or key not in (*_SQUARED, *_VALUES, "hidden_error"):
        return value
    if isinstance(value, dict):
        return {name: _converted(key, part, span) for name, part in value.items()}
    if isinstance(value, list):
        return [_converted(key, part, span) for part in value]
    if key in _VALUES:
        return float(f"{float(span.value_at(mpq(value))):.14g}")  # the last digits are the rescaling's
    return value * float(span.width) ** (2 if key in _SQUARED else 1)


def range_figures(span: Range | None) -> dict[str, list[str]]:
    return {} if span is None else {"range": span.spelled()}


def amount(value: float | Rational, digits: int = 6) -> str:
    """A value or a score, for a sentence. Its whole part is never cut."""
    number = float(value)
    return f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:,.{digits}g}"


def exact_text(value: Rational) -> str:
    """A decimal if a short one is exact, and else a fraction."""
    decimal = repr(nearest := float(value)).removesuffix(".0")
    return decimal if isfinite(nearest) and mpq(Fraction(decimal)) == value else str(value)


def ends(span: Range) -> str:
    return f"{amount(span.low, 15)} to {amount(span.high, 15)}"


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Two values, with enough digits to show how far apart they are."""
    digits = next((n for n in range(4, 15) if abs(first - second) * 10 ** (n - 2) >= abs(first)), 6)
    return amount(first, digits), amount(second, digits)
