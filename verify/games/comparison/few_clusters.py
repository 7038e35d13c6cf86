"""Columns with a few large values, such as sites, whose luck may be all that makes a winner.

An audit takes such values for biased groups, which is a finding. Here the question is whether the lead would last.
"""

from collections.abc import Iterator

import numpy

from verify.games.comparison.scoring import Floats, Integers
from verify.tables import Table
from verify.tables.dependence import Clustering, keys
from verify.tables.dependence.inflation import sums_by
from verify.tables.dependence.shared_values import MANY_VALUES

_LEAST_VALUES = 4.5  # counted as if they were of one size
_MOST_EXPLAINED = 0.5  # of the errors' variance; a column that explains more gives the outcome away
_SURELY_UNEVEN, _CLEAR_LEAD = 0.001, 0.02  # p-values


def columns_of_few_values(table: Table) -> Iterator[Clustering]:
    """A named group is left out, since each of its values is compared apart."""
    named = {table.sheet.title(name) for name in table.options.group if table.sheet.has(name)}
    for name in keys.other_columns(table):
        if name not in named:
            sizes = sums_by(ids := keys.column_codes(table, name))
            if _LEAST_VALUES <= len(ids) ** 2 / (sizes**2).sum() < MANY_VALUES:
                yield Clustering({"by": "column", "column": name}, ids, False)


def decides_by_luck(column: Clustering, rows: Integers, gaps: Floats, errors: Floats) -> bool:
    """`gaps` are the leader's losses less a rival's, and `errors` the leader's, in the rows at these places."""
    codes = keys.coded(column.ids[rows])
    return _explained(errors, codes) < _MOST_EXPLAINED and _lead_rests_on_luck(gaps, codes)


def _explained(terms: Floats, codes: Integers) -> float:
    """The share of the terms' variance that lies between the values."""
    centred = terms - terms.mean()
    total = centred @ centred
    return float((sums_by(codes, centred) ** 2 / sums_by(codes)).sum() / total) if total else 0.0


def _lead_rests_on_luck(gaps: Floats, codes: Integers) -> bool:
    """Whether the values differ beyond chance, some favour the rival, and the lead is small beside their spread."""
    totals, sizes = sums_by(codes, gaps), sums_by(codes)
    deviations = totals - sizes * gaps.mean()
    count, spread = len(sizes), deviations @ deviations
    if count < _LEAST_VALUES or totals.max() <= 0 or spread <= 2 * len(gaps) * gaps.var():
        return False
    from scipy.special import chdtrc, stdtr  # slow to load, and few tables get this far

    is_uneven = chdtrc(count - 1, len(gaps) * _explained(gaps, codes)) < _SURELY_UNEVEN
    lead = abs(gaps.sum()) / numpy.sqrt(spread * count / (count - 1))
    return bool(is_uneven and 2 * stdtr(count - 1, -lead) > _CLEAR_LEAD)
