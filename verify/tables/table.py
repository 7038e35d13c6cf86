"""A table, read and put in order of play."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, repeat
from typing import TYPE_CHECKING, Any

from verify.kernel.betting.protocol import Facts, Forecast, Outcome
from verify.kernel.exact.numbers import Rational, Scaled
from verify.tables.cells import Missing
from verify.tables.columns import Coded, picked
from verify.tables.counts import Counts
from verify.tables.options import TableOptions
from verify.tables.ordering import Schedule
from verify.tables.probabilities import GivenColumn
from verify.tables.sheet import Sheet
from verify.tables.store import PlayedForecasts

if TYPE_CHECKING:
    from verify.tables.view import ColumnarView


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """The rows in use, in order of play: one at a time and exact from `batches`, or as arrays from `columnar`."""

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

    @property
    def is_time_named(self) -> bool:
        """Otherwise a column of dates was picked, or there is no time."""
        return self.time_column is not None and self.options.time is not None

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def size(self) -> int:
        """The rows that are played, with an outcome or without."""
        return len(self.schedule.order)

    @property
    def ordering(self) -> str:
        return self.schedule.phrase

    @property
    def largest_batch(self) -> int:
        return max(self.schedule.batch_sizes or [1])

    @property
    def batch_count(self) -> int:
        return len(self.schedule.batch_sizes or self.schedule.order)

    def columnar(self) -> "ColumnarView":
        """The same rows as NumPy arrays, with no Python object for each row."""
        return self._view

    @cached_property
    def _view(self) -> "ColumnarView":
        from verify.tables.view import ColumnarView

        return ColumnarView(replace(self))  # a copy, since a cycle would keep the cells until a garbage collection

    def batches(self) -> Iterator[Sequence[tuple[int, Facts, Outcome | None]]]:
        """Each row's line, facts and outcome. The rows of a batch are all forecast before any is settled."""
        order, sizes = self.schedule.order, self.schedule.batch_sizes
        rows = zip(picked(self.sheet.lines, order), self._facts(), self.happened.at(order), strict=False)
        return zip(rows) if sizes is None else map(tuple, map(islice, repeat(rows), sizes))

    def _facts(self) -> Iterator[Facts]:
        order = self.schedule.order
        if not (self.inputs or self.given or self.groups):
            return repeat(Facts())
        inputs = _across([column.at(order) for column in self.inputs])
        given = _across([column.at(order) for column in self.given])
        groups = _across([column.at(order) for column in self.groups])
        # Facts(...) would run Python code for each row.
        return map(tuple.__new__, repeat(Facts), zip(inputs, given, groups, strict=False))

    def in_input_order(self, forecasts: PlayedForecasts) -> Iterator[Forecast | None]:
        """One entry for each row of the input; None where no forecast was played."""
        return forecasts.packed().scattered(self.schedule.order, len(self.sheet))


def _across(columns: Sequence[Iterable[Any]]) -> Iterator[tuple[Any, ...]]:
    return zip(*columns, strict=False) if columns else repeat(())
