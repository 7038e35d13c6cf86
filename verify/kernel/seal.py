"""The one way to make a verdict. An import contract keeps this module from all code outside the kernel."""

import sys
from typing import Any

from verify.kernel.verdict import Verdict


def pronounce(statement: dict[str, Any], claims: dict[str, Any]) -> Verdict:
    """For referees only. The caller is tested too, since a referee's module passes this name on to its importers."""
    if not sys._getframe(1).f_globals["__name__"].startswith("verify.kernel."):
        raise TypeError("only the kernel makes a verdict")
    verdict = object.__new__(Verdict)
    for name, value in {"statement": statement, "claims": claims, "word": claims["verdict"]}.items():
        object.__setattr__(verdict, name, value)
    return verdict
