"""Each forgery would prove something false, and differs from good evidence in one way."""

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from support import game, lemma

from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.proof import axioms
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.steps import apply, grade_of_proof
from verify.kernel.proof.term_records import write_term
from verify.kernel.theorems.replay import SpecProofs

SCOPE = {name: terms.var(name) for name in "xyabc"}
X = [["1", 0]]


def term(text):
    return parse(text, SCOPE, analytic=True)


def combination(*parts, facts=(0,), eliminate=()):
    return [{"rule": "combination", "facts": list(facts), "eliminate": list(eliminate), "parts": list(parts)}]


def part(*factors, weight="1", **more):
    return {"weight": weight, "factors": list(factors), **more}


def bernstein(form, subdivision, at=(("1", 0), ("1", 1))):
    return part(bernstein={"at": [list(pair) for pair in at], "form": form, "subdivision": subdivision})


DIFFERENCE_SQUARED = [["1", 0, 0], ["-2", 0, 1], ["1", 1, 1]]
INDEFINITE = [["1", 0, 0], ["-3", 0, 1], ["1", 1, 1]]
QUADRANT = "x >= 0 and y >= 0 and "
ALL = (0, 1, 2)


@pytest.mark.parametrize(
    ("facts", "steps"),
    [
        ("x*x < 0", combination(part(0), part(square=X))),
        ("x*x < 0", combination(part(0), part(gram={"basis": [X], "matrix": [["1"]]}))),
        (QUADRANT + "(x-y)**2 < 0", combination(part(2), bernstein(DIFFERENCE_SQUARED, [[0, 1, "1/2"], None, None]), facts=ALL)),
        (QUADRANT + "(x-y)**2 < 0", combination(part(2), bernstein(DIFFERENCE_SQUARED, [{"symmetric": [0, 1]}, None]), facts=ALL)),
        ("x*x < 0", [{"rule": "roots", "facts": [0], "eliminate": [], "in": {"unknown": 0, "literals": [0]}}]),
        ("0 <= x <= 1 and exp(x) > 3", [{"rule": "intervals", "subdivision": ["x", 2, 2]}]),
    ],
)  # fmt: skip
def test_good_evidence(facts, steps):
    assert grade_of_proof(term(facts), steps, None) == "kernel"


@pytest.mark.parametrize(
    ("facts", "steps", "cause"),
    [
        ("x > 0", [], "leaves a goal open"),
        ("x > 0", combination(), "no part is sure"),
        ("x > 0", combination(part(0)), "do not sum"),
        ("x > 0", combination(part(0), part(0, weight="-1")), "not positive"),
        ("x > 0", combination(part(0, weight="0")), "not positive"),
        ("x > 0", combination(part(0, square=[])), "no part is sure"),
        ("x > 0", combination(part(0), {"equality": 0, "multiplier": [["-1"]]}), "is used as =="),
        ("x*x <= 0", combination(part(0), part(square=X)), "no part is sure"),
        ("x == 0 and x <= 1", combination(part(0), facts=(0, 1)), "is used as"),
        ("x != 0 and x < 0", combination(part(0), part(1), facts=(0, 1)), "do not sum"),
        ("x > 0 or x < 0", combination(part(0)), "not a comparison"),
        ("x*x > 0", combination(part(0), part(gram={"basis": [X], "matrix": [["-1"]]})), "semidefinite"),
        ("x < 0", combination(part(0), part(gram={"basis": [[["1"]], X], "matrix": [["0"], ["1/2", "0"]]})), "semidefinite"),
        ("x*y == 0 and y > 0", combination(part(1), facts=(0, 1), eliminate=[[0, 1, None]]), "differ from 0"),
        ("x*y == 0 and y > 0", combination(part(1), facts=(0, 1), eliminate=[[0, 1, 1]]), "differ from 0"),
        ("x*y == 0 and y > 0 and x >= 0", combination(part(1), facts=ALL, eliminate=[[0, 1, 2]]), "is used as"),
        ("x*x == x and x > 0", combination(part(1), facts=(0, 1), eliminate=[[0, 0, None]]), "not linear"),
        *(
            (QUADRANT + "x*x - 3*x*y + y*y < 0", combination(part(2), bernstein(INDEFINITE, steps), facts=ALL), cause)
            for steps, cause in [
                ([None], "negative coefficient"),
                ([], "left over"),
                ([[0, 1, "1"], None, None], "inside an edge"),
                ([[0, 0, "1/2"], None, None], "inside an edge"),
                ([{"symmetric": [0, 0]}, None], "not symmetric"),
            ]
        ),
        (QUADRANT + "x - y < 0", combination(part(2), bernstein([["1", 0], ["-1", 1]], [{"symmetric": [0, 1]}, None]), facts=ALL), "not symmetric"),
        ("x > 0", combination(part(0), bernstein(X, [None], at=[("-1", 0)])), "not positive"),
        ("(x*x - 2)**2 <= 0", [{"rule": "roots", "facts": [0], "eliminate": [], "in": {"unknown": 0, "literals": [0]}}], "have a solution"),
        ("x*x < y", [{"rule": "roots", "facts": [0], "eliminate": [], "in": {"unknown": 0, "literals": [0]}}], "another unknown"),
        ("0 <= x <= 1 and exp(x) > 2.7", [{"rule": "intervals", "subdivision": ["x", 2, 2]}], "may be true"),
        ("0 <= x <= 1 and exp(x) > 2.7", [{"rule": "intervals", "subdivision": ["x", 2]}], "left over"),
        ("0 <= x and exp(x) > 3", [{"rule": "intervals", "subdivision": [1]}], "has no value"),
        ("x > 0", [{"rule": "or", "fact": 0}], "not a disjunction"),
        ("x > 0", [{"rule": "axiom", "name": "false", "arguments": []}], "none called"),
        ("x > 0", [{"rule": "cases", "condition": [["var", "x"], ["not", 0]]}], "not a term"),
        ("floor(x) < 0", [{"rule": "derivative", "fact": 0, "variable": "x", "anchor": [["const", "0"]], "strict_slope": False}], "not smooth"),
    ],
)  # fmt: skip
def test_forged_evidence(facts, steps, cause):
    with pytest.raises(BadInput, match=cause):
        grade_of_proof(term(facts), steps, None)


def test_an_smt_step_is_only_as_good_as_the_answer():
    with pytest.raises(BadInput):
        grade_of_proof(term("x > 0"), [{"rule": "smt"}], lambda text: "sat")
    for solver in (None, lambda text: "unknown"):
        with pytest.raises(Undecided):
            grade_of_proof(term("x > 0"), [{"rule": "smt"}], solver)


def test_the_derivative_rule_does_not_step_over_a_pole():
    step = {"rule": "derivative", "fact": 0, "variable": "x", "anchor": write_term(term("-1")), "strict_slope": False}
    left = apply((term("-1/x < 0"),), step)
    point = {SCOPE["x"]: 1, terms.var("t#0"): 0}
    assert any(all(evaluator(goal)(point)) for goal in left)


@given(st.sampled_from(list(axioms.AXIOMS)), st.lists(st.fractions(-3, 3, max_denominator=4), min_size=3, max_size=3))
def test_no_axiom_is_false_at_a_point(name, values):
    try:
        [holds] = evaluator([term(axioms.AXIOMS[name])])({SCOPE[x]: mpq(v) for x, v in zip("abc", values, strict=True)})
    except Undecided:  # balls cannot confirm an equality
        holds = "exp" in name or name in ("sqrt", "log_product", "log_increasing", "log_tangent")
    assert holds


SQRT_2 = {"minpoly": ["-2", "0", "1"], "interval": ["1", "2"]}


@pytest.mark.parametrize(
    "witness",
    [
        {"point": {"x": "-1"}},
        {"point": {"x": "1"}},
        {"point": {}},
        {"point": {"x": ["0", "1"]}, "root": SQRT_2 | {"interval": ["-2", "2"]}},
        {"point": {"x": ["0", "1"]}, "root": SQRT_2 | {"interval": ["-2", "-1"]}},
        {"point": {"x": ["0", "1"]}, "root": SQRT_2 | {"minpoly": ["0", "-2", "0", "1"]}},
    ],
)
def test_forged_points(witness):
    proofs = SpecProofs(lemma("x", ["x >= 0"], "x >= 0 and x*x != 2"), None)
    with pytest.raises(BadInput):
        proofs.read({"obligation": "claim", "witness": witness})
    proofs.read({"obligation": "claim", "witness": {"point": {"x": ["0", "1"]}, "root": SQRT_2}})
    assert proofs.claims()["verdict"] == "refuted"


HALF = {"p[0]": "1/2", "p[1]": "1/2"}


@pytest.mark.parametrize(
    ("name", "witness"),
    [
        ("legal", {"then": HALF | {"m": "-1"}}),
        ("legal", {"then": HALF, "parameters": {"c": "-1"}}),
        ("legal", {"then": HALF, "rounds": [[{"p[0]": "2", "p[1]": "-1"}, 0]]}),
        ("guarantee: capital <= 1.1", {"rounds": [[HALF, 1]]}),
        ("lower semicontinuous", {"then": HALF, "toward": {"p[0]": "0", "p[1]": "1"}, "drop": "1e-300"}),
        ("lower semicontinuous", {"then": HALF, "toward": {"p[0]": "0", "p[1]": "1"}, "drop": "0"}),
    ],
)
def test_forged_plays(name, witness):
    sceptic = {
        "state": {"m": 0},
        "update": {"m": "m + p"},
        "parameters": {"c": [0, 1]},
        "guarantee": ["capital <= 1.1"],
    }
    proofs = SpecProofs(ForecastingSpec.load(game("y - p - m - c", **sceptic)).statement(), None)
    with pytest.raises(BadInput):
        proofs.read({"obligation": name, "witness": {"parameters": {"c": "0"}, "rounds": [], "then": {}} | witness})


def test_a_proof_stands_only_with_what_it_assumed():
    proofs = SpecProofs(lemma("x", [], "x > 0", steps=["x > 0"]), None)
    with pytest.raises(BadInput, match="assumes"):
        proofs.read({"obligation": "step 1", "assuming": ["claim"], "steps": []})
    proofs.read({"obligation": "claim", "assuming": ["step 1"], "steps": []})
    assert proofs.claims()["obligations"][-1]["verdict"] == "unknown"
