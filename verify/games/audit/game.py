"""The standard audit, as `check` and the report meet it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from verify.games.audit import wording
from verify.games.forecasting.caveats import IN_ADVANCE, ROWS
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.referee import Record, Statement
from verify.kernel.tallies.counting import CellTally
from verify.kernel.tallies.records import read_cell_tally
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.tallies.selections import Everywhere
from verify.kernel.verdict import Verdict
from verify.results.brief import Brief, Origin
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

    def __init__(self, draw: Callable[[Verdict], list[Picture]] | None = None) -> None:
        """A run has the rows, and so can `draw` more than a certificate shows."""
        self._draw = draw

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

    def brief(self, referee: Any, figures: Mapping[str, Any], origin: Origin) -> Brief:
        from verify.games.audit.briefs import audit_brief

        return audit_brief(referee.close(), figures, origin)

    def trace(self, referee: Any) -> Trace:
        draw = self._draw or self._from_the_certificate(referee)
        return lambda: draw(referee.close())

    def _from_the_certificate(self, referee: TallyReferee) -> Callable[[Verdict], list[Picture]]:
        from verify.games.audit.pictures import from_tallies

        tallies: dict[int, dict[int, CellTally]] = {}

        def keep_whole_tallies(record: Record) -> None:
            if "forecaster" in record:
                tallies[record["forecaster"]] = {}
                whole = [{"target": 1, "cells": record["cells"]}] if "cells" in record else []
            else:
                whole = [x for x in record["tallies"] if x["selection"] is None and record["until"] is None]
            for entry in (x for x in whole if "cells" in x):
                tallies[len(tallies) - 1].setdefault(entry["target"], read_cell_tally(entry["cells"], Everywhere()))

        referee.watch(keep_whole_tallies)
        return lambda verdict: from_tallies(verdict, tallies)


def is_standard(spec: ForecastingSpec) -> bool:
    return str(spec.sceptic.get("use")).lower() == "standard"
