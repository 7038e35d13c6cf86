"""Ways to cut a table's rows into clusters, each made from a recipe that a certificate can hold."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_ROWS
from verify.kernel.errors import BadInput, quoted
from verify.tables.dependence import keys
from verify.tables.dependence.keys import Codes, Floats
from verify.tables.table import Table, TaskNumbers

Recipe: TypeAlias = dict[str, Any]


class Clustering(NamedTuple):
    """Rows that share an id may depend on each other."""

    recipe: Recipe
    ids: Codes  # for every row, in order of play
    is_in_order: bool  # the ids count the times, and so never fall


def named_clusterings(table: Table, lag: int) -> list[Clustering]:
    """Those that the options and a column of dates call for."""
    is_counted = table.options.count is not None and table.options.same_time == "dependent"
    has_counted_times = is_counted and table.time_column is not None
    kinds = ["time"] if table.largest_batch > 1 or has_counted_times or lag > 1 else []
    if table.options.event is not None:
        kinds.append("event")
    return [clustering_of(table, {"by": kind}) for kind in kinds]


def clustering_of(table: Table, recipe: object) -> Clustering:
    """The clustering that a recipe names. The recipe may come from a certificate, and is not trusted."""
    entry = fields.mapping(recipe)
    kind = fields.choice(entry.get("by"), _MAKERS)
    return Clustering(entry, _MAKERS[kind](table, entry), kind == "time")


def file_places(table: Table) -> Codes:
    """Each row's place among the rows in use, in the file's order."""
    return keys.coded(keys.sheet_rows(table))


def in_order_of_ending(ids: Codes) -> Codes:
    """The same clusters, numbered in the order in which their last rows are played."""
    last = numpy.zeros(ids.max() + 1, numpy.int64)
    numpy.maximum.at(last, ids, numpy.arange(len(ids)))
    return keys.coded(last[ids])


def _by_time(table: Table, recipe: Recipe) -> Codes:
    fields.table(recipe, ["by"])
    view = table.columnar()
    return view.batches if view.times is None else view.times


def _by_task(table: Table, recipe: Recipe) -> Codes:
    """Where a row holds several quantiles of one outcome."""
    fields.table(recipe, ["by"])
    return numpy.arange(table.size)


def _by_steps(table: Table, recipe: Recipe) -> Codes:
    """The rank of a date or a number that is not the table's time."""
    name = fields.text(fields.table(recipe, ["by", "column"])["column"])
    if (values := keys.days(table, name)) is None and (values := table.columnar().numbers(name)) is None:
        raise BadInput(f"column {quoted(name)} holds neither dates nor numbers")
    return numpy.unique(values, return_inverse=True)[1]


def _by_event(table: Table, recipe: Recipe) -> Codes:
    fields.table(recipe, ["by"])
    if (events := table.columnar().events) is None:
        raise BadInput("the rows are clustered by event, but no column is named as the event")
    return events


def _by_column(table: Table, recipe: Recipe) -> Codes:
    return keys.column_codes(table, fields.text(fields.table(recipe, ["by", "column"])["column"]))


def _by_columns(table: Table, recipe: Recipe) -> Codes:
    fields.table(recipe, ["by", "columns", "forecaster"])
    parts = [keys.column_codes(table, name) for name in fields.names(recipe["columns"], 1, len(table.sheet.header))]
    if recipe["forecaster"] is not None:
        parts.append(keys.forecast_codes(_probabilities(table, recipe), is_mirrored=False))
    return keys.combined(parts)


def _by_forecast(table: Table, recipe: Recipe) -> Codes:
    fields.table(recipe, ["by", "forecaster", "mirrored"])
    return keys.forecast_codes(_probabilities(table, recipe), fields.flag(recipe["mirrored"]))


def _by_copies(table: Table, recipe: Recipe) -> Codes:
    """Rows that are alike in forecast and outcome, so many at a time."""
    fields.table(recipe, ["by", "forecaster", "mirrored", "copies"])
    probabilities, is_mirrored = _probabilities(table, recipe), fields.flag(recipe["mirrored"])
    forecasts = keys.forecast_codes(probabilities, is_mirrored)
    kinds = keys.combined([forecasts, keys.outcome_codes(table, probabilities, is_mirrored)])
    return _in_sets(kinds, _count(recipe["copies"]))


def _by_quantiles(table: Table, recipe: Recipe) -> Codes:
    fields.table(recipe, ["by"])
    return keys.quantile_codes(_task_numbers(table))


def _by_task_copies(table: Table, recipe: Recipe) -> Codes:
    """Tasks that are alike in quantiles and outcome, so many at a time."""
    numbers = _task_numbers(table)
    kinds = keys.combined([keys.quantile_codes(numbers), keys.observed_codes(numbers)])
    return _in_sets(kinds, _count(fields.table(recipe, ["by", "copies"])["copies"]))


def _task_numbers(table: Table) -> TaskNumbers:
    if table.task_numbers is None:
        raise BadInput("the rows are clustered by their quantiles, but the table has none")
    return table.task_numbers


def _in_sets(kinds: Codes, size: int) -> Codes:
    order, sizes = kinds.argsort(kind="stable"), numpy.bincount(kinds)
    ranks = numpy.empty_like(kinds)
    ranks[order] = numpy.arange(len(kinds)) - (sizes.cumsum() - sizes).repeat(sizes)
    return keys.combined([kinds, ranks // size])


def _by_period(table: Table, recipe: Recipe) -> Codes:
    return file_places(table) % _count(fields.table(recipe, ["by", "rows"])["rows"])


def _by_blocks(table: Table, recipe: Recipe) -> Codes:
    fields.table(recipe, ["by", "rows", "order"])
    is_of_file = fields.choice(recipe["order"], ("file", "play")) == "file"
    return (file_places(table) if is_of_file else numpy.arange(table.size)) // _count(recipe["rows"])


def _by_stretches(table: Table, recipe: Recipe) -> Codes:
    """Whole clusters of another kind, so many at a time."""
    fields.table(recipe, ["by", "of", "clusters"])
    if fields.mapping(recipe["of"]).get("by") == "stretches":
        raise BadInput("stretches cannot be made of stretches")
    return in_order_of_ending(clustering_of(table, recipe["of"]).ids) // _count(recipe["clusters"])


def _probabilities(table: Table, recipe: Recipe) -> Floats:
    return table.columnar().forecasts(fields.whole(recipe["forecaster"], 0, len(table.forecasters) - 1)).floats


def _count(value: object) -> int:
    return fields.whole(value, 1, MAX_ROWS)


_MAKERS: dict[str, Callable[[Table, Recipe], Codes]] = {
    "time": _by_time,
    "task": _by_task,
    "steps": _by_steps,
    "event": _by_event,
    "column": _by_column,
    "columns": _by_columns,
    "forecast": _by_forecast,
    "copies": _by_copies,
    "quantiles": _by_quantiles,
    "task copies": _by_task_copies,
    "period": _by_period,
    "blocks": _by_blocks,
    "stretches": _by_stretches,
}
