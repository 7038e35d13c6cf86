"""Probabilities and means in long form, turned into a column or a set of columns for each forecaster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy

from verify.kernel.errors import BadInput, at, quoted
from verify.tables.cells import number_if_any
from verify.tables.long.codes import NONE, Kinds, cell_kinds, first_places, in_use, kinds_of
from verify.tables.long.task_rows import Gathered, TaskRows, shared_columns
from verify.tables.long.tasks import Tasks, require_one_type
from verify.tables.options import TableOptions
from verify.tables.outcomes import meaning_of, outcome_reader
from verify.tables.roles import ForecastPlace, Roles
from verify.tables.rows import Rows
from verify.tables.selection import select


def by_task(rows: Rows, options: TableOptions, inputs: Sequence[str], max_outcomes: int) -> tuple[TaskRows, Roles]:
    """The table in wide form, and the parts that its columns play."""
    # With --label the outcomes are known only once the rows are selected.
    plain = options if options.label is None else replace(options, forecast=(), outcomes=None)
    roles = Roles(rows, plain, max_outcomes=max_outcomes)
    roles.require_unseen({name for place in roles.forecasters for name in place.columns})
    if options.where is not None:
        select(rows, options.where, roles.outcome_columns)
    if options.label is None:
        tasks = Tasks(rows, roles, options)
    else:
        require_one_type(rows, "pmf")
        labels = _read_labels(rows, options.label, options.outcomes, max_outcomes)
        roles = Roles(rows, replace(plain, outcomes=tuple(labels.values)), max_outcomes=max_outcomes)
        with at("--forecast"):
            roles.forecasters = [ForecastPlace([rows.sheet.title(name)]) for name in options.forecast]
        roles.require_unseen({place.columns[0] for place in roles.forecasters})
        if options.outcomes is None:
            _require_named_outcomes(rows, roles)
        tasks = Tasks(rows, roles, options, labels.codes)
        _reject_missing_labels(tasks, labels.values)
    shared = shared_columns(tasks, options, inputs)
    grid, taken = tasks.grid(), set(rows.sheet.header)
    columns: list[Gathered] = []
    places: dict[str, ForecastPlace] = {}
    for text, place in zip(options.forecast, roles.forecasters, strict=True):
        for model, name in enumerate(tasks.models.values):
            own = [
                Gathered(_new_title(f"{source} of {name or text}", taken), source, grid[:, model, part])
                for source in place.columns
                for part in range(tasks.part_count)
            ]
            columns += own
            places[name or text] = place._replace(columns=[column.title for column in own])
    roles.forecasters = list(places.values())
    return TaskRows(tasks, shared, columns, list(places)), roles


def _new_title(title: str, taken: set[str]) -> str:
    while title in taken:
        title += f" {len(taken)}"
    taken.add(title)
    return title


def _read_labels(rows: Rows, column: str, outcomes: Sequence[str] | None, max_outcomes: int) -> Kinds[str]:
    """The outcomes, and the one that each row is for."""
    with at("--label"):
        rows.sheet.position(column)
        outcomes = outcomes or _outcomes_among(cell_kinds(rows, column, str).values, column, max_outcomes)
    position_of = outcome_reader(outcomes, rows.missing)

    def read(text: str) -> int:
        if (position := position_of(text)) is None:
            raise BadInput("the label is missing")
        if type(position) is not int:
            raise BadInput(f"{quoted(text)} is not one of the outcomes ({', '.join(outcomes)})")
        return position

    found = kinds_of(rows, rows.values([column], read))
    rows.skipped()
    if absent := [name for position, name in enumerate(outcomes) if position not in found.values]:
        raise BadInput(f"--label: no row has the label {quoted(absent[0])}; a forecast needs a row for each outcome")
    return Kinds(list(outcomes), numpy.array([*found.values, NONE])[found.codes])


def _outcomes_among(cells: Sequence[str], column: str, most: int) -> list[str]:
    """In order of first appearance; but numbers, or no and yes, go in their own order."""
    by_meaning: dict[object, str] = {}
    for text in filter(None, cells):
        by_meaning.setdefault(meaning_of(text), text)
    labels = list(by_meaning.values())
    if len(labels) > most:
        raise BadInput(
            f"column {quoted(column)} has {len(labels):,} labels, which is past the limit of {most:,} outcomes; "
            "choose the rows of one kind of forecast with --where, or for quantiles use --level"
        )
    if len(labels) < 2:
        raise BadInput(
            f"column {quoted(column)} has fewer than two labels; for the probability of one event, leave --label out"
        )
    numbers = {label: number for label in labels if (number := number_if_any(label)) is not None}
    return sorted(labels, key=numbers.__getitem__) if len(numbers) == len(labels) else labels


def _require_named_outcomes(rows: Rows, roles: Roles) -> None:
    """An outcome of 1 means the second of two, and which label comes second is an accident of the rows' order."""
    if roles.indicators or all(number_if_any(name) is not None for name in roles.outcomes):
        return
    named = set(map(meaning_of, roles.outcomes))
    cells = ["1"] if roles.formula else cell_kinds(rows, roles.outcome_columns[0], str).values
    numbers = [
        x for x in cells if meaning_of(x) not in named and x not in rows.missing and number_if_any(x) is not None
    ]
    if numbers and not roles.outcomes[2:]:
        raise BadInput(
            f"the outcome {quoted(numbers[0])} is neither of the labels ({', '.join(roles.outcomes)}); write the label "
            "that happened in each row of its task, or list the labels with --outcomes, the one that 1 means second"
        )


def _reject_missing_labels(tasks: Tasks, labels: Sequence[str]) -> None:
    """The message shows a row that has the label, since a misspelt one is missing from every other forecast."""
    first_rows = first_places(tasks.parts + 1, len(labels) + 1)[1:].tolist()

    def cause(members: list[int]) -> str:
        present = set(tasks.parts[members].tolist())
        absent = next(position for position in range(len(labels)) if position not in present)
        return (
            f"{tasks.forecast_name(members[0])} has no row for the label {quoted(labels[absent])}, "
            f"which {tasks.rows.line_list([first_rows[absent]])} has; "
            "every forecast needs a row for each outcome, even with a probability of 0"
        )

    sizes = numpy.bincount(tasks.forecast_of_row[in_use(tasks.rows)])
    tasks.reject(tasks.forecast_of_row, sizes < len(labels), cause)
