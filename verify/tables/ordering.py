"""The order of play: which column holds the time, how it reads, and which rows share one."""

import re
from array import array
from collections.abc import Callable, Container, Iterator, MutableSequence, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from itertools import chain, compress, groupby, pairwise
from operator import countOf, lt
from typing import Any, NamedTuple

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables import dates
from verify.tables.cells import cell_number, number_if_any, plain_number, plain_text
from verify.tables.columns import Coded, PlainValues, in_blocks, is_long, rows_with
from verify.tables.rows import CellReader, NoRows, Rows

_OR_NONE = "--time none keeps the file's order"
_DATE_NAME = r".*(?:(?<!candi)(?<!up)(?<!man)date|datum|fecha|дата|日付|日期|날짜).*|timestamp"
_TIME_NAME = rf"{_DATE_NAME}|data|day|month|time|tag|zeit|jour"
_SERIAL_DAYS = range(3_000, 80_000)  # 1908 to 2119; smaller numbers may be years
# A spreadsheet's days from 1982 to 2036, or Unix seconds or milliseconds from 2001 to 2033.
_RECENT_COUNT = re.compile(r"(?:[34][0-9]{4}|1[0-9]{9}|1[0-9]{12})(?:[.,][0-9]+)?")
_MAX_SHORT_YEAR_SPAN = 80 * 365 * 86_400 * 10**6


class TimeKind(Enum):
    """How a column of times is read."""

    NUMBER = auto()
    PERIOD = auto()
    DATE = auto()  # with no cell that reads both ways
    MONTH_FIRST = auto()
    DAY_FIRST = auto()


_SAID_OF_KIND = {TimeKind.MONTH_FIRST: " (month first)", TimeKind.DAY_FIRST: " (day first)"}


class Schedule(NamedTuple):
    """The order of play, and the batches that it is cut into."""

    order: Sequence[int]  # rows of the sheet; a range only if it is all of them
    batch_sizes: Sequence[int] | None  # None: one by one
    phrase: str
    time_sizes: Sequence[int] | None = None  # how many rows have each time; None: one each, or there is no time
    time_kind: TimeKind | None = None
    time_keys: Coded[Any] | None = None  # for each row of the sheet, a number that rises with its time


def default_time_column(
    rows: Rows, format_1: bool = False, forecasts: Container[str] = (), takes_earliest: bool = False
) -> str | None:
    """A few bad cells do not hide a column of dates: they become bad rows.

    Certificates of format 1 took neither periods nor recent counts as the time. With `takes_earliest`, the date on
    which forecasts were made is chosen over the dates that they are for.
    """
    sheet, found, serial, passed_over = rows.sheet, [], [], []
    for position, name in enumerate(sheet.header):
        if name in forecasts:
            continue
        sample = list(sheet.sample(position))
        dated, half = dates.date_count(sample), max(1, len(sample) - len(sheet.empty)) / 2
        if dated >= half:
            found.append(name)
        elif (re.fullmatch(_DATE_NAME, name.lower()) and dated + sum(map(_is_serial, sample)) >= half) or (
            not format_1 and re.fullmatch(_TIME_NAME, name.lower()) and _are_recent_counts(sample, rows)
        ):
            serial.append(name)
        elif dated or re.fullmatch(_TIME_NAME, name.lower()) or dates.may_be_dates(sample[:3]):
            passed_over.append(name)
    periods = [] if format_1 else [sheet.header[position] for position in sorted(sheet.periods)]
    found = found or serial or periods
    if found[1:] and takes_earliest and (earliest := _earliest(rows, found)):
        rows.warnings.append(f"The time is {quoted(earliest)}, the earliest of the dates; --time can name another.")
        return earliest
    if len(found) > 1:
        listed = " and ".join(map(quoted, found))
        raise BadInput(f"the columns {listed} hold dates; choose one with --time, or {_OR_NONE}")
    if passed_over and not found:
        name = quoted(passed_over[0])
        rows.warnings.append(f"Column {name} is not mostly dates, so it is not the time; --time can name it.")
    return found[0] if found else None


def _earliest(rows: Rows, columns: Sequence[str]) -> str | None:
    """The column that is more often before each of the others than after it, or always the same as they are.

    A column with one date throughout, such as a season's start, orders nothing and is passed over.
    """
    trial = Rows(rows.sheet, rows.missing, skips_bad_rows=True)
    trial.in_use = rows.in_use.copy()
    keys = {name: Times(trial, name).keys for name in columns}
    times = {name: list(trial.used(keys[name])) for name in columns}
    varied = [name for name in columns if len(set(times[name])) > 1] or columns

    def precedes(a: list[Any], b: list[Any]) -> bool:
        return a == b or sum(map(lt, a, b)) > sum(map(lt, b, a))

    return next((name for name in varied if all(precedes(times[name], times[other]) for other in varied)), None)


def _is_serial(text: str) -> bool:
    """A spreadsheet's count of days, which is what a date cell saves once it has lost its format."""
    days = re.fullmatch(r"([0-9]{4,5})(?:[.,][0-9]+)?", text)
    return days is not None and int(days[1]) in _SERIAL_DAYS


def _are_recent_counts(sample: list[str], rows: Rows) -> bool:
    """A name such as `day` or `time` may be a duration's, so every cell must then be a likely date."""
    filled = [text for text in sample if text not in rows.missing]
    return bool(filled) and all(map(_RECENT_COUNT.fullmatch, filled))


class Times:
    """A time for each row. Dates such as 11/6/18 may leave a second reading that fits as well."""

    def __init__(self, rows: Rows, column: str) -> None:
        self.rows, self.column = rows, column
        self.position = rows.sheet.position(column)
        self.sample = [text for text in set(rows.sheet.sample(self.position)) if text not in rows.missing]
        self.cells = rows.sheet.distinct([column])
        self._is_period = self.position in rows.sheet.periods
        self._is_number = self._mostly(_is_number)
        self._is_zoned = not (self._is_period or self._is_number) and self._mostly(_has_zone)
        self._plain = self._plain_times()
        self._odd = self._plain.odd if self._plain else range(len(self.cells))
        self._leave_out_blank_rows()
        self.readings = self._best_readings()
        blocks = rows.blocks(self.cells, self._odd, next(iter(self.readings.values())))
        self.keys = self._with_plain([key or 0 for _, keys in blocks for key in keys])  # a bad row is never compared

    def _plain_times(self) -> PlainValues | None:
        """Not if a date or a number may stand for no value."""
        if self._is_period or any(re.search("[0-9]", word) for word in self.rows.missing.words):
            return None
        (column,) = self.cells.columns
        return column.plain_counts() if self._is_number else column.plain_times(self._is_zoned)

    def _with_plain(self, odd_keys: list[Any]) -> Coded[Any]:
        """Every row's key, from those of the odd cells. They take eight bytes each, if all are whole and fit."""
        fit = all(type(key) is int and abs(key) < 2**63 for key in odd_keys)
        if self._plain is None:
            return Coded(array("q", odd_keys) if fit else odd_keys, self.cells.codes)
        if not odd_keys:
            return Coded(self._plain.values, self.cells.codes)
        keys: MutableSequence[Any] = self._plain.values[:] if fit else list(self._plain.values)
        for code, key in zip(self._odd, odd_keys, strict=True):
            keys[code] = key
        return Coded(keys, self.cells.codes)

    def _odd_texts(self) -> Iterator[str]:
        return (text.strip() for block in in_blocks(self._odd) for text in self.cells.as_read(block)[0])

    def _leave_out_blank_rows(self) -> None:
        """A row with no outcome and no forecast has nothing to play, so it needs no time."""
        sheet, in_use, missing, left_out = self.rows.sheet, self.rows.in_use, self.rows.missing, 0
        timeless = set(compress(self._odd, map(missing.__contains__, self._odd_texts()))) if sheet.scored else set()
        for blank in in_blocks(list(rows_with(self.cells.codes, timeless))):
            for position in sheet.scored:
                blank = list(compress(blank, (text.strip() in missing for text in sheet.cells(blank, position))))
            for row in blank:
                left_out += in_use[row]
                in_use[row] = False
        if left_out and not (any(in_use) or self.rows.bad):
            raise NoRows("no row has a time, an outcome or a forecast")
        if left_out:
            self.rows.warnings.append(f"Rows left out because they have no time, outcome or forecast: {left_out:,}.")

    def _best_readings(self) -> dict[TimeKind, Callable[[str], Any]]:
        if self._is_period:
            return {TimeKind.PERIOD: self._period}
        if self._is_number:
            return {TimeKind.NUMBER: self._number}
        read = partial(self._date, self._is_zoned)
        if not any(dates.reads_both_ways(text) for text in self._odd_texts() if not text[:4].isdigit()):
            return {TimeKind.DATE: partial(read, False)}
        both = {TimeKind.MONTH_FIRST: partial(read, False), TimeKind.DAY_FIRST: partial(read, True)}
        failures = {kind: countOf(self._keys(reading), None) for kind, reading in both.items()}
        return {kind: both[kind] for kind in both if failures[kind] == min(failures.values())}

    def _mostly(self, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, self.sample)) > len(self.sample)

    def _keys(self, read: Callable[[str], Any]) -> Coded[Any]:
        """None where a cell cannot be read in this way."""
        reader = CellReader(read)
        blocks = (reader.block(block, self.cells.as_read(block))[0] for block in in_blocks(self._odd))
        return self._with_plain(list(chain.from_iterable(blocks)))

    def _number(self, text: str) -> int | Rational:
        self._require_present(text)
        return int(text) if len(text) < 20 and text.isascii() and text.isdigit() else cell_number(text)

    def _period(self, text: str) -> int:
        """Periods of one length are spelt alike, year first, so their digits put them in order."""
        self._require_present(text)
        if not (digits := re.sub("[^0-9]", "", text)):
            raise BadInput(f"{quoted(text)} is not a period; {_OR_NONE}")
        return int(digits)

    def _date(self, is_zoned: bool, day_first: bool, text: str) -> int:
        self._require_present(text)
        try:
            moment = dates.read_date(text, day_first)
        except BadInput as error:
            raise BadInput(f"{error}; {_OR_NONE}") from None
        if (moment.tzinfo is not None) != is_zoned:
            raise BadInput(f"{quoted(text)} has {'no' if is_zoned else 'a'} time zone, unlike most times")
        return dates.microseconds(moment)

    def _require_present(self, text: str) -> None:
        if text in self.rows.missing:
            raise BadInput(f"the time is missing; {_OR_NONE}")

    def schedule(self, is_dependent: bool) -> Schedule:
        order, sizes = _sorted(_in_use(self.rows), self.keys)
        self._require_one_order(order)
        self._require_one_century(order)
        kind = next(iter(self.readings))
        reading = _SAID_OF_KIND.get(kind, "") if len(self.readings) == 1 else ""
        phrase = f"in order of {self.column}{reading}"
        if len(sizes) == len(order):
            return Schedule(order, None, phrase, None, kind, self.keys)
        if is_dependent:
            return Schedule(
                order, sizes, f"{phrase}, with rows that share a time settled together", sizes, kind, self.keys
            )
        return Schedule(
            order, None, f"{phrase}, with rows that share a time settled one by one", sizes, kind, self.keys
        )

    def _require_one_order(self, order: Sequence[int]) -> None:
        for other in map(self._keys, list(self.readings.values())[1:]):
            for a, b in pairwise(order):
                if None in (other[a], other[b]) or _sign(self.keys, a, b) != _sign(other, a, b):
                    raise BadInput(
                        f"the dates in column {quoted(self.column)} read both day first and month first, and "
                        f"the two readings order {self._cell(a)} and {self._cell(b)} differently; "
                        f"write them as 2024-12-31, or {_OR_NONE}"
                    )

    def _require_one_century(self, order: Sequence[int]) -> None:
        first, last = order[0], order[-1]
        spans_long = self.keys[last] - self.keys[first] > _MAX_SHORT_YEAR_SPAN
        if spans_long and any(map(dates.has_short_year, self.sample)):
            raise BadInput(
                f"two-digit years in column {quoted(self.column)} leave the centuries of {self._cell(first)} "
                f"and {self._cell(last)} in doubt; write them as 2024-12-31, or {_OR_NONE}"
            )

    def _cell(self, row: int) -> str:
        return f"{quoted(self.rows.sheet.cell(row, self.position))} (line {self.rows.sheet.lines[row]})"


def input_order(rows: Rows) -> Schedule:
    return Schedule(_in_use(rows), None, "in the table's order")


def _is_number(text: str) -> bool:
    return number_if_any(plain_number(plain_text(text), lambda _: ".")) is not None


def _has_zone(text: str) -> bool:
    with suppress(BadInput):
        return dates.readings(text)[0].tzinfo is not None
    return False


def _sign(keys: Coded[Any], a: int, b: int) -> int:
    return int(keys[a] < keys[b]) - int(keys[a] > keys[b])


def _in_use(rows: Rows) -> Sequence[int]:
    everything = range(len(rows.sheet))
    return array("i", rows.used(everything)) if 0 in rows.in_use else everything


def _sorted(rows: Sequence[int], keys: Coded[Any]) -> tuple[Sequence[int], Sequence[int]]:
    """The rows in order of their keys, and how many in turn have each key."""
    if not (is_long(len(rows)) and isinstance(keys.values, array)):
        order = array("i", sorted(rows, key=list(keys).__getitem__))
        return order, array("i", [len(list(run)) for _, run in groupby(keys.at(order))])
    import numpy

    times = numpy.asarray(keys.values)
    for places in (keys.codes, rows):
        times = times if isinstance(places, range) else times[numpy.asarray(places)]
    if (times[1:] < times[:-1]).any():
        moves = times.argsort(kind="stable").astype(numpy.intc)
        rows = array("i", (moves if isinstance(rows, range) else numpy.asarray(rows)[moves]).tobytes())
        times = times[moves]
    is_edge = numpy.concatenate([[True], times[1:] != times[:-1], [True]])
    del times  # ten million of them take 80 MB
    return rows, array("i", numpy.diff(numpy.flatnonzero(is_edge).astype(numpy.intc)).tobytes())
