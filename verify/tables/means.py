"""Forecasts of the mean of a number in a known range. Rescaled to [0, 1], they are forecasts of a partial win."""

from gmpy2 import mpq

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational, Scaled, read_number, to_grid
from verify.kernel.ranges import Range
from verify.tables.cells import cell_number
from verify.tables.forecast_reader import ForecastReader

_FLOAT_ROUNDING = mpq(1, 10**9)  # of the range's width


class OutcomeRange(Range):
    """The closed range in which the outcome lies, as a table's cells are read against it."""

    @classmethod
    def between(cls, low: str, high: str) -> "OutcomeRange":
        ends = cls(read_number(low), read_number(high))
        if ends.low >= ends.high:
            raise BadInput(f"the low end {quoted(low)} must be below the high end {quoted(high)}")
        return ends

    def __str__(self) -> str:
        return f"[{float(self.low):.12g}, {float(self.high):.12g}]"

    def number(self, text: str) -> Rational:
        """A cell's value, which may lie outside the range."""
        if "%" in text and self.high > 1:
            raise BadInput(f"{quoted(text)} is a percentage, but --range is {self}; drop the sign, or use --range 0,1")
        return cell_number(text)

    def holds(self, value: Rational) -> bool:
        """Whether it is inside, or only float rounding has put it outside."""
        return bool(-_FLOAT_ROUNDING <= self.share(value) <= 1 + _FLOAT_ROUNDING)


class MeanReader(ForecastReader):
    """Reads a forecast of a mean as its share of the range."""

    def __init__(self, ends: OutcomeRange) -> None:
        super().__init__()
        self._ends, self.reads_plain_numbers = ends, False

    def _number(self, text: str) -> Scaled:
        if not self._ends.holds(mean := self._ends.number(text)):
            raise BadInput(f"{quoted(text)} is outside --range {self._ends}; if it stands for no value, see --missing")
        return to_grid(self._ends.share(mean))
