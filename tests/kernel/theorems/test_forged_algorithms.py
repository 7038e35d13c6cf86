"""Neither a play nor a proof about an algorithm is taken on trust."""

import pytest

from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.formulas.terms import var
from verify.kernel.proof.balls import Ball
from verify.kernel.theorems.replay import SpecProofs

INVARIANT, GUARANTEE = "invariant: total <= 1", "guarantee: total <= 1"
COUNTER = {
    "kind": "algorithm",
    "parameters": ["cap"],
    "assume": ["0 < cap <= 1"],
    "inputs": ["x"],
    "require": ["0 <= x <= cap"],
    "state": {"total": 0},
    "update": {"total": "total + x"},
    "invariant": ["total <= 1"],
    "guarantee": ["total <= 1"],
}
SUMMER = {
    "kind": "algorithm",
    "sizes": {"N": "any"},
    "inputs": ["x[N]"],
    "require": ["all(0 <= v <= 1 for v in x)"],
    "state": {"total": 0},
    "update": {"total": "sum(x) / 2"},
    "guarantee": ["total <= 1"],
}


def play(*inputs, cap="1", **keys):
    witness = {"parameters": {"cap": cap}, "rounds": [[{"x": x}, 0] for x in inputs], "then": {}}
    return {"obligation": GUARANTEE, "witness": witness | keys}


def sized_play(size, entries, value="1"):
    rounds = [[{f"x[{i}]": value for i in range(entries)}, 0]]
    return {"obligation": GUARANTEE, "witness": {"sizes": size, "parameters": {}, "rounds": rounds, "then": {}}}


def outright(name=GUARANTEE, assuming=(INVARIANT,), flag=True):
    """The goal is closed as it stands if the invariant, which says the same, may be assumed."""
    return {"obligation": name, "assuming": list(assuming), "steps": [], "outright": flag}


def verdicts(body, *records):
    proofs = SpecProofs(body, None)
    for record in records:
        proofs.read(record)
    return {entry["name"]: entry["verdict"] for entry in proofs.claims()["obligations"]}


def test_true_plays_refute():
    assert verdicts(COUNTER, play("1", "1/2"))[GUARANTEE] == "refuted"
    assert verdicts(SUMMER, sized_play({"N": 3}, 3))[GUARANTEE] == "refuted"


FORGED = {
    "a play that breaks nothing": (COUNTER, play("1"), "nothing goes wrong"),
    "an input that is not allowed": (COUNTER, play("2"), "cannot be played"),
    "an input above the parameter": (COUNTER, play("1", "1", cap="1/2"), "cannot be played"),
    "a parameter outside the hypotheses": (COUNTER, play("2", cap="2"), "outside its range"),
    "a state among the parameters": (COUNTER, play(parameters={"cap": "1", "total": "5"}), "nothing goes wrong"),
    "a state among the last choices": (COUNTER, play(then={"total": "5"}), "nothing goes wrong"),
    "a state among the inputs": (COUNTER, play(rounds=[[{"x": "0", "total": "5"}, 0]]), "nothing goes wrong"),
    "a parameter changed in play": (COUNTER, play(rounds=[[{"x": "5", "cap": "5"}, 0]]), "cannot be played"),
    "a missing input": (COUNTER, play(rounds=[[{}, 0]]), "x has no value"),
    "an outcome": (COUNTER, play(rounds=[[{"x": "1"}, 1]] * 2), "round 1"),
    "a point for a play": (
        COUNTER,
        {"obligation": GUARANTEE, "witness": {"point": {"total": "5"}}},
        "point|parameters",
    ),
    "sizes where none is open": (COUNTER, play("1", "1", sizes={"N": 1}), "sizes"),
    "too small a size": (SUMMER, sized_play({"N": 2}, 3), "nothing goes wrong"),
    "too few entries": (SUMMER, sized_play({"N": 4}, 3), "has no value"),
    "size 0": (SUMMER, sized_play({"N": 0}, 3), "sizes"),
    "another size's name": (SUMMER, sized_play({"M": 3}, 3), "sizes"),
    "entries that are not allowed": (SUMMER, sized_play({"N": 1}, 1, "3"), "cannot be played"),
    "an invariant proved outright": (COUNTER, outright(INVARIANT, ()), "only a guarantee"),
    "outright from itself": (COUNTER, outright(assuming=[GUARANTEE]), "may not"),
    "outright from nothing": (COUNTER, outright(assuming=[]), None),
    "an outright proof passed off as an induction": (SUMMER, outright(assuming=[], flag=False), None),
    "an invariant from a guarantee": (COUNTER, outright(INVARIANT, [GUARANTEE], False), "may not"),
    "outright from a step about one round": (COUNTER | {"steps": ["x <= 1"]}, outright(assuming=["step 1"]), "may not"),
    "outright from another guarantee": (
        COUNTER | {"guarantee": ["total <= 1", "1 >= total"]},
        outright(assuming=["guarantee: 1 >= total"]),
        "may not",
    ),
}


@pytest.mark.parametrize(("body", "record", "cause"), FORGED.values(), ids=FORGED)
def test_forged_evidence_is_refused(body, record, cause):
    with pytest.raises((FalseRecord, BadInput), match=cause):
        verdicts(body, record)


def test_an_outright_proof_counts_only_once_its_invariant_is_proved():
    assert verdicts(COUNTER, outright())[GUARANTEE] == "unknown"


def test_a_state_that_doubles_in_length_is_enclosed():
    body = COUNTER | {"state": {"total": "1/3"}, "update": {"total": "total + total**2 / 20"}}
    proofs = SpecProofs(body, None)
    with pytest.raises(FalseRecord, match="nothing goes wrong"):
        proofs.read(play(*["0"] * 41))
    proofs.read(play(*["0"] * 42))
    assert isinstance(proofs.witnesses[GUARANTEE][var("total")], Ball)
