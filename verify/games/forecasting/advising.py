"""Runs the Adviser in blocks. It learns a row only once the play has shown that row's outcome."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import numpy
from numpy.typing import NDArray

from verify.games.forecasting.advice import Adviser, Known
from verify.games.forecasting.feature_columns import feature_columns, labels_at
from verify.games.forecasting.order_of_play import OrderOfPlay
from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import GRID
from verify.tables import Table
from verify.tables.view import BLANK, Labelled

_BLOCK_PROBABILITIES = 2**15  # it bounds the memory that a block of advice takes


def advice_for(order: OrderOfPlay) -> Iterator[Forecast]:
    """One for each row, in order of play."""
    return chain.from_iterable(map(tuple, block.tolist()) for block in _advice_blocks(order))


def advice_from_outcomes(size: int, happened: Sequence[int], steps: int = 1) -> Iterator[Forecast]:
    """For rounds with no facts. The caller adds each round's outcome to `happened` before it takes the next advice.

    An outcome in a range is one of so many `steps` along it.
    """
    adviser = Adviser(size, 0, 0, 0, is_mean=steps > 1)
    while True:
        rounds, learned = max(1, adviser.rows_until_change), len(happened)
        [advice] = adviser.advise(Known(numpy.empty((1, 0, size)))).tolist()
        yield from repeat(tuple(advice), rounds)
        settled = numpy.array(happened[learned:])
        adviser.learn(Known(numpy.empty((rounds, 0, size))), settled / steps if size == 2 else settled)


def _advice_blocks(order: OrderOfPlay) -> Iterator[NDArray[numpy.int64]]:
    table, view = order.table, order.table.columnar()
    size, given, groups, features = len(table.outcomes), _given(table), view.groups, feature_columns(table)

    def known(rows: slice | NDArray[numpy.intp]) -> Known:
        return Known(
            given[rows],
            [labels_at(column, rows) for column in groups],
            [labels_at(column, rows) if isinstance(column, Labelled) else column[rows] for column in features],
        )

    happened = view.outcomes.wins / GRID if size == 2 else view.outcomes.positions
    shown, shown_before = _showing(order)
    adviser = Adviser(size, len(table.forecasters), len(groups), len(features), is_mean=table.options.range is not None)
    start = learned = 0
    while start < table.size:
        if len(settled := shown[learned : shown_before[start]]):
            adviser.learn(known(settled), happened[settled])
            learned += len(settled)
        next_change = int(numpy.searchsorted(shown_before, learned + max(1, adviser.rows_until_change)))
        end = min(next_change, start + _BLOCK_PROBABILITIES // size)
        yield adviser.advise(known(slice(start, end)))
        start = end


def _showing(order: OrderOfPlay) -> tuple[NDArray[numpy.intp], NDArray[numpy.intp]]:
    """The rows with an outcome, in the order that those are shown; and for each row, how many precede its forecast."""
    view = order.table.columnar()
    waits_for = numpy.arange(order.table.size)  # the row after whose batch each outcome is shown
    if order.events is not None:
        events = numpy.unique(order.events, return_inverse=True)[1]
        last_rows = numpy.zeros(events.max() + 1, numpy.intp)
        numpy.maximum.at(last_rows, events, waits_for)
        waits_for = last_rows[events]
    shown = numpy.argsort(waits_for, kind="stable")
    shown = shown[view.outcomes.positions[shown] != BLANK]
    return shown, numpy.searchsorted(view.batches[waits_for[shown]], view.batches)


def _given(table: Table) -> NDArray[numpy.float64]:
    given = numpy.empty((table.size, len(table.forecasters), len(table.outcomes)))
    for forecaster in range(len(table.forecasters)):
        forecasts = table.columnar().forecasts(forecaster)
        given[:, forecaster] = numpy.where(forecasts.is_given[:, None], forecasts.floats, numpy.nan)
    return given
