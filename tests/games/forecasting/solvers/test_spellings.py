"""However a polynomial stake is spelled, it is solved by the quick method, and its certificate is valid."""

import tomllib
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import pytest
from second_checker import naive
from support import game

import verify
from verify.games.forecasting.solvers.binary_formula import BinaryFormulaSolver
from verify.games.forecasting.solvers.polynomial_form import cheapest, equal_forms
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_number, parse

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parents[4] / "benchmarks")
    SPELLINGS = import_module("spellings").SPELLINGS

X, M = terms.var("x"), terms.vector("m", 7)


def term_of(text):
    return as_number(parse(text, {"x": X, "m": [*M]}))


def spec_of(name):
    return tomllib.loads(SPELLINGS[name].spec)


@pytest.mark.parametrize("reality", ["random", "adversary"])
@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_is_certified_without_a_search(name, reality, tmp_path, monkeypatch):
    monkeypatch.delattr(BinaryFormulaSolver, "_search")
    result = verify.certify(spec_of(name), rounds=40, reality=reality, out=tmp_path, report=False)
    assert result.verdict == "certified"
    assert verify.check(certificate := tmp_path / "certificate.jsonl").rows == 40
    assert naive.objection(certificate.read_bytes()) is None


def test_a_log_with_long_integers_resumes_as_if_it_had_not_stopped(tmp_path):
    spec, outcomes = spec_of("powers of 1 - p, degree 8"), [1, 0, 0, 1, 1, 1, 0, 1]
    unbroken = verify.Forecaster(spec)
    for y in outcomes:
        with verify.Forecaster(spec, log=tmp_path / "log.jsonl") as resumed:
            assert resumed.forecast()[1] == unbroken.forecast()[1]
            resumed.observe(y)
            unbroken.observe(y)
    assert verify.check(tmp_path / "log.jsonl").rows == len(outcomes)


def test_long_integers_mix_with_algebraic_forecasts(tmp_path):
    verify.certify(game("(y - p) * (1/2 - p**12)", epsilon=0), rounds=2, out=tmp_path, report=False)
    assert verify.check(tmp_path / "certificate.jsonl").rows == 2


@pytest.mark.parametrize("base", ["1 - x", "2*x - 1", "x/3 + 0.1"])
def test_powers_of_a_base_are_nested_in_that_base(base):
    written = term_of(f"sum(m[i] * ({base})**i for i in range(7))")
    forms = equal_forms(written, X)
    values = {X: terms.const(Fraction(2, 7))} | {m: terms.const(i * i - 5) for i, m in enumerate(M)}
    assert len(set(terms.substitute(forms, values))) == 1
    nested = M[-1]
    for m in reversed(M[:-1]):
        nested = terms.add(terms.mul(nested, term_of(base)), m)
    assert cheapest(forms, X, 1) is nested


def test_what_is_no_polynomial_stays_as_it_is():
    written = term_of("m[0] / (1 + x) + abs(x - m[1])")
    assert equal_forms(written, X) == [written]
