"""`verify audit`: bets against forecasts that someone else has made."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, Unpack

from verify.games.audit.auditing import audit_by_tallies
from verify.games.audit.bets import Settings
from verify.games.audit.game import is_standard
from verify.games.audit.sources import rows_to_audit
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.audit.replay import read_alpha
from verify.kernel.errors import BadInput, at
from verify.kernel.tallies.records import SIDES
from verify.results.result import Result
from verify.results.verb_results import AuditResult
from verify.runs import sources
from verify.runs.output import Folder, Output, staged_output
from verify.tables import Table, TableKeywords, TableOptions, cell_text, read_quantiles
from verify.verbs.lags import steps_ahead
from verify.verbs.python_calls import python_verb

Level = str | float | Fraction


def _read(spec: Any, table: Any, flags: dict[str, Any]) -> tuple[ForecastingSpec, Any, TableOptions]:
    spec, table = sources.spec_and_table(spec, table)
    game = ForecastingSpec.load(spec)
    source = sources.table_of(game.spec, sources.table_with_columns(table, flags))
    if source is None:
        raise BadInput("give a table of forecasts and outcomes")
    return game, source, game.table_options(flags)


@python_verb
def audit(
    spec: Any = None,
    table: Any = None,
    *,
    alpha: Level = "0.05",
    lag: int = 1,
    side: str | None = None,
    scheduler: str | None = None,
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> AuditResult:
    """Test whether forecasts are right, by betting against them, and find where and since when they are not.

    Parameters
    ----------
    spec : path or dict, optional
        The Sceptic that bets. By default it is the standard one.
    table : path, data frame or dict of columns, optional
        It may come first, or alone. With none, give the columns themselves, as in `outcome=[1, 0, 1]`.
    **options
        The table options.
    alpha : float, str or Fraction, default 0.05
        The most chance that true forecasts give evidence, for all the forecasters together.
    lag : int, default 1
        How many distinct times ahead the forecasts were made.
    side : {"low", "high"}, optional
        Look only for forecasts that are too low, or only for those that are too high.
    scheduler : str, optional
        The address of a Dask cluster on which to tally a folder of Parquet files.
    out : path, optional
        The folder for the certificate and the report. With none, nothing is written.
    report : bool, default True
        Whether to draw the report.

    Returns
    -------
    AuditResult
        It is true if there is no evidence against the forecasts, which does not show that they are right.

    Raises
    ------
    BadInput
        If the table, the spec or an option cannot be used. The message names the place and the cause.

    Examples
    --------
    A model says 30% for everyone, and that is too low for the old:

    >>> random = numpy.random.default_rng(0)
    >>> people = pandas.DataFrame({"p": 0.3, "age": random.choice(["young", "old"], 1000)})
    >>> people["y"] = random.random(1000) < numpy.where(people["age"] == "old", 0.5, 0.3)
    >>> result = verify.audit(people, forecast="p", outcome="y", feature="age")
    >>> result.verdict, result.p_value < 0.001
    ('evidence', True)
    >>> result.findings[0]["rule"], result.findings[0]["direction"]
    ("age == 'old'", 'too low')
    """
    level, steps = read_alpha(cell_text(alpha)), steps_ahead(lag)
    game, source, chosen = _read(spec, table, dict(options))
    if not is_standard(game):
        from verify.games.audit.played.auditing import audit_by_rows

        if side is not None or scheduler is not None:
            raise BadInput(f"{game.spec.name}: --side and --scheduler are for the standard Sceptic, not for this one")
        return AuditResult.of(audit_by_rows(game, source, chosen, level, steps, out, report))
    with at("--side"):
        settings = Settings(level, steps, None if side is None else fields.choice(side, SIDES))
    run = _prepared(source, chosen, settings, scheduler)
    with staged_output(out, report, [game.spec.path, source]) as output:
        result = run(output)
        result.expect(game.spec.expects_refutation)
        output.publish(result, game.spec.about)
    return AuditResult.of(result)


def _prepared(
    source: Any, options: TableOptions, settings: Settings, scheduler: str | None
) -> Callable[[Output], Result]:
    """Reads the table, and gives the standard audit that suits it."""
    if options.has_quantiles:
        from verify.games.audit.quantiles.auditing import audit_quantiles

        if scheduler is not None:
            raise BadInput("--scheduler has no meaning with quantiles, which are read as one table")
        return partial(audit_quantiles, read_quantiles(source, options), settings)
    rows = rows_to_audit(source, options, settings, scheduler)
    if not options.forecast:
        raise BadInput("there is no forecast to audit; name its column with --forecast")
    if isinstance(rows, Table):
        return partial(audit_by_tallies, rows, settings)
    from verify.games.audit.folder_auditing import audit_in_parts

    return partial(audit_in_parts, rows, scheduler)
