"""A table as NumPy arrays."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy
from gmpy2 import mpq
from numpy.typing import NDArray

from verify.kernel.betting.protocol import MAX_GROUPS
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import GRID, Scaled, to_grid
from verify.tables import conditions, rounding
from verify.tables.cells import BLANK_GROUP, nearest_float, number_if_any
from verify.tables.columns import BLOCK_ROWS, Coded, Probabilities, in_blocks
from verify.tables.contents import Contents
from verify.tables.floats import fill_floats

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
    # With --count, the number of trials that happened; the positions are then 0 or BLANK.
    wins: NDArray[numpy.int64]


class Labelled(NamedTuple):
    """A column of labels. A row's is `labels[code]`, or none if its code is BLANK."""

    codes: NDArray[numpy.int32]
    labels: list[str]  # those of the rows played, sorted


@dataclass(frozen=True, repr=False, eq=False)
class ColumnarView:
    """The rows in use, in order of play. Every array has one entry for each of them.

    The properties and the features are made when first asked for, and kept: do not change them.
    `forecasts`, `numbers` and `labelled` make new arrays on each call.
    """

    _table: Contents
    _features: dict[str, NDArray[numpy.float64] | Labelled] = field(default_factory=dict)
    _slow_forecasts: dict[int, Forecasts] = field(default_factory=dict)  # those that are converted cell by cell

    @cached_property
    def lines(self) -> NDArray[numpy.int64]:
        """The line on which each row starts."""
        return self._played(self._table.sheet.lines).astype(numpy.int64)

    def forecasts(self, forecaster: int) -> Forecasts:
        """Those of the forecaster at this position in `Table.forecasters`."""
        if self._table.given[forecaster].plain:
            return self._read_forecasts(forecaster)
        if forecaster not in self._slow_forecasts:
            self._slow_forecasts[forecaster] = self._read_forecasts(forecaster)
        is_given, units, floats = self._slow_forecasts[forecaster]
        return Forecasts(is_given.copy(), units.copy(), floats.copy())

    def _read_forecasts(self, forecaster: int) -> Forecasts:
        column = self._table.given[forecaster]
        shape = (column.size, len(self._table.outcomes))
        units, floats = (
            column.plain.probabilities()
            if column.plain
            else Probabilities(numpy.zeros(shape, numpy.int64), numpy.zeros(shape))
        )
        is_given, odd = numpy.ones(column.size, bool), _array(column.odd)
        is_given[odd], units[odd], floats[odd] = False, 0, 0
        others = numpy.arange(len(odd))
        if stored := column.odd_forecasts.codes():
            rest = numpy.column_stack(stored)
            is_on_grid = rest.min(axis=1) >= 0
            whole, others = numpy.column_stack([GRID - rest.sum(axis=1), rest])[is_on_grid], others[~is_on_grid]
            places = odd[is_on_grid]
            is_given[places], units[places], floats[places] = True, whole, whole / GRID
        for block in in_blocks(others.tolist()):
            read = {column.odd[i]: p for i, p in zip(block, column.odd_forecasts.at(block), strict=True) if p}
            if rows := list(read):
                is_given[rows] = True
                units[rows] = [list(map(_units, p)) for p in read.values()]
                floats[rows] = [list(map(_float, p)) for p in read.values()]
        if isinstance(column.codes, range) and isinstance(self._table.schedule.order, range):
            return Forecasts(is_given, units, floats)
        codes = self._played(column.codes)
        return Forecasts(is_given[codes], units.take(codes, axis=0), floats.take(codes, axis=0))

    @cached_property
    def outcomes(self) -> Outcomes:
        if (counts := self._table.counts) is not None:
            won = self._whole_numbers(counts.wins, BLANK)
            return Outcomes(numpy.where((won == BLANK) & (self.trials != 0), BLANK, 0).astype(numpy.int32), won.clip(0))
        values, codes = self._table.happened.values, self._played(self._table.happened.codes)
        positions = [BLANK if y is None else y if type(y) is int else PARTIAL for y in values]
        wins = [_units(to_grid(y)) if y and len(self._table.outcomes) == 2 else 0 for y in values]
        return Outcomes(numpy.array(positions, numpy.int32)[codes], numpy.array(wins, numpy.int64)[codes])

    @cached_property
    def trials(self) -> NDArray[numpy.int64] | None:
        """How many trials each row stands for. None without --count."""
        return None if self._table.counts is None else self._whole_numbers(self._table.counts.trials, 0)

    @cached_property
    def events(self) -> NDArray[numpy.int64] | None:
        """Each row's event, counted from 0. A row that names none is an event of its own. None without --event."""
        if (name := self._table.options.event) is None:
            return None
        labelled = self.labelled(name)
        is_missing = numpy.array([x == BLANK_GROUP or x in self._table.missing for x in labelled.labels])
        codes = (numpy.cumsum(~is_missing, dtype=numpy.int64) - 1)[labelled.codes]
        alone = numpy.flatnonzero(is_missing[labelled.codes])
        codes[alone] = numpy.count_nonzero(~is_missing) + numpy.arange(len(alone))
        return codes

    @property
    def column_names(self) -> list[str]:
        """Every column that can be asked for by its name, but for those of the outcome."""
        sheet, uses = self._table.sheet, Counter(self._table.sheet.header)
        usable = (name for position, name in enumerate(sheet.header) if position not in sheet.unusable)
        return [name for name in usable if uses[name] == 1 and name not in self._table.outcome_columns]

    def feature(self, name: str) -> NDArray[numpy.float64] | Labelled:
        """Numbers, with NaN where one is missing; or labels, if some cell is not a number."""
        if name not in self._features:
            numbers = self.numbers(name)
            self._features[name] = self._categories(name) if numbers is None else numbers
        return self._features[name]

    def _categories(self, name: str) -> Labelled:
        column = self.labelled(name)
        if len(column.labels) > MAX_GROUPS:
            word = next(x for x in column.labels if x != BLANK_GROUP and self._is_word(x))
            raise BadInput(
                f"--feature: column {quoted(name)} is past the limit of {MAX_GROUPS:,} labels. It is read as labels "
                f"because {quoted(word)} is not a number; if that stands for no value, see --missing"
            )
        return column

    def _is_word(self, text: str) -> bool:
        return text not in self._table.missing and number_if_any(text) is None

    def rounding_step(self, forecaster: int) -> int:
        """In units of 1/GRID: the step that --rounded-to gives, or else that the decimals show. 0: not rounded."""
        return rounding.step_of(self._table, forecaster, self._cells_in_use)

    def _cells_in_use(self, name: str) -> Iterator[str]:
        """Some may occur more than once."""
        cells = self._table.sheet.distinct([name])
        codes = numpy.flatnonzero(numpy.bincount(self._played(cells.codes)))
        for start in range(0, len(codes), BLOCK_ROWS):
            yield from map(str.strip, cells.as_read(codes[start : start + BLOCK_ROWS].tolist())[0])

    def column_formula(self, name: str) -> str:
        """The column, as --where names it."""
        return conditions.column_formula(self._table.sheet.title(name))

    def text_formula(self, label: str) -> str:
        return repr(label)

    def label_condition(self, name: str, label: str, is_equal: bool) -> str:
        """For --where: the rows that have, or lack, this one of the column's labels."""
        title, cells = self._table.sheet.title(name), set(self._cells_in_use(name))
        return conditions.label_condition(title, label, is_equal, cells, self._table.missing)

    def probability_formula(self, forecaster: int, outcome: int) -> str | None:
        """For --where: the forecaster's probability of this outcome, or its mean. None if there is no short formula."""
        return conditions.probability_formula(self._table, forecaster, outcome, self._cells_in_use)

    def time_condition(self, row: int, is_at_least: bool) -> str:
        """For --where: the rows whose time is at least, or before, that of the row at this place in play."""
        return conditions.time_condition(self._table, row, is_at_least)

    @cached_property
    def groups(self) -> list[Labelled]:
        """One for each `--group`, in their order. Only a table that is read for format 1 has BLANK codes."""
        return list(map(self._labelled, self._table.groups))

    @cached_property
    def batches(self) -> NDArray[numpy.int64]:
        """Each row's batch, counted from 0. The rows of a batch are all forecast before any is settled."""
        return self._counted(self._table.schedule.batch_sizes)

    @cached_property
    def times(self) -> NDArray[numpy.int64] | None:
        """Each row's time, counted from 0, also where rows that share one are settled one by one. None: no time."""
        return None if self._table.time_column is None else self._counted(self._table.schedule.time_sizes)

    @cached_property
    def moments(self) -> NDArray[numpy.float64] | None:
        """Each row's time as a number, by which it can be compared with the rows of another table. None: no time."""
        if (keys := self._table.schedule.time_keys) is None:
            return None
        values = keys.values if isinstance(keys.values, array) else [nearest_float(mpq(x)) for x in keys.values]
        return numpy.array(values, numpy.float64).take(self._played(keys.codes))

    def time_label(self, row: int) -> str | None:
        """The time of the row at this place in the order of play, as it is written. None if there is no time."""
        if self._table.time_column is None:
            return None
        return self._table.sheet.cell(
            self._table.schedule.order[row], self._table.sheet.position(self._table.time_column)
        ).strip()

    def numbers(self, name: str) -> NDArray[numpy.float64] | None:
        """Any column of the sheet, with NaN where a value is missing. None if some cell in use is not a number."""
        cells = self._table.sheet.distinct([name])
        codes = self._played(cells.codes)
        floats = numpy.full(len(cells), numpy.nan)
        words = fill_floats(floats, cells, numpy.bincount(codes, minlength=len(cells)) > 0, self._table.missing)
        return floats.take(codes) if next(words, None) is None else None

    def labelled(self, name: str) -> Labelled:
        """Any column of the sheet, read as a group column is: every text is a label, and an empty cell `(blank)`."""
        cells = self._table.sheet.distinct([name])
        return self._labelled(Coded([text or BLANK_GROUP for text in cells.trimmed()], cells.codes))

    def _labelled(self, column: Coded[str | None]) -> Labelled:
        codes = self._played(column.codes)
        occurring = {column.values[code] for code in numpy.flatnonzero(numpy.bincount(codes)).tolist()}
        labels = sorted(label for label in occurring if label is not None)
        code_of: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
        return Labelled(numpy.array([code_of.get(x, BLANK) for x in column.values], numpy.int32)[codes], labels)

    def _whole_numbers(self, column: Coded[int | None], absent: int) -> NDArray[numpy.int64]:
        values = numpy.array([absent if x is None else x for x in column.values], numpy.int64)
        return values.take(self._played(column.codes))

    def _played(self, by_row: Sequence[int]) -> NDArray[numpy.integer]:
        order = self._table.schedule.order
        return _array(by_row) if isinstance(order, range) else _array(by_row)[_array(order)]

    def _counted(self, sizes: Sequence[int] | None) -> NDArray[numpy.int64]:
        numbers = numpy.arange(len(self._table.schedule.order if sizes is None else sizes), dtype=numpy.int64)
        return numbers if sizes is None else numbers.repeat(_array(sizes))


def _array(numbers: Sequence[int]) -> NDArray[numpy.integer]:
    return numpy.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numpy.asarray(numbers)


def _units(value: Scaled) -> int:
    if value.denominator == 1:
        return int(value)
    return max(1, int(value.numerator // value.denominator))


def _float(value: Scaled) -> float:
    return (int(value.numerator) / (int(value.denominator) * GRID) or 5e-324) if value else 0.0
