"""From rows to exact tallies. Tallies of parts of a table add up to the tally of the whole."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, repeat
from operator import le, mul
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.tallies.cells import EDGES, cell_of
from verify.kernel.tallies.family import Pattern
from verify.kernel.tallies.rows import Margins, Rows
from verify.kernel.tallies.selections import Everywhere, Selection

_GAIN_BITS = 4  # clusters whose gains agree in so many leading bits are counted together


class CellCount(NamedTuple):
    """The rows of one level and one cell."""

    trials: int
    said: int  # the sum of the trials' probabilities, in units of 1/GRID
    wins: Rational
    losses: Rational

    def plus(self, other: "CellCount") -> "CellCount":
        return CellCount(*(a + b for a, b in zip(self, other, strict=True)))


class Place(NamedTuple):
    """Where rows are counted."""

    level: int
    cell: int


CellTally: TypeAlias = dict[Place, CellCount]


class GainCount(NamedTuple):
    """Clusters with nearly equal gains at size 1, in units of 1/(GRID · the pattern's unit)."""

    phase: int  # the cluster's number, modulo the lag
    clusters: int
    total: int
    least: int
    most: int


class ClusterTally(NamedTuple):
    """One pattern's gains over all the clusters."""

    gains: Sequence[GainCount]
    worst: int  # the greatest sum, over one cluster, of what each of its rows could have lost


class ClusterSums:
    """One pattern's gain in each cluster, and the sum of what each of the cluster's rows could have lost."""

    def __init__(self) -> None:
        self.gains: dict[int, int] = defaultdict(int)
        self.risks: dict[int, int] = defaultdict(int)

    def add_rows(self, rows: Rows, clusters: Sequence[int], pattern: Pattern, margins: Margins) -> None:
        """`clusters` has each row's. Each bet is priced at the end of the row's margin that is worst for it."""
        gains, risks, scale = self.gains, self.risks, GRID // rows.unit
        levels = iter(pattern.selection.levels(rows))
        for cell, span in _spans(rows):
            stake, margin = pattern.stake(cell), margins.around(EDGES[cell])
            parts = clusters[span], rows.p[span], rows.wins[span], rows.losses[span], _trials(rows, span), levels
            for cluster, p, wins, losses, trials, level in zip(*parts, strict=False):
                if (bet := stake * level) > 0:
                    price, paid = p + margin, wins
                elif bet < 0:
                    price, paid, bet = GRID - p + margin, losses, -bet
                else:
                    continue
                risk = bet * trials * (price if price < GRID else GRID)
                gains[cluster] += bet * paid * scale - risk
                risks[cluster] += risk

    def tally(self, lag: int) -> ClusterTally:
        alike: dict[tuple[int, int, int], list[int]] = defaultdict(list)
        for cluster, gain in self.gains.items():
            shift = max(0, gain.bit_length() - _GAIN_BITS)
            alike[cluster % lag, shift, gain >> shift].append(gain)
        counts = [GainCount(key[0], len(gains), sum(gains), min(gains), max(gains)) for key, gains in alike.items()]
        return ClusterTally(sorted(counts), max(self.risks.values(), default=0))


def cell_tally(rows: Rows, selection: Selection) -> CellTally:
    tally: CellTally = {}
    levels = None if isinstance(selection, Everywhere) else list(selection.levels(rows))
    for cell, span in _spans(rows):
        present = {1} if levels is None else set(levels[span])
        if levels and len(present) > 1:
            tally |= _by_level(rows, span, cell, levels[span])
        elif level := int(present.pop()):
            trials = span.stop - span.start if rows.trials is None else sum(rows.trials[span])
            said = sum(rows.p[span] if rows.trials is None else map(mul, rows.p[span], rows.trials[span]))
            tally[Place(level, cell)] = _count(trials, said, sum(rows.wins[span]), sum(rows.losses[span]), rows.unit)
    return {place: count for place, count in tally.items() if count.trials}


def _by_level(rows: Rows, span: slice, cell: int, levels: Sequence[int]) -> CellTally:
    sums = {level: [0, 0, 0, 0] for level in set(levels)}
    parts = levels, rows.p[span], rows.wins[span], rows.losses[span], _trials(rows, span)
    for level, p, wins, losses, trials in zip(*parts, strict=False):
        if level:
            totals = sums[level]
            totals[0] += trials
            totals[1] += trials * p
            totals[2] += wins
            totals[3] += losses
    return {
        Place(int(level), cell): _count(trials, said, wins, losses, rows.unit)
        for level, (trials, said, wins, losses) in sums.items()
        if level
    }


def _count(trials: int, said: int, wins: int, losses: int, unit: int) -> CellCount:
    return CellCount(trials, said, mpq(wins, unit), mpq(losses, unit))


def added(first: Mapping[Place, CellCount], second: Mapping[Place, CellCount]) -> CellTally:
    return {**first, **{place: first[place].plus(x) if place in first else x for place, x in second.items()}}


def _trials(rows: Rows, span: slice) -> Iterable[int]:
    return repeat(1) if rows.trials is None else rows.trials[span]


def _spans(rows: Rows) -> Iterator[tuple[int, slice]]:
    """Each cell that has rows, and where they stand."""
    p, start = rows.p, 0
    if len(p) and not (p[0] >= 0 and p[-1] <= GRID and all(map(le, p, islice(p, 1, None)))):
        raise BadInput("the rows are not probabilities in ascending order")
    while start < len(p):
        cell = cell_of(p[start])
        stop = bisect_left(p, EDGES[cell + 1], start)
        yield cell, slice(start, stop)
        start = stop


def binary_brier_loss(rows: Rows) -> int:
    """The total over the trials that have an outcome, in units of 1/GRID². A partial win y loses (p - y)²."""
    p, wins, scale = rows.p, rows.wins, GRID // rows.unit
    if rows.trials is None:
        misses = (said - won * scale for said, won, lost in zip(p, wins, rows.losses, strict=True) if won or lost)
        return sum(miss * miss for miss in misses)
    return sum(won * (GRID - x) ** 2 + lost * x * x for x, won, lost in zip(p, wins, rows.losses, strict=True))


def brier_loss(probabilities: Sequence[int], of_what_happened: Sequence[int]) -> int:
    """The same with more outcomes, from all the rows' probabilities and the one that each gave to its outcome."""
    squares = sum(map(mul, probabilities, probabilities))
    return squares + GRID * (GRID * len(of_what_happened) - 2 * sum(of_what_happened))
