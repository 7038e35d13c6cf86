"""A checker for forecasting games. Names load on first use, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify import river as river
    from verify import sklearn as sklearn
    from verify import strategies as strategies
    from verify import testing as testing
    from verify.commands.auditing import audit as audit
    from verify.commands.auditing import compare as compare
    from verify.commands.certification import certify as certify
    from verify.commands.checking import check as check
    from verify.commands.drawing import report as report
    from verify.commands.fuzzing import fuzz as fuzz
    from verify.commands.proving import prove as prove
    from verify.commands.shipped_files import shipped_specs as shipped_specs
    from verify.commands.shipped_files import spec_schema as spec_schema
    from verify.exact_forecast import ExactForecast as ExactForecast
    from verify.kernel.errors import BadInput as BadInput
    from verify.kernel.errors import Undecided as Undecided
    from verify.one_round import defend as defend
    from verify.online import Forecaster as Forecaster
    from verify.online import LogError as LogError
    from verify.online import Monitor as Monitor
    from verify.result import Refuted as Refuted
    from verify.result import Result as Result

__version__ = "0.2.0"
_HOMES = {
    "certify": "commands.certification",
    "check": "commands.checking",
    "prove": "commands.proving",
    "defend": "one_round",
    "audit": "commands.auditing",
    "compare": "commands.auditing",
    "fuzz": "commands.fuzzing",
    "report": "commands.drawing",
    "shipped_specs": "commands.shipped_files",
    "spec_schema": "commands.shipped_files",
    "ExactForecast": "exact_forecast",
    "BadInput": "kernel.errors",
    "Undecided": "kernel.errors",
    "Forecaster": "online",
    "LogError": "online",
    "Monitor": "online",
    "Refuted": "result",
    "Result": "result",
}
__all__ = list(_HOMES)


if not TYPE_CHECKING:  # a type checker would take it to mean that any name exists

    def __getattr__(name: str) -> Any:
        if name in ("river", "sklearn", "strategies", "testing"):
            return import_module(f"verify.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'verify' has no attribute {name!r}")
        globals()[name] = found = getattr(import_module(f"verify.{_HOMES[name]}"), name)
        return found


def __dir__() -> list[str]:
    return __all__
