"""The standard audit of one table: a search proposes bettors, and the kernel counts the rows and weighs them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from verify.games.audit import wording
from verify.games.audit.bets import AuditedTable, Settings
from verify.games.audit.descriptions import figures_with_rows, hidden_error
from verify.games.audit.game import StandardAudit
from verify.games.audit.scores import described_scores
from verify.games.audit.search.witness import Witness, witnesses_for
from verify.games.audit.tallying import Tallier
from verify.kernel.errors import at
from verify.kernel.referee import Record
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.verdict import Verdict
from verify.results.means import figures_in_units
from verify.results.pictures import Picture
from verify.results.result import Result
from verify.results.wording import readings
from verify.runs.output import Output, replaying
from verify.runs.table_notes import table_figures, table_notes
from verify.tables import Table


def audit_by_tallies(table: Table, settings: Settings, output: Output) -> Result:
    audited = AuditedTable(table, settings)
    forecasters: dict[str, wording.Figures] = {}  # filled before anything is drawn
    with at(table.name):
        referee = TallyReferee(audited.statement())
        tallier = Tallier(audited, referee.terms.family)
        witnesses = witnesses_for(tallier.forecaster, referee.terms)
        records: Iterator[Record] = (tallier.filled(record) for witness in witnesses for record in witness.records())
        game = StandardAudit(partial(_pictures, audited, tallier, witnesses, forecasters))
        verdict = output.record(game, referee, replaying(referee, records), table.options.to_mapping())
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


def _pictures(
    audited: AuditedTable,
    tallier: Tallier,
    witnesses: Sequence[Witness],
    forecasters: Mapping[str, wording.Figures],
    verdict: Verdict,
) -> list[Picture]:
    from verify.games.audit.averages import clusters_in
    from verify.games.audit.evidence_curves import evidence_in_time
    from verify.games.audit.pictures import standings
    from verify.games.audit.table_pictures import TablePictures
    from verify.runs.time_axis import time_axis

    drawn = TablePictures(
        audited, tallier.forecaster, lambda position: clusters_in(witnesses[position]), standings(verdict), forecasters
    )
    pictures = [*drawn.reliability(verdict.statement), *drawn.groups()]
    if axis := time_axis(audited.table):
        pictures += [*drawn.in_time(axis), *evidence_in_time(audited, witnesses, verdict, axis)]
    return pictures
