"""The text of every cell of a table, held compactly by column."""

import zlib
from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import chain, islice, product

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_ROWS
from verify.kernel.errors import BadInput, quoted
from verify.tables import numerals
from verify.tables.cells import folded, plain_text

# Fewer rows than the allocations that wake the garbage collector.
BLOCK_ROWS = 500
_SAMPLE_BLOCKS = 3
_PLAIN_CHARACTERS = 2**27  # past so many, room matters more than time


class Block:
    """Consecutive rows. Each column is one string, which takes a tenth of the room of its cells."""

    def __init__(self, start: int, size: int, columns: Iterable[Sequence[str]]) -> None:
        self.rows = range(start, start + size)
        self._columns: list[Sequence[str] | bytes] = [_joined(cells) for cells in columns]
        self.characters = sum(map(len, self._columns))

    def compress(self) -> None:
        self._columns = [
            zlib.compress(held.encode(errors="surrogatepass"), 1) if isinstance(held, str) else held
            for held in self._columns
        ]

    def _held(self, position: int) -> Sequence[str]:
        held = self._columns[position]
        return zlib.decompress(held).decode(errors="surrogatepass") if isinstance(held, bytes) else held

    def column(self, position: int) -> Sequence[str]:
        held = self._held(position)
        return held.split("\n") if isinstance(held, str) else held

    def text(self, position: int) -> str:
        held = self._held(position)
        return held if isinstance(held, str) else "\n".join(held)


def _joined(cells: Sequence[str]) -> Sequence[str]:
    text = "\n".join(cells)
    return text if text.count("\n") == len(cells) - 1 else cells


class Sheet:
    """Rows are numbered from 0, in the input's order."""

    def __init__(self, name: str, header: Iterable[str]) -> None:
        self.name, self.titles = name, [title.strip() for title in header]
        self.header = [title or f"column {number}" for number, title in enumerate(self.titles, 1)]
        self.is_text = False  # otherwise 1.234 is a float's spelling, whatever the other cells are like
        self.wide: dict[str, dict[str, str]] = {}  # a matrix's name -> its columns -> their own labels
        self.warnings: list[str] = []
        self.blocks: list[Block] = []
        self.lines = array("I")  # where each row starts
        self.ragged: dict[int, int] = {}  # row -> its number of cells, where that is not the header's
        self.empty: list[int] = []  # rows of nothing but separators, and totals and notes
        self.periods: set[int] = set()  # columns of pandas' periods, such as 2024Q1
        self.scored: list[int] = []  # the columns that the options name for the outcome, then for forecasts
        self.unusable: dict[int, str] = {}  # column -> why it may not be used
        self._characters = 0
        self._marks: dict[int, str | None] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def add(self, lines: Sequence[int], columns: Iterable[Sequence[str]]) -> None:
        require_row_count(len(self) + len(lines))
        if lines:
            self.blocks.append(block := Block(len(self), len(lines), columns))
            self.lines.fromlist(list(lines))
            self._characters += block.characters
            if self._characters > _PLAIN_CHARACTERS:
                block.compress()

    def add_columns(self, size: int, columns: Sequence[Iterator[str]]) -> None:
        """Rows of a source that has no lines. The first of all is line 2, as if below a header."""
        lines = range(len(self) + 2, len(self) + 2 + size)
        for start in range(0, size, BLOCK_ROWS):
            self.add(lines[start : start + BLOCK_ROWS], [list(islice(cells, BLOCK_ROWS)) for cells in columns])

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

    def _positions(self, name: str) -> list[int]:
        """Letter case and spacing matter only where they tell columns apart."""
        exact = [position for position, title in enumerate(self.header) if title == name.strip()]
        return exact or [position for position, title in enumerate(self.header) if folded(title) == folded(name)]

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
        block = next(block for block in self.blocks if row in block.rows)
        return block.column(position)[row - block.rows.start]

    def cells(self, block: Block, position: int) -> Sequence[str]:
        """A block's column as it is read: with plain letters, and numbers with a decimal point."""
        cells, text = block.column(position), block.text(position)
        if not (numerals.may_be_local(text) or ("." in text and self._has_decimal_commas)):
            return cells
        mark_of = partial(self._decimal_mark, position)
        plain = {cell: numerals.plain(plain_text(cell), mark_of) for cell in set(cells)}
        return list(map(plain.__getitem__, cells))

    def _decimal_mark(self, position: int, cell: str) -> str | None:
        """For a cell such as 1,234: the one mark that its column shows, or else that the table shows."""
        if not (self.is_text or "," in cell):
            return "."
        if position not in self._marks:
            cells = chain.from_iterable(set(block.column(position)) for block in self.blocks)
            marks = numerals.marks_shown(cells) or self._marks_shown
            self._marks[position] = min(marks) if len(marks) == 1 else None
        return self._marks[position]

    @cached_property
    def _marks_shown(self) -> set[str]:
        return numerals.marks_shown(chain.from_iterable(self._sampled_with(".,")))

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return self.is_text and "," in numerals.marks_shown(chain.from_iterable(self._sampled_with(",")))

    def _sampled_with(self, marks: str) -> Iterator[set[str]]:
        for block, position in product(self._sample_blocks(), range(len(self.header))):
            if any(mark in block.text(position) for mark in marks):
                yield set(block.column(position))

    def _sample_blocks(self) -> list[Block]:
        last = len(self.blocks) - 1
        return [self.blocks[i] for i in sorted({last * step // (_SAMPLE_BLOCKS - 1) for step in range(_SAMPLE_BLOCKS)})]

    def sample(self, position: int) -> Iterator[str]:
        """Cells from the start, the middle and the end of a column, as they are written."""
        for block in self._sample_blocks():
            yield from map(str.strip, block.column(position))


def _is_filled(record: list[str]) -> bool:
    return any(map(str.strip, record))


def _fitted(record: list[str], width: int) -> list[str]:
    """Surplus cells stay in the last column, so that forecasts.csv loses none."""
    return [*record, *[""] * width][: width - 1] + [",".join(record[width - 1 :])]  # noqa: RUF005


def require_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise BadInput(f"it is past the limit of {MAX_ROWS:,} rows; split it")
