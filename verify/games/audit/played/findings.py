"""Where and when forecasts missed most. Descriptive: picked after the fact, so no finding is a test of its own."""

import math
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, combinations
from typing import Any, NamedTuple

from verify.kernel.exact.numbers import GRID, Rational, Scaled

_EDGES = [percent / 100 for percent in (0, 1, 3, *range(10, 91, 5), 97, 99, 100)]
_BINS, _PERIODS = len(_EDGES) - 1, 8
_MAX_FINDINGS = 3
# A narrower finding must explain this many more nats for each cut that it makes, and a later one this many in all.
_CUT_COST, _WORTH_TELLING = 2.5, 6.0
_Group = tuple[str, str] | None  # a column and its value; None for all rows
_Cells = dict[tuple[int, int], list[float]]  # by bin and period: the rows, and their sums of forecasts and of outcomes


class Column(NamedTuple):
    """One forecaster's scored rows on one outcome, in order of play."""

    outcome: str
    said: Sequence[Scaled]
    happened: Sequence[Rational]
    groups: Mapping[str, Sequence[str | None]]
    label: Callable[[int], Any]  # a row's time, or its line


class _Region(NamedTuple):
    merit: float
    bins: range
    periods: range
    group: _Group


def _surprise(rows: float, said: float, happened: float) -> float:
    """The log likelihood ratio of the observed rate to the mean forecast."""
    if rows < 0.5:
        return 0.0
    pairs = ((happened, said), (rows - happened, rows - said))
    return sum(seen * math.log(seen / max(expected, 1e-12)) for seen, expected in pairs if seen > 1e-9)


def _best_region(cells: _Cells, periods: int, group: _Group) -> _Region:
    best, empty = _Region(-math.inf, range(0), range(0), group), [0.0] * 3
    for first, last in combinations(range(periods + 1), 2):
        by_bin = [[cells.get((b, t), empty) for t in range(first, last)] for b in range(_BINS)]
        sums = [[0.0, *accumulate(sum(cell[k] for cell in same_bin) for same_bin in by_bin)] for k in range(3)]
        for low, high in combinations(range(_BINS + 1), 2):
            rows = sums[0][high] - sums[0][low]
            cuts = (first > 0) + (last < periods) + (sums[0][low] > 0) + (sums[0][high] < sums[0][-1]) + 2 * bool(group)
            merit = _surprise(rows, sums[1][high] - sums[1][low], sums[2][high] - sums[2][low]) - _CUT_COST * cuts
            if rows and merit > best.merit:
                best = _Region(merit, range(low, high), range(first, last), group)
    return best


class _Search:
    """`left` holds the rows that no finding has yet taken."""

    def __init__(self, column: Column) -> None:
        self.column, count = column, len(column.said)
        self.said = array("d", (float(p) / GRID for p in column.said))
        self.happened = array("d", map(float, column.happened))
        self.bins = bytes(min(bisect_right(_EDGES, p), _BINS) - 1 for p in self.said)
        self.periods = bytes(i * _PERIODS // count for i in range(count))
        self.left: Sequence[int] = range(count)

    def best_region(self) -> _Region:
        """Only all the rows together are split by period."""
        tallies: dict[_Group, _Cells] = defaultdict(lambda: defaultdict(lambda: [0.0] * 3))
        overall = ((None, self.periods[i], i) for i in self.left)
        groups = self.column.groups.items()
        grouped = (((name, x), 0, i) for name, values in groups for i in self.left if (x := values[i]) is not None)
        for group, period, i in chain(overall, grouped):
            cell = tallies[group][self.bins[i], period]
            cell[0], cell[1], cell[2] = cell[0] + 1, cell[1] + self.said[i], cell[2] + self.happened[i]
        regions = (_best_region(cells, 1 if group else _PERIODS, group) for group, cells in tallies.items())
        return max(regions, key=lambda region: region.merit)

    def _holds(self, region: _Region, i: int) -> bool:
        if self.bins[i] not in region.bins:
            return False
        group = region.group
        return self.column.groups[group[0]][i] == group[1] if group else self.periods[i] in region.periods

    def take(self, region: _Region) -> dict[str, Any]:
        inside, outside = array("I"), array("I")
        for i in self.left:
            (inside if self._holds(region, i) else outside).append(i)
        self.left, said = outside, array("d", map(self.said.__getitem__, inside))
        return {
            "outcome": self.column.outcome,
            "p_range": [min(said), max(said)],
            "group": region.group and dict([region.group]),
            "period": [self.column.label(inside[0]), self.column.label(inside[-1])],
            "rows": len(inside),
            "said": math.fsum(said) / len(inside),
            "happened": math.fsum(map(self.happened.__getitem__, inside)) / len(inside),
        }


def findings(column: Column) -> Iterator[tuple[float, dict[str, Any]]]:
    """Each with its merit. A later one is sought among the rows that the earlier ones leave."""
    search = _Search(column)
    for number in range(_MAX_FINDINGS):
        if not search.left:
            return
        best = search.best_region()
        if number and best.merit < _WORTH_TELLING:
            return
        yield best.merit, search.take(best)
