"""Asks a table which of its rows seem to depend on each other, for the jobs that search for no bettor of their own."""

from array import array
from dataclasses import replace
from typing import Any

import numpy
from numpy.typing import NDArray

from verify.kernel.exact.numbers import GRID
from verify.tables import Table
from verify.tables.dependence import Clustering, guessed_clusterings
from verify.tables.dependence.keys import outcome_classes
from verify.tables.dependence.scored import recalibrated
from verify.tables.probabilities import GivenColumn
from verify.tables.roles import ForecastPlace
from verify.tables.store import ForecastColumn
from verify.tables.view import BLANK, ColumnarView

_NEARLY_ALL = 0.9


def guesses(table: Table, forecasters: list[int], lag: int = 1) -> list[Clustering]:
    """On the rows that have an outcome and these forecasts. With two forecasters, their difference is the stake."""
    if table.options.dependence == "named":
        return []
    view = table.columnar()
    given = [view.forecasts(position) for position in forecasters]
    is_scored = numpy.logical_and.reduce([view.outcomes.positions != BLANK, *(x.is_given for x in given)])
    if view.trials is not None:
        is_scored &= view.trials > 0
    if not len(rows := numpy.flatnonzero(is_scored)):
        return []
    target = 1 if len(table.outcomes) == 2 else int(numpy.bincount(view.outcomes.positions[rows]).argmax())
    happened = _happened(view, rows, target, len(table.outcomes))
    said = [x.floats[rows, target] for x in given]
    fitted = recalibrated(numpy.mean(said, axis=0), happened, len(rows))
    stakes = said[0] - said[1] if len(said) == 2 else numpy.ones(len(rows))
    return guessed_clusterings(table, forecasters[0], target, rows, happened, fitted, stakes, lag)


def guessed_events(table: Table) -> dict[str, Any] | None:
    """The recipe of the coarsest clusters in which one row's outcome tells the others': repeated questions, or copies.

    Rows that are only correlated are left alone, since a forecaster may rightly learn from them.
    """
    events = []
    for guess in guesses(table if table.forecasters else _with_even_forecasts(table), [0]):
        kind, recipe = guess.recipe["by"], guess.recipe
        if not table.forecasters and recipe.get("forecaster") is not None:
            continue
        if kind in ("forecast", "copies") or (kind in ("column", "columns", "period") and _tells(table, guess)):
            events.append(guess)
    return min(events, key=lambda x: len(numpy.unique(x.ids))).recipe if events else None


def _tells(table: Table, clustering: Clustering) -> bool:
    """Whether the rows of a cluster nearly always have one outcome, or else just one winner."""
    positions = outcome_classes(table)
    outcomes, ids = positions[positions != BLANK], clustering.ids[positions != BLANK]
    _, firsts, clusters, sizes = numpy.unique(ids, return_index=True, return_inverse=True, return_counts=True)
    shares = numpy.unique(outcomes, return_counts=True)[1] / len(outcomes)
    discord_by_chance = (len(ids) - len(sizes)) * (1 - shares @ shares)
    if numpy.count_nonzero(outcomes != outcomes[firsts][clusters]) <= discord_by_chance / 3:
        return True
    return bool(numpy.mean(numpy.bincount(clusters, outcomes == 1)[sizes > 1] == 1) >= _NEARLY_ALL)


def _with_even_forecasts(table: Table) -> Table:
    """The guesses start from a forecaster. This one knows nothing."""
    count, even = len(table.outcomes), ForecastColumn()
    even.extend([(GRID - GRID // count * (count - 1), *[GRID // count] * (count - 1))])
    column = GivenColumn(1, array("b", bytes(len(table.sheet))), None, [0], ForecastPlace([]), even)
    return replace(table, forecasters=("",), given=[column])


def _happened(view: ColumnarView, rows: NDArray[numpy.intp], target: int, outcomes: int) -> NDArray[numpy.float64]:
    if outcomes > 2:
        return (view.outcomes.positions[rows] == target).astype(numpy.float64)  # type: ignore[no-any-return]
    return view.outcomes.wins[rows] / (GRID if view.trials is None else view.trials[rows])
