"""What reading a table finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from verify.kernel.betting.protocol import Outcome
from verify.kernel.exact.numbers import Rational, Scaled
from verify.tables.cells import Missing
from verify.tables.columns import Coded
from verify.tables.counts import Counts
from verify.tables.options import TableOptions
from verify.tables.ordering import Schedule
from verify.tables.probabilities import GivenColumn
from verify.tables.sheet import Sheet


class LongInput(NamedTuple):
    """The long table from which a sheet of tasks was made."""

    sheet: Sheet
    task_of_row: Sequence[int]  # the row of the sheet of tasks; -1 for a row that is left out
    id_columns: tuple[str, ...]
    source_of: dict[str, str]  # each forecaster's own column in the sheet of tasks -> the input's column


@dataclass(frozen=True, repr=False, eq=False)
class Contents:
    """A table's cells, what was read from them, and their order of play."""

    outcomes: tuple[str, ...]
    forecasters: tuple[str, ...]
    time_column: str | None
    skipped: list[dict[str, Any]]  # the line and cause of each bad row
    rescaled: int  # rows in which a forecast missed a sum of 1
    worst_miss: Rational
    warnings: list[str]  # sentences for the user
    sheet: Sheet
    missing: Missing
    schedule: Schedule
    # Each of these has an entry for every row of the sheet.
    inputs: list[Coded[Scaled]]
    given: list[GivenColumn]
    groups: list[Coded[str | None]]
    happened: Coded[Outcome | None]
    forecast_sentence: str = ""  # which outcome a lone forecast column is for
    clipped: int = 0  # values that float rounding had put just outside [0, 1]
    margins: dict[str, float] = field(default_factory=dict)  # each forecaster's mean, where forecasts are odds
    options: TableOptions = field(default_factory=TableOptions)
    outcome_columns: tuple[str, ...] = ()
    counts: Counts | None = None  # with --count. A row's outcome in `happened` is then the share of its trials won
    long: LongInput | None = None  # then `sheet` has a row for each task, at the task's first line
