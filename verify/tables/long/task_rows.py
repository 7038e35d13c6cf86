"""A long table as a wide one, with a row for each task."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from verify.kernel.errors import BadInput, quoted
from verify.tables import dates
from verify.tables.contents import LongInput
from verify.tables.dependence.keys import Codes
from verify.tables.long.codes import NONE, cell_kinds, first_places, in_use
from verify.tables.long.tasks import Tasks
from verify.tables.options import TableOptions
from verify.tables.rows import Rows
from verify.tables.sheet import Sheet


class Gathered(NamedTuple):
    """A column with a cell for each task, taken from a column of the long table."""

    title: str
    source: str
    rows: Codes  # for each task, the row of its cell, or NONE


class TaskSheet(Sheet):
    """Cells gathered from a long sheet, which still decides how their numbers are read."""

    def __init__(self, long: Sheet, first_rows: Codes, columns: Sequence[Gathered]) -> None:
        super().__init__(long.name, [column.title for column in columns])
        self._long, self._sources = long, [long.position(column.source) for column in columns]
        self.lines = array("I", map(long.lines.__getitem__, first_rows.tolist()))
        self.columns = [long.columns[i].gathered(x.rows) for i, x in zip(self._sources, columns, strict=True)]
        self.is_text, self.has_decimal_commas = long.is_text, long.has_decimal_commas
        self.periods = {position for position, source in enumerate(self._sources) if source in long.periods}
        self.scored = [position for position, source in enumerate(self._sources) if source in long.scored]

    def as_read(self, cells: list[str], position: int) -> list[str]:
        return self._long.as_read(cells, self._sources[position])


class TaskRows(Rows):
    """One row for each task that has a row in use: the columns on which its rows agree, then the forecasts."""

    def __init__(
        self, tasks: Tasks, shared: Sequence[str], forecasts: Sequence[Gathered] = (), names: Sequence[str] = ()
    ) -> None:
        long, used = tasks.rows, numpy.flatnonzero(in_use(tasks.rows))
        first = _first_rows(tasks, used)
        self.kept = numpy.flatnonzero(first != NONE)  # the task of each row
        self.kept = self.kept[first[self.kept].argsort()]
        self.forecasters = tuple(names)
        columns = [Gathered(name, name, first) for name in shared]
        for name, codes in tasks.outcomes.items():
            stated = _first_rows(tasks, used[codes[used] != NONE])
            columns.append(Gathered(name, name, numpy.where(stated == NONE, first, stated)))
        columns = [column._replace(rows=column.rows[self.kept]) for column in (*columns, *forecasts)]
        super().__init__(TaskSheet(long.sheet, first[self.kept], columns), long.missing, long.skips_bad_rows)
        self.warnings = long.warnings
        self._tasks, self._first, self._columns = tasks, first[self.kept], {x.title: x for x in columns}
        row_of_task = numpy.full(tasks.count, NONE)
        row_of_task[self.kept] = numpy.arange(len(self.kept))
        task_of_row = numpy.where(in_use(long), row_of_task[tasks.of_row], NONE).astype(numpy.intc)
        sources = {column.title: column.source for column in forecasts}
        self.long = LongInput(long.sheet, array("i", task_of_row.tobytes()), tasks.id_columns, sources)

    def place(self, row: int, columns: Sequence[str]) -> str:
        gathered = [self._columns[self.sheet.title(name)] for name in columns]
        cells = super().place(row, list(dict.fromkeys(column.source for column in gathered)))
        if gathered[0].title not in self.long.source_of:
            return f"{cells} of {self._tasks.name(int(self._first[row]))}"
        own = sorted({int(column.rows[row]) for column in gathered} - {NONE})
        return f"{cells} of {self._tasks.forecast_name(own[0])}, on {self._tasks.rows.line_list(own)}"

    def bad_lines(self) -> list[dict[str, Any]]:
        """The long table's own bad rows, and every row of a bad task."""
        long, task_of_row = self._tasks.rows, numpy.asarray(self.long.task_of_row)
        of_bad_tasks = numpy.flatnonzero(numpy.isin(task_of_row, list(self.bad))).tolist()
        causes = long.bad | {row: self.bad[task_of_row[row]] for row in of_bad_tasks}
        return [{"line": long.sheet.lines[row], "cause": causes[row]} for row in sorted(causes)]


def _first_rows(tasks: Tasks, among: Codes) -> Codes:
    """Each task's first row among these, or NONE."""
    return numpy.append(among, NONE)[first_places(tasks.of_row[among], tasks.count)]


def shared_columns(tasks: Tasks, options: TableOptions, inputs: Sequence[str] = ()) -> list[str]:
    """The columns on which the rows of each task agree. Where the options use a column, a task that differs is bad."""
    rows, sheet = tasks.rows, tasks.rows.sheet
    time = None if options.time == "none" else options.time
    named = (time, options.event, *options.group, *options.feature, *inputs)
    needed = {sheet.title(name) for name in named if name is not None and sheet.has(name)}
    if taken := needed - {*tasks.other_columns, *tasks.outcomes}:
        raise BadInput(
            f"column {quoted(min(taken))} is part of the forecasts of a long table, so it cannot also be a group, "
            "a feature, an input, the event or the time; to choose some of its rows, use --where"
        )
    shared = []
    for name in tasks.other_columns:
        if name not in tasks.id_columns:
            if name not in needed and sheet.header.count(name) > 1:
                continue
            cells = cell_kinds(rows, name, str)
            if name in needed:
                tasks.reject_conflicts(name, cells.codes, "values")
            elif tasks.varying(cells.codes).any():
                if options.time is None and dates.date_count(cells.values[:1]):
                    rows.warnings.append(f"Column {quoted(name)} differs within a task, so it is not the time.")
                continue
        shared.append(name)
    return shared
