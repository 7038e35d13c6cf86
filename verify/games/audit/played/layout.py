"""How an audit by rows takes a table: in which order and batches, with what rounding, and what becomes of blanks."""

from typing import Any

from gmpy2 import mpq

from verify.games.forecasting.arranging import SHUFFLED, rearranged
from verify.kernel.exact.numbers import GRID
from verify.tables import Table

Layout = dict[str, Any]  # as in the statement


def layout_of(table: Table, is_shuffled: bool) -> Layout:
    view = table.columnar()
    half_steps = [mpq(view.rounding_step(position), 2 * GRID) for position in range(len(table.forecasters))]
    return {
        "margins": [["0", str(half_step)] for half_step in half_steps],
        "shuffled": is_shuffled,
        "by_event": table.options.event is not None,
        "blank_outcomes": table.options.blank_outcomes,
    }


def as_played(table: Table, layout: Layout) -> Table:
    """With an event column the batches are the events, and otherwise the times, unless those were not to be trusted."""
    if layout["by_event"]:
        events = table.columnar().events
        phrase = f"{SHUFFLED if layout['shuffled'] else 'in the order of their first rows'}, an event at a time"
        return rearranged(table, None if events is None else events.tolist(), layout["shuffled"], phrase)
    return rearranged(table, None, True, SHUFFLED) if layout["shuffled"] else table
