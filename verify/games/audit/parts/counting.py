"""The kernel's tallies of a folder's parts, added up."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy

from verify.games.audit.bets import Bets, Forecaster
from verify.games.audit.parts.clusters import Clusters
from verify.games.audit.parts.reading import AuditedPart, Coding, LargeFolder
from verify.games.audit.search.fits import levels
from verify.kernel.referee import Record
from verify.kernel.tallies.counting import CellTally, ClusterSums, added, cell_tally
from verify.kernel.tallies.family import Pattern
from verify.kernel.tallies.rows import Margins
from verify.kernel.tallies.selections import Selection
from verify.tables.folders import FolderRows


class Selected(NamedTuple):
    """Rows that are tallied by cell."""

    forecaster: int
    target: int
    selection: Selection


class Clustered(NamedTuple):
    """A pattern that is tallied by cluster."""

    forecaster: int
    recipe: str  # as JSON
    margins: Margins
    pattern: Pattern

    @classmethod
    def of(cls, forecaster: int, recipe: Record, margins: Margins, pattern: Pattern) -> "Clustered":
        return cls(forecaster, json.dumps(recipe, sort_keys=True), margins, pattern)


class Played(NamedTuple):
    """One row. Rows compare in their order of play."""

    moment: float
    line: int
    label: str

    @classmethod
    def at(cls, forecaster: Forecaster, row: int) -> "Played":
        view = forecaster.audited.view
        line = int(view.lines[row])
        return cls(
            0 if view.moments is None else float(view.moments[row]), line, view.time_label(row) or f"line {line}"
        )


class Span(NamedTuple):
    """The scored rows of a selection, as a finding describes them."""

    rows: int
    trials: float
    said: float
    won: float
    least: float  # probability
    most: float
    first: Played
    last: Played

    @classmethod
    def of(cls, forecaster: Forecaster, chosen: Bets) -> "Span":
        sums = (float(x.sum()) for x in (chosen.count, chosen.p * chosen.count, chosen.won))
        trials, said, won = sums
        first, last = (Played.at(forecaster, int(row)) for row in (chosen.rows.min(), chosen.rows.max()))
        return cls(len(chosen), trials, said, won, float(chosen.p[0]), float(chosen.p[-1]), first, last)

    def plus(self, other: "Span") -> "Span":
        return Span(
            self.rows + other.rows,
            self.trials + other.trials,
            self.said + other.said,
            self.won + other.won,
            min(self.least, other.least),
            max(self.most, other.most),
            min(self.first, other.first),
            max(self.last, other.last),
        )


@dataclass
class Tallies:
    """Those of some parts. What no row has touched is absent."""

    cells: dict[Selected, CellTally] = field(default_factory=dict)
    spans: dict[Selected, Span] = field(default_factory=dict)
    sums: dict[Clustered, ClusterSums] = field(default_factory=dict)

    def add(self, later: "Tallies") -> None:
        for selected, tally in later.cells.items():
            self.cells[selected] = added(self.cells.get(selected, {}), tally)
        for selected, span in later.spans.items():
            self.spans[selected] = self.spans[selected].plus(span) if selected in self.spans else span
        for clustered, sums in later.sums.items():
            own = self.sums.setdefault(clustered, ClusterSums())
            for cluster, gain in sums.gains.items():
                own.gains[cluster] += gain
                own.risks[cluster] += sums.risks[cluster]

    def count_cells(self, forecaster: Forecaster, selected: Selected) -> None:
        bets = forecaster.bets(selected.target)
        self.cells[selected] = cell_tally(bets.for_kernel(), selected.selection)
        if len(chosen := bets.where((levels(selected.selection, bets) > 0) & bets.is_scored)):
            self.spans[selected] = Span.of(forecaster, chosen)

    def count_clusters(self, forecaster: Forecaster, clusters: Clusters, clustered: Clustered) -> None:
        bets = forecaster.bets(clustered.pattern.target)
        ids = numpy.ascontiguousarray(clusters.ids(json.loads(clustered.recipe))[bets.rows])
        self.sums[clustered] = ClusterSums()
        self.sums[clustered].add_rows(bets.for_kernel(), ids.data, clustered.pattern, clustered.margins)


def count_missing(
    tallies: Tallies, source: LargeFolder, coding: Coding, wanted: Iterable[Selected | Clustered], scheduler: str | None
) -> None:
    """Reads the folder again, unless the tallies hold all that is wanted."""
    if missing := [x for x in dict.fromkeys(wanted) if x not in tallies.cells and x not in tallies.sums]:
        tallies.add(source.total(partial(_counted, source, coding, missing), scheduler))


def _counted(source: LargeFolder, coding: Coding, wanted: Sequence[Selected | Clustered], rows: FolderRows) -> Tallies:
    tallies = Tallies()
    if (table := source.read(rows).table) is None:
        return tallies
    audited = AuditedPart(table, source.settings, coding)
    for position in sorted({x.forecaster for x in wanted}):
        forecaster = Forecaster(audited, position)
        clusters = Clusters(source.folder, rows, forecaster, coding)
        for x in (x for x in wanted if x.forecaster == position):
            if isinstance(x, Selected):
                tallies.count_cells(forecaster, x)
            else:
                tallies.count_clusters(forecaster, clusters, x)
    return tallies
