"""A table as an audit by tallies reads it: its statement, the columns that rules may read, and its rows as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias, cast

import numpy
from numpy.typing import NDArray

from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.referee import Statement
from verify.kernel.tallies.cells import EDGES
from verify.kernel.tallies.family import TOP_LABEL
from verify.kernel.tallies.records import MAX_CLASSES
from verify.kernel.tallies.rows import Column, Labels, Rows
from verify.results.means import range_figures
from verify.tables import Table, TableOptions, read_table
from verify.tables.dependence import order_leak
from verify.tables.view import BLANK, PARTIAL, Forecasts, Labelled

Floats: TypeAlias = NDArray[numpy.float64]
Wholes: TypeAlias = NDArray[numpy.int64]
Mask: TypeAlias = NDArray[numpy.bool_]
_EDGES = numpy.array(EDGES)


class Settings(NamedTuple):
    """What the user chose, beside the table options."""

    alpha: Rational
    lag: int = 1
    side: str | None = None


class KnownColumn(NamedTuple):
    """Something that was known when each forecast was made. Its values are in order of play."""

    name: str
    kind: str  # "number", "label", "time", or "place": how many times its event had been forecast before
    values: Floats | Labelled


@dataclass(frozen=True, eq=False)
class Bets:
    """One forecaster's forecasts of one target, in ascending order of probability, with what happened."""

    target: int
    rows: Wholes  # their places in the order of play
    units: Wholes  # the probabilities, in units of 1/GRID
    wins: Wholes  # in units of 1/unit, as are the losses
    losses: Wholes
    trials: Wholes | None
    unit: int
    columns: Sequence[KnownColumn]
    is_mean: bool = False  # the outcome is a number in a range, and these are shares of that

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def p(self) -> Floats:
        return self.units / GRID

    @cached_property
    def cells(self) -> Wholes:
        return numpy.arange(len(EDGES) - 1).repeat(numpy.diff(self.units.searchsorted(_EDGES)))

    @cached_property
    def count(self) -> Floats:
        return numpy.ones(len(self)) if self.trials is None else self.trials.astype(float)

    @cached_property
    def won(self) -> Floats:
        return self.wins / self.unit

    @cached_property
    def lost(self) -> Floats:
        return self.losses / self.unit

    @cached_property
    def variances(self) -> Floats:
        """Of the outcomes. A mean does not tell its outcome's, so there the errors do."""
        if self.is_mean and len(self):
            errors = self.won * (1 - self.p) - self.lost * self.p
            return numpy.full(len(self), numpy.mean(errors**2) + 1e-12)
        return self.count * self.p * (1 - self.p)

    @cached_property
    def is_scored(self) -> Mask:
        return (self.wins > 0) | (self.losses > 0)

    def numbers(self, column: int) -> Floats:
        return cast(Floats, self.columns[column].values)[self.rows]

    def labelled(self, column: int) -> Labelled:
        codes, labels = cast(Labelled, self.columns[column].values)
        return Labelled(codes[self.rows], labels)

    def where(self, kept: Mask) -> "Bets":
        arrays = {name: getattr(self, name)[kept] for name in ("rows", "units", "wins", "losses")}
        return replace(self, trials=None if self.trials is None else self.trials[kept], **arrays)

    def for_kernel(self) -> Rows:
        """The kernel reads Python numbers out of the arrays' own memory."""

        def column(position: int) -> Column:
            if self.columns[position].kind != "label":
                return cast(Sequence[float], self.numbers(position).data)
            codes, labels = self.labelled(position)
            return Labels(codes.data, labels)

        trials = None if self.trials is None else self.trials.data
        return Rows(self.units.data, self.wins.data, self.losses.data, column, trials, self.unit)


def read_for_audit(source: object, options: TableOptions) -> Table:
    return read_table(source, options, {}, max_outcomes=MAX_CLASSES)


def leak_in_time(table: Table) -> str | None:
    """A time that follows the outcomes is no time, even if it was named."""
    return order_leak(table) if table.is_time_named and table.options.dependence == "guessed" else None


class AuditedTable:
    """A table with the settings of its audit."""

    def __init__(self, table: Table, settings: Settings, *, as_if_ordered: bool = False) -> None:
        """`as_if_ordered` takes a column of dates that we picked for the time, to see what naming it would show."""
        self.table, self.settings, self.view = table, settings, table.columnar()
        self.range = table.options.outcome_range
        self.leak = self._leak()
        self.is_ordered = (table.is_time_named and not self.leak) or as_if_ordered
        self.columns = self._columns()

    def _leak(self) -> str | None:
        return leak_in_time(self.table)

    def _columns(self) -> list[KnownColumn]:
        options, view = self.table.options, self.view
        columns = [KnownColumn(name, "label", x) for name, x in zip(options.group, view.groups, strict=True)]
        for name in options.feature:
            if name not in options.group:
                values = view.feature(name)
                columns.append(KnownColumn(name, "label" if isinstance(values, Labelled) else "number", values))
        if self.is_ordered and view.times is not None:
            columns.append(KnownColumn(str(self.table.time_column), "time", view.times.astype(float)))
            if view.events is not None:
                columns.append(KnownColumn(str(options.event), "place", _places(view.events, view.times)))
        return columns

    def statement(self) -> Statement:
        table, options = self.table, self.table.options
        return {
            "kind": "tallies",
            "alpha": str(self.settings.alpha),
            "outcomes": list(table.outcomes),
            "given": list(table.forecasters),
            "columns": [{"name": column.name, "kind": column.kind} for column in self.columns],
            "side": self.settings.side,
            "ordered": self.is_ordered,
            "settings": {
                "lag": self.settings.lag,
                "time": table.time_column,
                "count": options.count,
                "blank_outcomes": options.blank_outcomes,
            },
        } | range_figures(self.range)


class Forecaster:
    """One column of forecasts in an audited table."""

    def __init__(self, audited: AuditedTable, position: int, *, without_blanks: bool = False) -> None:
        self.audited, self.position, view = audited, position, audited.view
        self.forecasts: Forecasts = view.forecasts(position)
        self.is_blank = self.forecasts.is_given & (view.outcomes.positions == BLANK)
        is_scored = self.forecasts.is_given & ~self.is_blank
        drops_blanks = without_blanks or audited.table.options.blank_outcomes == "ignore"
        has_trials = True if view.trials is None else view.trials > 0
        self.scored: Wholes = numpy.flatnonzero(is_scored & has_trials)
        self.rows: Wholes = self.scored if drops_blanks else numpy.flatnonzero(self.forecasts.is_given & has_trials)
        self.is_binary = len(audited.table.outcomes) == 2
        self._bets: dict[int, Bets] = {}

    @cached_property
    def rounding_step(self) -> int:
        """Finding it may take a look at every different cell."""
        return self.audited.view.rounding_step(self.position)

    def bets(self, target: int) -> Bets:
        if target not in self._bets:
            self._bets[target] = self._read(target)
        return self._bets[target]

    def _read(self, target: int) -> Bets:
        view, all_units = self.audited.view, self.forecasts.units
        backed = all_units.argmax(axis=1) if target == TOP_LABEL else target
        units = (all_units.max(axis=1) if target == TOP_LABEL else all_units[:, target])[self.rows]
        order = units.argsort()
        rows, positions = self.rows[order], view.outcomes.positions
        trials = None if view.trials is None else view.trials[rows]
        unit = GRID if (positions == PARTIAL).any() else 1
        if trials is not None or unit != 1:
            wins = view.outcomes.wins[rows]
        else:
            wins = (positions == backed)[rows].astype(numpy.int64)
        losses = numpy.where(self.is_blank[rows], 0, (unit if trials is None else trials) - wins)
        return Bets(
            target, rows, units[order], wins, losses, trials, unit, self.audited.columns, bool(self.audited.range)
        )


def _places(events: Wholes, times: Wholes) -> Floats:
    """At how many earlier times each row's event was forecast. Rows of one time share their place."""
    pairs, inverse = numpy.unique(events * (times.max(initial=0) + 1) + times, return_inverse=True)
    of_event = pairs // (times.max(initial=0) + 1)
    return cast(Floats, (numpy.arange(len(pairs)) - of_event.searchsorted(of_event))[inverse].astype(float))
