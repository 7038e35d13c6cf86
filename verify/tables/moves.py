"""A table of the opponent's mixed actions, one column per action."""

from array import array
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, Rational, Scaled, to_grid
from verify.tables import ordering, sources
from verify.tables.cells import Missing, cell_number
from verify.tables.columns import Coded
from verify.tables.forecast_reader import rescale
from verify.tables.options import TableOptions, split_names
from verify.tables.reading import time_column_of
from verify.tables.rows import Rows
from verify.tables.selection import select
from verify.tables.table import Table

_SIMPLE_DENOMINATOR = 1_000


class _MixedAction(NamedTuple):
    """The opponent's probability for each action, and how far their sum was from 1."""

    probabilities: tuple[Scaled, ...]
    miss: Rational


def _mixed_action(*cells: str) -> _MixedAction:
    """Odd denominators would pile up in the total payoff, so such a row is rounded to the grid."""
    q, miss = rescale([to_grid(cell_number(text)) for text in cells])
    if all(type(x) is int or mpq(x, GRID).denominator <= _SIMPLE_DENOMINATOR for x in q):
        return _MixedAction(q, miss)
    rounded = [int(x // 1) for x in q]
    rounded[q.index(max(q))] += GRID - sum(rounded)
    return _MixedAction(tuple(rounded), miss)


def read_moves(source: object, options: TableOptions, theirs: int, ours: int) -> Table:
    """Each row's inputs are the opponent's action. The table's outcomes name ours."""
    if options.scale:
        raise BadInput("--scale is for forecasts; give the opponent's actions as probabilities")
    if unused := options.to_mapping().keys() & {"model", "label", "level", "id", "quantile", "range"}:
        raise BadInput(f"--{min(unused)} is for forecasts; give the opponent's actions as one row for each round")
    with sources.loaded(source, options) as sheet:
        rows = Rows(sheet, Missing(options.missing), options.skip_bad_rows)
        time_column = time_column_of(rows, options.time)
        named = [title for title in sheet.titles if title and title != time_column]
        names = split_names(options.outcome) if options.outcome else named
        if len(names) != theirs:
            raise BadInput(
                f"the opponent has {theirs} actions, and there are {len(names)} columns for them; "
                "name one for each with --outcome A,B,C"
            )
        if options.where is not None:
            select(rows, options.where, ())
        moves = rows.values(names, _mixed_action)
        times = None if time_column is None else ordering.Times(rows, time_column)
        skipped, misses = rows.skipped(), [move.miss for move in rows.used(moves) if move and move.miss]
        return Table(
            outcomes=tuple(map(str, range(ours))),
            forecasters=(),
            time_column=time_column,
            skipped=skipped,
            rescaled=len(misses),
            worst_miss=max(misses, default=mpq(0)),
            warnings=rows.warnings,
            sheet=sheet,
            missing=rows.missing,
            schedule=times.schedule(False) if times else ordering.input_order(rows),
            inputs=[
                Coded([move and move.probabilities[j] for move in moves.values], moves.codes) for j in range(theirs)
            ],
            given=[],
            groups=[],
            happened=Coded([None], array("i", [0]) * len(sheet)),
        )
