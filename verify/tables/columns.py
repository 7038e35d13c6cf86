"""Columns of cells, and columns of what is read from them.

A short table's cells are Python's strings, since importing polars takes longer than reading them. A long table's are
held by polars, in `series.py`. The rules for reading a cell know nothing of that difference.
"""

import os
import sys
from abc import ABC, abstractmethod
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import Rational

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

T = TypeVar("T")
# Fewer rows than the allocations that wake the garbage collector.
BLOCK_ROWS = 500
_LONG_ROWS = 50_000
_NARROW_COLUMNS = 20
_BYTES_PER_THREAD = 2**30


def is_long(rows: int, width: int = 1) -> bool:
    """Whether so many rows, of so many columns, repay importing polars and NumPy."""
    return rows * max(1, width // _NARROW_COLUMNS) >= _LONG_ROWS and _polars_can_start()


def _polars_can_start() -> bool:
    """Its threads alone can fill a cap on address space, unless they are limited, as our command limits them."""
    if sys.platform != "linux" or "POLARS_MAX_THREADS" in os.environ:
        return True
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return cap == resource.RLIM_INFINITY or cap >= _BYTES_PER_THREAD * (os.cpu_count() or 1)


def in_blocks(rows: Sequence[int]) -> Iterator[Sequence[int]]:
    return (rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS))


def picked(column: Sequence[T], rows: Iterable[int]) -> Iterable[T]:
    """The entries at these places."""
    return column if rows == range(len(column)) else map(column.__getitem__, rows)


@dataclass(frozen=True)
class Coded(Generic[T]):
    """A value for each row, which is `values[codes[row]]`. Every code occurs, and equal values may have several."""

    values: Sequence[T]
    codes: Sequence[int]

    def __getitem__(self, row: int) -> T:
        return self.values[self.codes[row]]

    def __iter__(self) -> Iterator[T]:
        return iter(picked(self.values, self.codes))

    def at(self, rows: Sequence[int]) -> Iterator[T]:
        return map(self.values.__getitem__, picked(self.codes, rows))

    def occurring(self, in_use: bytearray) -> set[T]:
        """The values of the rows in use."""
        if 0 not in in_use:
            return set(self.values)
        return set(map(self.values.__getitem__, set(compress(self.codes, in_use))))


def rows_with(codes: Sequence[int], wanted: Collection[int]) -> Iterator[int]:
    """The rows that have one of these codes, in order."""
    if not wanted or isinstance(codes, range):
        return iter(sorted(wanted))
    return compress(count(), map(wanted.__contains__, codes))


class PlainValues(NamedTuple):
    """The cells that polars has parsed, in eight bytes each."""

    values: "array[int]"  # one for each cell; an odd cell's means nothing
    odd: Sequence[int]  # the cells that are left to the readers


class Probabilities(NamedTuple):
    """Forecasts as two matrices, each with a row for every forecast and a column for every outcome."""

    units: "NDArray[numpy.int64]"
    floats: "NDArray[numpy.float64]"


class PlainForecasts(Protocol):
    """The rows of some columns that are forecasts as they stand, or once they are divided by their sum."""

    odd: Sequence[int]  # the other rows, which are left to the forecast reader

    def forecasts(self, rows: range) -> list[Forecast | None]:
        """Exact. None for an odd row."""

    def probabilities(self) -> Probabilities:
        """Those of an odd row mean nothing."""

    def missed(self) -> bytearray:
        """For each row, whether it is plain and its sum is not 1."""

    def worst_miss(self, in_use: bytearray) -> Rational: ...


class Distinct(NamedTuple):
    """The different rows of some columns, in order of first appearance, and which of them each row is."""

    columns: "list[Column]"
    codes: Sequence[int]


class Column(ABC):
    """The cells of one column. Each `plain_` method may decline with None, and then every cell is odd."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def texts(self, rows: Sequence[int]) -> list[str]:
        """As they are written."""

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self.texts, in_blocks(range(len(self)))))

    def gathered(self, rows: "NDArray[numpy.int64]") -> "Column":
        """The cells of these rows, with an empty one for -1."""
        cells = iter(self.texts(rows[rows >= 0].tolist()))
        return TextColumn([next(cells) if row >= 0 else "" for row in rows.tolist()])

    def holds_any(self, characters: str) -> bool:
        texts = map("".join, map(self.texts, in_blocks(range(len(self)))))
        return any(character in text for text in texts for character in characters)

    def distinct(self, others: Sequence["Column"] = ()) -> Distinct:
        """Of this column and the others, side by side."""
        keys = list(zip(self, *others, strict=True) if others else self)
        code_of = dict(zip(dict.fromkeys(keys), count()))
        columns = zip(*code_of, strict=True) if others else [code_of]
        codes = range(len(keys)) if len(code_of) == len(keys) else array("i", map(code_of.__getitem__, keys))
        return Distinct([TextColumn(list(map(str, cells))) for cells in columns], codes)

    def plain_forecasts(
        self, others: Sequence["Column"], lone_outcome: int | None, missing: Collection[Rational]
    ) -> PlainForecasts | None:
        """From this column alone, or with the others as one column for each outcome."""
        return None

    def plain_times(self, is_zoned: bool) -> PlainValues | None:
        """ISO dates and timestamps, as microseconds since 1970."""
        return None

    def plain_counts(self) -> PlainValues | None:
        """Whole numbers."""
        return None

    def plain_floats(self) -> "NDArray[numpy.float64] | None":
        """NaN for an odd cell."""
        return None


class TextColumn(Column):
    """Cells as Python's strings."""

    def __init__(self, cells: list[str]) -> None:
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    def texts(self, rows: Sequence[int]) -> list[str]:
        return self._cells[rows.start : rows.stop] if isinstance(rows, range) else list(picked(self._cells, rows))
