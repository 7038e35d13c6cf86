"""Columns that polars holds: those of long tables, and of Parquet and Arrow."""

import csv
from collections.abc import Collection, Sequence
from typing import Any

import numpy
import polars
from numpy.typing import NDArray

from verify.kernel.exact.numbers import Rational
from verify.tables import arrow_cells, plain, values
from verify.tables.columns import Column, Distinct, PlainForecasts, PlainValues

_TEXT = (polars.String, polars.Categorical, polars.Enum)
_SAMPLE_ROWS = 2_000
_BYTES_TO_HASH_A_CELL = 64
_BYTES_TO_LOOK_UP_A_CELL = 16
_MAX_LOOKUP = 2**20


class SeriesColumn(Column):
    """Text, numbers, booleans or times in their own type. A cell is spelt only when its text is asked for."""

    def __init__(self, series: polars.Series, spelt_as: numpy.dtype[numpy.datetime64] | None = None) -> None:
        self.series, self._spelt_as = series, spelt_as

    def __len__(self) -> int:
        return len(self.series)

    def texts(self, rows: Sequence[int]) -> list[str]:
        part = self.series.slice(rows.start, len(rows)) if isinstance(rows, range) else self.series.gather(list(rows))
        if self._spelt_as is not None:
            return list(values.texts(part.to_numpy().astype(self._spelt_as)))
        return list(arrow_cells.texts(part))

    def gathered(self, rows: NDArray[numpy.int64]) -> Column:
        plain.require_room(_BYTES_TO_HASH_A_CELL * len(rows))
        places = polars.Series(rows)
        return SeriesColumn(self.series.gather(places.set(places < 0, None)), self._spelt_as)

    def holds_any(self, characters: str) -> bool:
        if self.series.dtype not in _TEXT:
            return False
        cells = self.series if self.series.dtype == polars.String else self.series.unique().cast(polars.String)
        return any(cells.str.contains(character, literal=True).any() for character in characters)

    def distinct(self, others: Sequence[Column] = ()) -> Distinct:
        """Where rows hardly repeat, all are taken to differ: finding the few that do would cost more than it saves."""
        columns = _all_series([self, *others])
        if not columns:
            return super().distinct(others)
        keys = polars.DataFrame({str(i): column.series.to_physical() for i, column in enumerate(columns)})
        if len(self) > _SAMPLE_ROWS and _hardly_repeats(keys):
            return Distinct([*columns], range(len(self)))
        firsts, codes = _numbered(keys)
        kept: list[Column] = [SeriesColumn(column.series.gather(firsts), column._spelt_as) for column in columns]
        return Distinct(kept, plain.as_array(codes, "i"))

    def plain_forecasts(
        self, others: Sequence[Column], lone_outcome: int | None, missing: Collection[Rational]
    ) -> PlainForecasts | None:
        columns = _all_series([self, *others])
        if not (columns and all(column._may_hold_numbers() for column in columns)):
            return None
        if lone_outcome is not None:
            return plain.LoneForecasts(self.series, lone_outcome, missing)
        return plain.FullForecasts([column.series for column in columns], missing) if others else None

    def plain_times(self, is_zoned: bool) -> PlainValues | None:
        return (
            plain.times(self.series, is_zoned) if self.series.dtype in (*_TEXT, polars.Date, polars.Datetime) else None
        )

    def plain_counts(self) -> PlainValues | None:
        return plain.counts(self.series) if self._may_hold_numbers() else None

    def plain_floats(self) -> NDArray[numpy.float64] | None:
        return plain.floats(self.series) if self._may_hold_numbers() else None

    def _may_hold_numbers(self) -> bool:
        return self.series.dtype in _TEXT or self.series.dtype.is_numeric()


def _all_series(columns: Sequence[Column]) -> list[SeriesColumn]:
    """Empty unless polars holds them all."""
    held = [column for column in columns if isinstance(column, SeriesColumn)]
    return held if len(held) == len(columns) else []


def _hardly_repeats(keys: polars.DataFrame) -> bool:
    """Judged on a run of rows, since a sorted column repeats only among neighbours, and on rows from all over."""
    samples = keys.slice(keys.height // 2, _SAMPLE_ROWS), keys.gather_every(1 + keys.height // _SAMPLE_ROWS)
    return all(sample.n_unique() > 0.98 * sample.height for sample in samples)


def _numbered(keys: polars.DataFrame) -> tuple[NDArray[numpy.integer], NDArray[numpy.integer]]:
    """The first row of each kind, and each row's kind."""
    key = keys.to_series()
    if keys.width == 1 and key.dtype.is_integer() and not key.has_nulls():
        plain.require_room(_BYTES_TO_LOOK_UP_A_CELL * len(key))
        numbers = key.to_numpy()
        if numbers.min() >= 0 and numbers.max() < _MAX_LOOKUP:
            firsts = key.arg_unique().to_numpy()
            code_of = numpy.zeros(_MAX_LOOKUP, numpy.intc)
            code_of[numbers[firsts]] = numpy.arange(len(firsts))
            return firsts, code_of[numbers]
    plain.require_room(_BYTES_TO_HASH_A_CELL * keys.height * keys.width)
    first = keys.with_row_index().select(polars.col("index").first().over(keys.columns)).to_series().to_numpy()
    is_first = first == numpy.arange(len(first), dtype=first.dtype)
    return numpy.flatnonzero(is_first), (is_first.cumsum(dtype=numpy.intc) - 1)[first]


def is_held_as_it_is(series: polars.Series) -> bool:
    """Other types, such as lists and periods, are held as their text."""
    own = (*_TEXT, polars.Float32, polars.Float64, polars.Boolean, polars.Date, polars.Datetime)
    return series.dtype in own or (series.dtype.is_integer() and series.dtype not in (polars.Int128, polars.UInt128))


def of_texts(cells: list[str]) -> SeriesColumn | None:
    """None if some text is not Unicode, which Python allows and polars does not."""
    plain.require_room(0)
    try:
        return SeriesColumn(polars.Series(cells, dtype=polars.String))
    except UnicodeEncodeError:
        return None


def of_array(cells: Any) -> SeriesColumn | None:
    """A copy of a column of NumPy or pandas, or of a list of floats. None if its type needs Python to spell it."""
    plain.require_room(16 * len(cells))
    if isinstance(cells, list):
        return SeriesColumn(polars.Series(cells, dtype=polars.Float64)) if set(map(type, cells)) == {float} else None
    is_pandas, dtype = type(cells).__module__.startswith("pandas"), getattr(cells, "dtype", None)
    if is_pandas and (zone := getattr(dtype, "tz", None)) is not None:
        name = "UTC" if str(zone) == "UTC" else getattr(zone, "key", None)
        moments = polars.Series(cells.to_numpy(f"datetime64[{'ns' if cells.dtype.unit == 'ns' else 'us'}]", copy=True))
        return SeriesColumn(moments.dt.replace_time_zone("UTC").dt.convert_time_zone(name)) if name else None
    if not (is_pandas or type(cells) is numpy.ndarray) or not isinstance(dtype, numpy.dtype) or not dtype.isnative:
        return None
    if dtype.kind in "biu" or dtype in (numpy.float32, numpy.float64):
        return SeriesColumn(polars.Series(numpy.array(cells)))
    if dtype.kind == "M" and (unit := numpy.datetime_data(dtype)[0]) in ("D", "s", "ms", "us", "ns"):
        moments = polars.Series(numpy.array(cells, "datetime64[ms]" if unit == "s" else dtype))
        return SeriesColumn(moments, None if is_pandas else dtype)
    return None


def of_lines(data: bytes, separator: str, width: int) -> list[SeriesColumn] | None:
    """The columns of lines that have `width` cells each and no quotes. None if a cell is too long."""
    plain.require_room(2 * len(data))
    schema = dict.fromkeys(map(str, range(width)), polars.String)
    frame = polars.read_csv(data, has_header=False, separator=separator, quote_char=None, schema=schema)
    longest = frame.select(polars.all().str.len_bytes().max().fill_null(0)).row(0)
    return list(map(SeriesColumn, frame)) if max(longest) < csv.field_size_limit() else None


def without_first(column: Column, rows: int) -> Column:
    return SeriesColumn(_series(column).slice(rows))


def _series(column: Column) -> polars.Series:
    return column.series if isinstance(column, SeriesColumn) else polars.Series(list(column), dtype=polars.String)


def appended(whole: Column | None, part: Column) -> Column:
    """Text that repeats is held in four bytes a cell, not sixteen."""
    series = _series(part)
    if whole is not None:
        held = _series(whole)
        series = series.cast(polars.String).fill_null("").cast(held.dtype) if series.dtype in _TEXT else series
        return SeriesColumn(held.append(series))
    if series.dtype in _TEXT:
        sample = series.head(8 * _SAMPLE_ROWS)
        repeats = 2 * sample.n_unique() <= len(sample)
        series = series.cast(polars.String).fill_null("")
        series = series.cast(polars.Categorical(polars.Categories.random())) if repeats else series
    return SeriesColumn(series.clone())
