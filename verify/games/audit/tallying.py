"""Fills a witness's records with what the kernel counts in the table.

`audit` fills what the search proposed. `check` fills a certificate's own records again, and they must not change.
"""

from typing import cast

import numpy

from verify.games.audit.bets import AuditedTable, Bets, Forecaster, Wholes
from verify.games.audit.ways import TableWay, assumed_ways
from verify.kernel.exact.numbers import GRID
from verify.kernel.referee import Record
from verify.kernel.tallies import counting, records
from verify.kernel.tallies.family import Family
from verify.kernel.tallies.selections import Everywhere
from verify.tables.dependence import clustering_of

_ENTRIES_AT_ONCE = 2**20


class Tallier:
    """Fills the records of one audit, in their order."""

    def __init__(self, audited: AuditedTable, family: Family) -> None:
        self._audited, self._family = audited, family
        self._ways: list[TableWay] = []
        self._position = 0
        self._read: dict[int, Forecaster] = {}

    def forecaster(self, position: int) -> Forecaster:
        """The last one that was asked for is kept, since a table of many would not fit if all were."""
        if position not in self._read:
            self._read = {position: Forecaster(self._audited, position)}
        return self._read[position]

    def filled(self, record: Record) -> Record:
        self._position = record.get("forecaster", self._position)
        forecaster = self.forecaster(self._position)
        if "forecaster" in record:
            self._ways = self._table_ways(forecaster, record["ways"])
            return record | self._scores(forecaster) | {"ways": [way.spelled() for way in self._ways]}
        way, until = self._ways[record["way"]], record["until"]
        last = way.last_row(until, forecaster.rows)
        tallies = [entry | self._counts(forecaster, way, until, entry) for entry in record["tallies"]]
        return record | {"position": last, "line": int(self._audited.view.lines[last]), "tallies": tallies}

    def _assumed_ways(self, forecaster: Forecaster) -> list[TableWay]:
        return assumed_ways(forecaster)

    def _table_ways(self, forecaster: Forecaster, spelled: list[Record]) -> list[TableWay]:
        """Those that the table calls for, whatever was proposed. More can only lower the evidence."""
        ways = self._assumed_ways(forecaster)
        for way in map(records.read_way, spelled[len(ways) :]):
            clustering = clustering_of(forecaster.audited.table, way.recipe) if way.recipe is not None else None
            ways.append(TableWay(clustering, way.lag, way.margins, forecaster.audited.view.times, ways[0].is_linear))
        return ways

    def _scores(self, forecaster: Forecaster) -> Record:
        view, scored = self._audited.view, forecaster.scored
        return {
            "rows": len(scored),
            "trials": len(scored) if view.trials is None else int(view.trials[scored].sum()),
            "times": int(numpy.count_nonzero(numpy.diff(view.batches[scored], prepend=-1))),
            "loss": str(brier_loss(forecaster)),
            "impossible": impossible_lines(forecaster)[: records.MAX_IMPOSSIBLE].tolist(),
        } | self._cells_to_draw(forecaster)

    def _cells_to_draw(self, forecaster: Forecaster) -> Record:
        """Bets on means have no tally of cells, from which a report draws outcomes against forecasts."""
        if self._audited.range is None:
            return {}
        return {"cells": spelled_cells(counting.cell_tally(forecaster.bets(1).for_kernel(), Everywhere()))}

    def _counts(self, forecaster: Forecaster, way: TableWay, until: int | None, entry: Record) -> Record:
        target, selection = records.read_rows_bet_on(entry, self._family)
        bets = _up_to(forecaster.bets(target), way, until)
        if not way.has_gains:
            return {"cells": spelled_cells(counting.cell_tally(bets.for_kernel(), selection))}
        sums, pattern = counting.ClusterSums(), records.read_listing(entry["bettors"][0], target, selection).pattern
        sums.add_rows(bets.for_kernel(), way.clusters_of(bets.rows).data, pattern, way.margins)
        return spelled_clusters(sums.tally(way.lag))


def spelled_cells(tally: counting.CellTally) -> list[list[object]]:
    return [[*place, x.trials, str(x.said), str(x.wins), str(x.losses)] for place, x in sorted(tally.items())]


def spelled_clusters(tally: counting.ClusterTally) -> Record:
    gains = [[x.phase, x.clusters, str(x.total), str(x.least), str(x.most)] for x in tally.gains]
    return {"gains": gains, "worst": str(tally.worst)}


def _up_to(bets: Bets, way: TableWay, until: int | None) -> Bets:
    return bets if until is None or way.steps is None else bets.where(way.steps[bets.rows] <= until)


def brier_loss(forecaster: Forecaster) -> int:
    if forecaster.is_binary:
        return counting.binary_brier_loss(forecaster.bets(1).for_kernel())
    units, positions, total = forecaster.forecasts.units, forecaster.audited.view.outcomes.positions, 0
    step = _ENTRIES_AT_ONCE // units.shape[1]
    for start in range(0, len(forecaster.scored), step):
        block = units[rows := forecaster.scored[start : start + step]]
        total += counting.brier_loss(block[block > 0].data, units[rows, positions[rows]].data)
    return total


def impossible_lines(forecaster: Forecaster) -> Wholes:
    """Those whose outcome was given probability 0, and that err on the side that is tested."""
    view, side = forecaster.audited.view, forecaster.audited.settings.side
    if forecaster.is_binary:
        bets = forecaster.bets(1)
        too_low, too_high = (bets.units == 0) & (bets.wins > 0), (bets.units == GRID) & (bets.losses > 0)
        rows = numpy.sort(bets.rows[{"low": too_low, "high": too_high, None: too_low | too_high}[side]])
    else:
        units, rows = forecaster.forecasts.units, forecaster.scored
        rows = rows[units[rows, view.outcomes.positions[rows]] == 0]
        rows = rows[units[rows].max(axis=1, initial=0) == GRID] if side == "high" else rows
    return cast(Wholes, view.lines[rows])
