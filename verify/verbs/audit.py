"""`verify audit` and `verify compare`: bets against forecasts that someone else has made."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from numbers import Integral
from typing import Any, Unpack, cast

from gmpy2 import mpq

from verify.games.audit import wording as audits
from verify.games.audit.descriptions import ScoredRows, time_labels
from verify.games.audit.game import Audit, Comparison, all_records
from verify.games.audit.records import Record, audit_statement, comparison_records
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.audit.comparison import ComparisonReplay
from verify.kernel.audit.replay import MAX_LAG, AuditReplay, read_alpha
from verify.kernel.errors import BadInput, at
from verify.kernel.referee import Referee
from verify.kernel.verdict import Verdict
from verify.results.result import Result
from verify.results.wording import readings
from verify.runs import sources
from verify.runs.game import Game
from verify.runs.output import Folder, Output, replaying, staged_output
from verify.runs.table_notes import table_figures, table_notes
from verify.system.progress import with_progress
from verify.tables import Table, TableKeywords, TableOptions, cell_text, read_table

Level = str | float | Fraction


def _read(spec: Any, table: Any, flags: dict[str, Any]) -> tuple[ForecastingSpec, Any, TableOptions, Table]:
    spec, table = sources.spec_and_table(spec, table)
    game = ForecastingSpec.load(spec)
    source = sources.table_of(game.spec, sources.table_with_columns(table, flags))
    if source is None:
        raise BadInput("give a table of forecasts and outcomes")
    options = game.table_options(flags)
    return game, source, options, read_table(source, options, game.inputs)


def _steps_ahead(lag: object) -> int:
    with at("--lag"):
        is_whole = isinstance(lag, Integral) and not isinstance(lag, bool)  # NumPy's too
        return fields.whole(int(cast(int, lag)) if is_whole else 1 if lag is None else lag, 1, MAX_LAG)


def _replayed(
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


def audit(
    spec: Any = None,
    table: Any = None,
    *,
    alpha: Level = "0.05",
    lag: int = 1,
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> Result:
    """Bet against each forecast column, with the spec's Sceptic or the standard one.

    `lag` is how many times ahead the forecasts were made. `options` are the table options.
    """
    level = read_alpha(cell_text(alpha))
    game, source, chosen, rows = _read(spec, table, dict(options))
    statement = audit_statement(game, rows.outcomes, rows.forecasters, chosen.group, str(level), _steps_ahead(lag))
    with at(game.spec.name):
        replay = AuditReplay(statement)
    with staged_output(out, report, [game.spec.path, source]) as output:
        verdict, time_of = (
            _replayed(Audit(), replay, all_records(rows, replay), chosen, rows, output),
            time_labels(rows),
        )
        forecasters = {
            name: _figures(verdict, position, rows, chosen.group) for position, name in enumerate(rows.forecasters)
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
        result.expect(game.spec.expects_refutation)
        result.details = [
            f"What was tested: {result.assumption}",
            *audits.table_of(forecasters),
            *table_notes(rows)[1:],
        ]
        output.publish(result, game.spec.about)
    return result


def compare(
    table: Any = None,
    *,
    alpha: Level = "0.05",
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> Result:
    """Which of two forecast columns has the lower expected Brier score on their common rows."""
    level = read_alpha(cell_text(alpha))
    _, source, chosen, rows = _read(None, table, dict(options))
    if len(rows.forecasters) != 2 or chosen.group:
        raise BadInput("give --forecast twice, for the two forecasters; to compare within a group, use --where")
    statement = {
        "kind": "compare",
        "alpha": str(level),
        "outcomes": list(rows.outcomes),
        "given": list(rows.forecasters),
    }
    with staged_output(out, report, [source]) as output:
        verdict = _replayed(Comparison(), ComparisonReplay(statement), comparison_records(rows), chosen, rows, output)
        keys = audits.comparison_figures(verdict) | table_figures(rows)
        result = Result(verdict, " ".join([audits.comparison_summary(verdict), *readings(rows)]), **keys)
        result.details = table_notes(rows)
        output.publish(result, {})
    return result
