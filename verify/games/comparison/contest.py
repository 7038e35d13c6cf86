"""A table as a contest: its forecasters, the rows that all of them forecast, and how those are scored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from verify.games.comparison.scoring import Integers, IntervalLosses, ProbabilityLosses, ScoredRows
from verify.kernel import fields
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import GRID
from verify.kernel.ranking.rates import LIKELY_STEPS
from verify.kernel.referee import Record
from verify.tables import Table, TableOptions, read_quantiles, read_table
from verify.tables.long.quantiles import QuantileTable
from verify.tables.view import BLANK

_Flags = NDArray[numpy.bool_]
_LARGEST_NUMBER = 1e18
_FEWEST_SHOWN = 3


class Board(NamedTuple):
    """The entries that one leaderboard is about: all of them, or one group's."""

    group: Record | None
    entries: Integers


@dataclass(frozen=True, eq=False, repr=False)
class Contest:
    """An entry is a common row. A row of counts is two: its wins, and its losses. Arrays are by entry."""

    table: Table
    score: str
    names: list[str]
    left_out: list[str]  # those with no forecast at all
    rows: Integers  # places in the order of play
    trials: Integers
    is_blank: _Flags
    is_bounded: list[bool]  # by forecaster: whether its loss is finite at every outcome
    scored: Callable[[Integers], ScoredRows]  # from entries
    quantiles: QuantileTable | None = None
    dropped_levels: bool = False  # whether some quantile is not scored, since another forecaster lacks its level

    def boards(self) -> Iterator[Board]:
        """A group whose outcomes are all blank is among them, since it may yet have some."""
        yield Board(None, numpy.arange(len(self.rows)))
        for column, group in zip(self.table.options.group, self.table.columnar().groups, strict=True):
            codes = group.codes[self.rows]
            order = codes.argsort(kind="stable")
            for entries in numpy.split(order, 1 + numpy.flatnonzero(numpy.diff(codes[order]))):
                yield Board({"column": column, "label": group.labels[codes[entries[0]]]}, entries)


def read_contest(source: object, options: TableOptions, score: str | None) -> Contest:
    """With no score, the first that suits the kind of forecast."""
    if options.has_quantiles:
        _chosen_score(score, ["wis"], "quantiles (--level or --quantile)")
        return _of_quantiles(read_quantiles(source, options))
    if options.range is not None:
        score = _chosen_score(score, ["squared"], "means within a --range")
    else:
        score = _chosen_score(score, ["brier", "log"], "probabilities")
    return _of_probabilities(read_table(source, options, {}), score)


def _chosen_score(score: str | None, suitable: Sequence[str], forecasts: str) -> str:
    if score is None:
        return suitable[0]
    with at("--score"):
        if fields.choice(score, LIKELY_STEPS) not in suitable:
            raise BadInput(f"the forecasts are {forecasts}, which {score} cannot score; use {' or '.join(suitable)}")
    return score


def _common_rows(table: Table, is_given: dict[str, _Flags], is_blank: _Flags) -> Integers:
    """Those that every one of these forecasters has forecast."""
    if len(is_given) < 2:
        found = f"only {quoted(next(iter(is_given)))} has any forecasts" if is_given else "it has no forecasts"
        raise BadInput(f"{table.name}: {found}; give --forecast twice or more, or name the forecasters with --model")
    is_common = numpy.logical_and.reduce(list(is_given.values()))
    if not (is_common & ~is_blank).any():
        counts = sorted((int((flags & ~is_blank).sum()), name) for name, flags in is_given.items())
        fewest = ", ".join(f"{quoted(name)} ({count:,})" for count, name in counts[:_FEWEST_SHOWN])
        raise BadInput(
            f"{table.name}: no row has an outcome and all {len(is_given)} forecasts. Leave some forecasters out; "
            f"those with the fewest scored rows are {fewest}"
        )
    return numpy.flatnonzero(is_common & ~is_blank if table.options.blank_outcomes == "ignore" else is_common)


def _of_probabilities(table: Table, score: str) -> Contest:
    view, outcomes = table.columnar(), len(table.outcomes)
    has_trials = True if view.trials is None else view.trials > 0
    said, is_given = {}, {}
    for position, name in enumerate(table.forecasters):
        if (forecasts := view.forecasts(position)).is_given.any():
            is_given[name] = forecasts.is_given & has_trials
            said[name] = forecasts.floats.T[int(outcomes == 2 and score != "log") :].copy()  # what the score reads
    rows = _common_rows(table, is_given, view.outcomes.positions == BLANK)
    wins, trials = view.outcomes.wins[rows], numpy.ones_like(rows)
    if view.trials is not None:
        trials = numpy.column_stack([wins, view.trials[rows] - wins]).ravel()
        rows, wins, trials = (x[trials > 0] for x in (rows.repeat(2), numpy.tile([GRID, 0], len(rows)), trials))
    positions = view.outcomes.positions[rows]
    if outcomes == 2:
        happened = numpy.array([GRID - wins, wins]) / GRID * (positions != BLANK)
    else:
        happened = 1.0 * (positions == numpy.arange(outcomes)[:, None])

    def scored(entries: Integers) -> ScoredRows:
        places = rows[entries]
        forecasts = numpy.array([p.take(places, axis=1) for p in said.values()])
        return ProbabilityLosses(score, forecasts, happened.take(entries, axis=1))

    left_out = [name for name in table.forecasters if name not in said]
    is_bounded = [score != "log" or bool(p.take(rows, axis=1).all()) for p in said.values()]
    return Contest(table, score, list(said), left_out, rows, trials, positions == BLANK, is_bounded, scored)


def _of_quantiles(table: QuantileTable) -> Contest:
    """Each task is scored on the levels that all the forecasters give for it."""
    given = {name: x for name, x in table.quantiles.items() if not numpy.isnan(x).all()}
    is_given = {name: (~numpy.isnan(x)).sum(axis=1) > 0 for name, x in given.items()}
    is_shared = numpy.ones((len(table.observed), len(table.levels)), bool)
    for quantiles in given.values():
        is_shared &= ~numpy.isnan(quantiles)
    rows = _common_rows(table.tasks, is_given, numpy.isnan(table.observed))
    if not is_shared[rows].any(axis=1).all():
        line = table.tasks.columnar().lines[rows[is_shared[rows].any(axis=1).argmin()]]
        raise BadInput(f"{table.tasks.name}: line {line}: the forecasters of this task have no level in common")
    if any((numpy.abs(x[rows]) > _LARGEST_NUMBER).any() for x in (table.observed, *given.values())):
        raise BadInput(f"{table.tasks.name}: a quantile or an outcome is past the limit of 10^18; use a larger unit")

    def scored(entries: Integers) -> ScoredRows:
        tasks = rows[entries]
        quantiles = numpy.where(is_shared[tasks], [x[tasks] for x in given.values()], numpy.nan)
        return IntervalLosses(table.levels, quantiles, table.observed[tasks])

    return Contest(
        table=table.tasks,
        score="wis",
        names=list(given),
        left_out=[name for name in table.models if name not in given],
        rows=rows,
        trials=numpy.ones_like(rows),
        is_blank=numpy.isnan(table.observed[rows]),
        is_bounded=[True] * len(given),
        scored=scored,
        quantiles=table,
        dropped_levels=any((~numpy.isnan(x[rows]) & ~is_shared[rows]).any() for x in given.values()),
    )
