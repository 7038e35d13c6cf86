"""The standard audit, as `check` and the report meet it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from verify.games.audit import pictures, wording
from verify.games.forecasting.caveats import IN_ADVANCE, ROWS
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.ranges import stated_range
from verify.kernel.referee import Record, Statement
from verify.kernel.tallies.counting import CellTally
from verify.kernel.tallies.records import read_cell_tally
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.tallies.selections import Everywhere
from verify.kernel.verdict import Verdict
from verify.results.pictures import Picture
from verify.results.result import Result
from verify.results.section import Caveats, Terms, Trace
from verify.runs.game import Game, Subject

_CHOSEN = "columns and the options were chosen before the outcomes were known"
_NO_TABLE = "Without the table, it does not show that its tallies are those of any rows."
_ONE_WITNESS = "It shows what the listed bettors made, not that no other would have made more."


class CheckedAudit(NamedTuple):
    """What `check` says of a certificate that holds."""

    verdict: Verdict
    summary: str
    reading: str | None  # a sentence on how the table was read, if one was given
    figures: wording.Figures


class StandardAudit(Game):
    """A witness over exact tallies."""

    def __init__(self, more_pictures: Sequence[Picture] = ()) -> None:
        """`more_pictures` are those that only the run itself can draw."""
        self._more_pictures = more_pictures

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        if subject.spec and not is_standard(ForecastingSpec(subject.spec)):
            raise BadInput(f"it is not about the Sceptic of {subject.spec.name}")
        verdict, summary, reading, figures = self._checked(certificate, subject.table)
        limit = f"It cannot show that the {_CHOSEN}." if verdict.word == "evidence" else _ONE_WITNESS
        return Result.of_check(verdict, f"{summary} {reading or _NO_TABLE} {limit}", **figures)

    def _checked(self, certificate: Certificate, source: Any) -> CheckedAudit:
        if source is None:
            verdict, reading = certificate.check(), None
            forecasters = {x: wording.forecaster_figures(verdict, i) for i, x in enumerate(verdict.statement["given"])}
        else:
            from verify.games.audit.checking import checked_with_table

            verdict, forecasters, reading = checked_with_table(certificate, source)
        figures = {"forecasters": forecasters, **wording.settings_figures(verdict)}
        return CheckedAudit(verdict, wording.summary(verdict, forecasters), reading, figures)

    def caveats(self, statement: Statement) -> Caveats:
        unclaimed = [IN_ADVANCE, ROWS, "that forecasts with no evidence against them are right"]
        return Caveats(f"The {_CHOSEN}, and what was tested is as stated above.", unclaimed)

    def terms(self, statement: Statement) -> Terms:
        return Terms(remark="The bettors are of the standard family. The certificate lists those that did well.")

    def trace(self, referee: Any) -> Trace:
        tallies: dict[str, CellTally] = {}

        def keep_first_whole_tally(record: Record) -> None:
            if "forecaster" in record:
                tallies[referee.statement["given"][record["forecaster"]]] = read_cell_tally(
                    record.get("cells", []), Everywhere()
                )
            elif record["until"] is None and not tallies[name := next(reversed(tallies))]:
                whole = [x for x in record["tallies"] if x["selection"] is None and "cells" in x]
                if whole:  # the top label, where there is one
                    tallies[name] = read_cell_tally(min(whole, key=lambda x: x["target"])["cells"], Everywhere())

        cast(TallyReferee, referee).watch(keep_first_whole_tally)
        return lambda: [*self._more_pictures, *pictures.reliability(tallies, stated_range(referee.statement))]


def is_standard(spec: ForecastingSpec) -> bool:
    return str(spec.sceptic.get("use")).lower() == "standard"
