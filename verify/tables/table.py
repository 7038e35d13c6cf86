"""A table, read and put in order of play."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from verify.kernel.betting.protocol import Facts, Feature, Forecast, Outcome
from verify.tables.columns import picked
from verify.tables.contents import Contents
from verify.tables.store import PlayedForecasts

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

    from verify.tables.view import ColumnarView


class TaskNumbers(NamedTuple):
    """What the tasks of a table of quantiles say and what happened, in order of play."""

    quantiles: "Sequence[NDArray[float64]]"  # for each model: tasks by levels
    observed: "NDArray[float64]"


@dataclass(frozen=True, repr=False, eq=False)
class Table(Contents):
    """The rows in use, in order of play: one at a time and exact from `batches`, or as arrays from `columnar`."""

    task_numbers: TaskNumbers | None = field(default=None, kw_only=True)  # where the rows are tasks with quantiles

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

    @property
    def id_columns(self) -> tuple[str, ...]:
        """The columns that name a task of a long table."""
        return () if self.long is None else self.long.id_columns

    def columnar(self) -> "ColumnarView":
        """The same rows as NumPy arrays, with no Python object for each row."""
        return self._view

    @cached_property
    def _view(self) -> "ColumnarView":
        from verify.tables.view import ColumnarView

        return ColumnarView(replace(self))  # a copy, since a cycle would keep the cells until a garbage collection

    def batches(
        self, advice: Iterable[Forecast] | None = None, features: Sequence[Iterable[Feature]] = ()
    ) -> Iterator[Sequence[tuple[int, Facts, Outcome | None]]]:
        """Each row's line, facts and outcome. The rows of a batch are all forecast before any is settled.

        The advice and the columns of features, in order of play, are added to the facts.
        """
        order, sizes = self.schedule.order, self.schedule.batch_sizes
        rows = zip(
            picked(self.sheet.lines, order), self._facts(advice, features), self.happened.at(order), strict=False
        )
        return zip(rows) if sizes is None else map(tuple, map(islice, repeat(rows), sizes))

    def _facts(self, advice: Iterable[Forecast] | None, features: Sequence[Iterable[Feature]]) -> Iterator[Facts]:
        order = self.schedule.order
        if not (self.inputs or self.given or self.groups or advice or features):
            return repeat(Facts())
        inputs = _across([column.at(order) for column in self.inputs])
        given = _across([column.at(order) for column in self.given])
        groups = _across([column.at(order) for column in self.groups])
        advised: Iterable[Forecast | None] = advice or repeat(None)
        # Facts(...) would run Python code for each row.
        return map(
            tuple.__new__,
            repeat(Facts),
            zip(inputs, given, groups, advised, _across(features), strict=False),
        )

    def in_input_order(self, forecasts: PlayedForecasts) -> Iterator[Forecast | None]:
        """One entry for each row of the input; None where no forecast was played. Long rows have their task's."""
        by_row = forecasts.packed().scattered(self.schedule.order, len(self.sheet))
        return by_row if self.long is None else map([*by_row, None].__getitem__, self.long.task_of_row)


def _across(columns: Sequence[Iterable[Any]]) -> Iterator[tuple[Any, ...]]:
    return zip(*columns, strict=False) if columns else repeat(())
