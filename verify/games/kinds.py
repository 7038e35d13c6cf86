"""What is particular to each kind of game: `certify(request)` and `check(certificate, spec, table, epsilon)`."""

from importlib import import_module
from types import ModuleType

FORECASTING_KINDS, _APPROACH = ("continuous", "randomized"), ("approach", "regret")
# The module for each kind. Only the one in use is loaded, so `check` never imports what it does not need.
_SOLVED = {kind: f"solved.{kind}" for kind in ("matrix", "experts", "predictor")}
CERTIFIERS = (
    dict.fromkeys(FORECASTING_KINDS, "forecasting.certifying") | dict.fromkeys(_APPROACH, "approach.playing") | _SOLVED
)
CERTIFIERS["decision"] = "forecasting.actions"
CHECKERS = dict.fromkeys(FORECASTING_KINDS, "forecasting.checking") | dict.fromkeys(_APPROACH, "approach.checking")
CHECKERS |= _SOLVED | {"proofs": "theorems.checking", "audit": "audit.checking", "compare": "audit.checking"}


def driver(module: str) -> ModuleType:
    return import_module(f"verify.games.{module}")
