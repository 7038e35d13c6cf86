"""Audits played row by row, as `check` and the report meet them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, cast

from verify.games.audit.played import monitor_wording, wording
from verify.games.audit.played.layout import as_played, layout_of
from verify.games.audit.played.records import audit_statement, forecaster_records
from verify.games.forecasting.caveats import IN_ADVANCE, NO_TABLE, ROWS
from verify.games.forecasting.game import sceptic_terms
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.referee import Record, Statement
from verify.kernel.verdict import Verdict
from verify.results.brief import Brief, Origin
from verify.results.result import Result
from verify.results.section import Caveats, Terms, Trace
from verify.runs.game import Game, Subject
from verify.runs.matching import TableMatch, recorded_table
from verify.runs.specs import Spec
from verify.tables import Table

_CHOSEN = "Sceptic and the options were chosen before the outcomes were known"


class Audit(Game):
    """Bets against someone's forecasts."""

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        replay, statement = cast(AuditReplay, certificate.replay), certificate.statement
        if subject.spec and statement != _expected(subject.spec, replay, certificate.version):
            raise BadInput(f"it is not about the Sceptic of {subject.spec.name}")
        verdict, rows = checked_against(certificate, subject.table, lambda table: _records_of(table, replay))
        figures = wording.figures_by_forecaster(verdict)
        word = "id" if statement["lag"] is None else "row" if certificate.table is None else "line"
        settings = wording.audit_settings(statement)
        if statement["lag"] is None and len(figures) == 1:
            figures = dict.fromkeys(figures, monitor_wording.figures(verdict))
            settings = monitor_wording.settings(statement) | monitor_wording.runs(verdict)
            summary = monitor_wording.summary(verdict)
        else:
            summary = wording.audit_summary(verdict, figures, lambda bet: f"{word} {bet}")
        sentences = [
            summary,
            rows,
            f"It cannot show that the {_CHOSEN}.",
            f"What was tested: {settings['assumption']}",
        ]
        return Result.of_check(verdict, " ".join(sentences), forecasters=figures, **settings)

    def caveats(self, statement: Statement) -> Caveats:
        unclaimed = [IN_ADVANCE, ROWS, "that forecasts with no evidence against them are right"]
        assumption = monitor_wording.assumption if statement["lag"] is None else wording.assumption
        return Caveats(f"The {_CHOSEN}. {assumption(statement)}", unclaimed)

    def terms(self, statement: Statement) -> Terms:
        return sceptic_terms(statement)

    def brief(self, referee: Any, figures: Mapping[str, Any], origin: Origin) -> Brief:
        from verify.games.audit.briefs import audit_brief

        return audit_brief(referee.close(), figures, origin)

    def trace(self, referee: Any) -> Trace:
        from verify.games.audit.played.pictures import AuditTrace

        return AuditTrace(referee)


def _records_of(table: Table, replay: AuditReplay) -> Iterator[Record]:
    """Each forecaster's in turn, but for those that withhold a verdict."""
    if layout := replay.statement.get("layout"):
        if layout != layout_of(table, layout["shuffled"]):
            raise BadInput(f"its rounding, events or blank outcomes are not those of {table.name} and its options")
        table = as_played(table, layout)
    for position in range(len(replay.referees)):
        yield from forecaster_records(table, replay, position)


def _expected(spec: Spec, replay: AuditReplay, version: int) -> Statement:
    game, statement = replay.game, replay.statement
    terms = game.outcomes, game.given, game.groups, statement["alpha"], statement["lag"], game.opening_slots
    return statement | audit_statement(ForecastingSpec(spec), *terms, version=version, span=game.range)


def checked_against(
    certificate: Certificate, source: Any, records_of: Callable[[Table], Iterable[Record]]
) -> tuple[Verdict, str]:
    """The verdict, and a sentence on whether its rows are a table's."""
    if source is None:
        return certificate.check(), NO_TABLE
    table, options = recorded_table(certificate, certificate.statement.get("game", certificate.statement), source)
    match = TableMatch(table, options, ((record.get("id"), record) for record in records_of(table)))
    verdict = certificate.check(lambda record: None if "undecided" in record else match.see(record.get("id"), record))
    match.require_end()
    return verdict, match.sentence
