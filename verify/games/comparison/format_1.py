"""Comparisons that hold their rows, as format 1 does. They are checked and drawn, and no longer written."""

from collections.abc import Iterator
from typing import Any

from gmpy2 import mpq

from verify.games.audit.played.game import checked_against
from verify.games.comparison import wording
from verify.games.comparison.boards import SCORE_NAMES, Gap, Leaderboard, outward
from verify.games.comparison.game import Comparison, require_no_spec
from verify.games.forecasting.round_writer import forecast_value, outcome_value
from verify.kernel.certificate import Certificate
from verify.kernel.referee import Record
from verify.kernel.verdict import Verdict
from verify.results.floats import as_float
from verify.results.result import Result
from verify.results.section import Trace
from verify.runs.game import Subject
from verify.tables import Table


class RowByRow(Comparison):
    """Which of two forecasters is better, with the rows taken in their order of play."""

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        require_no_spec(subject)
        verdict, rows = checked_against(certificate, subject.table, _records)
        board, statement = _leaderboard(verdict), verdict.statement
        summary = wording.of_two(board, SCORE_NAMES["brier"], wording.confidence_of(statement))
        keys = wording.board_figures(board, "brier")
        return Result.of_check(verdict, f"{summary} {rows}", alpha=statement["alpha"], **keys)

    def boards(self, verdict: Verdict) -> list[Leaderboard]:
        return [_leaderboard(verdict)]

    def trace(self, referee: Any) -> Trace:
        from verify.games.comparison.pictures import RowTrace

        return RowTrace(referee)


def _leaderboard(verdict: Verdict) -> Leaderboard:
    claims, (a, b) = verdict.claims, verdict.statement["given"]
    scores = {name: as_float(mpq(score)) for name, score in zip((a, b), claims["briers"], strict=True)}
    low, high = outward(*claims["interval"])
    largest = 1.0 if len(verdict.statement["outcomes"]) == 2 else 2.0  # no Brier loss is above it
    gap = Gap(a, b, as_float(mpq(claims["difference"])), max(low, -largest), min(high, largest), claims["better"], {})
    return Leaderboard(None, claims["rows"], 0, [], sorted(scores, key=scores.__getitem__), scores, {(a, b): gap})


def _records(table: Table) -> Iterator[Record]:
    for batch in table.batches():
        shared: Record = {}
        for line, facts, y in batch:
            first, second = facts.given
            if first and second and y is not None:
                given = [forecast_value(first), forecast_value(second)]
                yield {"id": line, "given": given, "y": outcome_value(y), **shared}
                shared = {"same_time": True}
