"""Ways to cut a table's rows into clusters, each made from a recipe that a certificate can hold."""

from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from verify.kernel import fields
from verify.kernel.errors import BadInput
from verify.tables.table import Table


class Clustering(NamedTuple):
    """Rows that share an id may depend on each other."""

    recipe: dict[str, Any]
    ids: NDArray[numpy.int64]  # for every row, in order of play
    is_in_order: bool  # the ids count the times, and so never fall


def named_clusterings(table: Table, lag: int) -> list[Clustering]:
    """Those that the options and a column of dates call for."""
    has_counted_times = table.options.count is not None and table.time_column is not None
    kinds = ["time"] if table.largest_batch > 1 or has_counted_times or lag > 1 else []
    if table.options.event is not None:
        kinds.append("event")
    return [clustering_of(table, {"by": kind}) for kind in kinds]


def clustering_of(table: Table, recipe: object) -> Clustering:
    entry, view = fields.table(recipe, ["by"]), table.columnar()
    if fields.choice(entry["by"], ["time", "event"]) == "time":
        return Clustering(entry, view.batches if view.times is None else view.times, True)
    if view.events is None:
        raise BadInput("no column is named as the event")
    return Clustering(entry, view.events, False)
