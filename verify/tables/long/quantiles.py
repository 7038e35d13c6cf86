"""Tables of quantiles: in long form, with a row for each level, or with a column for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from verify.kernel.betting.protocol import Outcome
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables.cells import cell_number, nearest_float, number_if_any
from verify.tables.columns import Coded
from verify.tables.contents import LongInput
from verify.tables.dependence.keys import Floats, sheet_rows
from verify.tables.floats import fill_floats
from verify.tables.levels import MAX_LEVELS, read_level
from verify.tables.long.codes import NONE, Kinds, as_codes, cell_kinds, in_use, kinds_of
from verify.tables.long.task_rows import TaskRows, shared_columns
from verify.tables.long.tasks import Tasks, require_one_type
from verify.tables.options import TableOptions
from verify.tables.real_outcomes import outcome_numbers
from verify.tables.roles import ForecastPlace, Roles
from verify.tables.rows import Rows
from verify.tables.selection import select
from verify.tables.table import Table, TaskNumbers

LONE_MODEL = "forecast"  # the name of the forecaster of --quantile, without --model
_LARGEST = 1e100  # so that sums of squares stay finite


@dataclass(frozen=True, repr=False, eq=False)
class QuantileTable:
    """Forecasts of a number by its quantiles. Every array has a row for each task, in the order of `tasks.columnar()`.

    In each task, a model has either all of its own levels or none, and its quantiles never fall as the level rises.
    """

    tasks: Table  # has no forecasters; a task's outcome there is 0, or blank where nothing was observed
    models: tuple[str, ...]
    levels: tuple[Rational, ...]  # those of all the models, rising
    observed: Floats  # NaN where it is blank
    quantiles: dict[str, Floats]  # by model: tasks by levels, with NaN where it has none


class QuantileRows(NamedTuple):
    """A row for each task, not yet in order of play. The arrays have an entry for each."""

    rows: Rows
    long: LongInput | None
    levels: list[Rational]
    observed: Floats
    quantiles: dict[str, Floats]

    @property
    def happened(self) -> Coded[Outcome | None]:
        """0 where there is an outcome."""
        is_blank, codes = numpy.unique(numpy.isnan(self.observed), return_inverse=True)
        return Coded([None if blank else 0 for blank in is_blank], codes.tolist())

    def in_order_of(self, tasks: Table) -> QuantileTable:
        order = sheet_rows(tasks)
        quantiles = {model: values[order] for model, values in self.quantiles.items()}
        numbers = TaskNumbers(list(quantiles.values()), self.observed[order])
        tasks = replace(tasks, task_numbers=numbers)
        return QuantileTable(tasks, tuple(quantiles), tuple(self.levels), numbers.observed, quantiles)


def read_forecasts(rows: Rows, roles: Roles, options: TableOptions) -> QuantileRows:
    with at("--quantile"):
        by_level = {level: rows.sheet.title(name) for level, name in options.quantile_columns.items()}
    if by_level:
        roles.forecasters = [ForecastPlace(list(by_level.values()))]
    roles.require_unseen({name for place in roles.forecasters for name in place.columns})
    if options.where is not None:
        select(rows, options.where, roles.outcome_columns)
    if options.level is not None:
        require_one_type(rows, "quantile")
        levels = _read_levels(rows, options.level)
        values = {
            x: _floats(rows, place.columns[0]) for x, place in zip(options.forecast, roles.forecasters, strict=True)
        }
    else:
        levels = Kinds(list(by_level), numpy.zeros(len(rows.sheet), numpy.int64))
        values = {LONE_MODEL: numpy.column_stack([_floats(rows, name) for name in by_level.values()])}
    if options.is_long:
        return _gathered(Tasks(rows, roles, options, levels.codes), roles, options, levels.values, values)
    for row, fault in _faults(values[LONE_MODEL], levels.values, numpy.ones(len(by_level), bool)):
        rows.reject(row, f"the forecast {fault()}")
    return QuantileRows(rows, None, levels.values, _observed(rows, roles), values)


def _gathered(
    tasks: Tasks, roles: Roles, options: TableOptions, levels: list[Rational], values: dict[str, Floats]
) -> QuantileRows:
    """`values` has, for each column or set of columns of forecasts, the numbers in each row of the long table."""

    def quantiles() -> Iterator[tuple[int, str, Floats]]:
        grid = tasks.grid()
        for column, numbers in values.items():
            for model, name in enumerate(tasks.models.values):
                own = numbers[grid[:, model]]
                own[grid[:, model] == NONE] = numpy.nan
                yield model, name or column, own.reshape(tasks.count, len(levels))

    faults: dict[int, Callable[[], str]] = {}
    for model, _, own in quantiles():
        for task, fault in _faults(own, levels, numpy.isfinite(own).sum(axis=0) > 0):
            faults[task * len(tasks.models.values) + model] = fault
    is_bad = numpy.zeros(tasks.count * len(tasks.models.values), bool)
    is_bad[list(faults)] = True
    tasks.reject(
        tasks.forecast_of_row,
        is_bad,
        lambda members: f"{tasks.forecast_name(members[0])} {faults[tasks.forecast_of_row[members[0]]]()}",
    )
    rows = TaskRows(tasks, shared_columns(tasks, options))
    by_model = {name: own[rows.kept] for _, name, own in quantiles()}
    return QuantileRows(rows, rows.long, levels, _observed(rows, roles), by_model)


def _faults(
    quantiles: Floats, levels: Sequence[Rational], is_own: NDArray[numpy.bool_]
) -> Iterator[tuple[int, Callable[[], str]]]:
    """Each row that lacks some of the model's own levels, or whose quantiles cross, and what to say of it."""
    own, names = quantiles[:, is_own], [f"{nearest_float(x):g}" for x, kept in zip(levels, is_own, strict=True) if kept]
    is_blank, falls = numpy.isnan(own), own[:, 1:] < own[:, :-1]
    stated = len(own) - is_blank.sum(axis=0)

    def describe(row: int) -> str:
        if is_blank[row].any():
            absent = is_blank[row].argmax()
            return (
                f"has no quantile at the level {names[absent]}, which its model gives in {stated[absent]:,} of its "
                "tasks; a model needs the same levels in each, so choose the tasks or the levels with --where"
            )
        i = int(falls[row].argmax())
        return (
            f"has crossing quantiles: {float(own[row, i])} at the level {names[i]} "
            f"is above {float(own[row, i + 1])} at the level {names[i + 1]}"
        )

    is_bad = (is_blank.any(axis=1) & ~is_blank.all(axis=1)) | falls.any(axis=1)
    return ((row, partial(describe, row)) for row in numpy.flatnonzero(is_bad).tolist())


def _read_levels(rows: Rows, column: str) -> Kinds[Rational]:
    """The levels, rising, and each row's."""
    with at("--level"):
        numbers = [number_if_any(text) for text in cell_kinds(rows, column, str).values]
    # In percent, a level such as 0.5 would pass for the median if the others were skipped.
    if rows.skips_bad_rows and 2 * sum(x is not None and 1 < x < 100 for x in numbers) > len(numbers):
        raise BadInput(
            f"--level: most levels in column {quoted(column)} are above 1, so their rows are not skipped; "
            "write 2.5 percent as 0.025 or 2.5%, or choose the rows of quantiles with --where"
        )

    def read(text: str) -> Rational:
        if text in rows.missing or not any(map(str.isdigit, text)):
            raise BadInput(f"{quoted(text)} is not a level; if the row is no quantile, leave it out with --where")
        return read_level(text)

    found = kinds_of(rows, rows.values([column], read))
    if len(found.values) > MAX_LEVELS:
        raise BadInput(f"--level: column {quoted(column)} is past the limit of {MAX_LEVELS:,} levels")
    place_of = {level: place for place, level in enumerate(sorted(found.values))}
    return Kinds(list(place_of), numpy.array([*map(place_of.__getitem__, found.values), NONE])[found.codes])


def _floats(rows: Rows, column: str) -> Floats:
    """Each row's number, or NaN. A row with anything else is bad."""
    cells = rows.sheet.distinct([column])
    codes, floats = as_codes(cells.codes), numpy.full(len(cells), numpy.nan)
    is_wanted = numpy.bincount(codes[in_use(rows)], minlength=len(cells)) > 0
    odd = list(fill_floats(floats, cells, is_wanted, rows.missing))
    odd += numpy.flatnonzero(abs(floats) > _LARGEST).tolist()
    for _ in rows.blocks(cells, odd, lambda text: _as_float(cell_number(text))):
        pass  # reading them rejects their rows, with the cause
    return floats[codes]


def _as_float(number: Rational) -> float:
    if abs(value := nearest_float(number)) > _LARGEST:
        raise BadInput(f"its size is past the limit of {_LARGEST:g}")
    return value


def _observed(rows: Rows, roles: Roles) -> Floats:
    if not roles.formula:
        return _floats(rows, roles.outcome_columns[0])
    numbers = outcome_numbers(rows, roles)
    with at("--outcome"):
        return numpy.array([numpy.nan if y is None else _as_float(y) for y in numbers.values])[as_codes(numbers.codes)]
