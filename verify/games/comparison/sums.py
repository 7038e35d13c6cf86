"""From a contest's entries to the sums that the kernel decides from. They are made a block at a time, in floats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy

from verify.games.comparison.contest import Contest
from verify.games.comparison.scoring import Floats, Integers, ScoredRows
from verify.kernel.ranking.referee import MAX_BANDS

Pair: TypeAlias = tuple[int, int]

_BLOCK = 2**14  # entries whose arrays stay in the processor's cache
_LOWEST_STEP, _STEPS = -200, 400  # bounds from 2^-100 to 2^100; smaller ones join the lowest band
_STEP_OF_ONE = 2 * 1023 - 1  # from the leading bits of a float to the step of the next size above it


class Block(NamedTuple):
    """Whole clusters of entries."""

    scored: ScoredRows
    trials: Floats | None  # None: one each
    blanks: Integers  # the places of the entries whose outcome is blank
    starts: Integers | None  # the place at which each cluster starts. None: the trials are taken one by one

    def weighted(self, values: Floats) -> Floats:
        return values if self.trials is None else values * self.trials

    def by_cluster(self, values: Floats) -> Floats:
        return values if self.starts is None else numpy.add.reduceat(self.weighted(values), self.starts, axis=-1)

    def squared(self, by_cluster: Floats) -> Floats:
        return self.weighted(by_cluster * by_cluster) if self.starts is None else by_cluster * by_cluster


def blocks(contest: Contest, entries: Integers, ids: Integers | None = None) -> Iterator[Block]:
    """`ids` gives the cluster of each of the table's rows."""
    cuts, starts = numpy.arange(0, len(entries), _BLOCK), None
    if ids is not None:
        entries = entries[ids[contest.rows[entries]].argsort(kind="stable")]
        starts = numpy.flatnonzero(numpy.diff(ids[contest.rows[entries]], prepend=-1))
        cuts = numpy.unique(starts[starts.searchsorted(cuts, side="right") - 1])
    for start, stop in zip(cuts, [*cuts[1:], len(entries)], strict=True):
        part = entries[start:stop]
        yield Block(
            contest.scored(part),
            None if contest.table.options.count is None else contest.trials[part].astype(float),
            numpy.flatnonzero(contest.is_blank[part]),
            None if starts is None else starts[starts.searchsorted(start) : starts.searchsorted(stop)] - start,
        )


def total_losses(contest: Contest, entries: Integers) -> Floats:
    totals: Floats = numpy.sum([x.weighted(x.scored.losses).sum(axis=1) for x in blocks(contest, entries)], axis=0)
    return totals


class Bands(NamedTuple):
    """One pair's sums of squares in one way of clustering, by the step of the clusters' bounds."""

    steps: Integers
    squares: Floats  # for each step: of the positive differences, of the negative ones, and of the ranges


@dataclass
class PairSums:
    """What one way of clustering makes of one pair's differences."""

    possible: Floats = field(default_factory=lambda: numpy.zeros(2))  # the least and the greatest total
    blank: Floats = field(default_factory=lambda: numpy.zeros(2))  # the same, of the blank entries alone
    _squares: Floats = field(default_factory=lambda: numpy.zeros((_STEPS, 3)))

    def add(self, block: Block, a: int, b: int) -> None:
        low, high = block.scored.bounds(a, b)
        least = most = block.scored.losses[a] - block.scored.losses[b]
        if len(block.blanks):
            least, most = least.copy(), most.copy()
            least[block.blanks], most[block.blanks] = low[block.blanks], high[block.blanks]
            self.blank += [block.weighted(x)[block.blanks].sum() for x in (low, high)]
        self.possible += [block.weighted(x).sum() for x in (low, high)]

        low, high = block.by_cluster(low), block.by_cluster(high)
        steps = _places_of_steps(numpy.maximum(high, -low))
        self._squares[:, 2] += numpy.bincount(steps, block.squared(high - low), _STEPS)
        if least is most:  # then one pass does for both signs
            differences = block.by_cluster(least)
            places = 2 * steps + (differences < 0)
            self._squares[:, :2] += numpy.bincount(places, block.squared(differences), 2 * _STEPS).reshape(-1, 2)
        else:
            self._squares[:, 0] += numpy.bincount(steps, block.squared(block.by_cluster(most).clip(min=0)), _STEPS)
            self._squares[:, 1] += numpy.bincount(steps, block.squared(block.by_cluster(least).clip(max=0)), _STEPS)

    def bands(self) -> Bands:
        """The lowest of them takes in all that are far below the highest."""
        squares = self._squares.copy()
        if len(used := numpy.flatnonzero(squares.any(axis=1))):
            lowest = max(used[-1] - MAX_BANDS + 1, 0)
            squares[lowest], squares[:lowest] = squares[: lowest + 1].sum(axis=0), 0
            used = numpy.union1d([lowest], numpy.flatnonzero(squares.any(axis=1)))
        return Bands(used + _LOWEST_STEP, squares[used])


def pair_sums(contest: Contest, entries: Integers, ids: Integers | None, pairs: Sequence[Pair]) -> dict[Pair, PairSums]:
    sums = {pair: PairSums() for pair in pairs}
    for block in blocks(contest, entries, ids) if pairs else ():
        for pair, found in sums.items():
            found.add(block, *pair)
    return sums


def _places_of_steps(bounds: Floats) -> Integers:
    """A float's exponent and its next bit say between which two sizes of the kernel's ladder it lies."""
    places: Integers = bounds.view(numpy.int64) >> 51
    places -= _STEP_OF_ONE + _LOWEST_STEP
    numpy.maximum(places, 0, out=places)
    return places
