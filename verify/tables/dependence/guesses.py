"""Clusterings that the rows themselves suggest. A wrong guess can cost evidence, but cannot make any."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy
from numpy.typing import NDArray

from verify.tables.dependence import copies, neighbours
from verify.tables.dependence.clusterings import Clustering, named_clusterings
from verify.tables.dependence.keys import Floats
from verify.tables.dependence.scored import Allowance, Scored, is_allowed_for
from verify.tables.dependence.shared_values import ColumnSearch
from verify.tables.table import Table

_LEAST_ROWS = 10
_MOST_OF_A_KIND = 3


def guessed_clusterings(
    table: Table,
    forecaster: int,
    target: int,
    rows: NDArray[numpy.integer],
    happened: Floats,
    fitted: Floats,
    stakes: Floats,
    lag: int,
) -> list[Clustering]:
    """The dependence that is left beyond the named clusterings and the lag.

    `rows` are the places of the scored rows in the order of play. For each, `fitted` is the probability of the target
    that the best bettor believes, and `stakes` is its stake. The target is an outcome's position, or -1 for the
    likeliest outcome.
    """
    if table.options.dependence == "named" or len(rows) < _LEAST_ROWS:
        return []
    scored, named = Scored(table, forecaster, target, rows, happened, fitted, stakes), named_clusterings(table, lag)
    allowances = [Allowance(way.ids[rows], lag if way.is_in_order else 1) for way in named]
    search = ColumnSearch(scored, allowances)

    events = _new(scored, search.events(), allowances)
    events += copies.multiples(scored, [*(way.ids for way in named), *(way.ids for way in events)])
    events = events or _new(scored, chain(search.compound_events(), copies.repetitions(scored)), allowances)
    known = [*allowances, *(Allowance(way.ids[rows]) for way in events)]
    events += _new(scored, copies.repeated_tasks(scored), known)
    allowances += [Allowance(way.ids[rows]) for way in events]
    times = table.columnar().times
    if times is not None and times[-1] and table.options.same_time == "independent":
        allowances.append(Allowance(times[rows]))  # the user has answered for these pairs

    all_events = [*(way for way in named if not way.is_in_order), *events]
    widest = min(all_events, key=lambda way: way.ids.max(), default=None)
    blocks = list(neighbours.in_order_of_play(scored, widest, lag))
    if widest is None:
        blocks += neighbours.along_series(scored, search.neutral_columns.values(), lag)
    return [
        *events,
        *_new(scored, search.correlated(allowances), allowances),
        *sorted(blocks, key=lambda way: way.ids.max())[:1],
        *neighbours.in_order_of_file(scored, allowances),
    ]


def _new(scored: Scored, candidates: Iterable[Clustering], allowances: Sequence[Allowance]) -> list[Clustering]:
    """The first few that are coarser than what is allowed for, and than each other."""
    kept: list[Clustering] = []
    for candidate in candidates:
        known = [*allowances, *(Allowance(way.ids[scored.rows]) for way in kept)]
        if not is_allowed_for(candidate.ids[scored.rows], known):
            kept.append(candidate)
        if len(kept) == _MOST_OF_A_KIND:
            break
    return kept
