import json
from fractions import Fraction

import pytest
from games.theorems.in_process import claims_in_this_process
from support import game

import verify
from verify.kernel.forecasting import rules

COUNTER = {"state": {"m": 0}, "update": {"m": "m + p"}}


def outcome_of(spec, name, **options):
    return next(x for x in verify.prove(spec, **options).obligations if x["name"].startswith(name))


def test_reference_sceptics(shared):
    for entry in json.loads((shared / "reference.json").read_text())["sceptic"]:
        gains = [text.replace("p1", "p[1]").replace("p2", "p[2]") for text in entry["S"]]
        move = " + ".join(f"y[{w}] * ({gain})" for w, gain in enumerate(gains))
        result = verify.prove(game(move, outcomes=entry["outcomes"]))
        assert result.verdict == ("proved" if entry["legal"] else "refuted"), entry["id"]


def test_illegal_only_on_a_narrow_interval():
    legal = outcome_of(game("(y-p) * (1-2*p**2) - (1-2*p**2)**2 + 1e-20"), "legal")
    assert (1 - 2 * Fraction(legal["witness"]["p"]) ** 2) ** 2 < Fraction(1, 10**20)


@pytest.mark.parametrize(
    ("move", "verdict"),
    [
        ("-1 if p <= 1/2 else 0", "proved"),
        ("-1 if p < 1/2 else 0", "refuted"),
        ("-1 if p * p < 1/2 else 0", "refuted"),
        ("-1 if p == 1/3 else 0", "proved"),
        ("-1 if p != 1/3 else 0", "refuted"),
        ("-floor(3 * p)", "proved"),
        ("floor(3 * p) - 3", "refuted"),
        ("-1/p if p > 0 else 0", "refuted"),
        ("(y - p) * (p if p < 1/2 else 1 - p)", "proved"),
        ("(y - p) * abs(min(p, 1/3) - 1/4)", "proved"),
    ],
)
def test_lower_semicontinuity(move, verdict):
    assert outcome_of(game(move), "lower")["verdict"] == verdict


@pytest.mark.slow
def test_an_unreachable_state_is_unknown_until_an_invariant_rules_it_out():
    growing = {"state": {"m": 1}, "update": {"m": "m + floor(m)"}}  # no template says that m is whole
    stuck = outcome_of(game("m - floor(m)", **growing), "legal", timeout=3)
    assert stuck["verdict"] == "unknown" and Fraction(stuck["state"]["m"]).denominator > 1
    assert verify.prove(game("m - floor(m)", **growing, invariant=["m == floor(m)"])).verdict == "proved"


def test_a_false_invariant_is_never_assumed():
    result = verify.prove(game("m - 2", **COUNTER, invariant=["m <= 2"]))
    assert [x["verdict"] for x in result.obligations if x["name"][:3] in ("leg", "inv")] == ["refuted"] * 2


def test_a_guarantee_is_no_premise_for_legality():
    spec = game("(y - p) + max(0, capital - 2)", guarantee=["capital <= 2"])
    assert outcome_of(spec, "legal")["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("spec", "name", "rounds"),
    [
        (game("(y - p) / 100", nonnegative=True), "nonnegative", 101),
        (game("(y - p) / (n - 7)"), "defined", 6),
        (game("0", **COUNTER, invariant=["m != 0.123456"]), "invariant", 1),
        (game("0", **COUNTER, guarantee=["n <= 50"]), "guarantee", 50),
    ],
)
def test_a_witness_is_a_play_from_the_opening_state(spec, name, rounds, tmp_path):
    assert len(outcome_of(spec, name, out=tmp_path)["play"]) == rounds
    assert verify.check(tmp_path / "certificate.jsonl").claim == "refuted"


def test_cut_is_modelled():
    sceptic = {"state": {"m": "1/3"}, "update": {"m": "cut(m)"}}
    assert verify.prove(game("0", **sceptic, invariant=["0 < m <= 1/3"])).verdict == "proved"
    assert verify.prove(game("0", **sceptic, invariant=["m == 1/3"])).verdict == "refuted"


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [("charge", "max(gain)", "min(gain)"), ("is_defensive", "<=", ">="), ("next_capital", "l -", "l +")],
)
def test_a_fault_in_the_referees_rules_is_found(rule, old, new, monkeypatch):
    monkeypatch.setitem(rules.CONTINUOUS, rule, rules.CONTINUOUS[rule].replace(old, new))
    [found] = [x for x in claims_in_this_process(game("0"))["obligations"] if x["name"].startswith("referee")]
    assert found["verdict"] == "refuted"
