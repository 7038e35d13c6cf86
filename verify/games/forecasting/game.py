"""The continuous game, the randomized game and decision problems, as the verbs meet them."""

from collections.abc import Iterable, Mapping
from typing import Any

from verify.games.forecasting import caveats
from verify.games.forecasting.checking import check
from verify.games.forecasting.model import SPEC_MODELS
from verify.games.forecasting.sceptics import shipped_name
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.certificate import Certificate
from verify.kernel.referee import Statement
from verify.results.brief import Brief, Origin
from verify.results.result import Result
from verify.results.section import Caveats, Terms, Trace, formulas_of
from verify.runs.game import Game, Subject
from verify.runs.request import Request
from verify.runs.spec_model import SpecModel
from verify.runs.specs import Spec

_LISTED = "The certificate's first line lists its bets."


class Forecasting(Game):
    """Forecasts against which a Sceptic wins nothing."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        return SPEC_MODELS

    def require_usable(self, spec: Spec) -> None:
        ForecastingSpec(spec)

    def certify(self, request: Request) -> Result:
        from verify.games.forecasting.certifying import certify  # `check` needs no solver

        return certify(self, request)

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        return check(certificate, subject)

    def caveats(self, statement: Statement) -> Caveats:
        return caveats.of_forecasts(statement)

    def terms(self, statement: Statement) -> Terms:
        return sceptic_terms(statement)

    def brief(self, referee: Any, figures: Mapping[str, Any], origin: Origin) -> Brief | None:
        from verify.games.forecasting.briefs import forecasts_brief

        return forecasts_brief(referee.statement, figures, origin)

    def trace(self, referee: Any) -> Trace:
        from verify.games.forecasting.pictures import ForecastTrace

        return ForecastTrace(referee)


def sceptic_terms(statement: Statement) -> Terms:
    """Of a forecasting game or an audit. Only a Sceptic that equals a shipped one is called so."""
    sceptic = statement.get("game", statement)["sceptic"]
    if "move" in sceptic:
        return Terms("The Sceptic", list(formulas_of(sceptic)))
    if name := shipped_name(statement):
        return Terms(remark=f"The Sceptic is the shipped one called “{name}”. {_LISTED}")
    return Terms(remark=f"The Sceptic is not one that comes with verify, and may bet little or nothing. {_LISTED}")
