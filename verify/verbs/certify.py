"""`verify certify`: hands the request to the driver of the spec's kind."""

from fractions import Fraction
from typing import Any, Unpack

from verify.games.forecasting.spec import spec_or_standard
from verify.games.kinds import CERTIFIERS, driver
from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.results.result import Result
from verify.runs import sources
from verify.runs.output import Folder
from verify.runs.request import Request
from verify.tables import TableKeywords, cell_text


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
) -> Result:
    """Play the spec's game, or the standard Sceptic, against a table or for so many simulated rounds.

    `options` are the table options. Files are written only if `out` names a folder.
    """
    source, table = sources.spec_and_table(spec, table)
    loaded = spec_or_standard(source)
    with at(f"{loaded.name}: kind"):
        if loaded.kind == "lemma":
            raise BadInput("a lemma is not played; use verify prove")
        fields.choice(loaded.kind, CERTIFIERS)
    slack = None if epsilon is None else cell_text(epsilon)
    request = Request(loaded, table, dict(options), slack, as_given, rounds, reality, seed, out, report)
    result: Result = driver(CERTIFIERS[loaded.kind]).certify(request)
    return result
