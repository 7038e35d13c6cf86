"""The standard audit of one table: a search proposes bettors, and the kernel counts the rows and weighs them."""

import math
from collections.abc import Iterator, Sequence

import numpy

from verify.games.audit import pictures, wording
from verify.games.audit.bets import AuditedTable, Settings
from verify.games.audit.descriptions import figures_with_rows, hidden_error
from verify.games.audit.game import StandardAudit
from verify.games.audit.scores import described_scores
from verify.games.audit.search.fits import log_of
from verify.games.audit.search.witness import Witness, witnesses_for
from verify.games.audit.tallying import Tallier
from verify.kernel.errors import at
from verify.kernel.referee import Record
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.verdict import Verdict
from verify.results.means import figures_in_units
from verify.results.pictures import Series
from verify.results.result import Result
from verify.results.wording import readings
from verify.runs.output import Output, replaying
from verify.runs.table_notes import table_figures, table_notes
from verify.tables import Table

_POINTS_DRAWN = 400


def audit_by_tallies(table: Table, settings: Settings, output: Output) -> Result:
    audited = AuditedTable(table, settings)
    with at(table.name):
        referee = TallyReferee(audited.statement())
        tallier = Tallier(audited, referee.terms.family)
        witnesses = witnesses_for(tallier.forecaster, referee.terms)
        records: Iterator[Record] = (tallier.filled(record) for witness in witnesses for record in witness.records())
        threshold = log_of(len(witnesses) / settings.alpha)
        game = StandardAudit(pictures.capitals(list(_curves(audited, witnesses)), threshold))
        verdict = output.record(game, referee, replaying(referee, records), table.options.to_mapping())
    forecasters = {}
    for position, name in enumerate(table.forecasters):
        forecaster = tallier.forecaster(position)
        figures, described = figures_with_rows(verdict, forecaster), described_scores(audited.view, position)
        if figures["rows"] and figures["first_crossing"] is None:
            described["hidden_error"] = hidden_error(forecaster)
        forecasters[name] = figures | figures_in_units(described, audited.range)
    return result_of(verdict, forecasters, table)


def result_of(verdict: Verdict, forecasters: dict[str, wording.Figures], table: Table) -> Result:
    summary = " ".join([wording.summary(verdict, forecasters), *readings(table)])
    result = Result(
        verdict, summary, forecasters=forecasters, **wording.settings_figures(verdict), **table_figures(table)
    )
    result.details = [*wording.details(forecasters, table.outcomes), *table_notes(table)[1:]]
    return result


def _curves(audited: AuditedTable, witnesses: Sequence[Witness]) -> Iterator[Series]:
    """Each forecaster's capital in time, in the way that leaves it least."""
    for name, witness in zip(audited.table.forecasters, witnesses, strict=True):
        account = min(witness.accounts, key=lambda x: x.log)
        if account.curve is None or (steps := account.way.steps) is None:
            continue
        stride = len(account.curve.steps) // _POINTS_DRAWN + 1
        logs = dict(zip(*(x[::stride].tolist() for x in account.curve), strict=True))
        # The curve follows more bettors than are listed, and must not show more than was certified.
        logs = {step: min(log, account.log) for step, log in logs.items()}
        logs |= {int(steps[-1]) if fit.until is None else fit.until: fit.log for fit in account.fits}
        rows = numpy.searchsorted(steps, sorted(logs), side="right").tolist()
        yield Series(name, [(row, logs[step] / math.log(10)) for row, step in zip(rows, sorted(logs), strict=True)])
