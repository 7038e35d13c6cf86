"""`verify compare`: which of two forecasters is better."""

from fractions import Fraction
from typing import Any, Unpack

from verify.games.audit.played.auditing import replayed
from verify.games.comparison import wording
from verify.games.comparison.game import Comparison
from verify.games.comparison.records import comparison_records
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.comparison import ComparisonReplay
from verify.kernel.audit.replay import read_alpha
from verify.kernel.errors import BadInput
from verify.results.result import Result
from verify.results.wording import readings
from verify.runs import sources
from verify.runs.output import Folder, staged_output
from verify.runs.table_notes import table_figures, table_notes
from verify.tables import TableKeywords, cell_text, read_table


def compare(
    table: Any = None,
    *,
    alpha: str | float | Fraction = "0.05",
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> Result:
    """Which of two forecast columns has the lower expected Brier score on their common rows."""
    level = read_alpha(cell_text(alpha))
    flags = dict(options)
    spec, table = sources.spec_and_table(None, table)
    game = ForecastingSpec.load(spec)
    source = sources.table_of(game.spec, sources.table_with_columns(table, flags))
    if source is None:
        raise BadInput("give a table of forecasts and outcomes")
    chosen = game.table_options(flags)
    rows = read_table(source, chosen, game.inputs)
    if len(rows.forecasters) != 2 or chosen.group:
        raise BadInput("give --forecast twice, for the two forecasters; to compare within a group, use --where")
    statement = {
        "kind": "compare",
        "alpha": str(level),
        "outcomes": list(rows.outcomes),
        "given": list(rows.forecasters),
    }
    with staged_output(out, report, [source]) as output:
        verdict = replayed(Comparison(), ComparisonReplay(statement), comparison_records(rows), chosen, rows, output)
        keys = wording.comparison_figures(verdict) | table_figures(rows)
        result = Result(verdict, " ".join([wording.comparison_summary(verdict), *readings(rows)]), **keys)
        result.details = table_notes(rows)
        output.publish(result, {})
    return result
