"""The ways in which an audit holds rows dependent, and what it grants to rounding."""

from dataclasses import dataclass, replace

import numpy

from verify.games.audit.bets import Forecaster, Wholes
from verify.kernel.exact.numbers import GRID
from verify.kernel.referee import Record
from verify.kernel.tallies.rows import Margins
from verify.tables.dependence import Clustering, named_clusterings


@dataclass(frozen=True, eq=False)
class TableWay:
    """A way of the kernel's, with the clusters that it has in this table."""

    clustering: Clustering | None  # None: the rows are taken one by one
    lag: int
    margins: Margins
    times: Wholes | None
    is_linear: bool = False  # rows that are taken one by one are bet on as clusters are, which suits a small variance

    @property
    def has_gains(self) -> bool:
        """Whether its tallies are of clusters' gains, and not of cells."""
        return self.is_linear or self.clustering is not None

    def clusters_of(self, rows: Wholes) -> Wholes:
        return rows if self.clustering is None else self.clustering.ids[rows]

    @property
    def steps(self) -> Wholes | None:
        """For each row in order of play, the step in which it is bet on. None unless the steps follow in time."""
        if self.clustering is None:
            return self.times
        return self.clustering.ids if self.clustering.is_in_order and self.lag == 1 else None

    def widened(self, margin: int) -> "TableWay":
        return replace(self, margins=Margins(margin, margin))

    def clustered(self, clustering: Clustering) -> "TableWay":
        return replace(self, clustering=clustering, lag=1)

    def last_row(self, until: int | None, rows: Wholes) -> int:
        """The place, in order of play, of the last of these rows that a view holds."""
        if until is not None and self.steps is not None:
            rows = rows[: numpy.searchsorted(self.steps[rows], until, side="right")]
        return int(rows[-1]) if len(rows) else 0

    def spelled(self) -> Record:
        return {
            "clusters": self.clustering and self.clustering.recipe,
            "lag": self.lag,
            "margin": str(self.margins.everywhere),
            "end_margin": str(self.margins.at_ends),
            "in_order": self.steps is not None,
        } | ({"linear": True} if self.is_linear and self.clustering is None else {})


def half_step(forecaster: Forecaster) -> int:
    """How far rounding may have moved a forecast, in units of 1/GRID."""
    return min(-(-forecaster.rounding_step // 2), GRID)


def assumed_ways(forecaster: Forecaster) -> list[TableWay]:
    """Those that the options and the dates call for.

    Taking the rows one by one is always among them. It is the one that is right where the outcomes decide which rows
    share a time, as with retries or closing dates.
    """
    audited, margin = forecaster.audited, half_step(forecaster)
    table, lag = audited.table, audited.settings.lag
    margins = Margins(0 if table.options.rounded_to is None else margin, margin)
    one_by_one = TableWay(None, 1, margins, audited.view.times, is_linear=audited.range is not None)
    clustered = [
        TableWay(clustering, lag if clustering.is_in_order else 1, margins, None)
        for clustering in named_clusterings(table, lag)
    ]
    return [one_by_one, *clustered]
