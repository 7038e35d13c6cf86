"""Errors that come in a few long spells, as when a short table has a long horizon.

An audit takes a few changes of level for drift, which is a finding. In a comparison they would only make a winner of
whoever the spells happened to favour.
"""

import math
from collections.abc import Iterator

import numpy

from verify.games.comparison.scoring import Floats, Integers
from verify.kernel.ranking.terms import BY_TIME
from verify.tables import Table
from verify.tables.dependence import Clustering, clustering_of, leaks, order_leak
from verify.tables.dependence.inflation import SURE, sums_by

_STRONG_CORRELATIONS = {1: 0.4, 5: 0.15}  # with the next so many terms, on average
_SPELLS_TO_A_BLOCK = 4  # a short series understates their length
_MOST_BLOCKS = 30  # with more, the table's own guess has enough to go on
_LONGEST_SERIES = 10_000


def blocks_of_spells(table: Table, rows: Integers, errors: Floats) -> Iterator[Clustering]:
    """`errors` are the leader's, in the rows at these places."""
    view = table.columnar()
    for group in view.groups:  # a bias in a named group is no spell
        codes = group.codes[rows]
        errors = errors - (numpy.bincount(codes, errors) / numpy.bincount(codes).clip(1))[codes]
    units = rows if view.times is None else view.times[rows]
    is_used = numpy.bincount(units) > 0
    series = sums_by(units, errors - errors.mean())[is_used]
    if len(series) > _LONGEST_SERIES or numpy.ptp(series) < 1e-9 or not _has_spells(series):
        return
    correlations = numpy.correlate(series, series, "full")[len(series) :] / (series @ series)
    spell = 1 + 2 * correlations[: (correlations <= 0).argmax()].sum()
    if _SPELLS_TO_A_BLOCK * spell * _MOST_BLOCKS < len(series):
        return
    size = min(math.ceil(_SPELLS_TO_A_BLOCK * spell * (units[-1] - units[0] + 1) / len(series)), table.size)
    if view.times is not None:
        if order_leak(table) is None or table.is_time_named:
            yield clustering_of(table, {"by": "stretches", "of": BY_TIME, "clusters": size})
    elif leaks.sorting(table, numpy.arange(table.size)) is None:
        yield clustering_of(table, {"by": "blocks", "rows": size, "order": "play"})


def _has_spells(series: Floats) -> bool:
    """Whether its terms are strongly correlated with their neighbours, beyond chance."""
    for reach, strong in _STRONG_CORRELATIONS.items():
        correlation = sum(series[step:] @ series[:-step] for step in range(1, reach + 1)) / (series @ series) / reach
        if correlation >= max(strong, SURE / math.sqrt(len(series) * reach)):
            return True
    return False
