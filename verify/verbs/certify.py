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
    """Play the spec's game, or the standard Sceptic, against a table or for so many simulated rounds.

    `options` are the table options. Files are written only if `out` names a folder.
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
