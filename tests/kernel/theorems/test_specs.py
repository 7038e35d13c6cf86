"""A false spec has an obligation that fails, and neither a witness nor a premise is taken on trust."""

import pytest
from gmpy2 import mpq

from verify.kernel.errors import BadInput, FalseRecord, Undecided
from verify.kernel.formulas import terms
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.germs import Germ
from verify.kernel.theorems.replay import SpecProofs

SEMICONTINUOUS = "lower semicontinuous"


def lemma(claim="x > 0", **keys):
    return {"kind": "lemma", "variables": ["x"], "claim": claim} | keys


def sceptic(move="0", **keys):
    game = {"kind": "continuous", "outcomes": ["0", "1"], "epsilon": "0", "max_open": 1, "given": [], "groups": []}
    return game | {"as_given": False, "sceptic": {"move": move, **keys}}


def forecast(p, name="p"):
    return {f"{name}[0]": str(1 - mpq(p)), f"{name}[1]": p}


def play(name, *rounds, parameters=None, **keys):
    witness = {"parameters": parameters or {}, "rounds": [[forecast(p), 1] for p in rounds], "then": forecast("1/2")}
    return {"obligation": name, "witness": witness | keys}


VECTOR_LEMMA = lemma("v[0] > 0", variables=["v[2]"])
STEP_DOWN = sceptic("0 if p <= 1/2 else -1")
REFUSED = [
    ("nothing to prove", {"kind": "matrix"}),
    ("no obligation", lemma(), {"obligation": "other"}),
    ("may not", lemma(), {"obligation": "claim", "assuming": ["claim"], "steps": []}),
    ("does not show", lemma(), {"obligation": "claim", "witness": {"point": {"x": "1"}}}),
    *(("only lemmas", lemma(using={"lemma": lemma(kind=kind)})) for kind in ("continuous", "regret")),
    *(("not a condition", lemma(claim)) for claim in ("x", "[x > 0]")),
    *(("whole constant", lemma(variables=["x", f"v[{size}]"])) for size in ("x", "x + 1", "1/2")),
    *(("2 entries", lemma(using={"lemma": VECTOR_LEMMA, "with": {"v": v}})) for v in ("[x]", "[x, x, x]")),
    ("outside its range", sceptic("a", parameters={"a": [-1, 0]}), play("legal", parameters={"a": "1"})),
    ("nothing goes wrong", sceptic(), play("legal")),
    ("cannot be played", sceptic("n - 1"), play("legal", "2")),
    ("cannot be played", sceptic("y - p", guarantee="capital <= 1"), play("guarantee: capital <= 1", "1/2")),
    ("incomplete", STEP_DOWN, play(SEMICONTINUOUS, toward={}, drop="1")),
    *(("no gain drops", STEP_DOWN, play(SEMICONTINUOUS, toward=forecast("1"), drop=x)) for x in ("0", "3/2")),
]


def test_a_false_record_is_refused():
    for cause, body, *records in REFUSED:
        with pytest.raises(BadInput, match=cause):
            proofs = SpecProofs(body, None)
            for record in records:
                proofs.read(record)


@pytest.mark.parametrize(
    ("error", "record"),
    [
        (FalseRecord, {"assuming": [], "steps": []}),
        (FalseRecord, {"assuming": ["claim"], "steps": []}),
        (FalseRecord, {"witness": {"point": {"x": "1"}}}),
        (BadInput, {"steps": []}),
        (BadInput, {"witness": {"point": {"x": "one"}}}),
    ],
)
def test_a_false_record_is_told_apart_from_a_malformed_one(error, record):
    with pytest.raises(BadInput, match=r"^claim: ") as refusal:
        SpecProofs(lemma(), None).read({"obligation": "claim"} | record)
    assert refusal.type is error


def test_evidence_gets_in_only_by_being_read():
    proofs = SpecProofs(lemma(), None)
    proofs.witnesses["claim"] = {}
    with pytest.raises(AttributeError):
        proofs.obligations["claim"].failure = terms.FALSE
    proofs.obligations.clear()
    assert proofs.claims()["verdict"] == "unknown" and not proofs.has_witness("claim")


def test_a_proof_counts_only_with_its_premises():
    proofs = SpecProofs(lemma(steps=["x > 0"]), None)
    proofs.read({"obligation": "claim", "assuming": ["step 1"], "steps": []})
    assert proofs.grades() == {}


def test_the_grade_smt_passes_to_what_rests_on_it():
    proofs = SpecProofs(lemma(steps=["x > 0"]), lambda _: "unsat")
    proofs.read({"obligation": "claim", "assuming": ["step 1"], "steps": []})
    proofs.read({"obligation": "step 1", "assuming": [], "steps": [{"rule": "smt"}]})
    proofs.read({"obligation": "defined", "assuming": [], "steps": []})
    assert proofs.grades() == {"claim": "smt", "step 1": "smt", "defined": "kernel"}


def test_an_infinite_limit_is_undecided():
    with pytest.raises(Undecided):
        Germ([1], [0, 1]).floor()


def is_met(condition, values):
    point = {"n": 1, "capital": 1} | forecast("1/2") | values
    return evaluator([condition])({terms.var(x): mpq(value) for x, value in point.items()})[0]


def from_piece(q):
    return forecast(q, "q#")


FAILING = [  # a spec, its obligation, and a point at which that must fail
    (lemma(assume="1/x > 0"), "defined", {"x": 0}),
    (lemma(assume=["x < 1", "1/x > 0"]), "defined", {"x": 0}),
    (lemma("1/x > 0"), "defined", {"x": 0}),
    (lemma(steps="1/x > 0"), "defined", {"x": 0}),
    (lemma(), "claim", {"x": 0}),
    (sceptic("1"), "legal", {}),
    (sceptic("0/(2*p - 1)"), "defined", {}),
    (sceptic(state={"s": 0}, update={"s": "1/s"}), "defined", {"s": 0}),
    (sceptic(parameters={"a": [0, 1]}, state={"s": "1/a"}), "defined", {"a": 0, "s": 0}),
    (sceptic(invariant="n > 1"), "invariant: n > 1", {}),
    (sceptic(guarantee="n < 2"), "guarantee: n < 2", {}),
    *((sceptic(move, nonnegative=True), "nonnegative", {}) for move in ("3*(y - p)", "3*(p - y)")),
    (STEP_DOWN, SEMICONTINUOUS, from_piece("1")),
    (sceptic("0 if p >= 1/2 else -y"), SEMICONTINUOUS, from_piece("0")),
    (sceptic("0 if p >= 1/2 else y - 1"), SEMICONTINUOUS, from_piece("0")),
    (sceptic("-1 if max(p, 1/2) == p and p > 1/2 else 0"), SEMICONTINUOUS, from_piece("1")),
    (sceptic("floor(2*p) - 2"), SEMICONTINUOUS, from_piece("0")),
    (sceptic("-1 if p > 1/2 and 1/(2*p - 1) > 1/2 else 0"), SEMICONTINUOUS, from_piece("1")),
]


def test_a_false_spec_has_an_obligation_that_fails():
    for body, name, values in FAILING:
        assert is_met(SpecProofs(body, None).obligations[name].contradiction([]), values), body


def test_a_premise_says_nothing_where_its_formula_is_undefined():
    step = SpecProofs(lemma(steps=["1/x > 0"]), None).obligations["claim"].premises["step 1"]
    assert [is_met(step, {"x": x}) for x in (-1, 0, 1)] == [False, True, True]
    body = sceptic(state={"s": 1}, update={"s": "1/s - 1"}, invariant="s >= 0", guarantee="n < 2")
    invariant = SpecProofs(body, None).obligations["guarantee: n < 2"].premises["invariant: s >= 0"]
    assert [is_met(invariant, {"s": s}) for s in (0, 1, 2)] == [True, True, False]


def test_a_draw_does_not_bound_the_gain_at_every_outcome():
    body = sceptic("y - p", guarantee="capital >= 1") | {"kind": "randomized", "epsilon": "1/4"}
    proofs = SpecProofs(body | {"diameter": None, "schedule": "harmonic"}, None)
    assert is_met(proofs.obligations["guarantee: capital >= 1"].failure, {})


def test_an_unsafe_branch_is_not_taken_for_a_continuous_one():
    for move in ("-p if p > 1/2 else 0", "-1 if p - 1/2 > 0 else 1/2 - p", "p - 3/2 if 1/2 - p < 0 else 1/2 - p"):
        assert is_met(SpecProofs(sceptic(move), None).obligations[SEMICONTINUOUS].failure, from_piece("1"))
