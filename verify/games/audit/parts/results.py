"""What an audit and its check take from a large folder: witnesses, a second count, and figures."""

from functools import partial

from verify.games.audit import wording
from verify.games.audit.bets import Forecaster
from verify.games.audit.descriptions import named_rows
from verify.games.audit.parts.counting import Selected, count_missing
from verify.games.audit.parts.records import filled
from verify.games.audit.parts.search import FolderSearch
from verify.games.audit.parts.survey import Survey
from verify.games.audit.search.witness import Witness
from verify.kernel.certificate import Certificate
from verify.kernel.errors import FalseRecord
from verify.kernel.referee import Record
from verify.kernel.tallies.records import Terms
from verify.kernel.tallies.selections import Selection
from verify.kernel.verdict import Verdict


def witnesses_for(survey: Survey, terms: Terms, scheduler: str | None) -> list[Witness]:
    searches = [FolderSearch(survey, position, terms) for position in range(len(terms.forecasters))]
    wanted = (x for search in searches for x in search.wanted())
    count_missing(survey.tallies, survey.source, survey.coding, wanted, scheduler)
    witnesses = [search.witness() for search in searches]
    if not any(x.undecided or searches[x.position].could_show_a_gross_error(x) for x in witnesses):
        for witness in witnesses:
            witness.undecided = {"reason": "too few"}
    return witnesses


def checked(certificate: Certificate, survey: Survey, terms: Terms) -> tuple[Verdict, list[list[Record]]]:
    """The verdict, and each forecaster's ways. The kernel counts the rows again once it has accepted the records."""
    records: list[Record] = []
    verdict = certificate.check(records.append)
    if filled(survey, terms.family, records, None) != records:
        raise FalseRecord(f"its counts or its clusters are not those of {survey.source.folder.name}")
    return verdict, [record["ways"] for record in records if "forecaster" in record]


def figures_of(survey: Survey, verdict: Verdict) -> dict[str, wording.Figures]:
    forecasters = {}
    for position, name in enumerate(survey.sample.table.forecasters):
        figures = wording.forecaster_figures(verdict, position, partial(_described_finding, survey, position))
        last = survey.scores[position].last
        has_time = last and last.line == figures["first_crossing"] and survey.sample.table.time_column is not None
        forecasters[name] = figures | {"first_crossing_time": last.label if last and has_time else None}
    return forecasters


def _described_finding(survey: Survey, position: int, target: int, selection: Selection) -> wording.Figures | None:
    if (span := survey.tallies.spans.get(Selected(position, target, selection))) is None:
        return None
    return named_rows(Forecaster(survey.sample, position), target, selection) | {
        "p_range": [span.least, span.most],
        "period": [span.first.label, span.last.label],
        "rows": span.rows,
        "said": span.said / span.trials,
        "happened": span.won / span.trials,
    }
