"""Forecasts held in eight bytes a probability, where a tuple would take over a hundred a row."""

from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat, tee
from typing import Any

from gmpy2 import mpq

from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import GRID, Scaled
from verify.tables.columns import BLOCK_ROWS, picked

_ABSENT = ~0


class _Probabilities:
    """A code is a probability on the grid, or ~i for the i-th of the others."""

    def __init__(self, absent: int) -> None:
        self.codes = array("q", [_ABSENT]) * absent
        self.others: list[Scaled | None] = [None]
        self.is_plain = not absent

    def extend(self, values: list[Any]) -> None:
        try:
            self.codes.fromlist(values)
        except TypeError:
            self.codes.fromlist([p if type(p) is int else self._code(p) for p in values])
            self.is_plain = False

    def _code(self, value: Scaled | None) -> int:
        if value is None:
            return _ABSENT
        self.others.append(value)
        return ~(len(self.others) - 1)

    def at(self, rows: Iterable[int]) -> Iterable[Any]:
        codes, others = picked(self.codes, rows), self.others
        return codes if self.is_plain else (code if code >= 0 else others[~code] for code in codes)

    def scattered(self, rows: Sequence[int], size: int) -> "_Probabilities":
        moved = _Probabilities(size)
        moved.others, moved.is_plain = self.others, self.is_plain and len(self.codes) == size
        deque(map(moved.codes.__setitem__, rows, self.codes), maxlen=0)
        return moved


class ForecastColumn:
    """A forecast or None for each row. The first outcome's probability is what the others leave."""

    def __init__(self) -> None:
        self._size = 0
        self._columns: list[_Probabilities] = []

    def __len__(self) -> int:
        return self._size

    def extend(self, forecasts: Sequence[Forecast | None]) -> None:
        width = len(next(filter(None, forecasts), ())) or len(self._columns) + 1
        self._extend(len(forecasts), [[p and p[i] for p in forecasts] for i in range(1, width)])

    def extend_binary(self, probabilities: list[Scaled | None]) -> None:
        """Forecasts of two outcomes, each given as the probability of the second."""
        self._extend(len(probabilities), [probabilities])

    def codes(self) -> list["array[int]"]:
        """For each outcome but the first, its probabilities in units of 1/GRID; below 0 if absent or off the grid."""
        return [column.codes for column in self._columns]

    def _extend(self, count: int, columns: list[list[Any]]) -> None:
        self._columns = self._columns or [_Probabilities(self._size) for _ in columns]
        for column, values in zip(self._columns, columns, strict=True):
            column.extend(values)
        self._size += count

    def at(self, rows: Iterable[int]) -> Iterator[Forecast | None]:
        if not self._columns:
            return (None for _ in rows)
        copies = tee(rows, len(self._columns)) if isinstance(rows, Iterator) else repeat(rows)
        columns = list(map(_Probabilities.at, self._columns, copies))
        if len(columns) == 1:
            return (None if p is None else (GRID - p, p) for p in columns[0])
        return map(_completed, zip(*columns, strict=True))

    def scattered(self, rows: Sequence[int], size: int) -> Iterator[Forecast | None]:
        """`size` entries, with the i-th forecast at rows[i] and None elsewhere."""
        if isinstance(rows, range) and self._size == size:
            return self.at(rows)
        moved = ForecastColumn()
        moved._columns = [column.scattered(rows, size) for column in self._columns]
        return moved.at(range(size))


def _completed(rest: tuple[Any, ...]) -> Forecast | None:
    if rest[0] is None:
        return None
    first = GRID - sum(rest)
    return (int(first) if type(first) is mpq and first.denominator == 1 else first, *rest)


class PlayedForecasts:
    """One entry for each row, in order of play. None: the row sat out."""

    def __init__(self) -> None:
        self._recent: list[Forecast | None] = []
        self._packed = ForecastColumn()
        self.mixtures: list[str] | None = None  # in the randomized game, a cell of text for each entry

    def append(self, p: Forecast | None) -> None:
        recent = self._recent
        recent.append(p)
        if len(recent) == BLOCK_ROWS:
            self.packed()

    def packed(self) -> ForecastColumn:
        self._packed.extend(self._recent)
        self._recent.clear()
        return self._packed

    def __len__(self) -> int:
        return len(self._packed) + len(self._recent)

    def __iter__(self) -> Iterator[Forecast | None]:
        return self.packed().at(range(len(self)))
