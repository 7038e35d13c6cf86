import time

import pytest

import verify
from verify.kernel.errors import Undecided
from verify.kernel.theorems.replay import SpecProofs
from verify.search.provers.portfolio import Question

EACH = "for i in range(N)"
LAW = ["all(v >= 0 for v in p)", "sum(p) == 1"]
POSITIVE = ["all(v > 0 for v in x)", "all(v > 0 for v in y)"]

# By the method that each needs: a true claim, a part of it to change for a false one, and the hypotheses.
CLAIMS = {
    "linearity": ("sum((v - c)**2 for v in x) == sum(v**2 for v in x) - 2 * c * sum(x) + N * c**2", ("N * ", ""), []),
    "pairs": (f"sum(x[i]**2 / y[i] {EACH}) >= sum(x)**2 / sum(y)", (">= ", ">= 2 * "), POSITIVE[1:]),
    "one term": ("x[0] <= sum(x)", ("x[0]", "2 * x[0]"), POSITIVE[:1]),
    "maximum": (f"min(x) <= sum(p[i] * x[i] {EACH}) <= max(x)", ("<= max", "< max"), LAW),
    "some index": (f"any(p[i] > 0 and x[i] <= 0 {EACH})", ("<= 0", "< 0"), [*LAW, f"sum(p[i] * x[i] {EACH}) <= 0"]),
    "weights": (f"sum(x[i] * log(y[i] / x[i]) {EACH}) <= 0", ("<=", "<"), [*POSITIVE, "sum(x) == 1", "sum(y) <= 1"]),
    "tangent": ("-sum(v * log(v) for v in x) <= log(N)", ("log(N)", "log(N) / 2"), [POSITIVE[0], "sum(x) == 1"]),
    "chord": (
        f"log(sum(p[i] * exp(c * x[i]) {EACH})) <= c * sum(p[i] * x[i] {EACH}) + c**2 / 8",
        ("/ 8", "/ 9"),
        [*LAW, "all(0 <= v <= 1 for v in x)"],
    ),
    "branches": ("sum(max(v + c, 0)**2 for v in x) <= sum((v + c)**2 for v in x)", ("<=", ">="), []),
    "swap": (
        f"sum(x[i] * sum(A[i][j] for j in range(N)) {EACH}) == sum(sum(A[i][j] * x[i] {EACH}) for j in range(N))",
        ("A[i][j] * x", "A[j][i] * x"),
        [],
    ),
}  # fmt: skip


def lemma(claim, assume):
    variables = ["c", "x[N]", "y[N]", "p[N]", "A[N][N]"]
    return {"kind": "lemma", "sizes": {"N": "any"}, "variables": variables, "assume": assume, "claim": claim}


@pytest.mark.parametrize("method", CLAIMS)
def test_a_true_claim_is_proved_for_every_size(method):
    claim, _, assume = CLAIMS[method]
    result = verify.prove(lemma(claim, assume))
    assert result.verdict == "proved"
    assert {entry["grade"] for entry in result.obligations} == {"kernel"}


@pytest.mark.parametrize("method", CLAIMS)
def test_the_prover_alone_finds_no_proof_of_its_false_twin(method):
    claim, (right, wrong), assume = CLAIMS[method]
    assert right in claim
    obligation = SpecProofs(lemma(claim.replace(right, wrong), assume), None).obligations["claim"]
    with pytest.raises(Undecided):
        Question(obligation.failure).quickly(time.monotonic() + 1)


def test_two_facts_with_logs_are_chained_and_a_mean_is_named():
    assume = ["eta > 0", "N >= 1", "W > 0", "V > 0", "A >= 0", "W - A >= 0", "V <= W + (exp(-eta) - 1) * A"]
    spec = {
        "kind": "lemma",
        "variables": ["ours", "V", "W", "A", "N", "eta"],
        "assume": [*assume, "log(W / N) <= -eta * ours"],
        "claim": "log(V / N) <= -eta * (ours + A / W) + eta**2 / 8",
    }
    assert verify.prove(spec).verdict == "proved"


WHOLE = [
    *("cauchy-schwarz", "false-from-five", "gradient-descent", "hedge", "hoeffding-sceptic"),
    *("kt-no-invariant", "regret-matching-plus", "strong-law", "weak-law-no-invariant"),
]


@pytest.mark.slow
@pytest.mark.parametrize("name", WHOLE)
def test_each_whole_result_gets_its_verdict_from_the_kernel(shared, name):
    result = verify.prove(shared / "lemmas" / "whole" / f"{name}.toml")
    assert result.exit_code == 0
    assert {entry["grade"] for entry in result.obligations} == {"kernel"}
