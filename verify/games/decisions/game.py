"""Decision problems, as the verbs meet them."""

from typing import Any

from verify.games.decisions import wording
from verify.games.decisions.checking import check
from verify.games.decisions.spec import RangeSpec, has_range
from verify.games.forecasting.game import Forecasting
from verify.kernel.certificate import Certificate
from verify.kernel.referee import Statement
from verify.results.result import Result
from verify.results.section import Caveats, Terms, Trace
from verify.runs.game import Game, Subject
from verify.runs.request import Request
from verify.runs.specs import Spec


class Decisions(Game):
    """Actions that lose little more than any rule. With named outcomes or a grid, it is a forecasting game."""

    def require_usable(self, spec: Spec) -> None:
        if has_range(spec, {}):
            RangeSpec(spec, {})
        else:
            Forecasting().require_usable(spec)

    def certify(self, request: Request) -> Result:
        if not has_range(request.spec, {"range": request.options.get("range")}):
            return Forecasting().certify(request)
        from verify.games.decisions.certifying import certify

        return certify(self, request)

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        return check(certificate, subject)

    def caveats(self, statement: Statement) -> Caveats:
        return wording.caveats(statement)

    def terms(self, statement: Statement) -> Terms:
        return wording.terms(statement)

    def trace(self, referee: Any) -> Trace:
        from verify.games.decisions.pictures import LossTrace

        return LossTrace(referee)
