"""Each proof step refuses forged evidence and leaves every goal that it should, and the axioms are true."""

import math
from itertools import product

import pytest
from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from verify.kernel.algebraic.roots import Root
from verify.kernel.errors import BadInput, FalseRecord, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.proof import axioms
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.mean_value import by_mean_value
from verify.kernel.proof.polynomials import System
from verify.kernel.proof.steps import apply, grade_of_proof
from verify.kernel.proof.term_records import read_term, write_term

SCOPE = {name: terms.var(name) for name in "xy"} | {"t": terms.var("t#0")}
X, ONE = [["1", 0]], [["1"]]
QUADRANT = "x >= 0 and y >= 0"


def term(text):
    return parse(text, SCOPE, analytic=True)


def combination(*parts, facts=1, eliminate=()):
    return {"rule": "combination", "facts": list(range(facts)), "eliminate": list(eliminate), "parts": list(parts)}


def part(*factors, weight="1", **more):
    return {"weight": weight, "factors": list(factors), **more}


def gram(*matrix):
    return combination(part(gram={"basis": [ONE, X][: len(matrix)], "matrix": list(matrix)}))


def bernstein(form, *subdivision):
    return combination(part(bernstein={"at": [[1, 0], [1, 1]], "form": form, "subdivision": [*subdivision]}), facts=2)


def roots(facts=1, unknown=0):
    evidence = {"unknown": unknown, "literals": list(range(facts))}
    return {"rule": "roots", "facts": list(range(facts)), "eliminate": [], "in": evidence}


def intervals(*subdivision):
    return {"rule": "intervals", "subdivision": list(subdivision)}


def derivative(anchor="0", strict=False):
    return {
        "rule": "derivative",
        "fact": 0,
        "variable": "x",
        "anchor": write_term(term(anchor)),
        "strict_slope": strict,
    }


def axiom(name, *arguments):
    return {"rule": "axiom", "name": name, "arguments": [write_term(term(x)) for x in arguments]}


X_LESS_Y, Y_LESS_X, HALVE = [[1, 0], [-1, 1]], [[-1, 0], [1, 1]], [0, 1, "1/2"]
FALSE = [
    ("goal open", "x > 0"),
    ("no goal is left", "False", combination()),
    ("no part is sure", "x > 0", combination()),
    ("do not sum", "x > 0", combination(part(0))),
    *(("not positive", "x > 0", combination(part(0, weight=weight))) for weight in ("0", "-1/2")),
    ("is used as", "x > 0", combination(part(0), {"equality": 0, "multiplier": [["-1"]]})),
    ("no part is sure", "x >= 0 and x <= 0", combination(part(0), part(1), facts=2)),
    ("no part is sure", "x > 0", combination(part(0, square=[]))),
    ("no part is sure", "x - x >= 0 and x > 0", combination(part(0, 1), facts=2)),
    ("do not sum", "x != 0 and x < 0", combination(part(0), part(1), facts=2)),
    ("is used as", "x == 0", combination(part(0))),
    *(("is used as", f"x {op} 0", combination({"equality": 0, "multiplier": ONE})) for op in (">=", "!=")),
    *(("is used as", f"x {op} 0", combination(eliminate=[[0, 0, None]])) for op in (">=", ">", "!=")),
    *(("is used as", f"x*y == 0 and x {op} 0", combination(facts=2, eliminate=[[0, 1, 1]])) for op in (">=", "==")),
    *(("is used as", f"x {op} 0 and y >= 0", bernstein(X, None)) for op in ("!=", "==")),
    ("goal open", "x > 0 and not y > 0"),
    ("goal open", "x > 0 and (x > 0 or y > 0)"),
    ("not a comparison", "x > 0 or x < 0", combination()),
    *(("semidefinite", "x > 0", gram(*q)) for q in ([["-1/2"]], [[1], [1, 0]], [[1], [2, 1]])),
    ("not linear", "x*x == x", combination(eliminate=[[0, 0, None]])),
    ("not linear", "x == 0 and y > 0", combination(facts=2, eliminate=[[0, 1, None]])),
    ("differ from 0", "x*y == 0", combination(eliminate=[[0, 1, None]])),
    ("differ from 0", "x == 0 and y - y != 0", combination(facts=2, eliminate=[[0, 0, 1]])),
    ("negative coefficient", QUADRANT, bernstein([[1, 0], ["-1/2", 1]], None)),
    *(("negative coefficient", QUADRANT, bernstein(form, HALVE, None, None)) for form in (X_LESS_Y, Y_LESS_X)),
    ("left over", QUADRANT, bernstein(X, HALVE, None)),
    ("more steps", QUADRANT, bernstein(X, None, None)),
    *(("inside an edge", QUADRANT, bernstein(X, split)) for split in ([0, 0, "1/2"], [0, 1, 0], [0, 1, 1])),
    *(("not symmetric", QUADRANT, bernstein(X_LESS_Y, {"symmetric": x}, None)) for x in ([0, 1], [0, 0])),
    *(("have a solution", facts, roots()) for facts in ("x < 0", "x > 0", "x*x < 2", "x*x == 2", "x*x > -1")),
    *(("another unknown", "x*x < y", roots(unknown=unknown)) for unknown in (0, 1)),
    *(("may be true", f"0 <= x <= 1 and {x}", intervals("x", 2, 2)) for x in ("x*x > 0.9", "x*x < 0.1")),
    ("left over", "0 <= x <= 1 and x*x > 2", intervals("x", 2)),
    ("more steps", "0 <= x <= 1 and x*x > 2", intervals(2, 2)),
    ("not a disjunction", "x > 0", {"rule": "or", "fact": 0}),
    ("expected an inequality", "x == 0", derivative()),
    ("expected an inequality", "x < 0", derivative("y > 0")),
    ("not smooth", "floor(x) < 0", derivative()),
]
MALFORMED = [
    ("has no value", "0 <= x and x*x > 2", intervals(1)),
    ("expected a condition", "x > 0", {"rule": "cases", "condition": [["var", "x"]]}),
    ("none called", "x > 0", axiom("choice")),
    *(("wrong arguments", "x > 0", axiom("div", *x)) for x in (["x"], ["x", "x", "x"], ["x", "x > 0"])),
    ("is missing", "x > 0", {"rule": "drop"}),
    ("whole number", "x > 0", {"rule": "drop", "fact": 1}),
    ("not a number", "x > 0", combination(part(0, weight="heavy"))),
    ("past the limit", "x > 0", combination(part(*[0] * 257))),
]


def test_forged_evidence_is_false():
    for cause, facts, *steps in FALSE:
        with pytest.raises(FalseRecord, match=cause):
            grade_of_proof(term(facts), steps, None)


def test_malformed_evidence_is_refused_and_not_called_false():
    for cause, facts, *steps in MALFORMED:
        with pytest.raises(BadInput, match=cause) as refusal:
            grade_of_proof(term(facts), steps, None)
        assert refusal.type is BadInput, cause


def test_a_rules_refusal_starts_with_its_name():
    for cause, facts, *steps in FALSE + MALFORMED:
        if steps and cause != "no goal is left":
            with pytest.raises(BadInput, match=f"^step 1: {steps[0]['rule']}: "):
                grade_of_proof(term(facts), steps, None)


@pytest.mark.parametrize("rule", ["guess", None, ["or"]])
def test_an_unknown_rule_is_refused(rule):
    with pytest.raises(BadInput, match="there is no rule"):
        grade_of_proof(term("x > 0"), [{"rule": rule}], None)


def test_only_unsat_closes_a_goal_and_it_lowers_the_grade():
    assert grade_of_proof(term("x*x < 0"), [{"rule": "smt"}], lambda _: "unsat") == "smt"
    for answer, error in [("sat", FalseRecord), ("unknown", Undecided), ("error", Undecided), ("whatever", Undecided)]:
        with pytest.raises(error):
            grade_of_proof(term("x > 0"), [{"rule": "smt"}], lambda _, answer=answer: answer)


def test_a_term_must_be_well_typed():
    for last in (["add"], ["add", 1], ["not", 0], ["le", 0], ["floor", 0, 0], ["ite", 0, 0, 0], ["ite", 1, 1, 1]):
        with pytest.raises(BadInput, match="not a term"):
            read_term([["var", "x"], ["true"], last])


def left_by(facts, step):
    return apply(goal_of([term(facts)]), step)


def test_a_split_leaves_every_case():
    either = [(term("x > 0"),), (term("y > 0"),)]
    assert left_by("x > 0 or y > 0", {"rule": "or", "fact": 0}) == either
    cases = left_by("x > 0", {"rule": "cases", "condition": write_term(term("y > 0"))})
    assert cases == [goal_of([term(f"x > 0 and {x}")]) for x in ("y > 0", "not y > 0")]


def test_the_derivative_rule_leaves_every_goal():
    slope = "1 / (2 * sqrt(t))"
    for strict, start, falls in [(False, "sqrt(y) <= 0", "<"), (True, "sqrt(y) < 0", "<=")]:
        expected = [start, "x == y" if strict else "False"]
        for low, high, wrong in [("y", "x", f"{slope} {falls} 0"), ("x", "y", f"0 {falls} {slope}")]:
            inside = f"{low} < t < {high}"
            expected += [f"{low} <= t <= {high} and t < 0", f"{inside} and t <= 0", f"{inside} and t > 0 and {wrong}"]
        left = left_by("sqrt(x) <= 0", derivative("y", strict))
        found = evaluator([terms.and_(*goal) for goal in left])
        wanted = evaluator([term(text) for text in expected])
        for values in product(map(mpq, (-1, 0, 1, 4)), repeat=3):
            point = dict(zip(SCOPE.values(), values, strict=True))
            assert found(point) == wanted(point)


def test_a_root_is_not_below_itself():
    root = Root(fmpq_poly([-2, 0, 1]), fmpq(1), fmpq(2))
    assert not root < root
    assert not Root.rational(fmpq(1)) < Root.rational(fmpq(1))


def test_no_axiom_is_false_at_a_sample_point():
    """An enclosure can show an axiom false, but can leave it undecided where it holds with equality."""
    samples = [mpq(x) for x in ("-2", "-1/3", "0", "1/100", "1/3", "1", "4")]
    samples += [sign * (1 + mpq(999, 1000) / 2**127) for sign in (1, -1)]  # where cut loses the most
    for name in axioms.AXIOMS:
        schema = axioms._schema(name)
        places, evaluate = terms.variables([schema]), evaluator([schema], 256)
        for values in product(samples, repeat=len(places)):
            try:
                [is_true] = evaluate(dict(zip(places, values, strict=True)))
            except Undecided:
                continue
            assert is_true, (name, values)


def test_the_point_between_is_a_new_variable():
    fact, x, t = term("x < 0"), SCOPE["x"], SCOPE["t"]
    for goal, variable, anchor in [((fact, term("t > 0")), x, terms.ZERO), ((fact,), x, t), ((fact,), t, terms.ZERO)]:
        assert terms.var("t#1") in terms.variables(by_mean_value(goal, fact, variable, anchor, False)[-1])
    with pytest.raises(BadInput, match="a variable"):
        by_mean_value((fact,), fact, term("x + 1"), terms.ZERO, False)


def test_negations_are_pushed_inward_by_de_morgans_laws():
    assert goal_of([term("not (x > 0 and y > 0)")]) == (term("not x > 0 or not y > 0"),)
    assert goal_of([term("not (x > 0 or y > 0)")]) == (term("not x > 0"), term("not y > 0"))


def test_clearing_a_negative_denominator_keeps_each_sign():
    system = System(goal_of([term("x*y == 1 and x != 0 and y < 0 and y*y > 0")]))
    system.eliminate(0, 1, 1)
    assert [literal.polynomial(-1, 0) > 0 for literal in system.literals[2:]] == [True, True]


def test_an_atom_is_known_only_where_its_value_is():
    known = {"exp(x - x)": 1, "log(x - x + 1)": 0, "sqrt(x - x)": 0, "sqrt(x - x + 1)": 1, "(x - x) / y": 0}
    known |= {"floor(x - x)": 0, "(x - x + 4) / (y - y + 2)": 2}
    for text, value in known.items():
        assert System([term(f"{text} > 0")]).literals[0].polynomial == value
    for text in ("exp(x - x + 1)", "log(x)", "sqrt(x)", "1 / x", "1 / (x - x)", "exp(x) - exp(y)", "exp(x) - log(x)"):
        assert not System([term(f"{text} > 0")]).literals[0].polynomial.is_constant()


def test_a_ball_holds_the_value_of_its_function():
    for function, x in product((math.exp, math.log, math.sqrt), map(mpq, ("-1", "0", "1/2", "1", "2", "4"))):
        expected = function(x) if x > 0 or function is math.exp else 0
        close = term(f"{expected} - 1e-9 < {function.__name__}(x) < {expected} + 1e-9")
        assert evaluator([close])({SCOPE["x"]: x}) == (True,)


def test_only_abs_min_and_max_pass_for_continuous():
    assert [axioms.selection(term(x))[0] for x in ("abs(x)", "min(x, y)", "max(x, y)")] == ["abs", "min", "max"]
    for text in ("-x if y < 0 else x", "1 if x < 0 else x", "x + y"):
        assert axioms.selection(term(text)) is None


def test_honest_evidence_is_accepted():
    for facts, *steps in [
        ("x > 0 and not x > 0",),
        ("x*x < 0", combination(part(0), part(square=X))),
        ("x*x < 0", combination(part(0), part(gram={"basis": [X, ONE], "matrix": [[1], [0, 0]]}))),
        ("x*x < 0", roots()),
        ("0 <= x <= 1 and sqrt(x + 1) > 2", intervals(2)),
    ]:
        assert grade_of_proof(term(facts), steps, None) == "kernel"
