"""Fills a witness's records with the tallies of a large folder. `check` fills a certificate's own records again."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verify.games.audit.bets import Forecaster
from verify.games.audit.parts.counting import Clustered, Selected, count_missing
from verify.games.audit.parts.survey import Survey
from verify.games.audit.parts.ways import FolderWays
from verify.games.audit.tallying import spelled_cells, spelled_clusters
from verify.games.audit.ways import TableWay
from verify.kernel.errors import BadInput
from verify.kernel.referee import Record
from verify.kernel.tallies import records
from verify.kernel.tallies.family import Family

_MOST_TALLIES = 200  # for each forecaster


class _InPlace(NamedTuple):
    """A record, with the forecaster that it is about."""

    record: Record
    position: int
    ways: list[TableWay]


def filled(survey: Survey, family: Family, proposed: Iterable[Record], scheduler: str | None) -> list[Record]:
    placed = list(_in_place(survey, proposed))
    wanted = [_tally_of(x, entry, family) for x in placed for entry in x.record.get("tallies", ())]
    if len(set(wanted)) > _MOST_TALLIES * len(survey.scores):
        raise BadInput(f"for a large folder, it is past the limit of {_MOST_TALLIES} tallies for each forecaster")
    count_missing(survey.tallies, survey.source, survey.coding, wanted, scheduler)
    return [x.record | (_scores(survey, x) if "forecaster" in x.record else _counts(survey, x, family)) for x in placed]


def _in_place(survey: Survey, proposed: Iterable[Record]) -> Iterator[_InPlace]:
    """The first ways are those that the folder calls for, whatever was proposed. More can only lower the evidence."""
    position, ways = 0, list[TableWay]()
    for record in proposed:
        if "forecaster" in record:
            maker = FolderWays(survey, Forecaster(survey.sample, position := record["forecaster"]))
            ways = maker.assumed()
            ways += [maker.way(x.recipe, x.lag, x.margins) for x in map(records.read_way, record["ways"][len(ways) :])]
        yield _InPlace(record, position, ways)


def _tally_of(placed: _InPlace, entry: Record, family: Family) -> Selected | Clustered:
    target, selection = records.read_rows_bet_on(entry, family)
    way = placed.ways[placed.record["way"]]
    if way.clustering is None:
        return Selected(placed.position, target, selection)
    pattern = records.read_listing(entry["bettors"][0], target, selection).pattern
    return Clustered.of(placed.position, way.clustering.recipe, way.margins, pattern)


def _scores(survey: Survey, placed: _InPlace) -> Record:
    scores = survey.scores[placed.position]
    return {
        "ways": [way.spelled() for way in placed.ways],
        "rows": scores.rows,
        "trials": scores.trials,
        "times": scores.times,
        "loss": str(scores.loss),
        "impossible": scores.impossible,
    }


def _counts(survey: Survey, placed: _InPlace, family: Family) -> Record:
    scores, lag, entries = survey.scores[placed.position], placed.ways[placed.record["way"]].lag, []
    for entry in placed.record["tallies"]:
        if isinstance(key := _tally_of(placed, entry, family), Selected):
            entries.append(entry | {"cells": spelled_cells(survey.tallies.cells[key])})
        else:
            entries.append(entry | spelled_clusters(survey.tallies.sums[key].tally(lag)))
    line = scores.last.line if scores.last else 0
    return {"until": None, "position": max(scores.bets - 1, 0), "line": line, "tallies": entries}
