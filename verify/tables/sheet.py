"""Every cell of a table, held by column."""

from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import chain, islice, product

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_ROWS
from verify.kernel.errors import BadInput, quoted
from verify.tables.cells import folded, marks_shown, may_be_local, plain_number, plain_text
from verify.tables.columns import BLOCK_ROWS, Column, TextColumn, in_blocks, is_long

FIRST_LINE = 2  # of a source that has no lines, as if it were below a header
_SAMPLE_BLOCKS = 3


class GrowingColumn:
    """A column whose cells are still arriving. Once it is long, they are handed to polars a part at a time."""

    def __init__(self) -> None:
        self._held: Column | None = None
        self._recent: list[str] = []
        self._is_unicode = True

    def extend(self, cells: Iterable[str]) -> None:
        self._recent += cells
        if is_long(len(self._recent)):
            self._hand_over()

    def append(self, part: Column) -> None:
        """A part that polars holds already."""
        from verify.tables import series

        if self._held is None and self._recent and self._is_unicode:  # the first lines of a file are a poor sample
            self._recent += part.texts(range(first := min(len(part), 32 * BLOCK_ROWS)))
            part = series.without_first(part, first)
        self._hand_over()
        self._held = series.appended(self._held, part)

    def _hand_over(self) -> None:
        from verify.tables import series

        if not (self._recent and self._is_unicode):
            return
        if (part := series.of_texts(self._recent)) is None:
            self._held, self._recent, self._is_unicode = None, [*(self._held or ()), *self._recent], False
        else:
            self._held, self._recent = series.appended(self._held, part), []

    def whole(self) -> Column:
        if self._held is not None:
            self._hand_over()
        return TextColumn(self._recent) if self._held is None else self._held


def column_of(texts: Iterator[str]) -> Column:
    column = GrowingColumn()
    while block := list(islice(texts, BLOCK_ROWS)):
        column.extend(block)
    return column.whole()


class Sheet:
    """A table's header and cells, as they are written. Rows are numbered from 0, in the input's order."""

    def __init__(self, name: str, header: Iterable[str]) -> None:
        self.name, self.titles = name, [title.strip() for title in header]
        self.header = [title or f"column {number}" for number, title in enumerate(self.titles, 1)]
        self.is_text = False  # otherwise 1.234 is a float's spelling, whatever the other cells are like
        self.wide: dict[str, dict[str, str]] = {}  # a matrix's name -> its columns -> their own labels
        self.warnings: list[str] = []
        self.lines: Sequence[int] = range(0)  # where each row starts
        self.ragged: dict[int, int] = {}  # row -> its number of cells, where that is not the header's
        self.empty: list[int] = []  # rows of nothing but separators, and totals and notes
        self.periods: set[int] = set()  # columns of pandas' periods, such as 2024Q1
        self.scored: list[int] = []  # the columns that the options name for the outcome, then for forecasts
        self.unusable: dict[int, str] = {}  # column -> why it may not be used
        self._growing = [GrowingColumn() for _ in self.header]
        self._marks: dict[int, str | None] = {}

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def columns(self) -> list[Column]:
        """No row may be added once they are asked for."""
        return [column.whole() for column in self._growing]

    def add(self, lines: Sequence[int], columns: Iterable[Sequence[str]]) -> None:
        if lines:
            self._add_lines(lines)
            for column, cells in zip(self._growing, columns, strict=True):
                column.extend(cells)

    def add_parts(self, lines: range, parts: Sequence[Column]) -> None:
        """Rows that polars has read."""
        self._add_lines(lines)
        for column, part in zip(self._growing, parts, strict=True):
            column.append(part)

    def _add_lines(self, lines: Sequence[int]) -> None:
        """Lines that follow one another take no room."""
        require_row_count(size := len(self) + len(lines))
        first = self.lines[0] if self.lines else lines[0]
        if lines[-1] - first + 1 == size:
            self.lines = range(first, first + size)
        else:
            self.lines = self.lines if isinstance(self.lines, array) else array("I", self.lines)
            self.lines.extend(lines)

    def hold(self, size: int, columns: list[Column]) -> None:
        """All the rows of a source that has no lines."""
        require_row_count(size)
        self.lines, self.columns = range(FIRST_LINE, FIRST_LINE + size), columns

    def set_aside(self, position: int, cause: str) -> None:
        """A column whose cells are not its true values. Only its use is refused."""
        self.unusable[position] = cause
        self.warnings.append(f"Column {quoted(self.header[position])} is not read: {cause}.")

    def columns_named(self, names: Container[str]) -> list[int]:
        """The positions of the columns, or of the matrices' columns, that have these folded names."""
        parts = {title for matrix, titles in self.wide.items() if folded(matrix) in names for title in titles}
        return [position for position, title in enumerate(self.header) if title in parts or folded(title) in names]

    def add_records(self, lines: Sequence[int], records: Sequence[list[str]]) -> None:
        width = len(self.header)
        if set(map(len, records)) == {width} and all(map(any, records)):
            self.add(lines, zip(*records, strict=True))
            return
        kept = {line: row for line, row in zip(lines, records, strict=True) if len(row) == width or _is_filled(row)}
        for row, record in enumerate(kept.values(), len(self)):
            if len(record) > width or any(self.titles[len(record) :]):
                self.ragged[row] = len(record)
            elif width > 1 and not _is_filled(record):
                self.empty.append(row)
        self.add(list(kept), zip(*(_fitted(record, width) for record in kept.values()), strict=True))

    @cached_property
    def _exact_positions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for position, title in enumerate(self.header):
            found.setdefault(title, []).append(position)
        return found

    def _positions(self, name: str) -> list[int]:
        """Letter case and spacing matter only where they tell columns apart."""
        return self._exact_positions.get(name.strip()) or [
            position for position, title in enumerate(self.header) if folded(title) == folded(name)
        ]

    def has(self, name: str) -> bool:
        return bool(self._positions(name))

    def position(self, name: str) -> int:
        found = self._positions(name)
        if not found:
            nearest = get_close_matches(folded(name), titles := {folded(x): x for x in self.header}, 1)
            hint = fields.suggestion(titles[nearest[0]] if nearest else name, self.header)
            raise BadInput(f"there is no column {quoted(name)} in the header; {hint}")
        if found[1:]:
            raise BadInput(f"the header has several columns called {quoted(name)}; rename all but one")
        if found[0] in self.unusable:
            raise BadInput(f"column {quoted(name)}: {self.unusable[found[0]]}")
        return found[0]

    def title(self, name: str) -> str:
        """The header's own spelling."""
        return self.header[self.position(name)]

    def cell(self, row: int, position: int) -> str:
        """As it is written."""
        return self.columns[position].texts(range(row, row + 1))[0]

    def distinct(self, names: Sequence[str]) -> "DistinctCells":
        positions = list(map(self.position, names))
        first, *others = (self.columns[position] for position in positions)
        return DistinctCells(self, names, positions, *first.distinct(others))

    def cells(self, rows: Sequence[int], position: int) -> list[str]:
        """A block of a column as it is read."""
        return self.as_read(self.columns[position].texts(rows), position)

    def as_read(self, cells: list[str], position: int) -> list[str]:
        """Some cells of a column, with plain letters, and numbers with a decimal point."""
        text = "\n".join(cells)
        if not (may_be_local(text) or ("." in text and self.has_decimal_commas)):
            return cells
        mark_of = partial(self._decimal_mark, position)
        plain = {cell: plain_number(plain_text(cell), mark_of) for cell in set(cells)}
        return list(map(plain.__getitem__, cells))

    def _decimal_mark(self, position: int, cell: str) -> str | None:
        """For a cell such as 1,234: the one mark that its column shows, or else that the table shows."""
        if not (self.is_text or "," in cell):
            return "."
        if position not in self._marks:
            cells = self.columns[position].distinct().columns[0]
            marks = marks_shown(cells) or self._marks_shown
            self._marks[position] = min(marks) if len(marks) == 1 else None
        return self._marks[position]

    @cached_property
    def _marks_shown(self) -> set[str]:
        return marks_shown(chain.from_iterable(self._sampled_with(".,")))

    @cached_property
    def has_decimal_commas(self) -> bool:
        return self.is_text and "," in marks_shown(chain.from_iterable(self._sampled_with(",")))

    def _sampled_with(self, marks: str) -> Iterator[set[str]]:
        for block, position in product(self._sample_blocks(), range(len(self.header))):
            cells = self.columns[position].texts(block)
            if any(map("".join(cells).__contains__, marks)):
                yield set(cells)

    def _sample_blocks(self) -> list[range]:
        last = (len(self) - 1) // BLOCK_ROWS
        numbers = sorted({last * step // (_SAMPLE_BLOCKS - 1) for step in range(_SAMPLE_BLOCKS)})
        return [range(len(self))[number * BLOCK_ROWS :][:BLOCK_ROWS] for number in numbers]

    def sample(self, position: int) -> Iterator[str]:
        """Cells from the start, the middle and the end of a column, as they are written."""
        for block in self._sample_blocks():
            yield from map(str.strip, self.columns[position].texts(block))


@dataclass(frozen=True, repr=False, eq=False)
class DistinctCells:
    """The different rows of some named columns of a sheet. Each has a code, and is read once."""

    sheet: Sheet
    names: Sequence[str]
    positions: Sequence[int]
    columns: Sequence[Column]  # with an entry for each code
    codes: Sequence[int]  # for each row of the sheet

    def __len__(self) -> int:
        return len(self.columns[0])

    def as_read(self, codes: Sequence[int]) -> list[list[str]]:
        """A block of each column."""
        return [self.sheet.as_read(x.texts(codes), i) for x, i in zip(self.columns, self.positions, strict=True)]

    def trimmed(self) -> Iterator[str]:
        """Every cell as it is read. Those of a single column are in the order of their codes."""
        for block in in_blocks(range(len(self))):
            yield from map(str.strip, chain.from_iterable(self.as_read(block)))


def _is_filled(record: list[str]) -> bool:
    return any(map(str.strip, record))


def _fitted(record: list[str], width: int) -> list[str]:
    """Surplus cells stay in the last column, so that forecasts.csv loses none."""
    return [*record, *[""] * width][: width - 1] + [",".join(record[width - 1 :])]  # noqa: RUF005


def is_past_limit(rows: int) -> bool:
    return rows > MAX_ROWS


def require_row_count(count: int) -> None:
    if is_past_limit(count):
        raise BadInput(f"it is past the limit of {MAX_ROWS:,} rows; split it")
