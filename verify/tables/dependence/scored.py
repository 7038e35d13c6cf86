"""The rows that an audit scored, and what its best bettor leaves unexplained in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from verify.tables.dependence import keys
from verify.tables.dependence.inflation import Inflation, pair_sum
from verify.tables.dependence.keys import Codes, Floats
from verify.tables.table import Table

_ROWS_PER_BIN, _MOST_BINS = 500, 16
_ROWS_PER_GROUP = 20  # the mean of a smaller group is mostly chance
_RANK_BINS, _CASES_TO_A_BIN = 10, 100
_LEAST = 1e-4  # no recalibrated probability is nearer to 0 or 1


class Allowance(NamedTuple):
    """Dependence that is allowed for already: among scored rows whose ids differ by less than the lag."""

    ids: Codes
    lag: int = 1


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """One forecaster's scored rows. Every array has an entry for each of them, but for `probabilities`."""

    table: Table
    forecaster: int
    target: int  # the position of the outcome that was bet on, or -1 for the likeliest
    rows: NDArray[numpy.integer]  # their places in the order of play
    happened: Floats
    fitted: Floats  # the probabilities that the best bettor believes
    stakes: Floats

    @cached_property
    def probabilities(self) -> Floats:
        """Of every outcome, in every row of the table. A table with no forecasts says the same of all."""
        if not self.table.forecasters:
            return numpy.full((self.table.size, len(self.table.outcomes)), 1 / len(self.table.outcomes))
        return self.table.columnar().forecasts(self.forecaster).floats

    @cached_property
    def said(self) -> Floats:
        of_target = self.probabilities.max(axis=1) if self.target < 0 else self.probabilities[:, self.target]
        return numpy.take(of_target, self.rows)

    @cached_property
    def forecast_codes(self) -> Codes:
        """For every row of the table."""
        if (mirrored := self.mirrored_codes).max() + 1 == len(mirrored):  # then no two are equal either
            return mirrored
        return keys.forecast_codes(self.probabilities, is_mirrored=False)

    @cached_property
    def mirrored_codes(self) -> Codes:
        """For every row of the table."""
        return keys.forecast_codes(self.probabilities, is_mirrored=True)

    @cached_property
    def above_median(self) -> tuple[Floats, Floats]:
        """For numbers in a range: whether each is in the upper half, and the chance of that given its forecast."""
        median = numpy.median(self.happened)
        is_above = (self.happened > median if median < self.happened.max() else self.happened >= median).astype(float)
        return is_above, recalibrated(self.said, is_above, len(self.said))

    @cached_property
    def errors(self) -> list[Floats]:
        """The residuals, and the gains if the stakes vary. A bias by forecast or by named group is taken out."""
        view, residuals = self.table.columnar(), self.happened - self.fitted
        if view.trials is not None:
            trials = view.trials[self.rows]
            residuals = (view.outcomes.wins[self.rows] - trials * self.fitted) / numpy.sqrt(trials.clip(1))
        # Where forecasts change slowly, the part of their fault that the bettor missed would look like dependence.
        if spread := (centred := self.said - self.said.mean()).var():
            residuals = residuals - centred * ((residuals * centred).mean() / spread)
        bins = min(len(self.rows) // _ROWS_PER_BIN, _MOST_BINS)
        for codes in [(self.said * bins).astype(numpy.int64), *(group.codes[self.rows] for group in view.groups)]:
            sizes = numpy.bincount(codes)
            means = numpy.bincount(codes, residuals) / sizes.clip(1)
            residuals = residuals - numpy.where(sizes >= _ROWS_PER_GROUP, means, 0)[codes]
        series = [residuals, residuals * self.stakes] if numpy.ptp(self.stakes) else [residuals]
        return [terms - terms.mean() for terms in series]


def recalibrated(said: Floats, happened: Floats, cases: int) -> Floats:
    """Each forecast plus the mean error of those near it, so that mere bias is not taken for dependence.

    The fewer of the rows may be independent `cases`, the wider the bins.
    """
    count = min(_RANK_BINS, 1 + cases // _CASES_TO_A_BIN)
    bins = numpy.searchsorted(numpy.quantile(said, numpy.arange(1, count) / count), said)
    errors = numpy.bincount(bins, happened - said) / numpy.maximum(numpy.bincount(bins), 1)
    return numpy.clip(said + errors[bins], _LEAST, 1 - _LEAST)


def inflation_within(terms: Floats, codes: Codes, allowances: Sequence[Allowance] = ()) -> Inflation:
    """That of the pairs which share a code, beyond the allowance that explains most of it."""
    squares = terms * terms
    pairs, squared_pairs, variance = pair_sum(terms, codes), pair_sum(squares, codes), float(squares.sum())
    found = [Inflation.of(pairs, squared_pairs, variance)]
    for ids, lag in allowances:
        allowed = pair_sum(terms, ids, lag, codes)
        squared_left = squared_pairs - pair_sum(squares, ids, lag, codes)
        # Rows that depend on each other make the other pairs' products vary more.
        spread = max(1.0, 1 + 2 * allowed / variance) if variance else 1.0
        found.append(Inflation.of(pairs - allowed, squared_left * spread**2, variance * spread))
    return min(found)


def is_allowed_for(codes: Codes, allowances: Sequence[Allowance]) -> bool:
    """Whether hardly any pairs share a code, but for those that one allowance covers."""
    ones = numpy.ones(len(codes))
    covered = max((pair_sum(ones, ids, lag, codes) for ids, lag in allowances), default=0)
    return pair_sum(ones, codes) - covered < len(codes) / 20
