"""A checker for forecasting games: test forecasts, make certified ones, and prove the mathematics behind them.

`audit` tests forecasts, `compare` ranks forecasters, `certify` makes forecasts, and `prove` proves lemmas. `check`
replays the certificate of any of them. `Forecaster` and `Monitor` work one row at a time. The examples in these
docstrings take `verify`, `numpy`, `pandas`, `pathlib`, `hypothesis` and `Fraction` as imported.

Examples
--------
>>> verify.audit(forecast=[0.9] * 100, outcome=[0, 1, 1, 0] * 25, dependence="named").verdict
'evidence'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify import river as river
    from verify import sklearn as sklearn
    from verify import strategies as strategies
    from verify import testing as testing
    from verify.fuzzing.fuzz import fuzz as fuzz
    from verify.games.forecasting.one_round import defend as defend
    from verify.kernel.errors import BadInput as BadInput
    from verify.kernel.errors import Undecided as Undecided
    from verify.online import Forecaster as Forecaster
    from verify.online import LogError as LogError
    from verify.online import Monitor as Monitor
    from verify.results.exact_forecast import ExactForecast as ExactForecast
    from verify.results.result import Refuted as Refuted
    from verify.results.result import Result as Result
    from verify.results.verb_results import AuditResult as AuditResult
    from verify.results.verb_results import CertifyResult as CertifyResult
    from verify.results.verb_results import CheckResult as CheckResult
    from verify.results.verb_results import CompareResult as CompareResult
    from verify.results.verb_results import ExportResult as ExportResult
    from verify.results.verb_results import ForecasterResult as ForecasterResult
    from verify.results.verb_results import FuzzResult as FuzzResult
    from verify.results.verb_results import MonitorResult as MonitorResult
    from verify.results.verb_results import ProveResult as ProveResult
    from verify.results.verb_results import ReportResult as ReportResult
    from verify.results.verb_results import SpecsResult as SpecsResult
    from verify.verbs.audit import audit as audit
    from verify.verbs.certify import certify as certify
    from verify.verbs.check import check as check
    from verify.verbs.compare import compare as compare
    from verify.verbs.export import export as export
    from verify.verbs.prove import prove as prove
    from verify.verbs.report import report as report
    from verify.verbs.shipped_files import shipped_specs as shipped_specs
    from verify.verbs.shipped_files import spec_schema as spec_schema

__version__ = "0.2.0"
_HOMES = {
    "audit": "verbs.audit",
    "compare": "verbs.compare",
    "certify": "verbs.certify",
    "check": "verbs.check",
    "export": "verbs.export",
    "report": "verbs.report",
    "fuzz": "fuzzing.fuzz",
    "prove": "verbs.prove",
    "shipped_specs": "verbs.shipped_files",
    "spec_schema": "verbs.shipped_files",
    "ExactForecast": "results.exact_forecast",
    "BadInput": "kernel.errors",
    "Undecided": "kernel.errors",
    "defend": "games.forecasting.one_round",
    "Forecaster": "online",
    "LogError": "online",
    "Monitor": "online",
    "Refuted": "results.result",
    "Result": "results.result",
    "AuditResult": "results.verb_results",
    "CertifyResult": "results.verb_results",
    "CheckResult": "results.verb_results",
    "CompareResult": "results.verb_results",
    "ExportResult": "results.verb_results",
    "ForecasterResult": "results.verb_results",
    "FuzzResult": "results.verb_results",
    "MonitorResult": "results.verb_results",
    "ProveResult": "results.verb_results",
    "ReportResult": "results.verb_results",
    "SpecsResult": "results.verb_results",
}
__all__ = list(_HOMES)


# Names load on first use, so that the command starts quickly.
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
