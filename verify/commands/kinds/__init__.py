"""What is particular to each kind of game: `certify(request)` and `check(certificate, spec, table, epsilon)`."""

from importlib import import_module
from types import ModuleType

FORECASTING_KINDS, _APPROACH = ("continuous", "randomized"), ("approach", "regret")
# The module for each kind. Only the one in use is loaded, so `check` never imports what it does not need.
_SOLVED = {kind: kind for kind in ("matrix", "experts", "predictor")}
CERTIFIERS = dict.fromkeys(FORECASTING_KINDS, "forecasting") | dict.fromkeys(_APPROACH, "approach") | _SOLVED
CERTIFIERS["decision"] = "decision"
CHECKERS = dict.fromkeys(FORECASTING_KINDS, "forecast_checking") | dict.fromkeys(_APPROACH, "approach_checking")
CHECKERS |= _SOLVED | {"proofs": "proofs", "audit": "audit_checking", "compare": "audit_checking"}


def driver(module: str) -> ModuleType:
    return import_module(f"{__name__}.{module}")
