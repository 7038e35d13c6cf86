"""The reader of one forecast that a user gives, whether in a table, to a service or through a wrapper."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import GRID, GRID_DIGITS, Rational, Scaled, to_grid
from verify.tables.cells import cell_scaled, cell_text, number_if_any

SCALES = ("probability", "percent", "odds")
USUAL_MISS = GRID // 50
_FLOAT_ROUNDING = GRID // 10**6  # a few steps of a 32-bit float near 1
_NO_MISS = mpq(0)


class OtherScale(BadInput):
    """A number that is no probability, but could be a percentage or odds."""


class Reading(NamedTuple):
    """A forecast, and what had to be done to the numbers that were given."""

    forecast: Forecast
    miss: Rational = _NO_MISS  # how far their sum was from 1
    clipped: int = 0  # how many of them float rounding had put outside [0, 1]
    margin: float | None = None  # of odds: by how much their inverses sum to more than 1


def rescale(values: Sequence[Scaled], most_miss: Scaled = USUAL_MISS) -> tuple[Forecast, Rational]:
    """The values, in units of 1/GRID, brought to a sum of GRID; and their miss, as a plain fraction."""
    total = sum(values)
    if min(values) < 0:
        raise BadInput("a probability is negative")
    if total == GRID:
        return tuple(values), _NO_MISS
    if abs(total - GRID) > most_miss:
        shown = f"{float(total / GRID):.12g}" if total < 1_000 * GRID else "1,000 or more"
        raise BadInput(f"the probabilities sum to {shown}, which is more than {most_miss / GRID:.3g} away from 1")
    return _normalised(values), mpq(abs(total - GRID), GRID)


def _normalised(values: Sequence[Scaled]) -> Forecast:
    total = sum(values)
    return tuple([to_grid(mpq(value, total)) for value in values])


class ForecastReader:
    """Reads the texts of a forecast's numbers on one scale. Nothing is rounded, however small.

    `format_1` refuses what the release that wrote that format refused, so that the same rows are skipped.
    """

    def __init__(self, scale: str | None = None, format_1: bool = False) -> None:
        self._scale, self._format_1 = scale or "probability", format_1
        self._slack = 0 if format_1 else _FLOAT_ROUNDING
        self.reads_plain_numbers, self.reads_odds = self._scale == "probability", self._scale == "odds"

    def lone(self, text: str, outcome: int = 1) -> Reading:
        """A forecast of two outcomes, from the number for one of them."""
        value = self._number(text)
        p = min(max(value, 0), GRID)
        return Reading((GRID - p, p) if outcome else (p, GRID - p), _NO_MISS, int(p != value))

    def each(self, texts: Sequence[str], places: Callable[[], int] | None = None) -> Reading:
        """From one number per outcome. `places` gives the decimals of their whole table, if they have one."""
        try:
            values = list(map(self._number, texts))
        except OtherScale as error:
            raise _with_scale_of(texts, error) from None
        if self._scale == "odds":
            if 2 * sum(values) < GRID:
                raise BadInput(f"{quoted(','.join(texts))} are not decimal odds: their inverses sum to less than 0.5")
            return Reading(_normalised(values), margin=float(sum(values) / GRID - 1))
        clipped, most_miss = 0, USUAL_MISS
        if min(values) < 0 or max(values) > GRID:
            clipped = sum(not 0 <= value <= GRID for value in values)
            values = [min(max(value, 0), GRID) for value in values]
        if abs(sum(values) - GRID) > most_miss and not self._format_1:
            most_miss = max(most_miss, _rounding_miss(len(values), places() if places else self.places(texts)))
        return Reading(*rescale(values, most_miss), clipped)

    def of_model(self, probabilities: Sequence[float]) -> Reading:
        """As `each`, but the largest takes up float rounding, since rescaling makes fractions that are slow to play."""
        texts = list(map(cell_text, probabilities))
        values = list(map(self._number, texts))
        miss = GRID - sum(values)
        if abs(miss) > _FLOAT_ROUNDING or min(values) < 0:
            return self.each(texts)
        largest = values.index(max(values))
        values[largest] = to_grid(mpq(values[largest] + miss, GRID))
        return Reading(tuple(values))

    def places(self, texts: Iterable[str]) -> int:
        """The most decimal places that these numbers have, as probabilities."""
        most = 0
        for text in texts:
            try:
                exponent = Decimal(text.strip("% ")).as_tuple().exponent
            except InvalidOperation:  # a fraction is not rounded
                exponent = -GRID_DIGITS if number_if_any(text) is not None else 0
            if isinstance(exponent, int):
                most = max(most, -exponent + 2 * ("%" in text or self._scale == "percent"))
        return min(most, GRID_DIGITS)

    def _number(self, text: str) -> Scaled:
        """A probability in units of 1/GRID, which float rounding may have put just outside its range."""
        value = cell_scaled(text)
        if self._scale == "odds":
            if value < GRID or "/" in text or "%" in text or text[0] == "+":
                raise BadInput(f"{quoted(text)} is not decimal odds, which are at least 1, such as 2.5")
            return to_grid(mpq(GRID, value))
        if self._scale == "percent" and "%" not in text:
            value = to_grid(mpq(value, 100 * GRID))
        if 0 <= value <= GRID or -self._slack <= value <= GRID + self._slack:
            return value
        if self._scale == "percent" or "%" in text:
            raise BadInput(f"{quoted(text)} is not a percentage from 0 to 100")
        problem = f"{quoted(text)} is not a probability from 0 to 1"
        if GRID < value <= 100 * GRID:
            raise OtherScale(f"{problem}; for percentages use --scale percent, and for decimal odds --scale odds")
        raise BadInput(f"{problem}; if it stands for no value, see --missing")


def _rounding_miss(count: int, places: int) -> Scaled:
    """Each number is less than half a step from its true value. Whole numbers were not rounded."""
    return min(count * 10 ** (GRID_DIGITS - places), GRID) // 2 - 1 if places else 0


def _with_scale_of(texts: Sequence[str], error: OtherScale) -> OtherScale:
    """A whole row shows which scale it is on."""
    numbers = [number or 0 for number in map(number_if_any, texts)]
    shown = quoted(",".join(texts))
    if min(numbers) >= 1 and 0.9 < sum(1 / number for number in numbers) < 1.5 and abs(sum(numbers) - 100) > 2:
        return OtherScale(f"{shown} look like decimal odds, not probabilities; use --scale odds")
    if min(numbers) >= 0 and abs(sum(numbers) - 100) <= 6:
        return OtherScale(f"{shown} look like percentages, not probabilities; use --scale percent")
    return error
