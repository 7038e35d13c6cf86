"""Algorithms and open sizes, through `prove`, `check` and `fuzz`."""

import time
from fractions import Fraction
from math import exp, log

import pytest

import verify
from verify.games.theorems.campaign import Campaign
from verify.games.theorems.spec import proof_body
from verify.kernel.errors import BadInput
from verify.runs.specs import load_spec


def algorithm(**keys):
    return {"kind": "algorithm", **keys}


def lemma(claim, *assume):
    return {"kind": "lemma", "sizes": {"N": "any"}, "variables": ["x[N]"], "assume": list(assume), "claim": claim}


def first_refutation(spec):
    """The first witness against an obligation, which the campaign's referee has accepted."""
    campaign = Campaign(proof_body(load_spec(spec)), time.monotonic() + 120)
    against = (x for x in campaign.records() if not campaign.proofs.obligations[x["obligation"]].is_existence)
    return next(record["witness"] for record in against if "witness" in record)


def refuted(result):
    return next(entry for entry in result.obligations if entry["verdict"] == "refuted")


COUNTER = algorithm(
    inputs=["x"],
    require=["0 <= x <= 1"],
    state={"total": 0},
    update={"total": "total + x"},
    invariant=["total <= n - 1"],
    guarantee=["total <= 2 * n"],
)
SUMMER = algorithm(
    sizes={"N": "any"},
    inputs=["x[N]"],
    require=["all(0 <= v <= 1 for v in x)"],
    state={"total": 0},
    update={"total": "total + sum(x)"},
)
HEDGE = algorithm(
    sizes={"N": "any"},
    parameters=["eta"],
    assume=["eta > 0"],
    inputs=["loss[N]"],
    require=["all(0 <= v <= 1 for v in loss)"],
    state={"L": "[0 for i in range(N)]", "ours": 0},
    let={"w": "[exp(-eta * v) for v in L]"},
    update={"L": "[L[i] + loss[i] for i in range(N)]", "ours": "ours + sum(w[i] * loss[i] for i in range(N)) / sum(w)"},
    guarantee=["all(ours - v <= log(N) / eta + (n - 1) * eta / 10 for v in L)"],
)


def test_a_guarantee_that_is_not_inductive_follows_from_the_invariant(tmp_path):
    result = verify.prove(COUNTER | {"guarantee": ["total != n"]}, out=tmp_path)
    assert result.verdict == "proved"
    assert "It holds for every horizon." in result.summary
    assert '"outright":true' in (tmp_path / "certificate.jsonl").read_text().replace(" ", "")
    assert verify.check(tmp_path / "certificate.jsonl").claim == "proved"


def test_a_summary_tells_a_theorem_from_an_instance():
    bounded = SUMMER | {"invariant": ["total <= N * (n - 1)"]}
    assert "It holds for every N >= 1 and every horizon." in verify.prove(bounded).summary
    assert "It is proved only for N = 2, 3." in verify.prove(bounded | {"sizes": {"N": [2, 3]}}).summary


def test_an_algorithm_uses_a_lemma():
    square = {"kind": "lemma", "variables": ["t"], "claim": "2 * t <= 1 + t**2"}
    result = verify.prove(COUNTER | {"using": [{"lemma": square, "with": {"t": "x"}}]})
    assert result.verdict == "proved"
    assert any(entry["name"].startswith("using 1") for entry in result.obligations)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (COUNTER | {"invariant": [], "guarantee": []}, "nothing is claimed"),
        (COUNTER | {"require": ["0 <= x <= -1"]}, "nothing meets the hypotheses"),
        (COUNTER | {"guarantee": ["x <= 1"]}, "guarantee: it may read only state"),
        (COUNTER | {"requires": []}, "require"),
    ],
)
def test_a_bad_algorithm_is_an_error(spec, cause):
    with pytest.raises(BadInput, match=cause):
        verify.prove(spec)


def test_an_algorithm_is_not_played():
    with pytest.raises(BadInput, match="an algorithm is not played; use verify prove"):
        verify.certify(COUNTER)


def test_a_refutation_gives_the_least_size_and_a_play_of_inputs(tmp_path):
    result = verify.prove(SUMMER | {"guarantee": ["total <= 5 * (n - 1)"]}, out=tmp_path)
    entry = refuted(result)
    assert (entry["sizes"], entry["witness"]["N"]) == ({"N": 6}, "6")
    assert sum(Fraction(x) for played in entry["play"] for x in played.values()) > 5 * len(entry["play"])
    assert "for N = 6" in result.summary
    assert "outcome" not in "".join(result.details)
    assert verify.check(tmp_path / "certificate.jsonl").claim == "refuted"


def test_an_irrational_state_is_shown_by_its_decimal(tmp_path):
    spec = COUNTER | {"update": {"total": "exp(x)"}, "invariant": [], "guarantee": ["total <= 2"]}
    result = verify.prove(spec, out=tmp_path)
    entry = refuted(result)
    assert entry["witness"]["total"] == {"decimal": pytest.approx(exp(Fraction(entry["play"][-1]["x"])))}
    assert "total = about 2." in result.summary


@pytest.mark.parametrize(
    ("spec", "size"),
    [
        (lemma("sum(x)**2 <= 4 * sum(v**2 for v in x)"), 5),
        (lemma("2 * sum(x)**2 <= 599 * sum(v**2 for v in x)"), 300),
        (lemma("-sum(xlogx(v) for v in x) <= 4", "all(v >= 0 for v in x)", "sum(x) == 1"), 55),
        (lemma("(max(x) - sum(x) / N)**2 <= 30 * (sum(v**2 for v in x) / N - (sum(x) / N)**2)"), 32),
        (lemma("sum(x) <= 70", "N >= 60", "all(0 <= v <= 1 for v in x)"), 71),
        (lemma("N != 37"), 37),
    ],
)
def test_a_lemma_is_refuted_at_its_least_size(spec, size):
    assert first_refutation(spec)["sizes"] == {"N": size}


def test_hypotheses_that_need_a_large_size_are_met():
    assert verify.prove(lemma("sum(x) >= 0", "N >= 200", "all(v >= 0 for v in x)")).verdict == "proved"


def test_a_claim_that_fails_only_past_the_largest_size_stays_unknown():
    assert verify.prove(lemma("sum(x) <= 10**6", "all(0 <= v <= 1 for v in x)"), timeout=1).verdict == "unknown"


def test_too_small_a_constant_in_a_regret_bound_takes_a_long_play():
    witness = first_refutation(HEDGE)
    eta, totals, ours = float(Fraction(witness["parameters"]["eta"])), [0, 0], 0
    assert witness["sizes"] == {"N": 2}
    for choice, _ in witness["rounds"]:
        losses, weights = [float(Fraction(choice[f"loss[{i}]"])) for i in range(2)], [exp(-eta * x) for x in totals]
        ours += sum(w * x for w, x in zip(weights, losses, strict=True)) / sum(weights)
        totals = [total + x for total, x in zip(totals, losses, strict=True)]
    assert ours - min(totals) > log(2) / eta + len(witness["rounds"]) * eta / 10


@pytest.mark.parametrize(
    ("require", "gain"),
    [
        (["all(v >= 0 for v in x)", "sum(x) == 1"], "x[0] * x[1] * x[2]"),
        (["sum(v**2 for v in x) == 1"], "x[0] * x[1] * x[2]"),
        (["sum(v**2 for v in x) <= total / 100"], "sum(x)"),
        (["sum(x) == 0", "all(abs(v) <= 1 for v in x)"], "x[0] * x[1]"),
        (["x[0] == total / 7", "x[1] == 3 or x[1] == 5", "x[2] == floor(x[2])", "0 < x[2] < 2"], "x[0] * x[2] / x[1]"),
        (["0 <= x[0] <= log(1 + total) / 20"], "x[0]"),
    ],
)
def test_a_play_is_found_inside_any_kind_of_requirement(require, gain):
    spec = algorithm(
        inputs=["x[3]"], require=require, state={"total": 1}, update={"total": f"total + {gain}"}, guarantee="total < 3"
    )
    assert len(first_refutation(spec)["rounds"]) > 1


ANY_OUTCOMES = {"kind": "continuous", "outcomes": "any", "sceptic": {"move": "1 if max(p) < 1/4 else 0"}}
IN_A_RANGE = {
    "kind": "continuous",
    "outcomes": {"range": [10, 20]},
    "sceptic": {"move": "y - p if n < 30 else (y - p)**2"},
}


def test_a_sceptic_of_any_outcomes_is_refuted_at_the_least_number_of_them():
    assert first_refutation(ANY_OUTCOMES)["sizes"] == {"M": 5}


def test_a_sceptic_on_a_range_is_refuted_by_a_play_and_a_law():
    witness = first_refutation(IN_A_RANGE)
    lower, p, upper = (Fraction(witness["then"][name]) for name in ("y[lower]", "p", "y[upper]"))
    assert len(witness["rounds"]) == 29
    assert 10 <= lower < p < upper <= 20


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        (SUMMER | {"guarantee": ["total <= 2 * (n - 1)"]}, "at N = 3"),
        (COUNTER | {"guarantee": ["total <= 100"]}, "after 101 rounds"),
        (COUNTER | {"parameters": ["a"], "assume": ["1 / a > 0"]}, "at a = 0"),
        (lemma("sum(x)**2 <= 49 * sum(v**2 for v in x)"), "at N = 50"),
        (IN_A_RANGE, "after 29 rounds"),
        (ANY_OUTCOMES | {"sceptic": {"move": "1 if max(p) < 1/2 else 0"}}, "at M = 3"),
    ],
)
def test_fuzz_finds_a_failure_that_prove_replays(spec, said, tmp_path):
    result = verify.fuzz(spec, out=tmp_path, report=False)
    assert result.verdict == "failed"
    assert said in result.summary
    assert result.replay.startswith("verify prove")
    assert verify.prove(result.reproducer, timeout=20).verdict == "refuted"


def test_fuzz_passes_a_true_algorithm_and_not_one_that_cannot_start():
    assert verify.fuzz(COUNTER, examples=50).verdict == "passed"
    assert verify.fuzz(COUNTER | {"require": ["0 <= x <= -1"]}, examples=50).verdict == "unknown"
