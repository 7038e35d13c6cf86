"""`verify compare`: which forecasters are better than which."""

from fractions import Fraction
from typing import Any, Unpack

from verify.games.comparison import advice, wording
from verify.games.comparison.boards import leaderboards
from verify.games.comparison.comparing import Comparing
from verify.games.comparison.contest import Contest, read_contest
from verify.games.comparison.game import Comparison
from verify.games.comparison.pictures import running_difference
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.replay import read_alpha
from verify.kernel.errors import BadInput
from verify.results.pictures import Picture
from verify.results.section import Trace
from verify.results.verb_results import CompareResult
from verify.results.wording import readings
from verify.runs import sources
from verify.runs.output import Folder, replaying, staged_output
from verify.runs.table_notes import table_figures, table_notes
from verify.tables import TableKeywords, TableOptions, cell_text
from verify.verbs.lags import steps_ahead
from verify.verbs.python_calls import python_verb


class _WithItsRows(Comparison):
    """A comparison as it is made, when the rows are at hand to be drawn."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest

    def trace(self, referee: Any) -> Trace:
        from_sums = super().trace(referee)

        def pictures() -> list[Picture]:
            overall = leaderboards(referee.close())[0]
            return [*from_sums(), *running_difference(self._contest, overall, float(referee.terms.unit))]

        return pictures if len(self._contest.names) == 2 else from_sums


@python_verb
def compare(
    table: Any = None,
    *,
    score: str | None = None,
    alpha: str | float | Fraction = "0.05",
    lag: int = 1,
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> CompareResult:
    """Rank two or more forecasters on their common rows, with intervals that hold for all pairs and times at once.

    Parameters
    ----------
    table : path, data frame or dict of columns, optional
        With none, give the columns themselves, as in `outcome=[1, 0, 1]`.
    **options
        The table options.
    score : {"brier", "log", "wis", "squared"}, optional
        By default it is "brier" for probabilities, "wis" for quantiles, and "squared" for means within a range.
    alpha : float, str or Fraction, default 0.05
        The most chance that any interval misses.
    lag : int, default 1
        How many distinct times ahead the forecasts were made.
    out : path, optional
        The folder for the certificate and the report. With none, nothing is written.
    report : bool, default True
        Whether to draw the report.

    Returns
    -------
    CompareResult
        The ranking, the scores, and for each pair whether one is shown to be better.

    Raises
    ------
    BadInput
        If the table or an option cannot be used, or there are fewer than two forecasters.

    Examples
    --------
    >>> random = numpy.random.default_rng(0)
    >>> chances = random.random(500)
    >>> result = verify.compare(forecast={"coin": [0.5] * 500, "model": chances}, outcome=random.random(500) < chances)
    >>> result.ranking, result.better
    (['model', 'coin'], 'model')
    """
    level, lag = read_alpha(cell_text(alpha)), steps_ahead(lag)
    source, chosen = _source_and_options(table, dict(options))
    contest = read_contest(source, chosen, score)
    with staged_output(out, report, [source]) as output:
        comparing = Comparing(contest, level, lag)
        play = replaying(comparing.referee, comparing.records())
        verdict = output.record(_WithItsRows(contest), comparing.referee, play, chosen.to_mapping())
        boards = leaderboards(verdict)
        sentences = [
            wording.summary(verdict.statement, boards),
            *advice.what_was_left_out(contest),
            *advice.what_would_decide(comparing, boards[0]),
        ]
        notes = table_notes(contest.table)[1:]  # the first is on the order of play, which plays no part
        # There is a reading for each forecaster, and many would bury the summary.
        (sentences if len(contest.names) == 2 else notes).extend(readings(contest.table))
        keys = wording.figures(verdict.statement, boards) | table_figures(contest.table)
        result = CompareResult(verdict, " ".join(sentences), left_out=contest.left_out, **keys)
        result.details = [*wording.table_lines(boards), *notes]
        output.publish(result, {})
    return result


def _source_and_options(table: Any, flags: dict[str, Any]) -> tuple[Any, TableOptions]:
    spec, table = sources.spec_and_table(None, table)
    game = ForecastingSpec.load(spec)
    source = sources.table_of(game.spec, sources.table_with_columns(table, flags))
    if source is None:
        raise BadInput("give a table of forecasts and outcomes")
    options = game.table_options(flags)
    if options.feature:
        raise BadInput("--feature has no meaning in compare; to compare on parts of the rows, use --group or --where")
    if options.rounded_to is not None:
        raise BadInput("--rounded-to has no meaning in compare, which scores the forecasts as they are written")
    return source, options
