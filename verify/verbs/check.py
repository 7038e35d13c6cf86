"""`verify check`: replay a certificate through the kernel, and match it to a spec and a table."""

import os
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from verify.games import traces as pictures
from verify.games.forecasting.spec import ForecastingSpec
from verify.games.kinds import CHECKERS, FORECASTING_KINDS, driver
from verify.kernel import fields
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, Undecided, at
from verify.results.result import Result
from verify.results.section import Section
from verify.runs import sources
from verify.runs.request import require_seconds
from verify.runs.specs import Spec, load_spec
from verify.tables import UnreadableTable, cell_text


def _ask_solvers(seconds: float, text: str) -> str:
    from verify.system.smt import Solvers

    return Solvers(seconds)(text)


def check(
    certificate: str | os.PathLike[str],
    spec: Any = None,
    table: Any = None,
    *,
    epsilon: str | float | Fraction | None = None,
    timeout: float = 60,
) -> Result:
    """`valid` or `invalid`. Given a spec or a table, also whether the certificate is about them."""
    slack = None if epsilon is None else cell_text(epsilon)
    return checked(certificate, *sources.spec_and_table(spec, table), slack, timeout, is_drawn=False)


def checked(
    certificate: str | os.PathLike[str], spec: Any, table: Any, epsilon: str | None, timeout: float, *, is_drawn: bool
) -> Result:
    require_seconds(timeout)
    stated = None if spec is None else load_spec(spec)
    try:
        _require_usable(stated, table, epsilon)
        with Path(certificate).open("rb") as file:
            return _replayed(file, str(certificate), stated, table, epsilon, timeout, is_drawn)
    except OSError as error:
        raise BadInput(f"{error.filename}: cannot be read: {error.strerror}") from None


def _require_usable(spec: Spec | None, table: Any, epsilon: str | None) -> None:
    """A fault in these is bad input, and no fault of the certificate's. A different spec or table is a mismatch."""
    if isinstance(table, str | os.PathLike) and table != "-":
        Path(table).open("rb").close()
    if epsilon is not None:
        with at("--epsilon"):
            fields.number(epsilon)
    if spec and spec.kind in FORECASTING_KINDS:
        ForecastingSpec(spec)


def _replayed(
    file: BinaryIO, name: str, spec: Spec | None, table: Any, epsilon: str | None, timeout: float, is_drawn: bool
) -> Result:
    try:
        opened = Certificate(file, partial(_ask_solvers, timeout))
        trace = pictures.trace(opened.replay, opened.statement) if is_drawn else list
        result: Result = driver(CHECKERS[opened.statement["kind"]]).check(opened, spec, table, epsilon)
    except Undecided as error:
        return Result("unknown", f"{name} could not be checked: {error}.")
    except UnreadableTable:
        raise
    except BadInput as error:
        return Result("invalid", f"{name} is not valid: {error}.", message=str(error))
    result.section = Section({}, opened.statement, trace(), result.section.theorems if result.section else (), name)
    return result
