"""`verify certify`: hands the request to the spec's game."""

from fractions import Fraction
from typing import Any, Unpack

from verify.games.forecasting.spec import spec_or_standard
from verify.games.table import game_of
from verify.kernel.errors import Undecided, at
from verify.results.verb_results import CertifyResult
from verify.runs import sources
from verify.runs.output import Folder
from verify.runs.request import Request
from verify.tables import TableKeywords, cell_text
from verify.verbs.python_calls import python_verb


@python_verb
def certify(
    spec: Any = None,
    table: Any = None,
    *,
    epsilon: str | float | Fraction | None = None,
    as_given: bool = False,
    rounds: int | None = None,
    reality: str | None = None,
    seed: int = 0,
    out: Folder = None,
    report: bool = True,
    **options: Unpack[TableKeywords],
) -> CertifyResult:
    """Make forecasts against which a Sceptic wins nothing, whatever happens; or solve another kind of game.

    Parameters
    ----------
    spec : path or dict, optional
        The game. By default it is forecasting against the standard Sceptic.
    table : path, data frame or dict of columns, optional
        It may come first, or alone. With none, give the columns themselves, as in `outcome=[1, 0, 1]`.
    **options
        The table options.
    epsilon : float, str or Fraction, optional
        How far the Sceptic's capital may rise in all. By default it is the spec's, or 1e-9.
    as_given : bool, default False
        Play the given forecasts unchanged.
    rounds : int, optional
        Play this many simulated rounds, in place of a table.
    reality : {"random", "adversary"}, default "random"
        Who picks the outcomes of simulated rounds.
    seed : int, default 0
        For whatever is drawn at random.
    out : path, optional
        The folder for the certificate and the report. With none, nothing is written.
    report : bool, default True
        Whether to draw the report.

    Returns
    -------
    CertifyResult
        Its verdict is "certified"; or "refuted" if the Sceptic breaks a rule, or "unknown".

    Raises
    ------
    BadInput
        If the table, the spec or an option cannot be used. The message names the place and the cause.

    Examples
    --------
    Each forecast is made before its row's outcome is seen. These mend a model that is too sure:

    >>> happened = numpy.random.default_rng(0).random(200) < 0.6
    >>> result = verify.certify(forecast=[0.95] * 200, outcome=happened)
    >>> result.verdict, result.brier < result.brier_given["forecast"]
    ('certified', True)
    >>> 0.4 < result.forecasts[-1] < 0.7
    True
    """
    source, table = sources.spec_and_table(spec, table)
    loaded = spec_or_standard(source)
    with at(f"{loaded.name}: kind"):
        game = game_of(loaded.kind)
    slack = None if epsilon is None else cell_text(epsilon)
    request = Request(loaded, table, dict(options), slack, as_given, rounds, reality, seed, out, report)
    try:
        return CertifyResult.of(game.certify(request))
    except Undecided as error:
        return CertifyResult("unknown", f"Stopped: {error}.")
