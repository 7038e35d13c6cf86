"""Checks the certificate of an audit or a comparison, and whether it is about a given spec and table."""

from typing import Any

from verify.games.audit import wording as audits
from verify.games.audit.playing import all_records
from verify.games.audit.records import audit_statement, comparison_records
from verify.games.caveats import unchecked
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.verdict import Verdict
from verify.results.result import Result
from verify.runs.matching import read_with, recorded_table
from verify.runs.specs import Spec


def check(certificate: Certificate, spec: Spec | None, table: Any, _epsilon: object) -> Result:
    replay, statement = certificate.replay, certificate.statement
    if spec and not (
        isinstance(replay, AuditReplay) and statement == _expected(ForecastingSpec(spec), replay, certificate.version)
    ):
        raise BadInput(f"it is not about the Sceptic of {spec.name}")
    verdict, matched = (certificate.check(), []) if table is None else _check_with_table(certificate, table)
    caveats = [*matched, *unchecked(statement["kind"], table is not None)]
    if isinstance(replay, AuditReplay):
        figures = dict(
            zip(replay.game.given, map(audits.forecaster_figures, verdict.claims["forecasters"]), strict=True)
        )
        word = "id" if statement["lag"] is None else "row" if certificate.table is None else "line"
        summary, keys = audits.audit_summary(verdict, figures, lambda bet: f"{word} {bet}"), {"forecasters": figures}
        keys |= audits.audit_settings(statement)
        caveats.append(f"What was tested: {keys['assumption']}")
    else:
        summary, keys = audits.comparison_summary(verdict), audits.comparison_figures(verdict)
    return Result.of_check(verdict, " ".join([summary, *caveats]), **keys)


def _expected(spec: ForecastingSpec, replay: AuditReplay, version: int) -> dict[str, Any]:
    game, statement = replay.game, replay.statement
    terms = game.outcomes, game.given, game.groups, statement["alpha"], statement["lag"], game.max_open
    return audit_statement(spec, *terms, version=version)


def _check_with_table(certificate: Certificate, source: Any) -> tuple[Verdict, list[str]]:
    replay = certificate.replay
    game = certificate.statement["game"] if isinstance(replay, AuditReplay) else certificate.statement
    table, options = recorded_table(certificate, game.get("sceptic", {}), source)
    found = [list(names) for names in (table.outcomes, table.forecasters, options.group)]
    if found != [game["outcomes"], game["given"], game.get("groups", [])]:
        raise BadInput(f"its outcomes, forecasters or groups differ from {table.name}")
    expected = iter(all_records(table, replay) if isinstance(replay, AuditReplay) else comparison_records(table))
    upcoming = next(expected, None)

    def match(record: dict[str, Any]) -> None:
        nonlocal upcoming
        if record != upcoming:
            raise BadInput(f"this is not the next row of {table.name}")
        upcoming = next(expected, None)

    verdict = certificate.check(match)
    if upcoming:
        raise BadInput(f"it leaves out rows of {table.name}")
    return verdict, [read_with(table, options)]
