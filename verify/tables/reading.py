"""From a source and the table options to a table that is ready to play.

A table whose cells can each be read is still refused if, as a whole, it shows that the options mistake it.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_GROUPS, MAX_OUTCOMES, Outcome
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import GRID, Rational, Scaled, to_grid
from verify.tables import ordering, sources
from verify.tables.cells import BLANK_GROUP, Missing, cell_number, cell_scaled, gist, varied_numbers
from verify.tables.columns import Coded
from verify.tables.counts import read_counts
from verify.tables.forecast_reader import ForecastReader
from verify.tables.keyword_columns import ExtendedTable, aligned, side_by_side
from verify.tables.long.signs import long_form
from verify.tables.means import MeanReader
from verify.tables.options import TableOptions
from verify.tables.outcomes import BINARY, indicated_outcome, outcome_reader
from verify.tables.probabilities import GivenColumn, GivenForecasts
from verify.tables.real_outcomes import shares_of_range
from verify.tables.roles import Roles
from verify.tables.rows import NoRows, Rows
from verify.tables.selection import select
from verify.tables.sheet import Sheet
from verify.tables.table import Table

if TYPE_CHECKING:
    from verify.tables.long.quantiles import QuantileTable


def read_table(
    source: object,
    options: TableOptions,
    inputs: Mapping[str, tuple[Rational, Rational]],
    *,
    format_1: bool = False,
    max_outcomes: int = MAX_OUTCOMES,
) -> Table:
    """`inputs` are the columns that Sceptic reads, each with its closed range.

    `format_1` reads the table as it was read for certificates of that format.
    """
    if options.has_quantiles:
        raise BadInput("--level and --quantile have no meaning here; quantiles are for the standard audit and compare")
    with _rows_of(source, options, inputs) as rows:
        if format_1:
            return _read(rows, Roles(rows, options, format_1, max_outcomes), options, inputs, format_1)
        with _suggesting_long_form(rows, options):
            if not options.is_long:
                roles = Roles(rows, options, max_outcomes=max_outcomes)
                return _with_features(_read(rows, roles, options, inputs, format_1=False))
            from verify.tables.long.probabilities import by_task  # NumPy would slow every start

            tasks, roles = by_task(rows, options, list(inputs), max_outcomes)
            table = _read(tasks, roles, _for_tasks(options, tasks.forecasters), inputs, format_1=False)
            return _with_features(replace(table, options=options, long=tasks.long))


@contextmanager
def _suggesting_long_form(rows: Rows, options: TableOptions) -> Iterator[None]:
    """Rows that are parts of forecasts are refused, even if each can be read as a whole one."""
    try:
        yield
    except BadInput as error:
        if (form := long_form(rows, options, tries_any_name=True)) is None:
            raise
        raise type(error)(f"{error}\n{form.advice}.") from None
    if (form := long_form(rows, options, tries_any_name=False)) is None:
        return
    if form.splits_forecasts:
        raise BadInput(f"a row is only a part of a forecast. {form.advice}")
    rows.warnings.append(f"The forecasts of several models are taken as one forecaster's. {form.advice}.")


def read_quantiles(source: object, options: TableOptions) -> "QuantileTable":
    """A table of quantiles: in long form, with --level, or with a column for each level."""
    from verify.tables.long.quantiles import read_forecasts  # NumPy would slow every start

    with _rows_of(source, options, {}) as rows:
        roles = Roles(rows, options)
        forecasts = read_forecasts(rows, roles, options)
        roles.forecasters = []
        tasks = _read(forecasts.rows, roles, _for_tasks(options, ()), {}, format_1=False, happened=forecasts.happened)
        return forecasts.in_order_of(_with_features(replace(tasks, options=options, long=forecasts.long)))


def _for_tasks(options: TableOptions, forecasters: tuple[str, ...]) -> TableOptions:
    """The options for rows that have been selected and gathered into tasks."""
    return replace(options, forecast=forecasters, where=None)


@contextmanager
def _rows_of(source: object, options: TableOptions, inputs: Iterable[str]) -> Iterator[Rows]:
    options.require_consistent()
    added = None
    if isinstance(source, ExtendedTable):
        with sources.loaded(source.columns, options) as added:
            source = source.table
    elif isinstance(source, Mapping) and not hasattr(source, "dims"):  # an xarray Dataset is aligned already
        source = aligned(source, options.outcome)
    with sources.loaded(source, options, inputs) as own:
        sheet = own if added is None else side_by_side(own, added)
        yield Rows(sheet, Missing(options.missing), options.skip_bad_rows)


def _with_features(table: Table) -> Table:
    for name in table.options.feature:
        table.columnar().feature(name)  # refuses one with too many labels
    return table


class PartOfTable(NamedTuple):
    """What was read from some of a table's rows."""

    table: Table | None  # None if no row is in use
    skipped: list[dict[str, Any]]


def read_part(sheet: Sheet, options: TableOptions, max_outcomes: int) -> PartOfTable:
    """As `read_table`, but a part may have no row to play."""
    options.require_consistent()
    with sources.loaded(sheet, options):
        rows = Rows(sheet, Missing(options.missing), options.skip_bad_rows)
        try:
            table = _read(rows, Roles(rows, options, max_outcomes=max_outcomes), options, {}, format_1=False)
        except NoRows:
            return PartOfTable(None, rows.bad_lines())
        return PartOfTable(table, table.skipped)


def _read(
    rows: Rows,
    roles: Roles,
    options: TableOptions,
    ranges: Mapping[str, tuple[Rational, Rational]],
    format_1: bool,
    happened: Coded[Outcome | None] | None = None,
) -> Table:
    """`happened` gives the outcomes, if they have been read already."""
    named_columns = {
        "--group": options.group,
        "--feature": options.feature,
        "--event": [] if options.event is None else [options.event],
        "--count": [] if options.count is None else [options.count],
        "the Sceptic's inputs": list(ranges),
    }
    _require_columns(rows, named_columns)
    forecast_columns = set(chain.from_iterable(place.columns for place in roles.forecasters))
    has_tasks, ends = options.is_long or options.has_quantiles, options.outcome_range
    time_column = time_column_of(rows, options.time, format_1, () if format_1 else forecast_columns, has_tasks)
    known_before = [*forecast_columns, *chain.from_iterable(named_columns.values()), time_column or ""]
    roles.require_unseen({rows.sheet.title(name) for name in known_before if name})
    if options.where is not None:
        select(rows, options.where, roles.outcome_columns)
    groups = cache(lambda: [_group(rows, name, format_1) for name in options.group])
    if not options.skip_bad_rows:  # then the rows in use are known, and too many groups are refused before slower work
        groups()
    counts = None if options.count is None else read_counts(rows, roles, options.count)
    if ends is not None:
        happened = shares_of_range(rows, roles, ends)
    elif happened is None:
        happened = _outcomes(rows, roles) if counts is None else counts.shares()
    given = GivenForecasts(rows, roles, ForecastReader(options.scale, format_1) if ends is None else MeanReader(ends))
    named = options.categories or {}
    inputs = [_category(rows, x, named[x]) if x in named else _input(rows, x, *ranges[x]) for x in ranges]
    times = None if time_column is None else ordering.Times(rows, time_column)
    skipped = rows.skipped()
    if not format_1 and ends is None and not options.has_quantiles:
        if options.scale is None:
            given.require_probabilities()
        if counts is None:
            _require_no_lost_outcome(rows, roles, happened)
            _require_not_swapped(rows, given.columns, happened)
    if options.scale == "odds" and any(place.lone_outcome is not None for place in roles.forecasters):
        rows.warnings.append("The margin cannot be taken out of one column of odds; give a column for each outcome.")
    rescaled, worst_miss = given.rescaling()
    return Table(
        outcomes=roles.outcomes,
        forecasters=options.forecast,
        time_column=time_column,
        skipped=skipped,
        rescaled=rescaled,
        worst_miss=worst_miss,
        warnings=rows.warnings,
        sheet=rows.sheet,
        missing=rows.missing,
        schedule=times.schedule(options.same_time == "dependent") if times else ordering.input_order(rows),
        inputs=inputs,
        given=given.columns,
        groups=groups(),
        happened=happened,
        forecast_sentence=" ".join(roles.sentences),
        clipped=given.clipped(),
        margins=given.margins(options.forecast),
        options=options,
        outcome_columns=tuple(roles.outcome_columns),
        counts=counts,
    )


def _require_columns(rows: Rows, by_option: Mapping[str, Sequence[str]]) -> None:
    for option, names in by_option.items():
        with at(option):
            for name in names:
                rows.sheet.position(name)


def time_column_of(
    rows: Rows, named: str | None, format_1: bool = False, forecasts: Container[str] = (), takes_earliest: bool = False
) -> str | None:
    if named is None:
        return ordering.default_time_column(rows, format_1, forecasts, takes_earliest)
    if named == "none":
        return None
    _require_columns(rows, {"--time": [named]})
    return rows.sheet.title(named)


def _outcomes(rows: Rows, roles: Roles) -> Coded[Outcome | None]:
    if roles.indicators:
        return rows.values(roles.indicators, partial(indicated_outcome, rows.missing))
    formula = roles.formula
    if formula is None:
        return rows.values(roles.outcome_columns, outcome_reader(_spellings(rows, roles), rows.missing))
    read = outcome_reader(roles.outcomes)

    def computed(*cells: str) -> Outcome | None:
        value = formula.value(*cells)
        return None if value is None else read(str(int(value) if formula.is_condition else value))

    happened = rows.values(formula.columns, computed)
    rows.warnings += formula.warnings()
    return happened


def _spellings(rows: Rows, roles: Roles) -> Sequence[str]:
    """T may be a tie, so it means true only in a column of T and F."""
    cells = rows.sheet.sample(rows.sheet.position(roles.outcome_columns[0]))
    is_lettered = {cell.upper() for cell in set(cells) if cell not in rows.missing} == {"F", "T"}
    return ("F", "T") if is_lettered and roles.outcomes == BINARY else roles.outcomes


def _category(rows: Rows, name: str, values: Sequence[str]) -> Coded[Scaled]:
    return rows.values([name], lambda text: values.index(fields.choice(text, values)) * GRID)


def _input(rows: Rows, name: str, low: Rational, high: Rational) -> Coded[Scaled]:
    least, most, missing = to_grid(low), to_grid(high), rows.missing

    def read(text: str) -> Scaled:
        if text in missing:
            raise BadInput("the Sceptic reads this input, and it is missing")
        value = to_grid(cell_number(text)) if text.isalpha() else cell_scaled(text)
        if not least <= value <= most:
            raise BadInput(f"{quoted(text)} is outside the input's range [{low}, {high}]")
        return value

    return rows.values([name], read, partial(varied_numbers, least, most, missing))


def _group(rows: Rows, name: str, format_1: bool) -> Coded[str | None]:
    """NA may be Namibia, so every text is a group. In format 1 a missing value is in none."""

    def read(text: str) -> str | None:
        return None if format_1 and text in rows.missing else text or BLANK_GROUP

    column = rows.values([name], read)
    labels = set(filter(None, column.occurring(rows.in_use)))
    if len(labels) > MAX_GROUPS:
        raise BadInput(f"--group: column {quoted(name)} is past the limit of {MAX_GROUPS:,} groups")
    _warn_of_lookalikes(rows, name, sorted(labels))
    return column


def _warn_of_lookalikes(rows: Rows, name: str, labels: Sequence[str]) -> None:
    """Aa and aa may well be two groups, so they are not merged."""
    first: dict[str, str] = {}
    for label in labels:
        if (other := first.setdefault(gist(label), label)) != label:
            rows.warnings.append(
                f"Column {quoted(name)} has both {quoted(other)} and {quoted(label)}, which count as two groups."
            )
            return


def _require_not_swapped(rows: Rows, given: Sequence[GivenColumn], happened: Coded[Outcome | None]) -> None:
    """Certain forecasts of outcomes that are fractions: the two columns have changed places."""
    outcomes = happened.occurring(rows.in_use) - {None}
    fractions = [y for y in outcomes if type(y) is not int]
    if not given or not fractions or len(fractions) == 1 < len(outcomes):  # one fraction is a tie
        return
    forecasts = (p for column in given for p in rows.used(column.at(range(len(rows.sheet)))) if p)
    if (first := next(forecasts, None)) and 0 in first and all(0 in p for p in forecasts):
        theirs = "no outcome is" if len(fractions) == len(outcomes) else "the outcomes are not"
        raise BadInput(f"the forecasts are all 0 or 1, and {theirs}; --forecast and --outcome look swapped")


def _require_no_lost_outcome(rows: Rows, roles: Roles, happened: Coded[Outcome | None]) -> None:
    """Leaving out every row of one outcome would make true forecasts look wrong."""
    if roles.formula or roles.indicators:
        return
    column, seen = roles.outcome_columns[0], happened.occurring(rows.in_use)
    unseen = [name for w, name in enumerate(roles.outcomes) if w not in seen]
    for name in unseen:
        if None in seen and (name in rows.missing or name == "None"):
            raise BadInput(
                f"the outcome {quoted(name)} never occurs in column {quoted(column)}, but missing values do. "
                "If they stand for it, fill them in, or read the file with keep_default_na=False in pandas; "
                "if not, leave those rows out with --where"
            )
    if not (unseen and rows.bad):
        return
    cells = rows.sheet.distinct([column])
    texts = Coded(list(cells.trimmed()), cells.codes)
    skipped = Counter(texts[row] for row in sorted(rows.bad) if happened[row] is None)
    for text, count in skipped.most_common():
        if count > 1 and not _is_readable(text, roles.outcomes, rows):
            raise BadInput(
                f"column {quoted(column)} has {quoted(text)} in {count:,} rows and the outcome {quoted(unseen[0])} "
                "in none, so those rows are not skipped; name the outcomes with --outcomes, or see --missing"
            )


def _is_readable(text: str, outcomes: Sequence[str], rows: Rows) -> bool:
    try:
        outcome_reader(outcomes, rows.missing)(text)
    except BadInput:
        return False
    return True
