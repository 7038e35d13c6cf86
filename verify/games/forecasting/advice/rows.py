"""Rows as callers give them, and as the learners take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.games.forecasting.advice.plain import storable

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
MAX_LABELS = 5_000  # in one column; later ones count as missing


class Known(NamedTuple):
    """What is known of some rows before their outcomes, with one entry for each row."""

    given: Floats  # rows by forecasters by outcomes; NaN where a forecaster sits the row out
    groups: Sequence[Sequence[str | None]] = ()  # one sequence for each column
    features: Sequence[Floats | Sequence[str | float | None]] = ()  # likewise: numbers (NaN if missing) or labels


@storable
@dataclass(frozen=True)
class Rows:
    """What is known of some rows, in numbers."""

    given: Floats  # forecasters by outcomes by rows
    labels: Integers  # group and feature columns by rows; 0 where there is no label, or one not yet learned
    numbers: Floats  # feature columns by rows; NaN where there is no number

    @classmethod
    def of_forecasts(cls, given: Floats) -> Self:
        """From one forecaster's probabilities, as outcomes by rows."""
        count = given.shape[1]
        return cls(np.ascontiguousarray(given[None], float), np.zeros((0, count), np.int64), np.zeros((0, count)))

    def __len__(self) -> int:
        return int(self.given.shape[-1])

    def __getitem__(self, chosen: slice | Integers) -> "Rows":
        return Rows(self.given[..., chosen].copy(), self.labels[:, chosen].copy(), self.numbers[:, chosen].copy())


@storable
@dataclass(frozen=True)
class Settled:
    """Rows with their outcomes."""

    rows: Rows
    counts: Floats  # outcomes by rows: how often each outcome followed the row

    @classmethod
    def of(cls, rows: Rows, happened: NDArray[Any]) -> Self:
        outcomes = rows.given.shape[1]
        if outcomes == 2:
            wins = np.asarray(happened, float)
            return cls(rows, np.array([1 - wins, wins]))
        return cls(rows, (np.arange(outcomes)[:, None] == np.asarray(happened)).astype(float))

    def __getitem__(self, chosen: slice | Integers) -> "Settled":
        return Settled(self.rows[chosen], self.counts[:, chosen].copy())


def joined(pieces: Sequence[Settled]) -> Settled:
    if len(pieces) == 1:
        return pieces[0]
    arrays = [(piece.rows.given, piece.rows.labels, piece.rows.numbers, piece.counts) for piece in pieces]
    given, labels, numbers, counts = (np.concatenate(parts, axis=-1) for parts in zip(*arrays, strict=True))
    return Settled(Rows(given, labels, numbers), counts)


def in_numbers(known: Known, codes: list[dict[str, int]], *, learn_labels: bool) -> Rows:
    """`codes` numbers the labels of each group column, then of each feature column."""
    count = len(known.given)
    labels, numbers = np.zeros((len(codes), count), np.int64), np.full((len(known.features), count), np.nan)
    for place, (column, code) in enumerate(zip((*known.groups, *known.features), codes, strict=True)):
        feature = place - len(known.groups)
        if feature >= 0:
            if isinstance(column, np.ndarray) and column.dtype.kind == "f":
                numbers[feature] = column
                continue
            numbers[feature] = [np.nan if cell is None or isinstance(cell, str) else float(cell) for cell in column]
        if learn_labels:
            for cell in dict.fromkeys(column):
                if isinstance(cell, str) and len(code) < MAX_LABELS:
                    code.setdefault(str(cell), len(code) + 1)
        labels[place] = [code.get(cell, 0) if isinstance(cell, str) else 0 for cell in column]
    numbers[np.isinf(numbers)] = np.nan
    return Rows(np.array(known.given.transpose(1, 2, 0), float, order="C"), labels, numbers)
