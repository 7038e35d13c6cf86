import random
import subprocess
import sys
import time
from fractions import Fraction

import pytest
import sympy
from gmpy2 import mpq
from support import SPECS, lemma, run

import verify
from verify.games.theorems.campaign import Campaign
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.proof.polynomials import ring_of
from verify.search.provers.subdivision import critical_point
from verify.search.provers.symbolic import to_sympy
from verify.system.smt import SolverRun

UNIT = ["0 <= p <= 1"]
SIMPLEX = ["all(v >= 0 for v in x)", "sum(x) == 1"]
MOTZKIN = lemma("x y", [], "x**4*y**2 + x**2*y**4 + 1 >= 3*x**2*y**2")


@pytest.mark.parametrize(
    "spec",
    [
        lemma("x y", ["x >= 0", "y >= 0", "x + y > 0"], "x/(x+y) <= 1"),
        lemma("x", ["1/x < 2", "x > 0"], "x > 1/2"),
        lemma("x", [], "x**2 + 1e-400 > 0"),
        lemma("E I", [], "I**2 >= 0"),
        lemma("x", [], "floor(x) + floor(x + 1/2) <= 2 * x + 1/2"),
        lemma("a b", [], "abs(a + b) <= abs(a) + abs(b)"),
        lemma("a b c", ["a > 0", "b > 0", "c > 0"], "a/(b+c) + b/(a+c) + c/(a+b) >= 3/2"),
        lemma("x[10]", SIMPLEX, "100 * sum(v**3 for v in x) >= 1"),
        lemma("x[4]", SIMPLEX, "sum(x[i]**3 / (i + 1)**2 for i in range(4)) >= 1/100"),
        lemma("a[3] b[3]", [], "sum(a[i]*b[i] for i in range(3))**2 <= sum(v*v for v in a) * sum(v*v for v in b)"),
        lemma("x y", ["x**2 + y**2 == 1"], "x + y <= 1.5"),
        lemma("p t", UNIT, "log(1 - p + p*exp(t)) <= t*p + t**2/8"),
        lemma("x", ["x != 0"], "exp(x) > 1 + x"),
        lemma("x", ["0 <= x <= 1"], "exp(x) <= 1 + 1.72 * x"),
        lemma("", [], "log(2) < 0.6932"),
        lemma("x", ["x > 0"], "log(x) <= sqrt(x)"),
        lemma("x", ["x > 0"], "x * log(x) >= -1/2"),
        lemma("x y", [], "x**2 - x * y + y**2 / 3 + 1e-3 > y / 100"),
        lemma("a b", ["a >= 0", "b >= 0"], "sqrt(a + b) <= sqrt(a) + sqrt(b)"),
    ],
    ids=lambda spec: spec["claim"],
)
def test_true_claims_get_evidence_of_grade_kernel(spec, tmp_path):
    result = verify.prove(spec, out=tmp_path, report=False)
    assert {(x["verdict"], x["grade"]) for x in result.obligations} == {("proved", "kernel")}
    assert verify.check(result.certificate, spec).claim == "proved"


@pytest.mark.parametrize(
    ("spec", "name", "witness"),
    [
        (lemma("x y", ["x >= 0", "y >= 0"], "x/(x+y) <= 1"), "defined", {"x": "0", "y": "0"}),
        (lemma("p", UNIT, "p*(1-p)/p <= 1"), "defined", {"p": "0"}),
        (lemma("p", UNIT, "1/p - 1/p >= 0"), "defined", {"p": "0"}),
        (lemma("x", [], "sqrt(x) >= 0"), "defined", {"x": "-1"}),
        (lemma("p", UNIT, "p*(1-p) <= 0.24999999999999999999"), "claim", {"p": "1/2"}),
        (lemma("x", ["0 <= x < 2"], "floor(x)/2 == 0"), "claim", {"x": "1"}),
        (lemma("E I", [], "E > 2"), "claim", {"E": "0"}),
        (lemma("p", ["1/3001 <= p <= 1/3000"], "3000*p < 1"), "claim", {"p": "1/3000"}),
        (lemma("x", [], "exp(x) > 1 + x"), "claim", {"x": "0"}),
        (lemma("x[7]", SIMPLEX, "49 * sum(v**3 for v in x) > 1"), "claim", {f"x[{i}]": "1/7" for i in range(7)}),
        (lemma("x", [], "x > x", steps=["x > x"]), "claim", {"x": "0"}),
    ],
)
def test_false_claims_get_a_simple_witness(spec, name, witness, tmp_path):
    result = verify.prove(spec, out=tmp_path, report=False)
    assert (result.verdict, result.exit_code) == ("refuted", 1)
    assert next(x for x in result.obligations if x["name"] == name)["witness"] == witness
    assert verify.check(result.certificate).claim == "refuted"


def test_a_tight_quadratic_needs_no_float_solver(monkeypatch):
    monkeypatch.setitem(sys.modules, "verify.search.provers.squares", None)
    spec = lemma("x[9]", SIMPLEX, "sum(x[i]**2 / (i + 1) for i in range(9)) >= 1/45")
    campaign = Campaign(spec, time.monotonic() + 60)
    assert "gram" in str(list(campaign.records())[-1]) and campaign.proofs.claims()["verdict"] == "proved"


def test_newtons_method_finds_where_an_inequality_is_tight():
    a, b, c = ring_of(3).gens()
    form = 36 * (a**3 + b**3 / 4 + c**3 / 9) - (a + b + c) ** 3
    assert critical_point(form, [[0, 1, 2]], [mpq(1, 3)] * 3) == [mpq(1, 6), mpq(1, 3), mpq(1, 2)]
    assert critical_point(form, [[0, 1, 2]], [mpq(1, 2), mpq(1, 2), mpq(0)]) == [mpq(1, 3), mpq(2, 3), 0]
    assert critical_point((a - 2 * b) ** 2, [[0, 1, 2]], [mpq(1, 3)] * 3) is None


def test_witnesses_that_must_be_irrational():
    root = verify.prove(lemma("p", UNIT, "(p**2 + p - 1)**2 > 0")).obligations[-1]["witness"]["p"]
    assert root["minpoly"] == ["-1", "1", "1"]
    assert Fraction(3, 5) < Fraction(root["interval"][0]) < Fraction(root["interval"][1]) < Fraction(5, 8)
    two = verify.prove(lemma("x y", ["x**2 == 2", "y**2 == 3"], "x * y < 0")).obligations[-1]["witness"]
    assert (two["x"]["minpoly"], two["y"]["minpoly"]) == (["-2", "0", "1"], ["-3", "0", "1"])


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (lemma("x", ["x > 1", "x < 0"], "x == 99"), "nothing meets the hypotheses"),
        (lemma("x y", ["x**997 + y**991*x == 3"], "(x+y+1)**60 != 7*x*y + 2"), "too large"),
        (lemma("", [], "len([1,2]) > 1"), "unknown function"),
        (lemma("x", [], "x + 1"), "not a condition"),
        (lemma("l \u2113", [], "\u2113 <= l"), "read the name"),
        (lemma("", [], "(((sqrt(4)**64)**64)**64)**64 < 0"), "too large"),
    ],
)
def test_errors(spec, cause):
    with pytest.raises(verify.BadInput, match=cause):
        verify.prove(spec)


def test_a_false_lemma_lends_nothing():
    spec = lemma("x", ["x > 5"], "exp(x) > x**50", using=[{"lemma": lemma("a", [], "a != a"), "with": {"a": "x"}}])
    assert verify.prove(spec, timeout=5).obligations[-1]["verdict"] != "proved"


def test_each_size_is_a_lemma_of_its_own():
    result = verify.prove(lemma("x[M]", SIMPLEX, "sum(v**2 for v in x) >= 1/3", sizes={"M": [2, 3, 4]}))
    assert [x["verdict"] for x in result.obligations if x["name"].endswith("claim")] == ["proved", "proved", "refuted"]


def test_grade_smt_needs_z3_to_check_and_both_solvers_read_the_files(tmp_path):
    result = verify.prove(MOTZKIN, out=tmp_path)
    assert (result.verdict, result.obligations[-1]["grade"]) == ("proved", "smt")
    assert verify.check(result.certificate).verdict == "valid"
    program = "import sys; sys.modules['z3'] = None; from verify.cli import main; sys.exit(main(sys.argv[1:]))"
    assert subprocess.run([sys.executable, "-c", program, "check", result.certificate], check=False).returncode == 3
    verify.prove(lemma("true ite", ["true > 0"], "floor(true) / (1 + ite**2) >= -1/3 * abs(ite)"), out=tmp_path)
    [claim] = tmp_path.glob("smt/*claim.smt2")
    for solver in ("z3", "cvc5"):
        with SolverRun(solver, claim.read_text(), 20) as asked:
            assert asked.answer(20) == "unsat"


def test_the_timeout_is_kept():
    start = time.monotonic()
    result = verify.prove(
        lemma("x y z", ["x**61 + y**59*x + z**63 == 3"], "(x+y+z+1)**60 * x**3 < 7*x*y + 1e300"), timeout=1
    )
    assert result.verdict != "proved"
    assert time.monotonic() - start < 5


@pytest.mark.slow
def test_generated_claims_get_no_wrong_verdict(monkeypatch):
    monkeypatch.syspath_prepend(SPECS.parent / "benchmarks")
    from generated_claims import generate

    chance, decided = random.Random(1), 0
    for _ in range(25):
        spec, is_true = generate(chance)
        verdict = verify.prove(spec, timeout=3).verdict
        assert verdict != ("refuted" if is_true else "proved")
        decided += verdict != "unknown"
    assert decided >= 20


def test_the_sympy_encoding_has_the_formulas_meaning():
    term = parse("abs(E - 1/3) / 2 + floor(E)", {"E": terms.var("E")})
    assert to_sympy(term).subs(sympy.Symbol("E", real=True), sympy.Rational(-1, 2)) == sympy.Rational(-7, 12)


@pytest.mark.slow
def test_every_theorem_of_the_library_is_decided_by_the_kernel(library_certificate):
    result = verify.check(library_certificate)
    grades = [x["grade"] for x in result.obligations if x["verdict"] != "unknown"]
    assert result.verdict == "valid" and set(grades) == {"kernel"}


@pytest.mark.slow
def test_every_shipped_sceptic_gets_its_expected_verdict(tmp_path):
    code, result = run("prove", SPECS / "sceptics", "--out", tmp_path)
    assert code == 0, result["summary"]
    grades = [x["grade"] for x in result["obligations"]]
    assert len(grades) >= 30 and None not in grades
    assert grades.count("kernel") >= 0.9 * len(grades)  # on a busy machine, z3 may answer first
    assert run("check", tmp_path / "certificate.jsonl", SPECS / "sceptics" / "kelly.toml")[1]["claim"] == "proved"
    assert run("check", tmp_path / "certificate.jsonl", SPECS / "seattle-rain.toml")[0] == 1
