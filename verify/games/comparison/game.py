"""Comparisons, as `check` and the report meet them."""

from typing import Any

from verify.games.comparison import wording
from verify.games.forecasting.caveats import NO_TABLE, ROWS
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.referee import Record, Statement
from verify.results.result import Result
from verify.results.section import Caveats, Trace
from verify.runs.game import Game, Subject
from verify.runs.matching import TableMatch, recorded_table


class Comparison(Game):
    """Which of two forecasters is better."""

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        require_no_spec(subject)
        records: list[Record] = []
        verdict = certificate.check(records.append)
        rows = NO_TABLE if subject.table is None else _summed_again(certificate, records, subject.table)
        keys = wording.figures(verdict) | wording.settings(verdict)
        return Result.of_check(verdict, f"{wording.summary(verdict)} {rows}", **keys)

    def caveats(self, statement: Statement) -> Caveats:
        assumed = "The two forecasters were picked before the outcomes were known."
        return Caveats(assumed, [ROWS, "anything about rounds that were not played"])

    def trace(self, referee: Any) -> Trace:
        from verify.games.comparison.pictures import intervals_by_way

        return lambda: [intervals_by_way(referee.close())]


def require_no_spec(subject: Subject) -> None:
    if subject.spec:
        raise BadInput(f"it is not about the Sceptic of {subject.spec.name}")


def _summed_again(certificate: Certificate, records: list[Record], source: Any) -> str:
    """Has the kernel sum the table in the certificate's ways. Returns the sentence that says so."""
    from verify.games.comparison.sums import CommonRows
    from verify.tables.dependence import clustering_of, described, named_clusterings

    table, options = recorded_table(certificate, certificate.statement, source)
    if certificate.statement["blank_outcomes"] != options.blank_outcomes:
        raise FalseRecord("it does not count blank outcomes as its table options say")
    recipes = [record["clusters"] for record in records[1:]]
    for named in named_clusterings(table, certificate.statement["lag"]):
        if named.recipe not in recipes:
            raise FalseRecord(f"it does not hold {described(named.recipe)} dependent")
    clusterings = [clustering_of(table, recipe) for recipe in recipes]
    if records != CommonRows(table).records(clusterings, options.blank_outcomes):
        raise FalseRecord(f"its sums are not those of {table.name}")
    return TableMatch(table, options, ()).sentence
