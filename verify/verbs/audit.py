"""`verify audit`: bets against forecasts that someone else has made."""

from fractions import Fraction
from numbers import Integral
from typing import Any, Unpack, cast

from verify.games.audit.played.auditing import audit_by_rows
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.audit.replay import MAX_LAG, read_alpha
from verify.kernel.errors import BadInput, at
from verify.results.result import Result
from verify.runs import sources
from verify.runs.output import Folder
from verify.tables import TableKeywords, TableOptions, cell_text

Level = str | float | Fraction


def _read(spec: Any, table: Any, flags: dict[str, Any]) -> tuple[ForecastingSpec, Any, TableOptions]:
    spec, table = sources.spec_and_table(spec, table)
    game = ForecastingSpec.load(spec)
    source = sources.table_of(game.spec, sources.table_with_columns(table, flags))
    if source is None:
        raise BadInput("give a table of forecasts and outcomes")
    return game, source, game.table_options(flags)


def _steps_ahead(lag: object) -> int:
    with at("--lag"):
        is_whole = isinstance(lag, Integral) and not isinstance(lag, bool)  # NumPy's too
        return fields.whole(int(cast(int, lag)) if is_whole else 1 if lag is None else lag, 1, MAX_LAG)


def audit(
    spec: Any = None,
    table: Any = None,
    *,
    alpha: Level = "0.05",
    lag: int = 1,
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> Result:
    """Bet against each forecast column, with the spec's Sceptic or the standard one.

    `lag` is how many times ahead the forecasts were made. `options` are the table options.
    """
    level = read_alpha(cell_text(alpha))
    game, source, chosen = _read(spec, table, dict(options))
    return audit_by_rows(game, source, chosen, level, _steps_ahead(lag), out, report)
