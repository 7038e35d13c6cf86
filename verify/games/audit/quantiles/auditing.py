"""The standard audit of a table of quantiles: a search proposes bettors, and the kernel counts and weighs them."""

import math

import numpy

from verify.games.audit.bets import Settings
from verify.games.audit.descriptions import time_of_line
from verify.games.audit.quantiles import wording
from verify.games.audit.quantiles.bets import AuditedQuantiles, QuantileForecaster
from verify.games.audit.quantiles.game import QuantileAudit
from verify.games.audit.quantiles.search import bias_multiple, seen_multiple, witnesses_for
from verify.games.audit.quantiles.tallying import QuantileTallier
from verify.games.audit.search.witness import Witness
from verify.games.audit.wording import Figures
from verify.kernel.errors import at
from verify.kernel.tallies.records import Terms
from verify.kernel.tallies.referee import TallyReferee
from verify.kernel.verdict import Verdict
from verify.results.pictures import Picture
from verify.results.result import Result
from verify.runs.output import Output, replaying
from verify.runs.table_notes import table_figures, table_notes
from verify.tables.dependence.horizons import timeline
from verify.tables.long.quantiles import QuantileTable


def audit_quantiles(read: QuantileTable, settings: Settings, output: Output) -> Result:
    audited, tasks = AuditedQuantiles(read, settings), read.tasks
    forecasters: dict[str, Figures] = {}

    def draw(verdict: Verdict) -> list[Picture]:
        from verify.games.audit.averages import clusters_in
        from verify.games.audit.quantiles.pictures import Tasks, coverage_pictures

        return coverage_pictures(verdict, Tasks(tallier.forecaster, lambda i: clusters_in(witnesses[i]), forecasters))

    with at(tasks.name):
        referee = TallyReferee(audited.statement())
        tallier = QuantileTallier(audited, referee.terms.family)
        witnesses = witnesses_for(tallier.forecaster, referee.terms)
        records = (tallier.filled(record) for witness in witnesses for record in witness.records())
        verdict = output.record(QuantileAudit(draw), referee, replaying(referee, records), tasks.options.to_mapping())
    for name, witness in zip(read.models, witnesses, strict=True):
        forecaster = tallier.forecaster(witness.position)
        forecasters[name] = figures = wording.forecaster_figures(verdict, witness.position, forecaster)
        figures["first_crossing_time"] = time_of_line(forecaster, figures["first_crossing"])
        if figures["rows"] and figures["first_crossing"] is None:
            figures["more_needed"] = _more_needed(forecaster, referee.terms, witness)
    summary, stated = wording.summary(verdict, forecasters), wording.settings_figures(verdict)
    result = Result(verdict, summary, forecasters=forecasters, **stated, **table_figures(tasks))
    result.details = [*wording.details(forecasters, verdict.statement), *table_notes(tasks)[1:]]
    return result


def _more_needed(forecaster: QuantileForecaster, terms: Terms, witness: Witness) -> Figures:
    """About how many more times, or else tasks, would give evidence. None: over a hundred times the data."""
    line, scored = timeline(forecaster.audited.table), forecaster.scored
    unit, count = (line.unit, len(numpy.unique(line.clustering.ids[scored]))) if line else ("task", len(scored))

    def more(multiple: float, least: int) -> int | None:
        return None if math.isinf(multiple) else max(least, int(float(f"{math.ceil((multiple - 1) * count):.2g}")))

    as_seen, biased = seen_multiple(forecaster, terms, witness), bias_multiple(forecaster, terms, witness)
    return {"unit": unit, "as_seen": more(as_seen, 1), "for_a_bias": more(biased, 0)}
