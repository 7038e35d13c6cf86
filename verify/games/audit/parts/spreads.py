"""Whether rows that share something also share their errors. A sample seldom holds two rows of one small cluster,
so this is measured on all the rows of a folder.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy

from verify.games.audit.bets import Bets, Floats, Forecaster, Wholes
from verify.games.audit.parts.clusters import MOST_CLUSTERS
from verify.kernel.referee import Record
from verify.tables.dependence import keys
from verify.tables.dependence.inflation import SURE, Inflation
from verify.tables.folders import Folder

BLOCKS = 4_096
_SMALL_CLUSTERS = 2_000  # a cluster with a greater share of the rows is left to the sample, which sees it well
_LEAST_SHARE = 1 / 10  # of the rows, in small clusters
_LEAST_KINDS, _MOST_COPIES, _STRAYS = 16, 12, 1 / 10
_MOST_COLUMNS, _MOST_PAIRED_COLUMNS = 50, 5


def recipes_watched(folder: Folder, forecaster: Forecaster) -> Iterator[Record]:
    """The first is by forecast."""
    table = forecaster.audited.table
    yield {"by": "forecast", "forecaster": forecaster.position, "mirrored": True}
    named = {table.sheet.title(x) for x in (table.time_column, table.options.event, table.options.count) if x}
    # Hashing lists and records would take longer than the audit.
    kinds = dict(zip(table.sheet.header, folder.schema.values(), strict=True))
    others = [name for name in keys.other_columns(table) if not kinds[name].is_nested()][:_MOST_COLUMNS]
    yield from ({"by": "column", "column": name} for name in others if name not in named)
    paired = [name for name in others if name not in named and not kinds[name].is_float()][:_MOST_PAIRED_COLUMNS]
    yield from ({"by": "columns", "columns": list(pair), "forecaster": None} for pair in combinations(paired, 2))
    if others:
        yield {"by": "columns", "columns": others, "forecaster": forecaster.position}
    if folder.files[1:]:
        yield {"by": "place"}
    yield {"by": "blocks", "rows": -(-folder.rows // BLOCKS), "order": "file"}


class Errors(NamedTuple):
    """Something for each scored row, or its sum in each cluster."""

    rows: Floats
    shift: Floats  # the outcome less its probability
    lean: Floats  # the same, of the likelier side, which two sides of one match share
    squares: Floats
    fourth_powers: Floats
    favourites: Floats  # how often the likelier side won

    @classmethod
    def of(cls, bets: Bets) -> "Errors":
        shift, is_likely = (bets.won - bets.count * bets.p) / numpy.sqrt(bets.count), bets.p >= 0.5
        lean, squares = numpy.where(is_likely, shift, -shift), shift * shift
        return cls(numpy.ones(len(bets)), shift, lean, squares, squares**2, numpy.where(is_likely, bets.won, bets.lost))

    def summed(self, ids: Wholes) -> "Errors":
        return Errors(*(numpy.bincount(ids, terms, MOST_CLUSTERS).astype(float) for terms in self))


@dataclass
class Spread:
    """The errors of a folder's rows, summed in the clusters of one recipe."""

    recipe: Record
    sums: Errors

    def add(self, later: "Spread") -> None:
        self.sums = Errors(*map(numpy.add, self.sums, later.sums))

    def inflation(self) -> float:
        """By how much the small clusters multiply the variance of the errors' sum; 1 unless that is sure."""
        total = self.sums.rows.sum()
        is_small = self.sums.rows <= max(total / _SMALL_CLUSTERS, 4 * math.sqrt(total / _SMALL_CLUSTERS) + 10)
        sums = Errors(*(x[is_small] for x in self.sums))
        if (rows := sums.rows.sum()) <= _LEAST_SHARE * total:
            return 1
        factors = [1.0]
        for errors in (sums.shift, sums.lean):
            mean = errors.sum() / rows  # a bias in all the rows is no dependence
            variance = sums.squares.sum() - rows * mean**2
            pairs = (((errors - sums.rows * mean) ** 2).sum() - variance) / 2
            found = Inflation.of(pairs, ((sums.squares**2).sum() - sums.fourth_powers.sum()) / 2, variance)
            factors += [float(found.factor)] if found.is_shown(SURE) else []
        return max(factors)

    def shows_copies(self) -> bool:
        """Whether nearly every cluster has each outcome a multiple of some number of times."""
        counts = numpy.concatenate([self.sums.favourites, self.sums.rows - self.sums.favourites])
        counts = counts[counts > 0]
        divisors = range(2, _MOST_COPIES + 1)
        return len(counts) >= _LEAST_KINDS and any((counts % x > 0).mean() <= _STRAYS for x in divisors)
