"""The rules for sums of any length, against forged steps and against their meaning at small sizes."""

import itertools
import random
from collections import Counter

import pytest
from gmpy2 import mpq

from verify.kernel.errors import BadInput
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import declared
from verify.kernel.formulas.parser import as_term, parse
from verify.kernel.proof import steps
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.sum_rules import AXIOMS, stand_ins
from verify.kernel.proof.term_records import read_any_term, write_term
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.kernel.theorems.replay import SpecProofs

SCOPE = {"N": sums.size("N"), "M": sums.size("M")}
SCOPE |= dict(declared(text, SCOPE) for text in ["c", "x[N]", "y[N]", "z[M]", "B[N][N]"])
INDICES = {"i": sums.index("N", 0), "j": sums.index("N", 1), "m": sums.index("M", 0)}
SCOPE |= INDICES | {"first": sums.index("N", sums.FIRST), "last": sums.index("N", sums.LAST)}


def term(text):
    return as_term(parse(text, SCOPE, analytic=True))


def record(text):
    return write_term(term(text))


def goal(*facts):
    return goal_of(map(term, facts))


def at_index(rule, index, fact=0):
    return {"rule": rule, "fact": fact, "index": record(index)}


def add_up(index, constant, *multiples, relation=">="):
    pairs = [list(map(record, pair)) for pair in multiples]
    return {
        "rule": "add_up",
        "index": record(index),
        "constant": record(constant),
        "multiples": pairs,
        "relation": relation,
    }


def axiom(name, *arguments):
    return {"rule": "sum_axiom", "name": name, "arguments": list(map(record, arguments))}


EVERY, SOME = "all(v > 0 for v in x)", "any(v > 0 for v in x)"


@pytest.mark.parametrize(
    ("facts", "step", "left"),
    [
        ([EVERY], at_index("instance", "last"), [[EVERY, "x[-1] > 0"]]),
        ([SOME, "y[i] > 0"], at_index("exception", "j"), [["y[i] > 0", "x[j] > 0"]]),
        ([], add_up("i", "c", ("2", "x[i]")), [["c * N + 2 * sum(x) >= 0"], ["not c + 2 * x[i] >= 0"]]),
        ([], axiom("size", "N"), [["N >= 1"]]),
        (
            [],
            axiom("swap", "sum(sum(row) for row in B)"),
            [["sum(sum(r) for r in B) == sum(r[k] for k in range(N) for r in B)"]],
        ),
    ],
)
def test_a_step_leaves_these_goals(facts, step, left):
    assert steps.apply(goal(*facts), step) == [goal(*facts) for facts in left]


def test_an_instance_is_not_captured_by_an_inner_sum():
    every = goal("all(sum(row) > 0 for row in B)")
    for name in "ij":
        assert steps.apply(every, at_index("instance", name))[0][-1] is term(f"sum(B[{name}]) > 0")


@pytest.mark.parametrize(
    ("facts", "step", "message"),
    [
        ([SOME], at_index("instance", "i"), "not about every index"),
        ([f"{EVERY} or c > 0"], at_index("instance", "i"), "not about every index"),
        ([EVERY], at_index("instance", "m"), "another size"),
        ([EVERY], at_index("instance", "N"), "expected an index"),
        ([EVERY], at_index("instance", "i + 1"), "expected an index"),
        ([EVERY], at_index("exception", "i"), "does not deny"),
        (["not c > 0"], at_index("exception", "i"), "does not deny"),
        ([SOME], at_index("exception", "m"), "another size"),
        ([SOME], at_index("exception", "first"), "not new"),
        ([SOME], at_index("exception", "last"), "not new"),
        ([SOME, "x[i] < 0"], at_index("exception", "i"), "not new"),
        ([SOME, "i < 1"], at_index("exception", "i"), "not new"),
        ([SOME, "sum(B[i]) < 0"], at_index("exception", "i"), "not new"),
        (["any(v > x[i] for v in x)"], at_index("exception", "i"), "not new"),
        (["x[i] > 0"], add_up("i", "0", ("1", "x[i]")), "not new"),
        (["max(B[i]) > 0"], add_up("i", "0", ("1", "x[i]")), "not new"),
        ([], add_up("i", "x[i]", ("-1", "x[i]")), "not new"),
        ([], add_up("i", "0", ("x[i]", "x[i]")), "not new"),
        ([], add_up("i", "0", ("sum(B[i])", "x[i]")), "not new"),
        ([], add_up("first", "0", ("1", "x[0]")), "not new"),
        ([], add_up("i", "0", ("1", "x[i]"), relation="!="), "!="),
        ([], add_up("i", "0", ("1", "x[i] > 0")), "found a condition"),
        ([], axiom("size", "c"), "wrong arguments"),
        ([], axiom("size", "i"), "wrong arguments"),
        ([], axiom("whole_size", "sum(x)"), "wrong arguments"),
        ([], axiom("index", "N"), "wrong arguments"),
        ([], axiom("maximum", "sum(x)"), "wrong arguments"),
        ([], axiom("single_term", "max(x)", "i"), "wrong arguments"),
        ([], axiom("single_term", "sum(x)", "m"), "another size"),
        ([], axiom("swap", "sum(x)"), "not a sum of sums"),
        ([], axiom("swap", "sum(max(row) for row in B)"), "not a sum of sums"),
        ([], axiom("swap", "max(sum(row) for row in B)"), "wrong arguments"),
        ([], axiom("induction", "N"), "none called"),
        ([EVERY], {"rule": "abstract", "facts": [1]}, "1"),
        (["sum(c for v in x) > c"], {"rule": "generalize", "term": record("c"), "variable": "t"}, "any length"),
        (["sum(c for v in x) > c"], {"rule": "replace", "term": record("c"), "by": record("1")}, "any length"),
        (["c > 0"], {"rule": "replace", "term": record("c"), "by": record("sum(x)")}, "any length"),
        (["c > 0"], {"rule": "axiom", "name": "exp", "arguments": [record("x[i]")]}, "any length"),
        (["0 < x[i] < 1"], {"rule": "intervals", "subdivision": [0]}, "any length"),
        (
            ["sum(c for v in x) < 0"],
            {"rule": "derivative", "fact": 0, "variable": "c", "anchor": record("0"), "strict_slope": False},
            "any length",
        ),
    ],
)
def test_a_forged_step_is_refused(facts, step, message):
    with pytest.raises(BadInput, match=message):
        steps.apply(goal(*facts), step)


def test_a_solver_is_not_asked_about_sums():
    with pytest.raises(BadInput, match="any length"):
        steps.grade_of_proof(term("sum(x) > 0"), [{"rule": "smt"}], lambda _: "unsat")


def test_a_stand_in_is_a_new_variable():
    with pytest.raises(BadInput, match="not new"):
        steps.apply((terms.lt(terms.var("sum#0"), term("sum(x)")),), {"rule": "abstract", "facts": [0]})


def test_a_case_about_one_index_does_not_reach_inside_a_sum():
    facts = goal("sum(1 if v > 0 else 0 for v in x) > 0")
    assert [left[0] for left in steps.apply(facts, {"rule": "cases", "condition": record("x[i] > 0")})] == [
        facts[0]
    ] * 2


@pytest.mark.parametrize(
    "nodes",
    [
        [["index", "N", sums.MAX_INDEX_NUMBER + 1]],
        [["index", "N", -3]],
        [["entry", "x"]],
        [["const", "0"], ["entry", "x", 0]],
        [["index", "N", sums.FIRST], ["entry", "x", 0], ["sum", 0, 1]],
        [["var", "c"], ["sum", 0, 0]],
        [["index", "N", 0], ["all", 0, 0]],
        [["index", "N", 0], ["true"], ["max", 0, 1]],
        [["index", "N", 0], *(["sum", 0, k] for k in range(5_000))],
    ],
)
def test_a_malformed_term_is_refused(nodes):
    with pytest.raises(BadInput):
        read_any_term(nodes)


class Model:
    """Sizes and random entries. It evaluates terms by their definitions, without the kernel's substitution."""

    def __init__(self, chance):
        self.chance, self.sizes, self.values = chance, {name: chance.randint(1, 3) for name in "NM"}, {}

    def value(self, root, at):
        if root.op in ("var", "entry"):
            key = (root.value.name, *(self.value(i, at) for i in root.value.indices)) if root.op == "entry" else root
            return self.values.setdefault(key, mpq(self.chance.randint(-2, 2)))
        if root.op == "size":
            return self.sizes[root.value]
        if root.op == "index":
            return {sums.FIRST: 0, sums.LAST: self.sizes[root.value.size] - 1}.get(root.value.number, at.get(root))
        if root.op in terms.BINDERS:
            index, body = sums.parts(root)
            items = [self.value(body, at | {index: k}) for k in range(self.sizes[index.value.size])]
            return {"sum": sum, "max": max, "all": all}[root.op](items)
        plain = terms.rebuild(root, [self.constant(arg, at) for arg in root.args])
        return plain.value if plain.op == "const" else plain is terms.TRUE

    def constant(self, root, at):
        value = self.value(root, at)
        return (terms.TRUE if value else terms.FALSE) if root.is_condition else terms.const(value)

    def places_that_meet(self, facts):
        choices = itertools.product(*(range(self.sizes[index.value.size]) for index in INDICES.values()))
        places = (dict(zip(INDICES.values(), choice, strict=True)) for choice in choices)
        return (at for at in places if all(self.value(fact, at) for fact in facts))


def random_number(chance, names="ij"):
    a, b = (chance.choice([*names, *names, "first", "last"]) for _ in range(2))
    sums_of = [f"sum(B[{a}])", f"max(v * x[{a}] for v in y)", f"sum(row[{a}] for row in B)", "sum(x)"]
    return chance.choice([f"x[{a}]", f"y[{a}] * {b}", f"B[{a}][{b}]", "z[m]", "c", "N", "1", *sums_of])


def random_fact(chance):
    inside = f"{random_number(chance, 'ik')} <= {random_number(chance, 'k')} for k in range(N)"
    return chance.choice([f"all({inside})", f"any({inside})", f"{random_number(chance)} < {random_number(chance)}"])


def random_step(chance):
    index, body = chance.choice(["i", "j", "j", "m", "first", "last"]), random_number(chance, "ikk")
    multiples = [(random_number(chance, "i"), random_number(chance)) for _ in range(chance.randint(1, 2))]
    axioms = [
        axiom("size", "M"),
        axiom("whole_size", "N"),
        axiom("index", index),
        axiom("single_term", f"sum({body} for k in range(N))", index),
        axiom("swap", f"sum({random_number(chance, 'ikh')} for k in range(N) for h in range(N))"),
        axiom("maximum", f"max({body} for k in range(N))"),
    ]
    adding = add_up(index, random_number(chance, "i"), *multiples, relation=chance.choice([">=", ">", "=="]))
    return chance.choice([at_index("instance", index), at_index("exception", index), adding, chance.choice(axioms)])


def test_what_meets_a_goal_meets_one_of_the_goals_that_a_rule_leaves():
    chance, tried = random.Random(0), Counter()
    for _ in range(1_000):
        facts, step = goal(random_fact(chance), random_fact(chance)), random_step(chance)
        try:
            left = steps.apply(facts, step)
        except BadInput:
            continue
        for model in (Model(chance) for _ in range(3)):
            if any(model.places_that_meet(facts)):
                assert any(any(model.places_that_meet(facts)) for facts in left), step
                tried[step.get("name", step["rule"])] += 1
    assert min(tried[name] for name in ["instance", "exception", "add_up", *AXIOMS]) >= 10


def test_what_meets_a_goal_meets_its_abstraction():
    chance, tried = random.Random(1), 0
    for _ in range(200):
        facts, model = goal(random_fact(chance), random_fact(chance)), Model(chance)
        [left] = steps.apply(facts, {"rule": "abstract", "facts": list(range(len(facts)))})
        for at in itertools.islice(model.places_that_meet(facts), 2):
            point = {terms.variables([new])[0]: mpq(int(model.value(old, at))) for old, new in stand_ins(facts).items()}
            assert all(evaluator(left)(point | {SCOPE["c"]: model.value(SCOPE["c"], at)}))
            tried += 1
    assert tried > 50


def lemma(claim, variables=("x[N]",), sizes="N", **keys):
    return {"kind": "lemma", "sizes": dict.fromkeys(sizes, "any"), "variables": list(variables), "claim": claim, **keys}


def verdict_with(witness):
    proofs = SpecProofs(lemma("sum(x) <= 2", assume=["all(v <= 1 for v in x)"]), None)
    proofs.read({"obligation": "claim", "witness": witness})
    return proofs.claims()["verdict"]


ONES = {f"x[{k}]": "1" for k in range(3)}


def test_a_witness_picks_a_size():
    assert verdict_with({"sizes": {"N": 3}, "point": ONES}) == "refuted"


@pytest.mark.parametrize("sizes", [{"N": 2}, {"N": 0}, {"N": -3}, {"N": "3"}, {"N": 10**6}, {}, {"N": 3, "M": 3}, None])
def test_a_witness_with_other_sizes_is_refused(sizes):
    with pytest.raises(BadInput):
        verdict_with({"sizes": sizes, "point": ONES | {"N": "3"}})


USED = lemma("sum(x) * M <= z[-1] * N + max(z)", ["x[N]", "z[M]"], "NM")


def premise(formulas):
    body = lemma("1 > 0", ["c", "x[N]", "y[N]", "z[M]"], "NM", using=[{"lemma": USED, "with": formulas}])
    [found] = lemma_obligations(body)[-1].premises.values()
    return found


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        ({"N": "M", "M": "N", "x": "z", "z": "x"}, "sum(z) * N <= x[-1] * M + max(x)"),
        ({"M": "N", "z": "y"}, "sum(x) * N <= y[-1] * N + max(y)"),
        ({"M": 2, "z": "[c, x[0]]"}, "sum(x) * 2 <= x[0] * N + max(c, x[0])"),
        ({"x": "[v * sum(x) for v in y]"}, "sum(v * sum(x) for v in y) * M <= z[-1] * N + max(z)"),
    ],
)
def test_a_lemma_is_used_at_other_sizes(formulas, expected):
    assert premise(formulas) is term(expected)


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        ({"N": 0, "x": "[]"}, "at least 1"),
        ({"N": "N + 1"}, "not a whole constant"),
        ({"N": "c"}, "not a whole constant"),
        ({"x": "z"}, "a list of length N"),
        ({"x": "[1, 2]"}, "a list of length N"),
        ({"N": 2}, "found one of any length"),
        ({"N": 2, "x": "[1, 2, 3]"}, "expected 2 entries"),
    ],
)
def test_a_use_at_sizes_that_do_not_fit_is_refused(formulas, message):
    with pytest.raises(BadInput, match=message):
        premise(formulas)


def test_a_lemma_stated_at_one_size_must_be_proved_at_every_size_to_be_used_there():
    at_one = lemma("sum(x) == x[0]") | {"sizes": {"N": [1]}}
    proofs = SpecProofs(lemma("sum(x) == x[0]", using=[{"lemma": at_one}]), None)
    witness = {"sizes": {"N": 2}, "point": {"x[0]": "0", "x[1]": "1"}}
    proofs.read({"obligation": "using 1 (lemma): claim", "witness": witness})
    assert proofs.claims()["verdict"] == "refuted"
