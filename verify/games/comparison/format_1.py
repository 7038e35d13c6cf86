"""Comparisons that hold their rows, as format 1 does. They are checked and drawn, and no longer written."""

from collections.abc import Iterator
from typing import Any

from verify.games.audit.played.game import checked_against
from verify.games.comparison import wording
from verify.games.comparison.game import Comparison, require_no_spec
from verify.games.forecasting.round_writer import forecast_value, outcome_value
from verify.kernel.certificate import Certificate
from verify.kernel.referee import Record
from verify.results.result import Result
from verify.results.section import Trace
from verify.runs.game import Subject
from verify.tables import Table


class RowByRow(Comparison):
    """Which of two forecasters is better, with the rows taken in their order of play."""

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        require_no_spec(subject)
        verdict, rows = checked_against(certificate, subject.table, _records)
        return Result.of_check(verdict, f"{wording.outcome_sentences(verdict)} {rows}", **wording.figures(verdict))

    def trace(self, referee: Any) -> Trace:
        from verify.games.comparison.pictures import RowTrace

        return RowTrace(referee)


def _records(table: Table) -> Iterator[Record]:
    for batch in table.batches():
        shared: Record = {}
        for line, facts, y in batch:
            first, second = facts.given
            if first and second and y is not None:
                given = [forecast_value(first), forecast_value(second)]
                yield {"id": line, "given": given, "y": outcome_value(y), **shared}
                shared = {"same_time": True}
