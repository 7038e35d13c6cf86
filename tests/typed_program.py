"""A user's program. It runs, and passes `mypy --strict`, which also fails on an `ignore` that is not needed."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any, assert_type

import numpy

import verify

said, happened = [0.7, 0.2, 0.9], [1, 0, 1]

certified = verify.certify(forecast=said, outcome=happened, epsilon=Fraction(1, 10**9))
assert_type(certified, verify.CertifyResult)
assert_type(certified.verdict, str)
assert_type(certified.max_capital, str)
assert_type(certified.comparisons["forecast"]["rows"], int)
assert_type(certified.rows, int)
first = certified.forecasts[0]
print(certified.brier + 1, f"{first:.2f}", first > 0.5, 1 - first, numpy.asarray(certified.forecasts).mean())

audited = verify.audit(forecast=said, outcome=happened)
assert_type(audited.p_value, float)
assert_type([finding["rule"] for finding in audited.findings], list[str])
any_result: verify.Result = audited
print(len(audited.to_frame()))
assert_type(audited.forecasters["forecast"]["p_value"], float)
assert_type(verify.compare(forecast={"a": said, "b": said[::-1]}, outcome=happened).better, str | None)
assert_type(verify.certify({"kind": "matrix", "loss": [[1, -1], [-1, 1]]}).row, list[str])
assert_type(verify.prove({"kind": "lemma", "variables": ["x"], "claim": "x**2 >= 0"}).summary, str)
assert_type(verify.shipped_specs("kelly").exit_code, int)
assert_type(verify.defend(lambda p: [-p[1], p[0]]), list[tuple[Fraction, tuple[Fraction, ...]]])
assert_type(verify.__version__, str)

with verify.Forecaster() as forecaster:
    assert_type(forecaster.forecast(0.7, features={"age": 41}), verify.ExactForecast | Any)
    forecaster.observe(1)
    assert_type(forecaster.close(), verify.ForecasterResult)

with verify.Monitor() as monitor:
    monitor.observe(0.7, 1)
    assert_type(monitor.close().p_value, float)

if TYPE_CHECKING:  # mistakes
    verify.certfy()  # type: ignore[attr-defined]
    verify.certify(rounds="ten")  # type: ignore[arg-type]
    verify.audit(forcast="p")  # type: ignore[call-arg]
    print(certified.p_value)  # type: ignore[attr-defined]
    print(audited.forecasts)  # type: ignore[attr-defined]
    print(any_result.rows)  # type: ignore[attr-defined]
    verify.check()  # type: ignore[call-arg]
    verify.prove(time_out=10)  # type: ignore[call-arg]
    verify.Forecaster(max_open="2")  # type: ignore[arg-type]
    verify.defend(3)  # type: ignore[arg-type]
    print(certified.max_capital + 1)  # type: ignore[operator]
    print(certified.brier.upper())  # type: ignore[union-attr]
    print(verify.audit().forecasters["elo"]["pvalue"])  # type: ignore[typeddict-item]
