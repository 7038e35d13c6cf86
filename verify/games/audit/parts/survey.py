"""The first reading of a large folder: what can be counted before anything is searched for, and a sample."""

from array import array
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy
import polars

from verify.games.audit.bets import Floats, Forecaster, Wholes, leak_in_time
from verify.games.audit.parts.clusters import Clusters
from verify.games.audit.parts.counting import Played, Selected, Tallies
from verify.games.audit.parts.reading import AuditedPart, Coding, LargeFolder
from verify.games.audit.parts.spreads import Errors, Spread, recipes_watched
from verify.games.audit.scores import total_log_loss
from verify.games.audit.tallying import brier_loss, impossible_lines
from verify.games.audit.ways import half_step
from verify.kernel.betting.protocol import MAX_GROUPS
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import Rational
from verify.kernel.tallies.family import TOP_LABEL
from verify.kernel.tallies.records import MAX_IMPOSSIBLE
from verify.kernel.tallies.selections import Everywhere
from verify.tables import Table
from verify.tables.dependence import keys
from verify.tables.folders import FolderRows
from verify.tables.ordering import TimeKind

_RUN_ROWS = 1_024  # the sample keeps neighbours together, so that it shows what they share
_MOST_SKIPPED = 100_000
_MOST_TIMES = 2**18  # past so many, a time that is in several parts is counted in each


def all_rows(table: Table, forecaster: int) -> Selected:
    """The forecasts of the second outcome, or of the top label."""
    return Selected(forecaster, 1 if len(table.outcomes) == 2 else TOP_LABEL, Everywhere())


@dataclass
class Scores:
    """What the survey finds of one forecaster."""

    rows: int  # that are scored
    bets: int  # the rows that are bet on, which may include blank ones
    trials: int
    batches: int
    moments: Floats | None  # of the scored rows, where those that share one are one batch
    loss: int
    log_loss: float
    impossible: list[int]
    half_step: int
    last: Played | None
    spreads: list[Spread]

    @property
    def times(self) -> int:
        return self.batches if self.moments is None else len(self.moments)

    def add(self, later: "Scores") -> None:
        self.rows += later.rows
        self.bets += later.bets
        self.trials += later.trials
        self.batches += later.batches
        self.loss += later.loss
        self.log_loss += later.log_loss
        self.impossible = [*self.impossible, *later.impossible][:MAX_IMPOSSIBLE]
        self.half_step = min(self.half_step, later.half_step)
        self.last = max(filter(None, (self.last, later.last)), default=None)
        if self.moments is None or later.moments is None or len(self.moments) > _MOST_TIMES:
            self.moments = None
        else:
            self.moments = numpy.union1d(self.moments, later.moments)
        for spread, more in zip(self.spreads, later.spreads, strict=True):
            spread.add(more)


class _Reading(NamedTuple):
    """What the reader takes from the cells, and so might take otherwise in another part."""

    outcomes: tuple[str, ...]
    forecasts: str
    time: str | None
    time_kind: TimeKind | None

    @classmethod
    def of(cls, table: Table) -> "_Reading":
        return cls(table.outcomes, table.forecast_sentence, table.time_column, table.schedule.time_kind)


@dataclass
class _Findings:
    """Of some parts that have rows in use."""

    name: str
    reading: _Reading
    sizes: dict[int, int]  # the rows in use, by each part's first line
    sample: list[polars.DataFrame]
    sample_lines: list[Wholes]
    labels: dict[str, set[str]]
    scores: list[Scores]
    tallies: Tallies
    warnings: list[str]  # those that every part gives: the others count its own rows
    rescaled: int
    worst_miss: Rational
    clipped: int

    def add(self, later: "_Findings") -> None:
        if later.reading != self.reading:
            raise BadInput(
                f"{self.name}: the rows from line {min(later.sizes)} on would not be read as those before; "
                "name the outcomes with --outcomes and the time with --time, and save times as dates or numbers"
            )
        self.sizes |= later.sizes
        self.sample += later.sample
        self.sample_lines += later.sample_lines
        self.labels = {name: labels | later.labels[name] for name, labels in self.labels.items()}
        self.require_few_labels()
        for scores, more in zip(self.scores, later.scores, strict=True):
            scores.add(more)
        self.tallies.add(later.tallies)
        self.warnings = [x for x in self.warnings if x in later.warnings]
        self.rescaled, self.clipped = self.rescaled + later.rescaled, self.clipped + later.clipped
        self.worst_miss = max(self.worst_miss, later.worst_miss)

    def require_few_labels(self) -> None:
        for name, labels in self.labels.items():
            if len(labels) > MAX_GROUPS:
                raise BadInput(f"{self.name}: column {quoted(name)} is past the limit of {MAX_GROUPS:,} labels")


@dataclass
class _Total:
    """Of any parts."""

    skipped: list[dict[str, Any]] = field(default_factory=list)
    found: _Findings | None = None

    def add(self, later: "_Total") -> None:
        self.skipped += later.skipped
        if len(self.skipped) > _MOST_SKIPPED:
            first = self.skipped[0]
            raise BadInput(
                f"the folder is past the limit of {_MOST_SKIPPED:,} bad rows; line {first['line']}: {first['cause']}"
            )
        if self.found and later.found:
            self.found.add(later.found)
        self.found = self.found or later.found


class Survey(NamedTuple):
    """A large folder, once it has been read."""

    source: LargeFolder
    sample: AuditedPart  # its table's notes, such as the rows that were skipped, are the folder's
    sample_rows: FolderRows
    coding: Coding
    scores: list[Scores]
    tallies: Tallies

    @property
    def is_whole(self) -> bool:
        """Whether the sample holds every row in use."""
        return self.sample.table.size == self.coding.rows


def surveyed(source: LargeFolder, scheduler: str | None) -> Survey:
    folder, total = source.folder, source.total(partial(_of_part, source, source.label_columns()), scheduler)
    table = None
    if found := total.found:
        lines = array("q", numpy.concatenate(found.sample_lines).tobytes())
        rows = FolderRows(folder.name, polars.concat(found.sample, rechunk=True), lines)
        table = source.read(rows).table
    if found is None or table is None:
        causes = [f"; line {row['line']}: {row['cause']}" for row in total.skipped[:1]]
        raise BadInput(f"{folder.name}: the options leave no row to play{''.join(causes)}")
    if _Reading.of(table) != found.reading:
        raise BadInput(f"{folder.name}: its parts are not read as a whole would be; use --outcomes and --time")
    view, size = table.columnar(), sum(found.sizes.values())
    moments = None
    if view.moments is not None and view.times is not None:
        moments = view.moments[numpy.flatnonzero(numpy.diff(view.times, prepend=-1))]
    labels = {name: sorted(labels) for name, labels in found.labels.items()}
    rows_before = dict(zip(found.sizes, accumulate(found.sizes.values(), initial=0), strict=False))
    coding = Coding(labels, moments, rows_before, size, leak_in_time(table))
    warnings = [x for x in found.warnings if not x.startswith("Rows left out")]
    warnings += [f"Rows left out by the options: {folder.rows - size:,} of {folder.rows:,}."] * (size < folder.rows)
    table = replace(table, skipped=total.skipped, warnings=warnings, clipped=found.clipped)
    table = replace(table, rescaled=found.rescaled, worst_miss=found.worst_miss)
    return Survey(source, AuditedPart(table, source.settings, coding), rows, coding, found.scores, found.tallies)


def _of_part(source: LargeFolder, label_columns: list[str], rows: FolderRows) -> _Total:
    table, skipped = source.read(rows)
    if table is None:
        return _Total(skipped)
    if table.schedule.time_kind in (TimeKind.DAY_FIRST, TimeKind.MONTH_FIRST):
        raise BadInput(
            f"{table.name}: in a folder of this size, the dates in column {quoted(table.time_column)} must be saved as "
            "dates, or be written as 2024-12-31; --time none leaves them unread"
        )
    audited, tallies, scores = AuditedPart(table, source.settings, None), Tallies(), []
    with at(table.name):
        for position in range(len(table.forecasters)):
            forecaster = Forecaster(audited, position)
            tallies.count_cells(forecaster, all_rows(table, position))
            scores.append(_scores(source, rows, forecaster))
    sampled = _sampled(table, -(-source.sample_rows * len(rows.lines) // source.folder.rows))
    found = _Findings(
        name=table.name,
        reading=_Reading.of(table),
        sizes={rows.lines[0]: table.size},
        sample=[rows.frame[sampled]],
        sample_lines=[sampled + rows.lines[0]],
        labels={name: set(audited.view.labelled(name).labels) for name in label_columns},
        scores=scores,
        tallies=tallies,
        warnings=table.warnings,
        rescaled=table.rescaled,
        worst_miss=table.worst_miss,
        clipped=table.clipped,
    )
    found.require_few_labels()
    return _Total(skipped, found)


def _scores(source: LargeFolder, rows: FolderRows, forecaster: Forecaster) -> Scores:
    table, view, scored = forecaster.audited.table, forecaster.audited.view, forecaster.scored
    spreads = []
    if table.options.dependence == "guessed":
        bets = forecaster.bets(all_rows(table, forecaster.position).target)
        bets = bets.where(bets.is_scored)
        errors, clusters = Errors.of(bets), Clusters(source.folder, rows, forecaster, None)
        for recipe in recipes_watched(source.folder, forecaster):
            spreads.append(Spread(recipe, errors.summed(clusters.ids(recipe)[bets.rows])))
    moments = view.moments if table.options.same_time == "dependent" else None
    return Scores(
        rows=len(scored),
        bets=len(forecaster.rows),
        trials=len(scored) if view.trials is None else int(view.trials[scored].sum()),
        batches=int(numpy.count_nonzero(numpy.diff(view.batches[scored], prepend=-1))),
        moments=None if moments is None else numpy.unique(moments[scored]),
        loss=brier_loss(forecaster),
        log_loss=total_log_loss(view, forecaster.forecasts),
        impossible=impossible_lines(forecaster)[:MAX_IMPOSSIBLE].tolist(),
        half_step=half_step(forecaster),
        last=Played.at(forecaster, int(forecaster.rows[-1])) if len(forecaster.rows) else None,
        spreads=spreads,
    )


def _sampled(table: Table, count: int) -> Wholes:
    """About so many rows of a part's sheet: runs of those in use, and the first rows of its times."""
    played = keys.sheet_rows(table)
    in_use = numpy.sort(played)
    if len(in_use) <= count:
        return in_use
    runs = -(-count // _RUN_ROWS)
    starts = numpy.arange(runs) * len(in_use) // runs
    chosen: Wholes = in_use[(starts[:, None] + numpy.arange(count // runs)).ravel()]
    if (times := table.columnar().times) is None:
        return chosen
    firsts = played[numpy.flatnonzero(numpy.diff(times, prepend=-1))]
    return numpy.union1d(chosen, firsts[:: -(-8 * len(firsts) // count)])
