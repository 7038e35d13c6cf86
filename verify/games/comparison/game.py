"""Comparisons, as `check` and the report meet them."""

from collections.abc import Mapping
from typing import Any

from verify.games.comparison import wording
from verify.games.comparison.boards import Leaderboard, leaderboards
from verify.games.forecasting.caveats import NO_TABLE, ROWS
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.referee import Record, Statement
from verify.kernel.verdict import Verdict
from verify.results.brief import Brief, Origin
from verify.results.result import Result
from verify.results.section import Caveats, Trace
from verify.runs.game import Game, Subject


class Comparison(Game):
    """Which forecasters are better than which."""

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        require_no_spec(subject)
        records: list[Record] = []
        verdict = certificate.check(records.append)
        statement, boards, rows = verdict.statement, leaderboards(verdict), NO_TABLE
        if subject.table is not None:
            from verify.games.comparison.matching import summed_again  # without a table, NumPy is not needed

            has_winner = any(gap.better for board in boards for gap in board.gaps.values())
            rows = summed_again(certificate, records, subject.table, has_winner)
        summary = f"{wording.summary(statement, boards)} {rows}"
        return Result.of_check(verdict, summary, **wording.figures(statement, boards))

    def caveats(self, statement: Statement) -> Caveats:
        assumed = "The forecasters, the score and the groups were picked before the outcomes were known."
        return Caveats(assumed, [ROWS, "anything about rounds that were not played"])

    def brief(self, referee: Any, figures: Mapping[str, Any], origin: Origin) -> Brief:
        from verify.games.comparison.briefs import comparison_brief

        return comparison_brief(referee.statement, self.boards(referee.close()), figures, origin)

    def boards(self, verdict: Verdict) -> list[Leaderboard]:
        return leaderboards(verdict)

    def trace(self, referee: Any) -> Trace:
        from verify.games.comparison.pictures import leaderboard_pictures

        return lambda: leaderboard_pictures(referee.statement, leaderboards(referee.close()))


def require_no_spec(subject: Subject) -> None:
    if subject.spec:
        raise BadInput(f"it is not about the Sceptic of {subject.spec.name}")
