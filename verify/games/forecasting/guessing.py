"""Asks a table which of its rows seem to depend on each other, for the jobs that search for no bettor of their own."""

import numpy
from numpy.typing import NDArray

from verify.kernel.exact.numbers import GRID
from verify.tables import Table
from verify.tables.dependence import Clustering, guessed_clusterings
from verify.tables.view import BLANK, ColumnarView

_BINS, _ROWS_TO_A_BIN = 10, 100
_LEAST = 1e-4  # no fitted probability is nearer to 0 or 1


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
    fitted = _recalibrated(numpy.mean(said, axis=0) if said else numpy.zeros(len(rows)), happened)
    stakes = said[0] - said[1] if len(said) == 2 else numpy.ones(len(rows))
    forecaster = forecasters[0] if forecasters else 0
    return guessed_clusterings(table, forecaster, target, rows, happened, fitted, stakes, lag)


def _happened(view: ColumnarView, rows: NDArray[numpy.intp], target: int, outcomes: int) -> NDArray[numpy.float64]:
    if outcomes > 2:
        return (view.outcomes.positions[rows] == target).astype(numpy.float64)  # type: ignore[no-any-return]
    return view.outcomes.wins[rows] / (GRID if view.trials is None else view.trials[rows])


def _recalibrated(said: NDArray[numpy.float64], happened: NDArray[numpy.float64]) -> NDArray[numpy.float64]:
    """Each forecast plus the mean error of those near it, so that mere bias is not taken for dependence."""
    count = min(_BINS, 1 + len(said) // _ROWS_TO_A_BIN)
    bins = numpy.searchsorted(numpy.quantile(said, numpy.arange(1, count) / count), said)
    errors = numpy.bincount(bins, happened - said) / numpy.maximum(numpy.bincount(bins), 1)
    return numpy.clip(said + errors[bins], _LEAST, 1 - _LEAST)
