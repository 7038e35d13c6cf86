"""Plain cells, which polars parses a column at a time.

A cell is plain only if its reader would take it as it stands. Nothing is refused here: all else is left to the readers.
"""

import mmap
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy
import polars
from gmpy2 import mpq
from numpy.typing import NDArray

from verify.kernel.betting.protocol import MAX_OUTCOMES, Forecast
from verify.kernel.exact.numbers import GRID, Rational, read_scaled
from verify.tables.columns import PlainValues, Probabilities
from verify.tables.forecast_reader import USUAL_MISS, rescale

# 1.000 is not among them, since its point may mark thousands.
_PROBABILITY = r"^(?:0?\.[0-9]+|[01]|1\.00?|[0-9](?:\.[0-9]+)?[eE][+-]?[012]?[0-9]{1,2})$"
_NUMBER = r"^[+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?$"
_DAY = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,9})?"
_ZONE = r"(?:Z|[+-][01][0-9]:[0-5][0-9])"
_FIRST_MICROSECOND, _LAST_MICROSECOND = -30 * 10**15, 30 * 10**15  # the years 1019 to 2920
_MAX_CHARACTERS = 30
_FINE = GRID**2  # sums are exact in units of 1/_FINE, which fit in 128 bits
_SLICE_ROWS = 2**18
_SPARE_BYTES = 2**26


def require_room(size: int) -> None:
    """polars aborts the process when it is refused memory, so the system is asked first. No page is touched."""
    try:
        mmap.mmap(-1, size + _SPARE_BYTES).close()
    except OSError:
        raise MemoryError from None


def as_array(values: NDArray[numpy.integer], typecode: str) -> "array[int]":
    """Python reads single entries of its own arrays several times as fast as NumPy's."""
    packed = array(typecode)
    packed.frombytes(numpy.ascontiguousarray(values, typecode).data.cast("B"))
    return packed


def _slices(series: polars.Series) -> Iterator[polars.Series]:
    """Working on a part at a time bounds the memory that is needed."""
    for start in range(0, len(series), _SLICE_ROWS):
        require_room(0)
        yield series.slice(start, _SLICE_ROWS)


def _matching(series: polars.Series, pattern: str) -> polars.Series:
    """The cells as text, with null for those that do not match."""
    text = polars.first().cast(polars.String)
    return series.to_frame().select(polars.when(text.str.contains(pattern)).then(text)).to_series()


def _floats(series: polars.Series, pattern: str) -> NDArray[numpy.float64]:
    """A 32-bit float goes by way of its shortest spelling, so 0.1 stays 0.1."""
    if series.dtype == polars.Float64:
        return series.to_numpy()
    if series.dtype == polars.Float32:
        return numpy.concatenate([part.cast(polars.String).cast(polars.Float64).to_numpy() for part in _slices(series)])
    return numpy.concatenate([_matching(part, pattern).cast(polars.Float64).to_numpy() for part in _slices(series)])


def floats(series: polars.Series) -> NDArray[numpy.float64]:
    parsed = _floats(series, _NUMBER)
    return numpy.where(numpy.isfinite(parsed), parsed, numpy.nan)


def _plain_values(parts: Iterable[polars.Series]) -> PlainValues:
    values, odd = array("q"), array("i")
    for part in parts:
        odd += as_array(len(values) + part.is_null().arg_true().to_numpy(), "i")
        values += as_array(part.fill_null(0).to_numpy(), "q")
    return PlainValues(values, odd)


def counts(series: polars.Series) -> PlainValues:
    return _plain_values(_matching(part, r"^[0-9]{1,18}$").cast(polars.Int64) for part in _slices(series))


def times(series: polars.Series, is_zoned: bool) -> PlainValues:
    return _plain_values(_microseconds(part, is_zoned) for part in _slices(series))


def _microseconds(series: polars.Series, is_zoned: bool) -> polars.Series:
    if isinstance(dtype := series.dtype, polars.Datetime):
        count = series.to_physical()
        moments = count // 1000 if dtype.time_unit == "ns" else count
        per_unit = 1000 if dtype.time_unit == "ms" else 1
        is_plain = moments.is_between(_FIRST_MICROSECOND // per_unit, _LAST_MICROSECOND // per_unit)
        is_plain &= (dtype.time_zone is not None) == is_zoned
        return polars.select(polars.when(is_plain).then(moments * per_unit)).to_series()
    text = _matching(series, f"{_DAY}{_CLOCK}{_ZONE}$" if is_zoned else f"{_DAY}(?:{_CLOCK})?$")
    text = text.str.replace(" ", "T", literal=True)
    form = "%Y-%m-%dT%H:%M:%S%.f" + "%#z" * is_zoned
    moments = text.str.to_datetime(form, time_unit="us", strict=False, cache=False).to_physical()
    if moments.null_count() == text.null_count():
        return moments
    return moments.fill_null(text.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False).to_physical())


def _whole(number: int) -> polars.Expr:
    return polars.lit(number, polars.Int128)


def _answers(test: polars.Expr) -> NDArray[numpy.bool_]:
    return polars.select(test).to_series().to_numpy()


def _fine(series: polars.Series, is_plain: NDArray[numpy.bool_]) -> polars.Series:
    """Probabilities in units of 1/_FINE, with 0 for the cells that are not plain."""
    parts = []
    for number, part in enumerate(_slices(series)):
        kept = polars.Series(is_plain[number * _SLICE_ROWS :][:_SLICE_ROWS])
        text = polars.when(kept).then(part.cast(polars.String)).otherwise(polars.lit("0"))
        parts.append(polars.select(text.cast(polars.Decimal(38, 36)).to_physical()).to_series())
    return polars.concat(parts)


def _lengths(series: polars.Series) -> NDArray[numpy.uint8]:
    """No cell is longer than this. A float has at most 17 digits, beside three other characters."""
    if series.dtype.is_numeric():
        return numpy.full(len(series), 20, numpy.uint8)
    lengths = (part.cast(polars.String).str.len_bytes().fill_null(0).clip(0, 255) for part in _slices(series))
    return numpy.concatenate([part.cast(polars.UInt8).to_numpy() for part in lengths])


def _is_probability(values: NDArray[numpy.float64], missing: Collection[Rational]) -> NDArray[numpy.bool_]:
    spoken_for = [int(x.numerator) / int(x.denominator) for x in missing if 0 <= x <= 1]
    return (values >= 0) & (values <= 1) & ~numpy.isin(values, spoken_for)


def _spellings(series: polars.Series, rows: range) -> list[str]:
    return series.slice(rows.start, len(rows)).cast(polars.String).to_list()


class LoneForecasts:
    """One column, with the probability of one of two outcomes. Plain cells are strictly between 0 and 1."""

    def __init__(self, series: polars.Series, outcome: int, missing: Collection[Rational]) -> None:
        self._series, self._outcome, self._values = series, outcome, _floats(series, _PROBABILITY)
        is_inside = (self._values > 0) & (self._values < 1)
        self._is_plain = _is_probability(self._values, missing) & is_inside & (_lengths(series) <= _MAX_CHARACTERS)
        self.odd: Sequence[int] = as_array(numpy.flatnonzero(~self._is_plain), "i")

    def forecasts(self, rows: range) -> list[Forecast | None]:
        cells = zip(_spellings(self._series, rows), self._is_plain[rows.start : rows.stop].tolist(), strict=True)
        values = [read_scaled(text) if is_plain else None for text, is_plain in cells]
        return [p and ((GRID - p, p) if self._outcome else (p, GRID - p)) for p in values]

    def probabilities(self) -> Probabilities:
        fine = _fine(self._series, self._is_plain & (self._values > 0.1 / GRID))
        units = polars.select((fine // _whole(GRID)).cast(polars.Int64)).to_series().to_numpy().clip(1, GRID - 1)
        order = slice(None, None, 1 if self._outcome else -1)
        return Probabilities(
            numpy.column_stack([GRID - units, units][order]),
            numpy.column_stack([(GRID - units) / GRID, self._values][order]),
        )

    def missed(self) -> bytearray:
        return bytearray(len(self._series))

    def worst_miss(self, in_use: bytearray) -> Rational:
        return mpq(0)


class _TinyCells(NamedTuple):
    """The probabilities of one column that have more than 36 decimal places."""

    rows: NDArray[numpy.uint32]
    values: NDArray[numpy.float64]

    def among(self, series: polars.Series, is_plain: NDArray[numpy.bool_]) -> polars.Series:
        """The whole column in units of 1/_FINE."""
        if not len(self.rows):
            return _fine(series, is_plain)
        fits = is_plain.copy()
        fits[self.rows] = False
        own = numpy.zeros(len(series))
        own[self.rows] = (self.values * float(_FINE)).clip(1)
        return _fine(series, fits) + polars.Series(own * is_plain).cast(polars.Int128)


class FullForecasts:
    """One column for each outcome. Plain rows have at most 36 decimal places, and a sum that is close to 1.

    Among many classes, nearly every row has a tiny probability with more places. It then enters the row's sum as its
    float does, which moves no probability by as much as 10**-20.
    """

    def __init__(self, columns: Sequence[polars.Series], missing: Collection[Rational]) -> None:
        self._columns = columns
        self._tiny: list[_TinyCells] = []
        is_plain = numpy.ones(len(columns[0]), bool)
        total = polars.zeros(len(is_plain), polars.Int128, eager=True)
        for series in columns:
            require_room(64 * len(series))
            values, lengths = _floats(series, _PROBABILITY), _lengths(series)
            # Below 0.001, three of a cell's characters are not significant digits.
            fits = (values == 0) | (values >= (10.0 ** (numpy.arange(256) - 39))[lengths])
            is_plain &= _is_probability(values, missing) & (lengths <= _MAX_CHARACTERS)
            is_plain &= fits | (len(columns) > MAX_OUTCOMES)
            tiny_rows = numpy.flatnonzero(is_plain & ~fits).astype(numpy.uint32)
            self._tiny.append(_TinyCells(tiny_rows, values[tiny_rows]))
            fine = self._tiny[-1].among(series, is_plain)
            is_plain &= _answers(fine <= _whole(_FINE))
            total += fine
            is_plain &= _answers(total <= _whole(2 * _FINE))  # so it cannot overflow
        self._total = total
        self._is_plain = is_plain & _answers(self._miss() <= _whole(USUAL_MISS * GRID))
        self.odd: Sequence[int] = as_array(numpy.flatnonzero(~self._is_plain), "i")

    def _miss(self) -> polars.Expr:
        return (polars.lit(self._total) - _whole(_FINE)).abs()

    def forecasts(self, rows: range) -> list[Forecast | None]:
        cells = zip(*(_spellings(series, rows) for series in self._columns), strict=True)
        marked = zip(cells, self._is_plain[rows.start : rows.stop].tolist(), strict=True)
        return [rescale(list(map(read_scaled, texts)))[0] if is_plain else None for texts, is_plain in marked]

    def probabilities(self) -> Probabilities:
        shape = (len(self._total), len(self._columns))
        found = Probabilities(numpy.empty(shape, numpy.int64, "F"), numpy.empty(shape, numpy.float64, "F"))
        require_room(128 * len(self._total))
        # Tenths of a unit keep the product within 128 bits, and the rounded quotient within 0.6 units.
        tenth, part = _whole(GRID // 10), polars.col("part")
        sums = polars.select(
            total=polars.when(polars.Series(self._is_plain)).then(self._total).otherwise(_whole(_FINE))
        )
        total = polars.col("total")
        sums = sums.with_columns(tenths=total // tenth)
        tenths = polars.col("tenths")
        quotient = ((part // tenth * _whole(GRID) + tenths // 2) // tenths).cast(polars.Int64)
        units = polars.when(part == 0).then(0).when(part == total).then(GRID).otherwise(quotient.clip(1, GRID - 1))
        share = part.cast(polars.Float64) / total.cast(polars.Float64)
        totals = sums["total"].cast(polars.Float64).to_numpy() / float(_FINE)
        for outcome, (series, tiny) in enumerate(zip(self._columns, self._tiny, strict=True)):
            both = sums.with_columns(part=tiny.among(series, self._is_plain)).select(units=units, floats=share)
            found.units[:, outcome], found.floats[:, outcome] = both["units"].to_numpy(), both["floats"].to_numpy()
            if len(tiny.rows):
                found.floats[tiny.rows, outcome] = tiny.values / totals[tiny.rows]
        return found

    def missed(self) -> bytearray:
        return bytearray((self._is_plain & _answers(self._miss() > 0)).tobytes())

    def worst_miss(self, in_use: bytearray) -> Rational:
        counted = polars.Series(self._is_plain & numpy.frombuffer(in_use, bool))
        return mpq(polars.select(self._miss().filter(counted).max()).item() or 0, _FINE)
