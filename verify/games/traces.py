"""What a report draws. A trace listens to a referee as it plays or replays, so it shows only what was checked."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from verify.results.pictures import Picture

Trace = Callable[[], list[Picture]]  # asked when the game is over
_MODULES = dict.fromkeys(["continuous", "randomized"], "forecasting") | dict.fromkeys(
    ["approach", "regret"], "approach"
)
_MODULES |= dict.fromkeys(["audit", "compare"], "audit") | dict.fromkeys(["experts", "predictor"], "solved")


def trace(replay: Any, statement: dict[str, Any]) -> Trace:
    if statement["kind"] not in _MODULES:
        return list
    module = import_module(f"verify.games.{_MODULES[statement['kind']]}.pictures")
    found: Trace = module.TRACES[statement["kind"]](replay)
    return found
