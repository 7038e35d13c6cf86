"""Gathering the rows of a long table into tasks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy
from numpy.typing import NDArray

from verify.kernel.betting.protocol import MAX_FORECASTERS
from verify.kernel.errors import BadInput, at, quoted
from verify.tables.dependence.keys import Codes
from verify.tables.long import identity
from verify.tables.long.codes import NONE, Kinds, cell_kinds, first_places, in_use, kinds_of, together, varies_within
from verify.tables.options import TableOptions
from verify.tables.outcomes import meaning_of
from verify.tables.roles import Roles
from verify.tables.rows import Rows

MAX_CELLS = 5 * 10**7  # tasks times models times labels or levels
_MOST_IDS_SHOWN = 6
_TYPE_COLUMNS = ("output_type", "type")


def require_one_type(rows: Rows, wanted: str) -> None:
    """A forecast hub's file may mix quantiles with means, samples and probabilities, and has a column that says so."""
    for column in filter(rows.sheet.has, _TYPE_COLUMNS):
        types = cell_kinds(rows, column, str).values
        if wanted in types and (others := [name for name in types if name != wanted]):
            raise BadInput(
                f"column {quoted(column)} mixes {quoted(wanted)} with {quoted(others[0])}; "
                f"""choose one type with --where "{column} == '{wanted}'\""""
            )


def _read_models(rows: Rows, column: str | None) -> Kinds[str]:
    """In order of first appearance. Without --model there is one, with no name."""
    if column is None:
        return Kinds([""], numpy.zeros(len(rows.sheet), numpy.int64))

    def read(text: str) -> str:
        if not text:
            raise BadInput("the model is missing")
        return text

    with at("--model"):
        rows.sheet.position(column)
    models = kinds_of(rows, rows.values([column], read))
    if len(models.values) > MAX_FORECASTERS:
        raise BadInput(
            f"--model: column {quoted(column)} has {len(models.values):,} models, which is past the limit of "
            f"{MAX_FORECASTERS}; choose some with --where"
        )
    return models


class Tasks:
    """The tasks of a long table, numbered in order of their first rows.

    A forecast is the rows of one task and one model. Each is for one of `part_count` parts: a label or a level.
    """

    def __init__(self, rows: Rows, roles: Roles, options: TableOptions, parts: Codes | None = None) -> None:
        self.rows, self._options = rows, options
        self.models = _read_models(rows, options.model)
        rows.skipped()
        self.parts = numpy.zeros(len(rows.sheet), numpy.int64) if parts is None else parts
        self.part_count = int(self.parts.max()) + 1
        self._outcome_columns = [*roles.outcome_columns, *map(rows.sheet.title, filter(None, [options.count]))]
        self._forecast_columns = _forecast_columns(rows, roles, options)
        self.outcomes = {name: cell_kinds(rows, name, self._outcome_meaning).codes for name in self._outcome_columns}
        self.id_columns, self.of_row = self._identify(roles.outcome_columns if roles.formula else ())
        self.count = int(self.of_row.max()) + 1
        if self.count * len(self.models.values) * self.part_count > MAX_CELLS:
            raise BadInput(
                f"its {self.count:,} tasks, times its models and their labels or levels, are past the limit of "
                f"{MAX_CELLS:,}; choose some with --where"
            )
        self.forecast_of_row = self.of_row * len(self.models.values) + self.models.codes
        self._reject_duplicates()
        for column, codes in self.outcomes.items():
            self.reject_conflicts(column, codes, "outcomes" if column in roles.outcome_columns else "counts")

        self._warn_if_none_is_shared()

    def _warn_if_none_is_shared(self) -> None:
        if self.models.values[1:] and not self.varying(self.models.codes).any():
            self.rows.warnings.append(
                f"No two models share a task. A task is named by {', '.join(map(quoted, self.id_columns))}; "
                "if one of those is a forecast's own, such as its timestamp, name the others with --id."
            )

    def _outcome_meaning(self, text: str) -> object:
        return None if text in self.rows.missing else meaning_of(text)

    @property
    def other_columns(self) -> list[str]:
        """The columns that hold no part of a forecast or an outcome."""
        sheet, taken = self.rows.sheet, {*self._outcome_columns, *self._forecast_columns}
        return [name for i, name in enumerate(sheet.header) if name not in taken and i not in sheet.unusable]

    def _identify(self, in_formula: Sequence[str]) -> tuple[tuple[str, ...], Codes]:
        """The columns that name a task, and each row's task. --id may name `home` of the outcome `winner == home`."""
        rows, used = self.rows, numpy.flatnonzero(in_use(self.rows))
        with at("--id"):
            names = list(dict.fromkeys(map(rows.sheet.title, self._options.id or self.other_columns)))
            if taken := [name for name in names if name not in (*self.other_columns, *in_formula)]:
                raise BadInput(f"column {quoted(taken[0])} is part of the forecast or the outcome, so it names no task")
        cells = {name: cell_kinds(rows, name, str) for name in names}
        layout = identity.Layout(
            ids={name: column.codes[used] for name, column in cells.items()},
            models=self.models.codes[used],
            slots=(self.models.codes * self.part_count + self.parts)[used],
            outcomes=[codes[used] for codes in self.outcomes.values()],
        )
        if not self._options.id and (split := identity.find_split(layout)):
            if not any(rows.sheet.titles[rows.sheet.position(name)] for name in split.columns):
                names = [name for name in names if name not in split.columns]  # the index that pandas and R write
            elif split.may_be_chance:
                rows.warnings.append(f"Column {split.sentence(names)}.")
            else:
                raise BadInput(f"column {split.sentence(names)}")
        if not self._options.id and self._options.model is None:
            identity.require_one_model(layout, list(map(rows.sheet.title, filter(rows.sheet.has, self._options.group))))
        for name in names if self.models.values[1:] else ():
            identity.require_one_spelling(name, cells[name], layout)
        tasks = layout.tasks(names)
        of_row = numpy.full(len(rows.sheet), NONE)
        of_row[used] = first_places(tasks, tasks.max() + 1).argsort().argsort()[tasks]
        return tuple(names), of_row

    def name(self, row: int) -> str:
        """What a message calls the task of this row."""
        cells = [f"{name} {quoted(self.cell(row, name))}" for name in self.id_columns[:_MOST_IDS_SHOWN]]
        return f"the task ({', '.join(cells)})" if cells else "the table's one task"

    def forecast_name(self, row: int) -> str:
        model = self.models.values[self.models.codes[row]]
        return f"the forecast{f' of {quoted(model)}' if model else ''} for {self.name(row)}"

    def cell(self, row: int, column: str) -> str:
        return self.rows.sheet.cell(row, self.rows.sheet.position(column)).strip()

    def reject(self, groups: Codes, is_bad: NDArray[numpy.bool_], cause: Callable[[list[int]], str]) -> None:
        """Rejects every row of each bad group, which is a task or a forecast. `cause` is given the group's rows."""
        used = numpy.flatnonzero(in_use(self.rows))
        for members in _by_group(used[is_bad[groups[used]]], groups):
            text = cause(members)
            for row in members:
                self.rows.reject(row, text)
        self.rows.skipped()

    def _reject_duplicates(self) -> None:
        used = numpy.flatnonzero(in_use(self.rows))
        places = together([self.forecast_of_row[used], self.parts[used]], len(used))
        is_repeated = numpy.zeros(len(self.of_row), bool)
        is_repeated[used] = numpy.bincount(places)[places] > 1
        is_bad = numpy.bincount(self.forecast_of_row[is_repeated], minlength=self.forecast_of_row.max() + 1) > 0
        part_column = self._options.label or self._options.level
        advice = "name the columns that tell the tasks apart with --id"
        if self._options.model is None or part_column is None:
            advice = f"see {'--model' if part_column else '--label and --level'}, or {advice}"

        def cause(members: list[int]) -> str:
            first = next(row for row in members if is_repeated[row])
            twins = [row for row in members if self.parts[row] == self.parts[first]]
            part = f" with {part_column} {quoted(self.cell(first, part_column))}" if part_column else ""
            lines = self.rows.line_list(twins)
            return f"{self.forecast_name(first)} has duplicate rows{part} ({lines}); keep one, or {advice}"

        self.reject(self.forecast_of_row, is_bad, cause)

    def varying(self, codes: Codes) -> NDArray[numpy.bool_]:
        """For each task, whether its rows in use differ in these codes."""
        used = in_use(self.rows)
        return varies_within(self.of_row[used], codes[used])

    def reject_conflicts(self, column: str, codes: Codes, what: str) -> None:
        """The rows of a task must agree in this column."""
        self.reject(self.of_row, self.varying(codes), partial(self._conflict, column, codes, what))

    def _conflict(self, column: str, codes: Codes, what: str, members: list[int]) -> str:
        first, *others = (row for row in members if codes[row] != NONE)
        second = next(row for row in others if codes[row] != codes[first])
        cells = [f"{quoted(self.cell(row, column))} ({self.rows.line_list([row])})" for row in (first, second)]
        cause = f"{self.name(first)} has conflicting {what} in column {quoted(column)}: {' and '.join(cells)}"
        if what == "outcomes" and self._options.label is not None:
            return f"{cause}; each row of a task needs the label that happened"
        return cause

    def grid(self) -> Codes:
        """The row in use for each task, model and part, or NONE."""
        used = numpy.flatnonzero(in_use(self.rows))
        grid = numpy.full((self.count, len(self.models.values), self.part_count), NONE)
        grid[self.of_row[used], self.models.codes[used], self.parts[used]] = used
        return grid


def _forecast_columns(rows: Rows, roles: Roles, options: TableOptions) -> set[str]:
    """The columns of the forecasts' numbers, and those that say whose and what they are."""
    numbers = [name for place in roles.forecasters for name in place.columns]
    keys = list(map(rows.sheet.title, filter(None, (options.model, options.label, options.level))))
    for name in keys:
        if keys.count(name) > 1 or name in numbers or (name in roles.outcome_columns and not roles.formula):
            raise BadInput(f"column {quoted(name)} can be only one of the model, label, level, forecast and outcome")
    return {*numbers, *keys}


def _by_group(rows: Sequence[int] | Codes, groups: Codes) -> Iterator[list[int]]:
    """These rows, a group at a time."""
    ordered = numpy.asarray(rows)[groups[rows].argsort(kind="stable")]
    starts = numpy.flatnonzero(numpy.diff(groups[ordered], prepend=NONE)).tolist()
    return (ordered[start:end].tolist() for start, end in zip(starts, [*starts[1:], len(ordered)], strict=False))
