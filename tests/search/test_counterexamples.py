import math

import pytest
from support import lemma

import verify
from verify.kernel.proof.goals import goal_of
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.search.counterexamples.budgets import THOROUGH
from verify.search.counterexamples.search import WitnessSearch
from verify.search.counterexamples.tightest import tightest
from verify.search.provers.witness_records import root_of, written

OPEN_SQUARE = ["0 < p < 1", "0 < q < 1"]
KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
SIMPLEX = ["all(v > 0 for v in w)", "sum(w) == 1"]
NEAR_MISSES = {
    "beside a tight curve": lemma("p q", OPEN_SQUARE, f"{KL} >= 2.00001*(p - q)**2"),
    "beside one point of a tight line": lemma(
        "p t", ["0 <= p <= 1"], "log(1 - p + p*exp(t)) <= p*t + (1 - 1e-15)*t**2/8"
    ),
    "beside a tight point": lemma("x", ["x >= 0"], "exp(x) >= 1 + x + (1/2 + 1e-12)*x**2"),
    "tiny, at an irrational point": lemma("x", [], "exp(x) - 2*x >= 2 - 2*log(2) + 1e-40"),
    "tiny, in two variables": lemma("x y", ["y > 0"], "exp(x) - 3*x + (log(y) - x)**2 >= 3 - 3*log(3) + 1e-30"),
    "only where it is tight": lemma("x", ["x > 0"], "log(7*x) < 7*x - 1"),
    "at an end": lemma("x", ["0 <= x <= 5/7"], "exp(7*x - 5) < 1"),
    "near an open end": lemma("x", ["0 < x < 1"], "-log(1 - x) <= 25"),
    "very large": lemma("x", ["x > 1"], "log(log(x)) <= 5"),
    "very small": lemma("x", ["0 < x < 1"], "log(x) >= -200"),
    "past the range of floats": lemma("x", ["x > 0"], "exp(x) <= 1e400"),
    "a narrow dip": lemma("x", [], "exp(-1e8*(x - 0.3712)**2) <= 0.999"),
    "inside a simplex": lemma("w[6]", SIMPLEX, "-sum(v*log(v) for v in w) <= log(6) - 1e-9"),
    "inside a large simplex": lemma("w[60]", SIMPLEX, "-sum(v*log(v) for v in w) <= log(60) - 1e-6"),
    "on a root": lemma("x y", ["y == sqrt(x)"], "exp(y) <= 3 + x**2"),
    "on a product": lemma("x y", ["x > 0", "x*y == 3"], "exp(x) + exp(y) >= 11.31"),
    "on a circle": lemma("x y", ["x**2 + y**2 == 3"], "exp(x + 2*y) <= 48.08"),
    "on two planes": lemma("x y z", ["x + y + z == 1", "x - 2*y == 1/7"], "exp(x) + exp(y) + exp(z) >= 4.3"),
    "at two irrationals": lemma("x y", ["x**2 == 2", "y**2 == 3"], "exp(x) + exp(y) <= 9"),
    "on a curved boundary": lemma("x y", ["exp(x) + exp(y) <= 3"], "x + y <= 2*log(3/2) - 1e-7"),
    "among whole numbers": lemma("n", ["n >= 1", "floor(n) == n"], "log(n)/n**2 <= 0.17"),
    "in one part of a claim": lemma("x", ["x > 0"], ["log(x) <= x - 1", "x*log(x) >= -0.367879"]),
}


def claim_of(spec):
    return lemma_obligations(spec)[-1]


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_gets_a_short_witness_that_the_kernel_accepts(name):
    claim = claim_of(NEAR_MISSES[name])
    point = WitnessSearch(claim.failure).numerically(THOROUGH)
    claim.witnessed({"point": written(point), **root_of([point])})
    assert all(len(text) < 100 for text in written(point).values())


@pytest.mark.parametrize("verb", [verify.prove, verify.fuzz])
def test_prove_and_fuzz_share_the_search(verb):
    assert verb(NEAR_MISSES["beside a tight curve"]).verdict in ("refuted", "failed")


def test_the_shared_near_misses_are_refuted(shared):
    assert {verify.prove(path).verdict for path in (shared / "lemmas" / "false").glob("*.toml")} == {"refuted"}


def test_rounding_is_not_taken_for_a_failure():
    claim = claim_of(lemma("p q", OPEN_SQUARE, f"{KL} >= 2*(p - q)**2"))
    assert WitnessSearch(claim.failure).numerically(THOROUGH) is None


def test_fuzz_says_when_nothing_meets_the_hypotheses():
    assert verify.fuzz(lemma("x", ["exp(x) < x"], "x > 0"), examples=16).verdict == "unknown"


def test_the_tightest_point_and_its_margin():
    found = tightest(goal_of([claim_of(lemma("x", [], "exp(x) >= 2*x")).failure]))
    assert list(found.point.values()) == pytest.approx([math.log(2)], abs=1e-4)
    assert found.margin == pytest.approx(2 - 2 * math.log(2))
    touching = tightest(goal_of([claim_of(lemma("x", ["x > 0"], "log(x) <= x - 1")).failure]))
    assert (list(touching.point.values()), touching.margin) == ([1], 0)
    assert tightest(goal_of([claim_of(lemma("x", ["exp(x) < x"], "x > 0")).failure])) is None
