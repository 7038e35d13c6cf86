"""Every public name has a NumPy-style docstring, whose examples run."""

import doctest
import inspect
import pathlib
import re
from fractions import Fraction

import hypothesis
import numpy
import pandas
import pytest

import verify

NAMES = {f"verify.{name}": getattr(verify, name) for name in verify.__all__} | {
    "verify.river.Defended": verify.river.Defended,
    "verify.testing.assert_no_evidence": verify.testing.assert_no_evidence,
    **{f"{x.__name__}.{name}": getattr(x, name) for x in (verify.sklearn, verify.strategies) for name in x.__all__},
}
METHODS = {
    f"{name}.{method}": function
    for name, owner in NAMES.items()
    if inspect.isclass(owner)
    for method, function in inspect.getmembers(owner, inspect.isfunction)
    if function.__module__.startswith("verify.") and not method.startswith("_")
}
WITH_EXAMPLES = {name: x for name, x in ({"verify": verify} | NAMES | METHODS).items() if ">>>" in (x.__doc__ or "")}
IMPORTED = {x.__name__: x for x in (verify, numpy, pandas, pathlib, hypothesis, Fraction)}
CALLED = [
    name
    for name, x in NAMES.items()
    if inspect.isfunction(x) or name.endswith(("Forecaster", "Monitor", "Calibrated", "Defended"))
]


def section(docstring, title):
    found = re.search(rf"(?ms)^{title}\n-+\n(.*?)(?:\n\n|\Z)", inspect.cleandoc(docstring))
    return found[1] if found else ""


def is_slow(name):
    return "export" in name.lower() or "strategies" in name


@pytest.mark.parametrize("name", [pytest.param(x, marks=[pytest.mark.slow] * is_slow(x)) for x in WITH_EXAMPLES])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(WITH_EXAMPLES[name].__doc__, dict(IMPORTED), name, None, None)
    runner, report = doctest.DocTestRunner(None, False, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE), []
    assert not runner.run(examples, out=report.append).failed, "".join(report)


def test_every_public_name_has_an_example():
    assert set(NAMES) - set(WITH_EXAMPLES) == set()


@pytest.mark.parametrize("name", [x for x in CALLED if "testing" not in x])
def test_the_parameters_are_documented_in_their_order(name):
    entries = re.findall(r"(?m)^\**(\w[\w, ]*?) :", section(NAMES[name].__doc__, "Parameters"))
    assert [x for entry in entries for x in entry.split(", ")] == list(inspect.signature(NAMES[name]).parameters)
    assert inspect.isclass(NAMES[name]) or section(NAMES[name].__doc__, "Returns")
