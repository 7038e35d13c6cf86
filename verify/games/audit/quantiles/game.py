"""The audit of quantiles, as `check` and the report meet it."""

from collections.abc import Callable
from typing import Any, cast

from verify.games.audit.bets import Settings
from verify.games.audit.checking import checked_by_counting, require_every_doubt
from verify.games.audit.game import CheckedAudit, StandardAudit
from verify.games.audit.quantiles import wording
from verify.games.audit.quantiles.bets import AuditedQuantiles
from verify.games.audit.quantiles.search import witnesses_for
from verify.games.audit.quantiles.tallying import QuantileTallier
from verify.kernel import fields
from verify.kernel.audit.replay import MAX_LAG
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.verdict import Verdict
from verify.results.pictures import Picture
from verify.runs.matching import read_with, recorded_options
from verify.tables import read_quantiles


class QuantileAudit(StandardAudit):
    """A witness over exact tallies of quantiles and intervals."""

    def _checked(self, certificate: Certificate, source: Any) -> CheckedAudit:
        statement, terms = certificate.statement, cast(TallyReferee, certificate.replay).terms
        tallier, reading = None, None
        if source is None:
            verdict = certificate.check()
        else:
            if not (options := recorded_options(certificate)).has_quantiles:
                raise BadInput("its table options name no quantiles")
            settings = Settings(
                terms.alpha, fields.whole(statement["settings"].get("lag"), 1, MAX_LAG), statement["side"]
            )
            audited = AuditedQuantiles(read_quantiles(source, options), settings)
            if audited.statement() != statement | {"alpha": str(terms.alpha)}:
                raise BadInput(f"its levels, forecasters, columns or time differ from those of {audited.table.name}")
            tallier, reading = QuantileTallier(audited, terms.family), read_with(audited.table, options)
            verdict, ways = checked_by_counting(certificate, tallier, audited.table.name)
            if verdict.word == "evidence":
                require_every_doubt(witnesses_for(tallier.forecaster, terms), ways, audited.table.name)
        forecasters = {
            name: wording.forecaster_figures(verdict, position, tallier.forecaster(position) if tallier else None)
            for position, name in enumerate(terms.forecasters)
        }
        figures = {"forecasters": forecasters, **wording.settings_figures(verdict)}
        return CheckedAudit(verdict, wording.summary(verdict, forecasters), reading, figures)

    def _from_the_certificate(self, referee: TallyReferee) -> Callable[[Verdict], list[Picture]]:
        from verify.games.audit.quantiles.pictures import coverage_pictures

        return lambda verdict: coverage_pictures(verdict, None)
