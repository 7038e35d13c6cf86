"""Plays an audit of a table row by row."""

from collections.abc import Iterable, Sequence
from typing import Any

from gmpy2 import mpq

from verify.games.audit.played import wording as audits
from verify.games.audit.played.descriptions import ScoredRows, time_labels
from verify.games.audit.played.game import Audit, all_records
from verify.games.audit.played.records import Record, audit_statement
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.errors import at
from verify.kernel.exact.numbers import Rational
from verify.kernel.referee import Referee
from verify.kernel.verdict import Verdict
from verify.results.result import Result
from verify.results.wording import readings
from verify.runs.game import Game
from verify.runs.output import Folder, Output, replaying, staged_output
from verify.runs.table_notes import table_figures, table_notes
from verify.system.progress import with_progress
from verify.tables import Table, TableOptions, read_table


def replayed(
    game: Game, referee: Referee, records: Iterable[Record], options: TableOptions, table: Table, output: Output
) -> Verdict:
    with at(table.name):
        play = replaying(referee, with_progress(records, None, "records"))
        return output.record(game, referee, play, options.to_mapping())


def _figures(verdict: Verdict, position: int, table: Table, groups: Sequence[str]) -> dict[str, Any]:
    """Of one forecaster: the kernel's claims, then what is only descriptive."""
    claim, statement = verdict.claims["forecasters"][position], verdict.statement
    figures = audits.forecaster_figures(claim)
    figures |= {"mcb": None, "dsc": None, "unc": None, "findings": []}
    figures["first_crossing_time"] = claim["first_crossing"] and time_labels(table)(claim["first_crossing"])
    if claim["rows"] and not claim["foul"]:
        scored = ScoredRows(table, position, groups)
        figures |= scored.split(mpq(claim["brier"]))
        if claim["first_crossing"] is None:
            level = mpq(statement["alpha"]) / len(table.forecasters)
            figures["hidden_error"] = scored.hidden_error(level, statement["lag"])
        else:
            figures["findings"] = scored.findings()
    return figures


def audit_by_rows(
    spec: ForecastingSpec, source: Any, options: TableOptions, alpha: Rational, lag: int, out: Folder, report: bool
) -> Result:
    """Bet against each forecast column of the table at `source`, with the spec's Sceptic."""
    rows = read_table(source, options, spec.inputs)
    statement = audit_statement(spec, rows.outcomes, rows.forecasters, options.group, str(alpha), lag)
    with at(spec.spec.name):
        replay = AuditReplay(statement)
    with staged_output(out, report, [spec.spec.path, source]) as output:
        verdict, time_of = (
            replayed(Audit(), replay, all_records(rows, replay), options, rows, output),
            time_labels(rows),
        )
        forecasters = {
            name: _figures(verdict, position, rows, options.group) for position, name in enumerate(rows.forecasters)
        }
        settings = audits.audit_settings(statement, rows.ordering)
        summary = audits.audit_summary(
            verdict, forecasters, lambda line: f"line {line}" + f" ({time_of(line)})" * bool(time_of(line))
        )
        result = Result(
            verdict,
            " ".join([summary, *readings(rows)]),
            **settings,
            forecasters=forecasters,
            **table_figures(rows),
        )
        result.expect(spec.spec.expects_refutation)
        result.details = [
            f"What was tested: {result.assumption}",
            *audits.table_of(forecasters),
            *table_notes(rows)[1:],
        ]
        output.publish(result, spec.spec.about)
    return result
