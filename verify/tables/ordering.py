"""The order of play: which column holds the time, how it reads, and which rows share one."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, compress, count, islice, pairwise
from operator import le, ne, sub
from types import NoneType
from typing import Any, NamedTuple

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables import dates, numerals
from verify.tables.cells import cell_number, number_if_any, plain_text
from verify.tables.rows import CellReader, Rows
from verify.tables.store import picked

_OR_NONE = "--time none keeps the file's order"
_DATE_NAME = r".*(?:(?<!candi)(?<!up)(?<!man)date|datum|fecha|дата|日付|日期|날짜).*|timestamp"
_TIME_NAME = rf"{_DATE_NAME}|data|day|month|time|tag|zeit|jour"
_MANY_ROWS = 500_000  # from here, Python's sort takes more room than importing NumPy
_SERIAL_DAYS = range(3_000, 80_000)  # 1908 to 2119; smaller numbers may be years
# A spreadsheet's days from 1982 to 2036, or Unix seconds or milliseconds from 2001 to 2033.
_RECENT_COUNT = re.compile(r"(?:[34][0-9]{4}|1[0-9]{9}|1[0-9]{12})(?:[.,][0-9]+)?")
_MAX_SHORT_YEAR_SPAN = 80 * 365 * 86_400 * 10**6


class Schedule(NamedTuple):
    order: Sequence[int]  # rows of the sheet; a range only if it is all of them
    batch_sizes: Sequence[int] | None  # None: one by one
    phrase: str


def default_time_column(rows: Rows, format_1: bool = False) -> str | None:
    """A few bad cells do not hide a column of dates: they become bad rows.

    Certificates of format 1 took neither periods nor recent counts as the time.
    """
    sheet, found, serial, passed_over = rows.sheet, [], [], []
    for position, name in enumerate(sheet.header):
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
    if len(found) > 1:
        listed = " and ".join(map(quoted, found))
        raise BadInput(f"the columns {listed} hold dates; choose one with --time, or {_OR_NONE}")
    if passed_over and not found:
        name = quoted(passed_over[0])
        rows.warnings.append(f"Column {name} is not mostly dates, so it is not the time; --time can name it.")
    return found[0] if found else None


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
        self._leave_out_blank_rows()
        self.readings = self._best_readings()
        self.keys = _compact(rows.blocks([column], next(iter(self.readings.values()))))

    def _leave_out_blank_rows(self) -> None:
        """A row with no outcome and no forecast has nothing to play, so it needs no time."""
        sheet, in_use, left_out = self.rows.sheet, self.rows.in_use, 0
        for block in sheet.blocks if sheet.scored else ():
            blank: Sequence[int] = block.rows
            for position in (*sheet.scored, self.position):
                cells = sheet.cells(block, position)
                missing = {text for text in set(cells) if text.strip() in self.rows.missing}
                blank = [row for row in blank if cells[row - block.rows.start] in missing] if missing else []
                if not blank:
                    break
            for row in blank:
                left_out += in_use[row]
                in_use[row] = False
        if left_out and not (any(in_use) or self.rows.bad):
            raise BadInput("no row has a time, an outcome or a forecast")
        if left_out:
            self.rows.warnings.append(f"Rows left out because they have no time, outcome or forecast: {left_out:,}.")

    def _best_readings(self) -> dict[str, Callable[[str], Any]]:
        if self.position in self.rows.sheet.periods:
            return {"": self._period}
        if self._mostly(lambda text: number_if_any(numerals.plain(plain_text(text), lambda _: ".")) is not None):
            return {"": self._number}
        read = partial(self._date, self._mostly(_has_zone))
        if not any(map(dates.reads_both_ways, self._cells_without_leading_year())):
            return {"": partial(read, False)}
        both = {" (month first)": partial(read, False), " (day first)": partial(read, True)}
        failures = {label: self._keys(reading).count(None) for label, reading in both.items()}
        return {label: both[label] for label in both if failures[label] == min(failures.values())}

    def _cells_without_leading_year(self) -> Iterator[str]:
        for block in self.rows.sheet.blocks:
            yield from (text.strip() for text in set(block.column(self.position)) if not text[:4].isdigit())

    def _mostly(self, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, self.sample)) > len(self.sample)

    def _keys(self, read: Callable[[str], Any]) -> list[Any]:
        reader = CellReader(self.rows.sheet, [self.position], read)
        return list(chain.from_iterable(reader.block(block)[0] for block in self.rows.sheet.blocks))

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
        order = _sorted(_in_use(self.rows), self.keys)
        self._require_one_order(order)
        self._require_one_century(order)
        reading = next(iter(self.readings)) if len(self.readings) == 1 else ""
        phrase = f"in order of {self.column}{reading}"
        sizes = _run_lengths(order, self.keys)
        if len(sizes) == len(order):
            return Schedule(order, None, phrase)
        if is_dependent:
            return Schedule(order, sizes, f"{phrase}, with rows that share a time settled together")
        return Schedule(order, None, f"{phrase}, with rows that share a time settled one by one")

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
        is_long = self.keys[last] - self.keys[first] > _MAX_SHORT_YEAR_SPAN
        if is_long and any(map(dates.has_short_year, self.sample)):
            raise BadInput(
                f"two-digit years in column {quoted(self.column)} leave the centuries of {self._cell(first)} "
                f"and {self._cell(last)} in doubt; write them as 2024-12-31, or {_OR_NONE}"
            )

    def _cell(self, row: int) -> str:
        return f"{quoted(self.rows.sheet.cell(row, self.position))} (line {self.rows.sheet.lines[row]})"


def input_order(rows: Rows) -> Schedule:
    return Schedule(_in_use(rows), None, "in the table's order")


def _compact(blocks: Iterable[list[Any]]) -> Sequence[Any]:
    """In eight bytes each, if all are whole and fit. A bad row has no time, and is never compared."""
    whole, rest = array("q"), iter(blocks)
    for block in rest:
        if not set(map(type, block)) <= {int, NoneType} or max(map(abs, filter(None, block)), default=0) >= 2**63:
            return [*whole, *block, *chain.from_iterable(rest)]
        whole.fromlist([key or 0 for key in block])
    return whole


def _has_zone(text: str) -> bool:
    with suppress(BadInput):
        return dates.readings(text)[0].tzinfo is not None
    return False


def _sign(keys: Sequence[Any], a: int, b: int) -> int:
    return int(keys[a] < keys[b]) - int(keys[a] > keys[b])


def _in_use(rows: Rows) -> Sequence[int]:
    everything = range(len(rows.sheet))
    return array("i", rows.used(everything)) if 0 in rows.in_use else everything


def _neighbours(test: Callable[[Any, Any], bool], rows: Sequence[int], keys: Sequence[Any]) -> Iterator[bool]:
    return map(test, picked(keys, rows), islice(picked(keys, rows), 1, None))


def _sorted(rows: Sequence[int], keys: Sequence[Any]) -> Sequence[int]:
    if all(_neighbours(le, rows, keys)):
        return rows
    if len(rows) < _MANY_ROWS or not isinstance(keys, array):
        return array("i", sorted(rows, key=keys.__getitem__))
    import numpy

    used = numpy.fromiter(rows, numpy.intc, len(rows))
    return array("i", used[numpy.asarray(keys)[used].argsort(kind="stable")].tobytes())


def _run_lengths(order: Sequence[int], keys: Sequence[Any]) -> Sequence[int]:
    edges = array("i", chain([0], compress(count(1), _neighbours(ne, order, keys)), [len(order)]))
    return array("i", map(sub, edges[1:], edges))
