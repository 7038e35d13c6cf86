"""A polars column as the text of cells.

polars' own conversion to Python widens 32-bit floats, drops nanoseconds, and panics past the year 9999. So it hands
over the numbers that it stores, and they are given their meaning here.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy
import polars

from verify.tables import values

_EPOCH = datetime(1970, 1, 1)
_NANOSECONDS = {"ms": 10**6, "us": 10**3, "ns": 1}
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
# pandas' names for the length of a period, old and new, and NumPy's.
_PERIOD_UNITS = {
    "A": "Y", "Y": "Y", "M": "M", "D": "D", "H": "h", "h": "h", "T": "m", "min": "m", "S": "s", "s": "s",
    "L": "ms", "ms": "ms", "U": "us", "us": "us", "N": "ns", "ns": "ns",
}  # fmt: skip


class Decoding(NamedTuple):
    """How values of one type reach Python."""

    stored_as: Any  # the type that polars casts them to
    meaning: Callable[[Any], object] | None = None  # of a stored value that is not null

    def value(self, stored: Any) -> object:
        return stored if stored is None or self.meaning is None else self.meaning(stored)


def texts(column: polars.Series) -> Iterator[str]:
    if column.dtype.is_integer() or column.dtype in (polars.String, polars.Categorical, polars.Enum):
        return iter(column.cast(polars.String).fill_null("").to_list())  # as `cell_text` spells them, and sooner
    decoding = _decoding(column.dtype)
    if isinstance(column.dtype, polars.BaseExtension):
        column = column.ext.storage()
    stored = (column if decoding.meaning is None else column.cast(decoding.stored_as)).to_list()
    return values.texts(stored if decoding.meaning is None else map(decoding.value, stored))


def is_period(dtype: Any) -> bool:
    return isinstance(dtype, polars.BaseExtension) and dtype.ext_name() == "pandas.period"


def _decoding(dtype: Any) -> Decoding:
    if is_period(dtype):
        return Decoding(polars.Int64, partial(_period, json.loads(dtype.ext_metadata())["freq"]))
    match dtype:
        case polars.BaseExtension():
            return _decoding(dtype.ext_storage())
        case polars.Float32():
            return Decoding(dtype, numpy.float32)
        case polars.Float16():
            return Decoding(dtype, numpy.float16)
        case polars.Date():
            return Decoding(polars.Int32, _day)
        case polars.Datetime():
            return Decoding(polars.Int64, partial(_moment, dtype.time_unit, _zone(dtype.time_zone)))
        case polars.Duration():
            return Decoding(polars.Int64, partial(_duration, dtype.time_unit))
        case polars.List() | polars.Array():
            item = _decoding(dtype.inner)
            return Decoding(polars.List(item.stored_as), lambda items: list(map(item.value, items)))
        case polars.Struct():
            fields = {field.name: _decoding(field.dtype) for field in dtype.fields}
            stored_as = polars.Struct({name: field.stored_as for name, field in fields.items()})
            return Decoding(stored_as, lambda record: {name: fields[name].value(x) for name, x in record.items()})
        case polars.Map():
            key, entry = _decoding(dtype.key), _decoding(dtype.value)
            stored_as_map = polars.Map(key.stored_as, entry.stored_as)
            return Decoding(stored_as_map, lambda pairs: {key.value(k): entry.value(x) for k, x in pairs.items()})
    return Decoding(dtype)


def _zone(name: str | None) -> tzinfo | None:
    """Times are stored in UTC, so a zone that is not known changes only how they are spelt."""
    if name is None:
        return None
    try:
        return datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return UTC


def _day(days: int) -> str:
    try:
        return date.fromordinal(_EPOCH.toordinal() + days).isoformat()
    except (OverflowError, ValueError):
        return str(numpy.datetime64(days, "D"))


def _moment(unit: Any, zone: tzinfo | None, count: int) -> str:
    microseconds, nanoseconds = divmod(count * _NANOSECONDS[unit], 1000)
    try:
        moment = _EPOCH + timedelta(microseconds=microseconds)
    except OverflowError:
        return f"{numpy.datetime64(count, unit)}{'Z' if zone else ''}"
    if zone:
        moment = moment.replace(tzinfo=UTC)
        with suppress(OverflowError):  # the end of 9999 in UTC is the year 10000 further east
            moment = moment.astimezone(zone)
    if not nanoseconds:
        return str(moment)
    text, end = moment.isoformat(" ", "microseconds"), len("2024-12-31 18:00:00.000000")
    return f"{text[:end]}{nanoseconds:03}{text[end:]}"


def _duration(unit: str, count: int) -> str:
    microseconds, nanoseconds = divmod(count * _NANOSECONDS[unit], 1000)
    with suppress(OverflowError):
        if not nanoseconds:
            return str(timedelta(microseconds=microseconds))
    return f"{count} {unit}"


def _period(frequency: str, ordinal: int) -> str:
    """pandas stores a period as its number, counted from 1970."""
    length, _, last_day = frequency.lstrip("0123456789").partition("-")
    if length == "Q":
        return f"{1970 + ordinal // 4}Q{ordinal % 4 + 1}"
    if length == "W":
        end = 7 * ordinal - 4 + _WEEKDAYS.index(last_day or "SUN")
        return f"{_day(end - 6)}/{_day(end)}"
    if length == "B":
        return str(numpy.busday_offset(_EPOCH.date(), ordinal))
    unit: Any = _PERIOD_UNITS.get(length)
    return str(numpy.datetime64(ordinal, unit) if unit else ordinal)
