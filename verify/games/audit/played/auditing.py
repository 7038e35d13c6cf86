"""Plays an audit of a table row by row."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, cast

from gmpy2 import mpq

from verify.games.audit.averages import Clusters
from verify.games.audit.bets import AuditedTable, Forecaster, Settings
from verify.games.audit.played import wording as audits
from verify.games.audit.played.descriptions import ScoredRows, time_labels
from verify.games.audit.played.doubts import Doubts
from verify.games.audit.played.game import Audit
from verify.games.audit.played.layout import as_played, layout_of
from verify.games.audit.played.pictures import AuditTrace, standings
from verify.games.audit.played.records import Record, audit_statement, forecaster_records
from verify.games.audit.scores import described_scores
from verify.games.audit.table_pictures import TablePictures
from verify.games.forecasting.arranging import leak_of, shuffle_sentence
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.audit.table_referee import TableReferee
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranges import stated_range
from verify.kernel.verdict import Verdict
from verify.results.means import figures_in_units
from verify.results.pictures import Picture
from verify.results.result import Result
from verify.results.section import Trace
from verify.results.wording import plural, readings
from verify.runs.output import Folder, replaying, staged_output
from verify.runs.table_notes import table_figures, table_notes
from verify.runs.time_axis import time_axis
from verify.system.progress import with_progress
from verify.tables import Table, TableOptions, read_table


class _WithItsTable(Audit):
    """An audit as it is played, when the rows are at hand to be drawn."""

    def __init__(self, table: Table, doubts: Sequence[Doubts]) -> None:
        self._table, self._doubts = table, doubts
        self.figures: dict[str, dict[str, Any]] = {}  # by forecaster, once it is over

    def trace(self, referee: Any) -> Trace:
        return partial(self._pictures, referee, AuditTrace(referee))

    def _pictures(self, replay: AuditReplay, watched: AuditTrace) -> list[Picture]:
        if (verdict := replay.close()).word == "refuted":
            return []
        lag = verdict.statement["lag"]
        audited = AuditedTable(self._table, Settings(replay.alpha, lag))

        def clusters_at(position: int) -> list[Clusters]:
            return [Clusters(x.ids, lag if x.is_in_order else 1) for x in self._doubts[position].clusterings]

        forecaster_at = lru_cache(1)(partial(Forecaster, audited))
        drawn = TablePictures(audited, forecaster_at, clusters_at, standings(verdict, replay), self.figures)
        in_time = drawn.in_time(axis) if (axis := time_axis(self._table)) else []
        return [*drawn.reliability(verdict.statement), *drawn.groups(), *in_time, *watched.evidence()]


def audit_by_rows(
    spec: ForecastingSpec, source: Any, options: TableOptions, alpha: Rational, lag: int, out: Folder, report: bool
) -> Result:
    """Bet against each forecast column of the table at `source`, with the spec's Sceptic."""
    _refuse_unused(options, spec.spec.name)
    table = read_table(source, options, spec.inputs)
    leak = leak_of(table)
    statement = audit_statement(
        spec, table.outcomes, table.forecasters, options.group, str(alpha), lag, span=options.outcome_range
    )
    statement["layout"] = layout_of(table, is_shuffled=leak is not None)
    with at(spec.spec.name):
        replay = AuditReplay(statement)
    played = as_played(table, statement["layout"])
    doubts = [Doubts(table, played, statement, position) for position in range(len(table.forecasters))]
    game = _WithItsTable(table, doubts)
    with staged_output(out, report, [spec.spec.path, source]) as output:
        with at(table.name):
            play = replaying(replay, with_progress(_records(played, replay, doubts), None, "records"))
            verdict = output.record(game, replay, play, options.to_mapping())
        output.use_dates_of(table)
        game.figures = forecasters = {
            name: _figures(verdict, position, table, played) | {"clusters": doubts[position].clusters()}
            for position, name in enumerate(table.forecasters)
        }
        time_of = time_labels(table)
        sentences = [
            audits.audit_summary(
                verdict, forecasters, lambda line: f"line {line}" + f" ({time_of(line)})" * bool(time_of(line))
            ),
            *_precautions(forecasters, doubts, leak),
            *readings(table),
        ]
        settings = audits.audit_settings(statement, played.ordering)
        result = Result(verdict, " ".join(sentences), **settings, forecasters=forecasters, **table_figures(played))
        result.expect(spec.spec.expects_refutation)
        result.details = [
            f"What was tested: {settings['assumption']}",
            *audits.table_of(forecasters),
            *table_notes(played)[1:],
        ]
        output.publish(result, spec.spec.about)
    return result


def _refuse_unused(options: TableOptions, spec_name: str) -> None:
    if options.feature:
        raise BadInput(f"--feature is for the standard Sceptic; that of {spec_name} reads only its own inputs")
    if options.count is not None:
        raise BadInput(f"--count is for the standard Sceptic; that of {spec_name} needs a row for each trial")


def _records(played: Table, replay: AuditReplay, doubts: Sequence[Doubts]) -> Iterator[Record]:
    """Each forecaster's in turn. The referee has read them by the time that the doubts are raised."""
    for position, referee in enumerate(cast(list[TableReferee], replay.referees)):
        yield from forecaster_records(played, replay, position)
        if referee.foul or referee.is_refuted:
            continue
        if reason := doubts[position].reason_to_withhold(has_evidence=referee.first_crossing is not None):
            yield {"undecided": reason}


def _figures(verdict: Verdict, position: int, table: Table, played: Table) -> dict[str, Any]:
    """Of one forecaster: the kernel's claims, then what is only descriptive."""
    claim, statement = verdict.claims["forecasters"][position], verdict.statement
    figures, span = audits.forecaster_figures(claim), stated_range(statement)
    figures |= {"mcb": None, "dsc": None, "unc": None, "log_loss": None, "findings": []}
    figures["first_crossing_time"] = claim["first_crossing"] and time_labels(table)(claim["first_crossing"])
    if claim["rows"] and not claim["foul"]:
        figures |= described_scores(table.columnar(), position)
        if claim["first_crossing"] is None:
            level = mpq(statement["alpha"]) / len(table.forecasters)
            figures["hidden_error"] = ScoredRows(played, position, ()).hidden_error(level, statement["lag"])
        else:
            in_order = played if statement["layout"]["shuffled"] else table
            findings = ScoredRows(in_order, position, table.options.group).findings()
            figures["findings"] = [figures_in_units(finding, span) for finding in findings]
    return figures_in_units(figures, span)


def _precautions(forecasters: dict[str, Any], doubts: Sequence[Doubts], leak: str | None) -> Iterator[str]:
    if leak:
        yield shuffle_sentence(leak)
    if held := dict.fromkeys(way["description"] for figures in forecasters.values() for way in figures["clusters"]):
        yield f"Held dependent: {'; '.join(held)}."
    if blank := max(x.blank_rows for x in doubts):
        yield f"In {plural(blank, 'row')} the outcome is blank, and the bet counts as lost."
