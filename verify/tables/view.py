"""A table as NumPy arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from verify.kernel.betting.protocol import Outcome
from verify.kernel.exact.numbers import GRID, Scaled, to_grid
from verify.tables.cells import BLANK_GROUP, Missing, nearest_float, number_if_any
from verify.tables.columns import Coded, Probabilities, in_blocks
from verify.tables.ordering import Schedule
from verify.tables.probabilities import GivenColumn
from verify.tables.sheet import Sheet

BLANK = -1  # the position of no outcome, and the code of no label
PARTIAL = -2  # the position of a partial win


class Forecasts(NamedTuple):
    """One forecaster's probabilities, with a row for each row played and a column for each outcome.

    A row's units may miss a sum of GRID by less than one for each outcome. Rows without a forecast hold zeros.
    """

    is_given: NDArray[numpy.bool_]
    # In units of 1/GRID: exact on the grid, and else within one unit. 0 and GRID mean exactly 0 and 1.
    units: NDArray[numpy.int64]
    # A tiny probability, such as 1e-300, keeps its size here. One that is too small for a float is the least float.
    floats: NDArray[numpy.float64]


class Outcomes(NamedTuple):
    """What happened in each row."""

    positions: NDArray[numpy.int32]  # among the table's outcomes, or BLANK, or PARTIAL
    # With two outcomes, the second's share of the win, rounded as `Forecasts.units` are. Else, and where blank, 0.
    wins: NDArray[numpy.int64]


class Labelled(NamedTuple):
    """A column of labels. A row's is `labels[code]`, or none if its code is BLANK."""

    codes: NDArray[numpy.int32]
    labels: list[str]  # those of the rows played, sorted


@dataclass(frozen=True, repr=False, eq=False)
class ColumnarView:
    """The rows in use, in order of play. Every array has one entry for each of them.

    `lines`, `outcomes`, `groups`, `batches` and `times` are made when first asked for, and kept: do not change them.
    `forecasts`, `numbers` and `labelled` make new arrays on each call.
    """

    _sheet: Sheet
    _schedule: Schedule
    _missing: Missing
    _time_column: str | None
    _outcome_count: int
    _given: Sequence[GivenColumn]
    _groups: Sequence[Coded[str | None]]
    _happened: Coded[Outcome | None]

    @cached_property
    def lines(self) -> NDArray[numpy.int64]:
        """The line on which each row starts."""
        return self._played(self._sheet.lines).astype(numpy.int64)

    def forecasts(self, forecaster: int) -> Forecasts:
        """Those of the forecaster at this position in `Table.forecasters`."""
        column = self._given[forecaster]
        shape = (column.size, self._outcome_count)
        units, floats = (
            column.plain.probabilities()
            if column.plain
            else Probabilities(numpy.zeros(shape, numpy.int64), numpy.zeros(shape))
        )
        is_given, odd = numpy.ones(column.size, bool), _array(column.odd)
        is_given[odd], units[odd], floats[odd] = False, 0, 0
        for block in in_blocks(range(len(odd))):
            read = {column.odd[i]: p for i, p in zip(block, column.odd_forecasts.at(block), strict=True) if p}
            if rows := list(read):
                is_given[rows] = True
                units[rows] = [list(map(_units, p)) for p in read.values()]
                floats[rows] = [list(map(_float, p)) for p in read.values()]
        codes = self._played(column.codes)
        return Forecasts(is_given[codes], units.take(codes, axis=0), floats.take(codes, axis=0))

    @cached_property
    def outcomes(self) -> Outcomes:
        values, codes = self._happened.values, self._played(self._happened.codes)
        positions = [BLANK if y is None else y if type(y) is int else PARTIAL for y in values]
        wins = [_units(to_grid(y)) if y and self._outcome_count == 2 else 0 for y in values]
        return Outcomes(numpy.array(positions, numpy.int32)[codes], numpy.array(wins, numpy.int64)[codes])

    @cached_property
    def groups(self) -> list[Labelled]:
        """One for each `--group`, in their order. Only a table that is read for format 1 has BLANK codes."""
        return list(map(self._labelled, self._groups))

    @cached_property
    def batches(self) -> NDArray[numpy.int64]:
        """Each row's batch, counted from 0. The rows of a batch are all forecast before any is settled."""
        return self._counted(self._schedule.batch_sizes)

    @cached_property
    def times(self) -> NDArray[numpy.int64] | None:
        """Each row's time, counted from 0, also where rows that share one are settled one by one. None: no time."""
        return None if self._time_column is None else self._counted(self._schedule.time_sizes)

    def time_label(self, row: int) -> str | None:
        """The time of the row at this place in the order of play, as it is written. None if there is no time."""
        if self._time_column is None:
            return None
        return self._sheet.cell(self._schedule.order[row], self._sheet.position(self._time_column)).strip()

    def numbers(self, name: str) -> NDArray[numpy.float64] | None:
        """Any column of the sheet, with NaN where a value is missing. None if some cell in use is not a number."""
        cells = self._sheet.distinct([name])
        codes = self._played(cells.codes)
        parsed = None if self._sheet.has_decimal_commas else cells.columns[0].plain_floats()
        floats = numpy.full(len(cells), numpy.nan) if parsed is None else parsed
        floats[numpy.isin(floats, list(map(nearest_float, self._missing.numbers)))] = numpy.nan
        is_odd = numpy.isnan(floats) & (numpy.bincount(codes, minlength=len(cells)) > 0)
        for block in in_blocks(numpy.flatnonzero(is_odd).tolist()):
            for code, text in zip(block, map(str.strip, cells.as_read(block)[0]), strict=True):
                if text not in self._missing:
                    if (number := number_if_any(text)) is None:
                        return None
                    floats[code] = nearest_float(number)
        return floats.take(codes)

    def labelled(self, name: str) -> Labelled:
        """Any column of the sheet, read as a group column is: every text is a label, and an empty cell `(blank)`."""
        cells = self._sheet.distinct([name])
        return self._labelled(Coded([text or BLANK_GROUP for text in cells.trimmed()], cells.codes))

    def _labelled(self, column: Coded[str | None]) -> Labelled:
        codes = self._played(column.codes)
        occurring = {column.values[code] for code in numpy.flatnonzero(numpy.bincount(codes)).tolist()}
        labels = sorted(label for label in occurring if label is not None)
        code_of: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
        return Labelled(numpy.array([code_of.get(x, BLANK) for x in column.values], numpy.int32)[codes], labels)

    def _played(self, by_row: Sequence[int]) -> NDArray[numpy.integer]:
        order = self._schedule.order
        return _array(by_row) if isinstance(order, range) else _array(by_row)[_array(order)]

    def _counted(self, sizes: Sequence[int] | None) -> NDArray[numpy.int64]:
        numbers = numpy.arange(len(self._schedule.order if sizes is None else sizes), dtype=numpy.int64)
        return numbers if sizes is None else numbers.repeat(_array(sizes))


def _array(numbers: Sequence[int]) -> NDArray[numpy.integer]:
    return numpy.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numpy.asarray(numbers)


def _units(value: Scaled) -> int:
    if value.denominator == 1:
        return int(value)
    return max(1, int(value.numerator // value.denominator))


def _float(value: Scaled) -> float:
    return (int(value.numerator) / (int(value.denominator) * GRID) or 5e-324) if value else 0.0
