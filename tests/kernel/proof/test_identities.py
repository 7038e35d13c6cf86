"""The rules that change the form of a goal refuse forged uses, and leave every goal that they should."""

import random

import pytest
from gmpy2 import mpq

from verify.kernel.errors import BadInput, FalseRecord, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.steps import apply
from verify.kernel.proof.term_records import write_term

SCOPE = {name: terms.var(name) for name in "xyu"}


def term(text):
    return parse(text, SCOPE, analytic=True)


def rewrite(fact, to, positive=(), factor="1"):
    step = {"rule": "rewrite", "fact": 0, "factor": write_term(term(factor)), "to": write_term(term(to))}
    return apply(goal_of([term(fact)]), step | {"positive": [write_term(term(text)) for text in positive]})


def goals(*texts):
    return [goal_of([term(text)]) for text in texts]


IDENTITIES = [
    ("log(x*y)", "log(x) + log(y)", ["x", "y"]),
    ("log(x*y)", "log(-x) + log(-y)", ["-x", "-y"]),
    ("log(12*x/5)", "2*log(2) + log(3) - log(5) + log(x)", ["x"]),
    ("log(1 + exp(-x))", "log(exp(x) + 1) - x", ["exp(x)", "1 + exp(x)"]),
    ("exp(2*log(x) - y)", "x**2/exp(y)", ["x"]),
    ("exp(x/2)**2", "exp(x)", []),
    ("log(sqrt(x))", "log(x)/2", ["x", "sqrt(x)"]),
    ("(x**2 - 1)/(x - 1)", "x + 1", ["1 - x"]),
]


@pytest.mark.parametrize(("left", "right", "positive"), IDENTITIES)
def test_an_identity_is_accepted_and_a_near_one_is_not(left, right, positive):
    assert rewrite(f"{left} < 0", right, positive)[0][-1] is term(f"{right} < 0")
    with pytest.raises(FalseRecord, match="not identical"):
        rewrite(f"{left} < 0", f"{right} + 1e-30", positive)


@pytest.mark.parametrize(
    ("fact", "to", "positive", "factor", "cause"),
    [
        ("x/x < 0", "1", [], "1", "not among"),
        ("0/x + y < 0", "y", [], "1", "not among"),
        ("1/(x - x) < 0", "0", ["x"], "1", "not among"),
        ("log(x*y) < 0", "log(x) + log(y)", ["x*y"], "1", "not among"),
        ("log(x**2) < 0", "2*log(x)", [], "1", "not among"),
        ("exp(log(x)) < 0", "x", [], "1", "not among"),
        ("log(-x) < 0", "log(x)", ["x"], "1", "is negative"),
        ("log(-2) < 0", "log(2)", [], "1", "is negative"),
        ("log(0*x) < 0", "0", [], "1", "not among"),
        ("sqrt(x**2) < 0", "x", [], "1", "not identical"),
        ("sqrt(x)**2 < 0", "x", [], "1", "not identical"),
        ("exp(x*y) < 1", "exp(x)*exp(y) - 1", [], "1", "not identical"),
        ("exp(x/2) < 1", "exp(x) - 1", ["exp(x)"], "1", "not identical"),
        ("x < 0", "-x", [], "-1", "is negative"),
        ("x*y < 0", "-x", ["y"], "-y", "is negative"),
        ("x*y < 0", "x", [], "y", "not among"),
        ("x - x <= 0", "1", [], "0", "not among"),
        ("x < 0", "x", ["-1"], "1", "no constant"),
        ("x < 0", "x", ["x", "1/x"], "1", "must be a polynomial"),
        ("abs(x) < 0", "x", [], "1", "no conditions"),
        ("x < 0 or y < 0", "x", [], "1", "not a comparison"),
        ("exp(64*log(" * 5 + "11" + "))" * 5 + " < 0", "1", [], "1", "past the limit"),
        ("x < 0", "x < 0", [], "1", "expected a number"),
    ],
)
def test_a_forged_rewrite_is_refused(fact, to, positive, factor, cause):
    with pytest.raises(BadInput, match=cause):
        rewrite(fact, to, positive, factor)


def test_a_rewrite_leaves_a_goal_for_each_positive_term():
    left = rewrite("x/y <= 1", "x - y", ["exp(x)", "y", "x"], "1/y")
    assert left == goals("0 < y and 0 < x and x - y <= 0", "not 0 < y", "0 < y and not 0 < x")


@pytest.mark.parametrize("fact", ["{} < 1", "{} <= 1", "{} == 1", "1 != {}", "not 1 < {}", "not 1 <= {}"])
@pytest.mark.parametrize("x", [0, mpq(1, 2), 1])
def test_a_rewrite_keeps_the_meaning_of_each_relation(fact, x):
    fact = fact.format("2*x")
    [[new]] = rewrite(fact, "x - 1/2", factor="2")
    before, after = evaluator([term(fact), new])({SCOPE["x"]: mpq(x)})
    assert before == after


def test_no_point_is_lost_by_any_rewrite_that_is_accepted():
    chance, pieces = random.Random(0), ["x", "y", "-x", "x*y", "x/y", "x**2", "2*x", "exp(x)", "log(x)", "sqrt(x)"]
    values = [f"{f}({piece})" for f in ("", "log", "exp") for piece in pieces]
    points = [{SCOPE["x"]: mpq(a, 3), SCOPE["y"]: mpq(b, 5)} for a in (-4, 0, 2, 7) for b in (-7, 0, 3)]
    laws = [
        "log({0}*{1}) - log({0}) - log({1})",
        "({0})*({1})/({1}) - {0}",
        "exp(log({0})) - {0}",
        "log(exp({0})) - {0}",
    ]
    accepted = 0
    for _ in range(400):
        fact = chance.choice(laws).format(*chance.sample(values, 2)) + " != 0"
        try:
            left = rewrite(fact, "0", chance.sample(["x", "y", "-x", "-y", "sqrt(x)", "log(x)"], chance.randint(0, 3)))
        except BadInput:
            continue
        accepted += 1
        for point in points:
            try:
                is_met, *by_goal = evaluator([term(fact), *(terms.and_(*goal) for goal in left)], 128)(point)
            except Undecided:  # a ball around 0
                continue
            assert any(by_goal) or not is_met, (fact, point)
    assert accepted > 50


def test_replace_leaves_the_goal_where_the_terms_differ():
    step = {"rule": "replace", "term": write_term(term("x")), "by": write_term(term("1 - y"))}
    assert apply(goal_of([term("x < y")]), step) == goals("1 - y < y", "x < y and x != 1 - y")
    with pytest.raises(BadInput, match="expected a number"):
        apply(goal_of([term("x < y")]), step | {"term": write_term(term("x < y"))})


def test_generalize_needs_a_new_variable():
    goal, step = goal_of([term("exp(x) < y")]), {"rule": "generalize", "term": write_term(term("exp(x)"))}
    assert apply(goal, step | {"variable": "u"}) == goals("u < y")
    for taken in "xy":
        with pytest.raises(FalseRecord, match="not new"):
            apply(goal, step | {"variable": taken})
