"""Reading columns of a sheet, while keeping track of which rows are in use and which are bad."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, TypeAlias, TypeVar

from verify.kernel.errors import BadInput, quoted
from verify.tables.cells import Missing
from verify.tables.columns import Coded, in_blocks, rows_with
from verify.tables.sheet import DistinctCells, Sheet

T = TypeVar("T")
_MAX_REMEMBERED = 20_000
_MAX_BAD_ROWS = 1_000  # enough to describe a table that will be refused anyway
_MAX_KINDS, _MAX_LINES = 5, 5
# The cells and numbers that a cause quotes after naming its columns. Causes of one kind differ only in these.
_PARTICULARS = re.compile(r"""(^columns? .*?['"]: )|'[^']*'|"[^"]*"|\d[\d.,e+-]*""")
# Reads a block of one column at once, or declines with None.
Shortcut: TypeAlias = Callable[[Sequence[str]], list[Any] | None]


class NoRows(BadInput):
    """The options leave no row to play."""


class CellReader(dict[Any, Any]):
    """Applies `read` to the trimmed cells of some columns, once per distinct value. Bad ones give None."""

    def __init__(self, read: Callable[..., Any]) -> None:
        self.read = read
        self.causes: dict[Any, str] = {}

    def __missing__(self, key: str | tuple[str, ...]) -> Any:
        try:
            value = self.read(key.strip()) if isinstance(key, str) else self.read(*map(str.strip, key))
        except BadInput as error:
            value, self.causes[key] = None, str(error)
        self[key] = value
        return value

    def block(self, codes: Sequence[int], columns: Sequence[list[str]]) -> tuple[list[Any], dict[int, str]]:
        """The values, and the cause for each code that has none."""
        if len(self) > _MAX_REMEMBERED:
            self.clear()
            self.causes.clear()
        keys = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        values = list(map(self.__getitem__, keys))
        if not self.causes or self.causes.keys().isdisjoint(keys):
            return values, {}
        pairs = zip(codes, keys, strict=True)
        return values, {code: self.causes[key] for code, key in pairs if key in self.causes}


class Rows:
    """The rows of a sheet: which are in use, and why others are bad."""

    def __init__(self, sheet: Sheet, missing: Missing, skips_bad_rows: bool) -> None:
        self.sheet, self.missing, self.skips_bad_rows = sheet, missing, skips_bad_rows
        self.in_use = bytearray(b"\1") * len(sheet)
        self.bad: dict[int, str] = {}
        self.warnings = list(sheet.warnings)
        for row in sheet.empty:
            self.in_use[row] = False
        for row, count in sheet.ragged.items():
            cells = "1 cell" if count == 1 else f"{count:,} cells"
            self.reject(row, f"it has {cells}, but the header has {len(sheet.header):,}")

    def reject(self, row: int, cause: str) -> None:
        """A row that is already left out cannot be bad."""
        if self.in_use[row]:
            self.in_use[row], self.bad[row] = False, cause
            if len(self.bad) >= _MAX_BAD_ROWS and not self.skips_bad_rows:
                raise self._refusal("at least ")

    def blocks(
        self, cells: DistinctCells, codes: Sequence[int], read: Callable[..., Any], shortcut: Shortcut | None = None
    ) -> Iterator[tuple[Sequence[int], list[Any]]]:
        """Blocks of these codes, each with `read` of its cells. Its BadInput makes the rows with that code bad."""
        reader, causes, patience = CellReader(read), dict[int, str](), _MAX_BAD_ROWS
        for block in in_blocks(codes):
            columns = cells.as_read(block)
            sooner = shortcut and shortcut(columns[0])
            values, found = (sooner, {}) if sooner else reader.block(block, columns)
            causes |= found
            if len(causes) >= patience:  # a table that will be refused is not read to its end
                self._reject_all(cells, causes)
                causes, patience = {}, 8 * patience
            yield block, values
        self._reject_all(cells, causes)

    def _reject_all(self, cells: DistinctCells, causes: dict[int, str]) -> None:
        for row in rows_with(cells.codes, causes):
            if self.in_use[row]:
                self.reject(row, f"{self.place(row, cells.names)}: {causes[cells.codes[row]]}")

    def place(self, row: int, columns: Sequence[str]) -> str:
        """What a message calls these cells of a row."""
        return f"column{'s' * (len(columns) > 1)} {', '.join(map(quoted, columns))}"

    def values(self, names: Sequence[str], read: Callable[..., T], shortcut: Shortcut | None = None) -> Coded[T | None]:
        """`read` of these columns' cells, for every row of the sheet. A bad row has None."""
        cells = self.sheet.distinct(names)
        blocks = self.blocks(cells, range(len(cells)), read, shortcut)
        return Coded(list(chain.from_iterable(values for _, values in blocks)), cells.codes)

    def used(self, column: Iterable[T]) -> Iterator[T]:
        return compress(column, self.in_use)

    def skipped(self) -> list[dict[str, Any]]:
        """The bad rows, if they may be left out and leave something to play."""
        if self.bad and not (self.skips_bad_rows and any(self.in_use)):
            raise self._refusal()
        return self.bad_lines()

    def bad_lines(self) -> list[dict[str, Any]]:
        return [{"line": self.sheet.lines[row], "cause": self.bad[row]} for row in sorted(self.bad)]

    def _refusal(self, qualifier: str = "") -> BadInput:
        by_kind: dict[str, list[int]] = {}
        for row in sorted(self.bad):
            by_kind.setdefault(_PARTICULARS.sub(r"\1", self.bad[row]), []).append(row)
        kinds = list(by_kind.values())
        entries = list(map(self._describe, kinds[:_MAX_KINDS]))
        if others := sorted(chain.from_iterable(kinds[_MAX_KINDS:])):
            entries.append(f"also {self.line_list(others)}")
        count = "1 bad row" if len(self.bad) == 1 else f"{qualifier}{len(self.bad):,} bad rows"
        remedy = "Correct the table or the options, or leave such rows out with --skip-bad-rows."
        ending = "No row is left to play." if self.skips_bad_rows else remedy
        return (NoRows if self.skips_bad_rows else BadInput)("\n  ".join([count, *entries]) + "\n" + ending)

    def _describe(self, rows: list[int]) -> str:
        """Bad rows of one kind, with the first as the example."""
        cause = self.bad[rows[0]]
        if all(self.bad[row] == cause for row in rows):
            return f"{self.line_list(rows)}: {cause}"
        return f"{self.line_list(rows[:1])}: {cause}\n    likewise {self.line_list(rows[1:])}"

    def line_list(self, rows: list[int]) -> str:
        shown = ", ".join(f"line {self.sheet.lines[row]}" for row in rows[:_MAX_LINES])
        return shown if len(rows) <= _MAX_LINES else f"{shown} and {len(rows) - _MAX_LINES:,} more"
