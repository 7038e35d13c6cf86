"""A Monitor's findings: those of the standard audit, on the rows of its log.

Each arrangement of the rows is audited with a family of bettors that does not depend on how many rows there are. So
their weighted capitals are one test supermartingale for the whole run, and a finding holds whenever one looks.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from gmpy2 import mpq

from verify.games.audit.bets import AuditedTable, Forecaster, Settings, read_for_audit
from verify.games.audit.descriptions import described_finding
from verify.games.audit.formulas import TableFormulas
from verify.games.audit.search.witness import witnesses_for
from verify.games.audit.tallying import Tallier
from verify.games.audit.wording import TOP, forecaster_figures
from verify.kernel.ranges import stated_range
from verify.kernel.referee import Record, Statement
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.tallies.selections import Everywhere, Rule, Selection
from verify.online.run_rows import Arrangement, arrangements, rows_of_last_run
from verify.results.keys import Finding
from verify.tables import Table, TableOptions


def findings_of(statement: Statement, records: Iterable[Record]) -> list[Finding]:
    """Strongest first, from the arrangement that has the strongest."""
    candidates = arrangements(rows_of_last_run(records), statement.get("independent", False))
    found = [_RunAudit(statement, arrangement).findings() for arrangement in candidates]
    return min(filter(None, found), key=lambda findings: findings[0]["p_value"], default=[])


class _StreamFormulas(TableFormulas):
    """A stream has no columns of forecasts, so one name stands for the probability of a finding's outcome."""

    def __init__(self, forecaster: Forecaster, name: str) -> None:
        super().__init__(forecaster)
        self._name = name

    def probability(self, target: int) -> str:
        return self._name


class _RunAudit:
    """The audit of one arrangement. Its table names the outcomes by their positions."""

    def __init__(self, statement: Statement, arrangement: Arrangement) -> None:
        self._statement, self._arrangement = statement, arrangement
        self._groups: list[str] = statement["game"]["groups"]
        self._outcomes: list[str] = statement["game"]["outcomes"]
        self._range = stated_range(statement)

    def findings(self) -> list[Finding]:
        share = mpq(self._arrangement.share)
        audited = AuditedTable(self._table(), Settings(mpq(self._statement["alpha"]) * share, self._arrangement.lag))
        referee = TallyReferee(audited.statement())
        tallier = Tallier(audited, referee.terms.family)
        [witness] = witnesses_for(tallier.forecaster, referee.terms)
        for record in witness.records():
            referee.read(tallier.filled(record))
        forecaster = tallier.forecaster(0)
        figures = forecaster_figures(referee.close(), 0, lambda *about: self._described(forecaster, *about))
        for finding in figures["findings"]:
            finding["p_value"] /= float(share)
            if finding.get("outcome", TOP) != TOP:
                finding["outcome"] = self._outcomes[int(finding["outcome"])]
        return cast(list[Finding], figures["findings"])

    def _unused(self, name: str) -> str:
        """A name that no group has."""
        return self._unused(f"{name}_") if name in self._groups else name

    def _table(self) -> Table:
        rows, cells = self._arrangement.rows, ["" if y is None else str(y) for y in self._arrangement.outcomes]
        forecasts: dict[str, list[Any]]
        if span := self._range:
            forecasts = {self._unused("p"): [str(span.value_at(mpq(row.p))) for row in rows]}
            cells = [cell and str(span.value_at(mpq(cell))) for cell in cells]
        elif len(self._outcomes) == 2:
            forecasts = {self._unused("p"): [row.p for row in rows]}
        else:
            forecasts = {self._unused(f"p{w}"): [row.p[w] for row in rows] for w in range(len(self._outcomes))}
        outcome, time = self._unused("y"), self._unused("t")
        groups = {name: [row.groups[column] for row in rows] for column, name in enumerate(self._groups)}
        options = TableOptions(
            outcome=outcome,
            forecast=(",".join(forecasts),),
            time=time,
            group=tuple(groups),
            rounded_to=self._statement.get("rounded_to", "0"),
            dependence="named",  # the log shows which rows were open together
        )
        if span:
            options = replace(options, range=(str(span.low), str(span.high)))
        else:
            options = replace(options, outcomes=tuple(map(str, range(len(self._outcomes)))), scale="probability")
        columns = {outcome: cells, time: list(self._arrangement.times), **forecasts, **groups}
        return read_for_audit(columns, options)

    def _described(self, forecaster: Forecaster, target: int, selection: Selection) -> dict[str, Any] | None:
        """A condition on the time is no part of the rule: the period says it, in ids."""
        if not (described := described_finding(forecaster, target, selection)):
            return None
        if isinstance(selection, Rule):
            time_column = len(self._groups)
            timeless = tuple(condition for condition in selection.conditions if condition.column != time_column)
            if selection.is_exclusive and timeless != selection.conditions:  # no one period holds its rows
                return None
            selection = replace(selection, conditions=timeless) if timeless else Everywhere()
        rows, times = self._arrangement.rows, self._arrangement.times
        start, end = map(int, described["period"])
        return described | {
            "rule": _StreamFormulas(forecaster, self._unused("p")).rule(selection, target),
            "period": [rows[bisect_left(times, start)].id, rows[bisect_right(times, end) - 1].id],
        }
