"""`verify compare`: which of two forecasters is better."""

from fractions import Fraction
from typing import Any, Unpack

from verify.games.comparison import wording
from verify.games.comparison.clustering import clusterings_of
from verify.games.comparison.game import Comparison
from verify.games.comparison.pictures import running_difference
from verify.games.comparison.sums import CommonRows
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.replay import read_alpha
from verify.kernel.audit.summed_comparison import SummedComparison
from verify.kernel.errors import BadInput
from verify.kernel.referee import Statement
from verify.results.result import Result
from verify.results.section import Trace
from verify.results.wording import readings
from verify.runs import sources
from verify.runs.output import Folder, replaying, staged_output
from verify.runs.table_notes import table_figures, table_notes
from verify.tables import TableKeywords, TableOptions, cell_text, read_table
from verify.tables.dependence import Clustering
from verify.verbs.lags import steps_ahead


class _WithItsRows(Comparison):
    """A comparison as it is made, when the rows are at hand to be drawn."""

    def __init__(self, rows: CommonRows) -> None:
        self._rows = rows

    def trace(self, referee: Any) -> Trace:
        from_sums = super().trace(referee)
        return lambda: [running_difference(self._rows, referee.close()), *from_sums()]


def compare(
    table: Any = None,
    *,
    alpha: str | float | Fraction = "0.05",
    lag: int = 1,
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> Result:
    """Which of two forecast columns has the lower expected Brier score on their common rows.

    `lag` is how many times ahead the forecasts were made. `options` are the table options.
    """
    level, lag = read_alpha(cell_text(alpha)), steps_ahead(lag)
    source, chosen = _source_and_options(table, dict(options))
    read = read_table(source, chosen, {})
    if len(read.forecasters) != 2:
        raise BadInput("give --forecast twice, for the two forecasters")
    statement = {
        "kind": "comparison",
        "alpha": str(level),
        "outcomes": list(read.outcomes),
        "given": list(read.forecasters),
        "lag": lag,
        "blank_outcomes": chosen.blank_outcomes,
    }
    with staged_output(out, report, [source]) as output:
        rows, referee = CommonRows(read), SummedComparison(statement)
        clusterings = clusterings_of(read, rows, lag)
        play = replaying(referee, rows.records(clusterings, chosen.blank_outcomes))
        verdict = output.record(_WithItsRows(rows), referee, play, chosen.to_mapping())
        sentences = [wording.summary(verdict), *wording.lost_to_clusters(verdict)]
        is_in_doubt = verdict.claims["blank"] and not verdict.claims["better"]
        if is_in_doubt and (winner := _winner_without_blanks(statement, rows, clusterings)):
            sentences.append(wording.lost_to_blanks(winner))
        keys = wording.figures(verdict) | wording.settings(verdict) | table_figures(read)
        result = Result(verdict, " ".join([*sentences, *readings(read)]), **keys)
        result.details = table_notes(read)[1:]  # the first is on the order of play, which plays no part
        output.publish(result, {})
    return result


def _source_and_options(table: Any, flags: dict[str, Any]) -> tuple[Any, TableOptions]:
    spec, table = sources.spec_and_table(None, table)
    game = ForecastingSpec.load(spec)
    source = sources.table_of(game.spec, sources.table_with_columns(table, flags))
    if source is None:
        raise BadInput("give a table of forecasts and outcomes")
    options = game.table_options(flags)
    if options.group or options.feature:
        flag = "--group" if options.group else "--feature"
        raise BadInput(f"{flag} has no meaning in compare; to compare on part of the rows, use --where")
    if options.rounded_to is not None:
        raise BadInput("--rounded-to has no meaning in compare, which scores the forecasts as they are written")
    return source, options


def _winner_without_blanks(statement: Statement, rows: CommonRows, clusterings: list[Clustering]) -> str | None:
    referee = SummedComparison(statement | {"blank_outcomes": "ignore"})
    for record in rows.records(clusterings, "ignore"):
        referee.read(record)
    winner: str | None = referee.close().claims["better"]
    return winner
