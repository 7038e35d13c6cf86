"""`verify check`: replay a certificate through the kernel, and match it to a spec and a table."""

import os
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from verify.games.table import find_game, game_of
from verify.kernel import fields
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, FalseRecord, Undecided, at
from verify.results.brief import Origin
from verify.results.result import Result
from verify.results.section import Section
from verify.results.verb_results import CheckResult
from verify.runs import sources
from verify.runs.game import Subject
from verify.runs.request import require_seconds
from verify.runs.specs import load_spec
from verify.tables import UnreadableTable, cell_text
from verify.tables.sources import is_folder
from verify.verbs.python_calls import python_verb


def ask_solvers(seconds: float, text: str) -> str:
    from verify.system.smt import Solvers

    return Solvers(seconds)(text)


@python_verb
def check(
    certificate: str | os.PathLike[str],
    spec: Any = None,
    table: Any = None,
    *,
    epsilon: str | float | Fraction | None = None,
    timeout: float = 60,
) -> CheckResult:
    """Replay a certificate through the kernel, and test whether it is about a spec and a table.

    Parameters
    ----------
    certificate : path
        A certificate, or the closed log of a `Forecaster` or a `Monitor`.
    spec : path or dict, optional
        The spec that it must be about.
    table : path, data frame or dict of columns, optional
        The table whose rows it must hold, all of them and in order. It may come in place of the spec.
    epsilon : float, str or Fraction, optional
        The slack that it must have, in place of the spec's.
    timeout : float, default 60
        Seconds for each proof step of grade smt.

    Returns
    -------
    CheckResult
        Its verdict is "valid", "invalid" or "unknown". If it is valid, `claim` says what it establishes.

    Raises
    ------
    BadInput
        If a file cannot be read, or the spec or an option cannot be used.

    Examples
    --------
    >>> made = verify.certify({"y": [1, 0, 1]}, outcome="y", out="run")
    >>> verify.check(made.certificate, {"y": [1, 0, 1]}).verdict
    'valid'
    >>> verify.check(made.certificate, {"y": [1, 0, 0]}).verdict
    'invalid'
    """
    slack = None if epsilon is None else cell_text(epsilon)
    return CheckResult.of(checked(certificate, *sources.spec_and_table(spec, table), slack, timeout, is_drawn=False))


def checked(
    certificate: str | os.PathLike[str], spec: Any, table: Any, epsilon: str | None, timeout: float, *, is_drawn: bool
) -> Result:
    require_seconds(timeout)
    stated = None if spec is None else load_spec(spec)
    try:
        _require_usable(subject := Subject(stated, table, epsilon))
        with Path(certificate).open("rb") as file:
            return _replayed(file, str(certificate), subject, timeout, is_drawn)
    except OSError as error:
        raise BadInput(f"{error.filename}: cannot be read: {error.strerror}") from None


def _require_usable(subject: Subject) -> None:
    """A fault in these is bad input, and no fault of the certificate's. A different spec or table is a mismatch."""
    if isinstance(subject.table, str | os.PathLike) and subject.table != "-" and not is_folder(subject.table):
        Path(subject.table).open("rb").close()
    if subject.epsilon is not None:
        with at("--epsilon"):
            fields.number(subject.epsilon)
    if subject.spec and (game := find_game(subject.spec.kind)):
        game.require_usable(subject.spec)


def _replayed(file: BinaryIO, name: str, subject: Subject, timeout: float, is_drawn: bool) -> Result:
    try:
        certificate = Certificate(file, partial(ask_solvers, timeout))
        statement, game = certificate.statement, game_of(certificate.statement["kind"])
        trace = game.trace(certificate.replay) if is_drawn else list
        result = game.check(certificate, subject)
    except Undecided as error:
        return Result("unknown", f"{name} could not be checked: {error}.")
    except UnreadableTable:
        raise
    except BadInput as error:
        return not_valid(name, error)
    theorems = result.section.theorems if result.section else ()
    result.section = Section({}, game.caveats(statement), partial(game.terms, statement), trace(), theorems, name)
    if is_drawn:
        result.section.brief = game.brief(certificate.replay, result.keys, Origin.of(None, certificate.table))
    return result


def not_valid(name: str, error: BadInput, **keys: Any) -> Result:
    is_false = isinstance(error, FalseRecord)
    return Result("invalid", f"{name} is not valid: {error}.", message=str(error), is_false=is_false, **keys)
