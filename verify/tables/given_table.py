"""What a table was to the Python caller who gave it, so that answers can name its rows as the caller does."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from verify.tables.sheet import FIRST_LINE, Sheet


@dataclass
class GivenTable:
    """As it starts, it stands for a file, or for no table at all."""

    titles: list[str] = field(default_factory=list)
    rows_in_memory: int = 0
    index: Any = None  # pandas', if the rows have one
    is_polars: bool = False

    def position(self, line: int) -> int | None:
        """Of the row that has this line in keys and certificates. None if it is no row in memory."""
        return line - FIRST_LINE if 0 <= line - FIRST_LINE < self.rows_in_memory else None

    def label(self, position: int) -> object:
        return position if self.index is None else self.index[position : position + 1].tolist()[0]


_current: ContextVar[GivenTable | None] = ContextVar("given", default=None)


@contextmanager
def noting_table() -> Iterator[GivenTable]:
    """It is filled in when a table is read inside."""
    token = _current.set(given := GivenTable())
    try:
        yield given
    finally:
        _current.reset(token)


def note_table(source: Any, sheet: Sheet, outcome: str | None) -> None:
    """Columns that keywords add are read before their table, which so has the last word on the rows."""
    if (given := _current.get()) is None:
        return
    given.titles += [title for title in [*sheet.header, *sheet.wide] if title not in given.titles]
    if isinstance(source, str | os.PathLike | Sheet):
        return
    # Columns that stand alone were lined up with the outcome, or else with the first that has an index.
    parts: list[Any] = [source.get(outcome), *source.values()] if isinstance(source, Mapping) else [source]
    given.rows_in_memory = len(sheet)
    given.index = next((part.index for part in parts if hasattr(type(part), "iloc")), None)
    given.is_polars = given.index is None and any(type(part).__module__.startswith("polars.") for part in parts)
