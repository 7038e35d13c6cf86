"""Searches, in floats, for the least margin that the kernel's bettors rule out."""

from functools import lru_cache
from typing import NamedTuple

import numpy

from verify.games.comparison.scoring import Floats
from verify.games.comparison.sums import Bands
from verify.kernel.ranking.rates import MAX_STEP, MOST_AT_RISK, Bettors, prices, size_at
from verify.kernel.ranking.referee import MAX_BANDS

_CANDIDATES, _NEIGHBOURS = 96, 4
_NEWTON_STEPS = 4
_SPARE = 1 + 1e-6  # so that the kernel's rounding does not lose the rejection


class Margin(NamedTuple):
    """How far a total may lie to one side of its expected value, and the steps of the rates that show it."""

    size: float
    first: int
    last: int


class _Ladder(NamedTuple):
    """The rates that are worth trying on the bands from some step up."""

    steps: range
    rates: Floats
    prices: Floats  # rates by bands by a band's three sums


@lru_cache(maxsize=256)
def _ladder(lowest_band: int) -> _Ladder:
    highest = next(x for x in range(-lowest_band, -MAX_STEP, -1) if size_at(x) * size_at(lowest_band) <= MOST_AT_RISK)
    steps = range(highest + 1 - _CANDIDATES, highest + 1)
    table = [[prices(step, lowest_band + band) for band in range(MAX_BANDS)] for step in steps]
    return _Ladder(steps, numpy.array(list(map(size_at, steps)), float), numpy.array(table, float))


@lru_cache(maxsize=1024)
def _log_thresholds(bettors: Bettors, steps: range) -> Floats:
    return numpy.array([bettors.log_threshold(step) for step in steps], float)


def least_margin(bands: Bands, bettors: Bettors, is_above: bool) -> Margin:
    """`is_above`: the expected difference lies above the one that was seen, so the bettors gain on negative ones."""
    lowest = int(bands.steps[0]) if len(bands.steps) else -MAX_STEP // 2
    ladder = _ladder(lowest)
    squares = bands.squares[:, [1, 0, 2]] if is_above else bands.squares
    penalties = (ladder.prices[:, bands.steps - lowest] * squares).sum(axis=(1, 2))
    costs, rates = _log_thresholds(bettors, ladder.steps) + penalties / bettors.lag, ladder.rates / bettors.lag
    best = int((costs / rates).argmin())
    near = slice(max(best - _NEIGHBOURS, 0), best + _NEIGHBOURS + 1)
    size, costs, rates = costs[best] / rates[best], costs[near], rates[near]
    for _ in range(_NEWTON_STEPS):  # the log of the mixture is convex, so no step goes below the least margin
        shares = numpy.exp(rates * size - costs)
        size -= numpy.log(shares.sum()) * shares.sum() / (shares * rates).sum()
    return Margin(float(size) * _SPARE, ladder.steps[near][0], ladder.steps[near][-1])
