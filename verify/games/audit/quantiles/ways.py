"""The ways in which an audit of quantiles holds tasks dependent. A task's own levels are always one cluster."""

from dataclasses import dataclass

import numpy

from verify.games.audit.bets import Wholes
from verify.games.audit.quantiles.bets import AuditedQuantiles, QuantileForecaster
from verify.games.audit.search.fits import sums_by
from verify.games.audit.ways import TableWay
from verify.kernel.tallies.rows import Margins
from verify.tables.dependence import Clustering, clustering_of, guessed_clusterings, named_clusterings
from verify.tables.dependence.horizons import guessed_lag, timeline

_EXACT = Margins(0, 0)  # a level is chosen, and never rounded


@dataclass(frozen=True, eq=False)
class ByTask(TableWay):
    """Each task is a cluster of its own."""

    @property
    def steps(self) -> Wholes | None:
        """A view ends with the last task of a time, since the order within one may depend on the outcomes."""
        return None if self.times is None else self.times.searchsorted(self.times, side="right") - 1


def assumed_ways(audited: AuditedQuantiles) -> list[TableWay]:
    """Those that the options and the dates call for."""
    table, lag = audited.table, audited.settings.lag
    named = [TableWay(x, lag if x.is_in_order else 1, _EXACT, None) for x in named_clusterings(table, lag)]
    return [ByTask(clustering_of(table, {"by": "task"}), 1, _EXACT, audited.view.times), *named]


def overlapping_ways(audited: AuditedQuantiles) -> list[TableWay]:
    """What the dates and horizons show beyond the options. No outcome is read, so a short table shows it too."""
    if audited.table.options.dependence == "named" or (line := timeline(audited.table)) is None:
        return []
    if audited.table.time_column is not None and line.overlap <= audited.settings.lag:
        return []
    return [TableWay(line.clustering, max(line.overlap, audited.settings.lag), _EXACT, None)]


def guessed_ways(forecaster: QuantileForecaster, targets: list[int]) -> list[TableWay]:
    """The dependence that the tasks' errors show: in where outcomes fell, and in how far out."""
    audited, tasks = forecaster.audited, forecaster.scored
    table, line = audited.table, timeline(audited.table)
    if table.options.dependence == "named":
        return []
    lag = max(audited.settings.lag, line.overlap if line else 1)
    found: list[tuple[Clustering, int]] = []
    for bets in map(forecaster.bets, targets):
        counts = sums_by(bets.rows, bets.count, table.size)[tasks]
        if not (rows := tasks[counts > 0]).size:
            continue
        happened = sums_by(bets.rows, (1 + bets.won - bets.lost) / 2, table.size)[rows] / counts[counts > 0]
        fitted, stakes = numpy.full(len(rows), happened.mean()), numpy.ones(len(rows))
        found += [(x, 1) for x in guessed_clusterings(table, 0, 0, rows, happened, fitted, stakes, lag)]
        if line and table.time_column is None and (longer := guessed_lag(table, line, rows, happened, lag)):
            found.append((line.clustering, longer))
    distinct = {(str(clustering.recipe), lag): TableWay(clustering, lag, _EXACT, None) for clustering, lag in found}
    return list(distinct.values())
