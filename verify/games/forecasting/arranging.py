"""Puts a table's rows in another order of play, where its own order would give outcomes away."""

import random
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from verify.tables import Table
from verify.tables.ordering import Schedule

SHUFFLED = "in a shuffled order"


def leak_of(table: Table) -> str | None:
    """Why the order of play cannot be taken as time, unless the user has said that it can."""
    if table.is_time_named or table.options.dependence == "named":
        return None
    from verify.tables.dependence import order_leak  # it needs NumPy, which `check` may not

    return order_leak(table)


def shuffle_sentence(leak: str) -> str:
    return (
        f"The rows were shuffled, since {leak}. If that is their true order, name its column with --time, or use "
        "--dependence named."
    )


def rearranged(table: Table, clusters: Sequence[int] | None, is_shuffled: bool, phrase: str) -> Table:
    """Each cluster is a batch, and they come in the order of their first rows, or shuffled. None: a row to each.

    Only `batches` and what rests on the order of play are of use in the result: its rows have no times.
    """
    batches = defaultdict[int, list[int]](list)
    for cluster, row in zip(clusters or range(table.size), table.schedule.order, strict=True):
        batches[cluster].append(row)
    in_order = list(batches.values())
    if is_shuffled:
        draw = random.Random(0).random  # of the module's draws, only this is the same in every version of Python
        in_order.sort(key=lambda _: draw())
    order = array("i", [row for batch in in_order for row in batch])
    sizes = array("i", map(len, in_order)) if len(in_order) < table.size else None
    return replace(table, schedule=Schedule(order, sizes, phrase))
