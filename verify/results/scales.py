"""Where values lie along an axis, and which of them are marked."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from verify.results.wording import percent

_STEPS = 5
_GUTTER = 0.1  # of a stretched axis, at an end that has no place on it
_MOST_DECADES = 8
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LARGEST = 1e100  # a chart leaves out what is beyond it


class Tick(NamedTuple):
    """A marked value."""

    value: float
    label: str


@dataclass(frozen=True)
class Scale:
    """An axis on which equal lengths are equal differences."""

    low: float
    high: float
    ticks: tuple[Tick, ...]

    def place(self, value: float) -> float:
        """From 0 to 1."""
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))


@dataclass(frozen=True)
class OddsScale(Scale):
    """An axis of probabilities on which equal lengths are equal ratios of the odds. Its ends hold the rest."""

    def place(self, value: float) -> float:
        if value < self.low:
            return 0.0
        if value > self.high:
            return 1.0
        share = (_logit(value) - _logit(self.low)) / (_logit(self.high) - _logit(self.low))
        return _GUTTER + share * (1 - _GUTTER - _GUTTER * (self.ticks[-1].value == 1))


def _logit(p: float) -> float:
    return math.log(p / (1 - p))


def plain_label(value: float) -> str:
    return f"{value:,.0f}" if 1_000 <= abs(value) < 1e7 and value == round(value) else f"{value:.7g}"


def linear(values: Iterable[float], label: Callable[[float], str] = plain_label, least_step: float = 0) -> Scale:
    """From one round number to another, with all the values between."""
    kept = [value for value in values if abs(value) < LARGEST] or [0]
    low, high = min(kept), max(kept)
    if high - low <= max(abs(low) * 1e-9, 1 / LARGEST):
        high = low + max(abs(low), 1)
    rough = max((high - low) / _STEPS, least_step)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.8)
    marked = [step * i for i in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
    marked += [marked[0] + step] * (len(marked) == 1)
    return Scale(marked[0], marked[-1], tuple(Tick(value, label(value)) for value in marked))


def tight(values: Iterable[float], label: Callable[[float], str] = plain_label, least_step: float = 0) -> Scale:
    """From the least value to the greatest, with round numbers marked between."""
    kept = [value for value in values if abs(value) < LARGEST] or [0]
    rounded, low, high = linear(kept, label, least_step), min(kept), max(kept)
    ticks = tuple(tick for tick in rounded.ticks if low <= tick.value <= high)
    return Scale(low, high, ticks) if len(ticks) > 1 else rounded


def shares(values: Iterable[float] = (0, 1)) -> Scale:
    return linear(values, lambda value: f"{100 * value:.6g}%")


def odds(probabilities: Iterable[float]) -> OddsScale:
    """For rare events, and for near certainties."""
    given = list(probabilities)
    between = [p for p in given if 0 < p < 1] or [0.5]

    def decades(nearest: float) -> int:
        return min(_MOST_DECADES, math.ceil(-math.log10(nearest) - 1e-9))

    lower = [10.0**-k for k in range(max(2, decades(min(between))), 0, -1)]
    upper = [1 - 10.0**-k for k in range(1, decades(1 - max(between)) + 1)] if max(given, default=0) > 0.5 else []
    middle = [0.5] if upper or max(between) > 0.1 else []
    low, *_, high = marked = [*lower, *middle, *upper]
    marked = [0, *marked, *[1] * bool(upper)]
    return OddsScale(low, high, tuple(Tick(p, percent(p, is_round=True)) for p in marked))


def powers_of_ten(exponents: Iterable[float]) -> Scale:
    """Its values are the exponents."""

    def label(exponent: float) -> str:
        return f"{10**exponent:,g}" if -3 <= exponent <= 4 else "10" + f"{exponent:.0f}".translate(_SUPERSCRIPTS)

    return linear(exponents, label, least_step=1)
