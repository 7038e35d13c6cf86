"""How much more a sum varies than it would if its terms were independent."""

from collections.abc import Iterator
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy

from verify.tables.dependence.keys import Codes, Floats

_MATERIAL = 1.3  # the prior's cost keeps false alarms rare up to this factor
SURE, LIKELY = 3.8, 2.2  # in standard deviations
_LEAST_BLOCKS = 8
_STEP_SCORE = 3.2


class Inflation(NamedTuple):
    """The factor by which the products of some pairs of terms multiply the variance of the sum."""

    factor: float
    error: float  # its standard error, if the terms are independent
    is_skewed: bool = True

    @classmethod
    def of(cls, pairs: float, squared_pairs: float, variance: float, is_skewed: bool = True) -> "Inflation":
        """From the sum of the pairs' products, and that of their squares."""
        if variance <= 0 or squared_pairs <= 0:
            return cls(1.0, 1.0)
        return cls(1 + 2 * pairs / variance, 2 * sqrt(squared_pairs) / variance, is_skewed)

    def is_shown(self, score: float) -> bool:
        """Whether it is large enough to matter, and this many standard deviations past chance."""
        if self.factor < _MATERIAL:
            return False
        # The cube root of a sum of squares is close to normal (Wilson and Hilferty).
        excess = 3 * (self.factor ** (1 / 3) - 1) + self.error**2 / 3 if self.is_skewed else self.factor - 1
        return bool(excess >= score * self.error)


def sums_by(codes: Codes, terms: Floats | None = None) -> Floats:
    """For each code, the sum of its terms, or else how often it occurs."""
    return numpy.bincount(codes, terms).astype(numpy.float64, copy=False)


def pair_sum(terms: Floats, ids: Codes, lag: int = 1, within: Codes | None = None) -> float:
    """The sum of the products of all pairs whose ids differ by less than the lag, and that share a code `within`."""
    if within is None and lag == 1:
        sums = sums_by(ids, terms)
        return float(_dot(sums, sums) - _dot(terms, terms)) / 2
    places = ids if within is None else within * (ids.max() + lag) + ids
    order = places.argsort()
    places, terms = places[order], terms[order]
    totals = numpy.concatenate([[0], terms.cumsum()])
    return _dot(terms, totals[:-1] - totals[places.searchsorted(places - lag, side="right")])


def among_neighbours(series: Floats) -> Iterator[Inflation]:
    """That of the pairs in one block or in two adjacent ones, for blocks of 1, 2, 4, ... terms."""
    sums, squares = series, series * series
    variance, fourth_powers = float(squares.sum()), _dot(squares, squares)
    while len(sums) >= _LEAST_BLOCKS:
        pairs = (_dot(sums, sums) - variance) / 2 + _dot(sums[1:], sums[:-1])
        squared_pairs = (_dot(squares, squares) - fourth_powers) / 2 + _dot(squares[1:], squares[:-1])
        # Among rare events, the pairs' own squares overstate the error, and their expected ones understate it.
        expected = (1.5 * len(series) / len(sums) - 0.5) * variance**2 / len(series)
        yield Inflation.of(pairs, sqrt(max(squared_pairs, 0) * expected), variance, is_skewed=sums is not series)
        sums, squares = in_twos(sums), in_twos(squares)


def in_twos(series: Floats) -> Floats:
    sums = series[::2].copy()
    sums[: len(series) // 2] += series[1::2]
    return sums


def without_steps(sums: Floats, sizes: Floats, most_steps: int) -> Floats:
    """Each sum of so many rows, less its share of a level that changes at a few clear points."""
    edges, left = [0, len(sums)], sums - sizes * float(sums.sum() / sizes.sum())
    for _ in range(most_steps):
        gain, cut = max(_best_cut(left, sizes, start, stop) for start, stop in pairwise(edges))
        if gain <= _STEP_SCORE**2 * _dot(left, left) / sizes.sum():
            break
        edges = sorted([*edges, cut])
        for start, stop in pairwise(edges):
            left[start:stop] -= sizes[start:stop] * (left[start:stop].sum() / sizes[start:stop].sum())
    return left


def _best_cut(centred: Floats, sizes: Floats, start: int, stop: int) -> tuple[float, int]:
    """How much of the sum of squares the best step between two edges explains, and where it is."""
    before = sizes[start:stop].cumsum()
    balance = before * (before[-1] - before) / before[-1]
    gains = centred[start:stop].cumsum() ** 2 / numpy.where(balance > 0, balance, numpy.inf)
    return float(gains.max()), start + 1 + int(gains.argmax())


def _dot(first: Floats, second: Floats) -> float:
    """Not by BLAS, whose sums depend on its number of threads."""
    return float(numpy.einsum("i,i", first, second))
