"""The given forecasts of a table, and what had to be done to their numbers."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import compress
from statistics import fmean

from gmpy2 import mpq

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.tables.cells import varied_numbers
from verify.tables.entries import Entries
from verify.tables.forecast_reader import ForecastReader, OtherScale, Reading
from verify.tables.roles import ForecastPlace, Roles
from verify.tables.rows import Rows
from verify.tables.store import ForecastColumn

_NO_MISS = mpq(0)


class GivenForecasts:
    """Reads every forecaster's columns. Its figures count only the rows that are in use when they are asked for."""

    def __init__(self, rows: Rows, roles: Roles, reader: ForecastReader) -> None:
        self._rows, self._outcomes, self._reader = rows, roles.outcomes, reader
        self._misses: list[Rational] = []  # each row's worst; empty until one is needed
        self._clipped: list[int] = []  # the row of each clipped value
        self._margins: list[list[float | None]] = []  # for each forecaster, each row's; empty without odds
        self._other_scale: dict[str, dict[str, str]] = {}  # a lone column -> cells such as 70 -> their causes
        self._places = roles.forecasters
        self.columns = list(map(self._read, roles.forecasters))

    def _read(self, place: ForecastPlace) -> ForecastColumn:
        self._margins.append([])
        if place.lone_outcome is not None:
            return self._read_lone(place.columns[0], place.lone_outcome)
        rows, column = self._rows, ForecastColumn()
        misses = self._misses = self._misses or [_NO_MISS] * len(rows.sheet)
        places = cache(lambda: self._reader.places(self._cells(place.columns)))
        read = partial(self._from_columns, places) if place.columns[1:] else partial(self._from_cell, *place.columns)
        for block, readings in zip(rows.sheet.blocks, rows.blocks(place.columns, read), strict=True):
            column.extend([reading and reading.forecast for reading in readings])
            if self._reader.reads_odds:
                self._margins[-1] += [reading and reading.margin for reading in readings]
            for row, reading in compress(zip(block.rows, readings, strict=True), readings):
                if reading.miss > misses[row]:
                    misses[row] = reading.miss
                if reading.clipped:
                    self._clipped += [row] * reading.clipped
        return column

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

    def _read_lone(self, name: str, outcome: int) -> ForecastColumn:
        rows, column = self._rows, ForecastColumn()
        clipped: set[str] = set()
        other_scale = self._other_scale[name] = {}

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
        for values in rows.blocks([name], read, shortcut):
            column.extend_binary(values if outcome else [None if p is None else GRID - p for p in values])
        if clipped:
            self._clipped += [row for row, text in enumerate(self._cells([name])) if text in clipped]
        return column

    def _cells(self, names: Sequence[str]) -> Iterator[str]:
        sheet = self._rows.sheet
        for position in map(sheet.position, names):
            for block in sheet.blocks:
                yield from map(str.strip, sheet.cells(block, position))

    def require_probabilities(self) -> None:
        """Skipping the rows above 1 in a column of percentages would leave the rest to be misread."""
        rows = self._rows
        for place, column in zip(self._places, self.columns, strict=True):
            if not (causes := self._other_scale.get(name := place.columns[0])):
                continue
            large = [text for row, text in enumerate(self._cells([name])) if text in causes and row in rows.bad]
            fractions = sum(bool(p and all(p)) for p in compress(column.at(range(len(column))), rows.in_use))
            if len(large) > fractions or (len(large) >= 3 and 20 * len(large) >= fractions):
                raise BadInput(
                    f"column {quoted(name)}: {causes[large[0]]}. It has too many such cells to skip: {len(large):,}. "
                    "If the others really are probabilities, say so with --scale probability"
                )

    def rescaling(self) -> tuple[int, Rational]:
        """The number of rows that were rescaled, and the worst miss."""
        misses = list(filter(None, self._rows.used(self._misses)))
        return len(misses), max(misses, default=_NO_MISS)

    def clipped(self) -> int:
        return sum(self._rows.in_use[row] for row in self._clipped)

    def margins(self, names: Sequence[str]) -> dict[str, float]:
        """The mean margin of each forecaster who gave odds for every outcome."""
        used = ([margin for margin in self._rows.used(column) if margin is not None] for column in self._margins)
        return {name: fmean(margins) for name, margins in zip(names, used, strict=True) if margins}
