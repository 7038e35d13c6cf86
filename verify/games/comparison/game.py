"""Comparisons, as `check` and the report meet them."""

from typing import Any

from verify.games.audit.played.game import checked_against
from verify.games.comparison import wording
from verify.games.comparison.records import comparison_records
from verify.games.forecasting.caveats import ROWS
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.referee import Statement
from verify.results.result import Result
from verify.results.section import Caveats, Trace
from verify.runs.game import Game, Subject


class Comparison(Game):
    """Which of two forecasters is better."""

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        if subject.spec:
            raise BadInput(f"it is not about the Sceptic of {subject.spec.name}")
        verdict, rows = checked_against(certificate, subject.table, comparison_records)
        return Result.of_check(
            verdict, f"{wording.comparison_summary(verdict)} {rows}", **wording.comparison_figures(verdict)
        )

    def caveats(self, statement: Statement) -> Caveats:
        assumed = "The two forecasters were picked before the outcomes were known."
        return Caveats(assumed, [ROWS, "anything about rounds that were not played"])

    def trace(self, referee: Any) -> Trace:
        from verify.games.comparison.pictures import ComparisonTrace

        return ComparisonTrace(referee)
