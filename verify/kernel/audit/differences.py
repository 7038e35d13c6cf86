"""From rows to the exact sums that a comparison rests on. The sums of parts of a table add up to those of the whole."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import mul, sub
from typing import TypeAlias

from verify.kernel.exact.numbers import GRID
from verify.kernel.referee import Record

# A column for each outcome, in units of 1/GRID. With two outcomes there is only the second one's.
ByOutcome: TypeAlias = Sequence[Sequence[int]]


@dataclass(frozen=True)
class PairedRows:
    """Rows that both forecasters have forecast."""

    first: ByOutcome
    second: ByOutcome
    happened: ByOutcome | None  # None: the outcomes are blank
    trials: Sequence[int] | None  # how many trials, all with the row's outcome, each row stands for. None: one
    clusters: Sequence[Sequence[int]]  # for each way of clustering, each row's cluster


class DifferenceSums:
    """Both Brier losses, and the range that their difference could have had in each cluster. Units are 1/GRID²."""

    def __init__(self, ways: Sequence[Record]) -> None:
        """`ways` has, for each way of clustering, the keys of its record that name it."""
        self._ways = ways
        self._scored, self._losses = 0, [0, 0]
        self._blank = self._blank_least = self._blank_most = 0
        self._squared_ranges = 0  # of the trials, one by one
        self._cluster_ranges = [defaultdict[int, int](int) for _ in ways]

    def add(self, rows: PairedRows) -> None:
        """The difference at the outcome w is Σ first² - Σ second² - 2·gap[w], where gap = first - second."""
        trials = len(rows.first[0]) if rows.trials is None else sum(rows.trials)
        gaps: list[Iterable[int]] = [list(map(sub, a, b)) for a, b in zip(rows.first, rows.second, strict=True)]
        if len(gaps) == 1:
            gaps.append(repeat(0))
        lowest, highest = list(map(min, *gaps)), list(map(max, *gaps))
        self._add_ranges(list(map(sub, highest, lowest)), rows)
        if rows.happened is None:
            squares = _sum_of_squares(rows.first, rows) - _sum_of_squares(rows.second, rows)
            self._blank += trials
            self._blank_least += squares - 2 * GRID * sum(_weighted(highest, rows))
            self._blank_most += squares - 2 * GRID * sum(_weighted(lowest, rows))
            return
        self._scored += trials
        for position, forecasts in enumerate((rows.first, rows.second)):
            misses = [list(map(sub, p, y)) for p, y in zip(forecasts, rows.happened, strict=True)]
            self._losses[position] += _sum_of_squares(misses, rows)

    def _add_ranges(self, spreads: Sequence[int], rows: PairedRows) -> None:
        """A trial's range is 2·GRID times the spread of its gaps. That factor waits for `records`."""
        self._squared_ranges += _sum_of_squares([spreads], rows)
        for ranges, clusters in zip(self._cluster_ranges, rows.clusters, strict=True):
            for cluster, spread in zip(clusters, _weighted(spreads, rows), strict=True):
                ranges[cluster] += spread

    def records(self) -> Iterator[Record]:
        """As a certificate holds them."""
        yield {
            "scored": self._scored,
            "losses": list(map(str, self._losses)),
            "blank": self._blank,
            "blank_difference": [str(self._blank_least), str(self._blank_most)],
            "squared_ranges": str(4 * GRID**2 * self._squared_ranges),
        }
        for way, ranges in zip(self._ways, self._cluster_ranges, strict=True):
            squares = sum(map(mul, ranges.values(), ranges.values()))
            yield {**way, "count": len(ranges), "squared_ranges": str(4 * GRID**2 * squares)}


def _weighted(values: Iterable[int], rows: PairedRows) -> Iterable[int]:
    return values if rows.trials is None else map(mul, values, rows.trials)


def _sum_of_squares(columns: ByOutcome, rows: PairedRows) -> int:
    return sum(sum(_weighted(map(mul, column, column), rows)) for column in columns)
