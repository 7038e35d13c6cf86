"""The given forecasts of a table, and what had to be done to their numbers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import compress
from statistics import fmean
from typing import TypeVar

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.tables.cells import varied_numbers
from verify.tables.columns import PlainForecasts, in_blocks, picked, rows_with
from verify.tables.entries import Entries
from verify.tables.forecast_reader import ForecastReader, OtherScale, Reading
from verify.tables.roles import ForecastPlace, Roles
from verify.tables.rows import Rows
from verify.tables.sheet import DistinctCells
from verify.tables.store import ForecastColumn

_NO_MISS = mpq(0)
Figure = TypeVar("Figure", int, float)


@dataclass(repr=False, eq=False)
class GivenColumn:
    """One forecaster's different forecasts, by code. Each is plain, or else odd and read by the forecast reader."""

    size: int
    codes: Sequence[int]  # for each row of the sheet
    plain: PlainForecasts | None
    odd: Sequence[int]
    place: ForecastPlace
    odd_forecasts: ForecastColumn = field(default_factory=ForecastColumn)
    # Of the odd forecasts, by code:
    misses: dict[int, Rational] = field(default_factory=dict)
    clipped: dict[int, int] = field(default_factory=dict)
    margins: dict[int, float] = field(default_factory=dict)
    other_scale: dict[int, str] = field(default_factory=dict)  # why a cell such as 70 was refused

    def at(self, rows: Sequence[int]) -> Iterator[Forecast | None]:
        """The exact forecasts of these rows of the sheet."""
        return self._exact.at(rows if isinstance(self.codes, range) else picked(self.codes, rows))

    @cached_property
    def _exact(self) -> ForecastColumn:
        """Plain forecasts become Python's numbers only for those who play row by row."""
        if self.plain is None:
            return self.odd_forecasts
        column, odd = ForecastColumn(), self.odd_forecasts.at(range(len(self.odd)))
        for block in in_blocks(range(self.size)):
            column.extend([p or next(odd) for p in self.plain.forecasts(range(block[0], block[-1] + 1))])
        return column

    def missed(self) -> bytes:
        """For each row of the sheet, whether its forecast was rescaled."""
        missed = self.plain.missed() if self.plain else bytearray(self.size)
        for code in self.misses:
            missed[code] = True
        return bytes(picked(missed, self.codes)) if 1 in missed else b""

    def worst_miss(self, in_use: bytearray) -> Rational:
        if not isinstance(self.codes, range):
            used, in_use = set(compress(self.codes, in_use)), bytearray(self.size)
            for code in used:
                in_use[code] = True
        worst = self.plain.worst_miss(in_use) if self.plain else _NO_MISS
        return max([worst, *(miss for code, miss in self.misses.items() if in_use[code])])


class GivenForecasts:
    """Reads every forecaster's columns. Its figures count only the rows that are in use when they are asked for."""

    def __init__(self, rows: Rows, roles: Roles, reader: ForecastReader) -> None:
        self._rows, self._outcomes, self._reader = rows, roles.outcomes, reader
        self._places = roles.forecasters
        self.columns = list(map(self._read, roles.forecasters))

    def _read(self, place: ForecastPlace) -> GivenColumn:
        cells, plain = self._rows.sheet.distinct(place.columns), None
        if self._reader.reads_plain_numbers:
            first, *others = cells.columns
            plain = first.plain_forecasts(others, place.lone_outcome, self._rows.missing.numbers)
        column = GivenColumn(len(cells), cells.codes, plain, plain.odd if plain else range(len(cells)), place)
        if place.lone_outcome is None:
            self._read_whole(cells, column)
        else:
            self._read_lone(cells, column, place.lone_outcome)
        return column

    def _read_whole(self, cells: DistinctCells, column: GivenColumn) -> None:
        places = cache(lambda: self._reader.places(cells.trimmed()))
        read = partial(self._from_columns, places) if cells.names[1:] else partial(self._from_cell, *cells.names)
        for codes, readings in self._rows.blocks(cells, column.odd, read):
            column.odd_forecasts.extend([reading and reading.forecast for reading in readings])
            for code, reading in compress(zip(codes, readings, strict=True), readings):
                if reading.miss:
                    column.misses[code] = reading.miss
                if reading.clipped:
                    column.clipped[code] = reading.clipped
                if reading.margin is not None:
                    column.margins[code] = reading.margin

    def _from_columns(self, places: Callable[[], int], *texts: str) -> Reading | None:
        absent = sum([text in self._rows.missing for text in texts])
        if 0 < absent < len(texts):
            raise BadInput("some of the probabilities are missing; give all or none")
        return None if absent else self._reader.each(texts, places)

    def _from_cell(self, column: str, text: str) -> Reading | None:
        if text in self._rows.missing:
            return None
        entries = Entries.in_cell(text)
        if entries.labels is None and len(entries.texts) == 1:
            entries = Entries(entries.texts, (column,))
        return entries.read(self._outcomes, self._reader)

    def _read_lone(self, cells: DistinctCells, column: GivenColumn, outcome: int) -> None:
        rows = self._rows
        clipped: set[str] = set()
        other_scale: dict[str, str] = {}

        def read(text: str) -> Scaled | None:
            if text in rows.missing:
                return None
            try:
                reading = self._reader.lone(text)
            except OtherScale as error:
                other_scale[text] = str(error)
                raise
            if reading.clipped:
                clipped.add(text)
            return reading.forecast[1]

        shortcut = partial(varied_numbers, 0, GRID, rows.missing) if self._reader.reads_plain_numbers else None
        for codes, values in rows.blocks(cells, column.odd, read, shortcut):
            column.odd_forecasts.extend_binary(values if outcome else [p if p is None else GRID - p for p in values])
            if clipped or other_scale:
                texts = dict(zip(codes, map(str.strip, cells.as_read(codes)[0]), strict=True))
                column.clipped |= {code: 1 for code, text in texts.items() if text in clipped}
                column.other_scale |= {code: other_scale[x] for code, x in texts.items() if x in other_scale}

    def require_probabilities(self) -> None:
        """Skipping the rows above 1 in a column of percentages would leave the rest to be misread."""
        rows = self._rows
        for place, column in zip(self._places, self.columns, strict=True):
            if not (large := [row for row in rows_with(column.codes, column.other_scale) if row in rows.bad]):
                continue
            fractions = sum(bool(p and all(p)) for p in rows.used(column.at(range(len(rows.sheet)))))
            if len(large) > fractions or (len(large) >= 3 and 20 * len(large) >= fractions):
                raise BadInput(
                    f"{rows.place(large[0], place.columns[:1])}: {column.other_scale[column.codes[large[0]]]}. "
                    f"It has too many such cells to skip: {len(large):,}. "
                    "If the others really are probabilities, say so with --scale probability"
                )

    def rescaling(self) -> tuple[int, Rational]:
        """The number of rows that were rescaled, and the worst miss."""
        in_use, missed, worst = self._rows.in_use, 0, _NO_MISS
        for column in self.columns:
            if marks := column.missed():
                missed |= int.from_bytes(marks)  # one bit for each row, so that all are combined at once
                worst = max(worst, column.worst_miss(in_use))
        return (missed & int.from_bytes(in_use)).bit_count(), worst

    def clipped(self) -> int:
        return sum(sum(self._in_use(column, column.clipped)) for column in self.columns)

    def margins(self, names: Sequence[str]) -> dict[str, float]:
        """The mean margin of each forecaster who gave odds for every outcome."""
        used = (self._in_use(column, column.margins) for column in self.columns)
        return {name: fmean(margins) for name, margins in zip(names, used, strict=True) if margins}

    def _in_use(self, column: GivenColumn, by_code: dict[int, Figure]) -> list[Figure]:
        """The figure of each row in use that has one."""
        return [by_code[column.codes[row]] for row in rows_with(column.codes, by_code) if self._rows.in_use[row]]
