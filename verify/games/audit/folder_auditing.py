"""The standard audit of a folder that is read in parts."""

import math
from functools import partial

from verify.games.audit.auditing import result_of
from verify.games.audit.game import StandardAudit
from verify.games.audit.parts.records import filled
from verify.games.audit.parts.results import figures_of, witnesses_for
from verify.games.audit.parts.survey import Survey
from verify.games.audit.pictures import from_tallies
from verify.kernel.tallies.counting import CellTally
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.tallies.selections import Everywhere
from verify.kernel.verdict import Verdict
from verify.results.means import figures_in_units
from verify.results.pictures import Picture
from verify.results.result import Result
from verify.runs.output import Output, replaying


def audit_in_parts(survey: Survey, scheduler: str | None, output: Output) -> Result:
    table, referee = survey.sample.table, TallyReferee(survey.sample.statement())
    proposed = (record for witness in witnesses_for(survey, referee.terms, scheduler) for record in witness.records())
    records = filled(survey, referee.terms.family, proposed, scheduler)
    game = StandardAudit(partial(_pictures, survey))
    verdict = output.record(game, referee, replaying(referee, records), table.options.to_mapping())
    forecasters = figures_of(survey, verdict)
    for figures, scores in zip(forecasters.values(), survey.scores, strict=True):
        mean = scores.log_loss / scores.trials if scores.trials else None
        described = {"mcb": None, "dsc": None, "unc": None, "log_loss": "inf" if mean == math.inf else mean}
        figures |= figures_in_units(described, survey.sample.range)
    result = result_of(verdict, forecasters, table)
    result.details.append(
        f"The folder was read in parts. All its rows were tallied; rules were searched for in {table.size:,} of them."
    )
    return result


def _pictures(survey: Survey, verdict: Verdict) -> list[Picture]:
    """From the tallies of all the rows. The sample is not drawn, since it could disagree with them."""
    tallies: dict[int, dict[int, CellTally]] = {}
    for (position, target, selection), tally in survey.tallies.cells.items():
        if isinstance(selection, Everywhere):
            tallies.setdefault(position, {})[target] = tally
    return from_tallies(verdict, tallies)
