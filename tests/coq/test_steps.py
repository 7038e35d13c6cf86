import sys

import pytest
from coq.random_formulas import INDICES, Formulas, N, X, Y

from verify.coq.errors import Unsupported
from verify.coq.folding import Folding
from verify.coq.notation import Unknowns, printed
from verify.coq.proof_file import ProofFile, Refuted, hypothesis
from verify.coq.steps import SCRIPTS, refutation
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ONE, ZERO, and_, le, lt, not_, or_
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.steps import RULES, apply, grade_of_proof
from verify.kernel.proof.term_records import write_term

OF_LOGIC_AND_SUMS = "cases or replace generalize instance exception add_up sum_axiom abstract"
NEW = sums.index("N", 7)
POSITIONS = [*INDICES, NEW, sums.index("N", sums.FIRST), sums.index("N", sums.LAST)]
ENTRY = sums.entry("a", [NEW])
SMT = {"rule": "smt"}


def assumed(proofs, facts):
    """A lemma for a goal that is left open."""
    parameters = "".join(f" ({name} : {kind})" for name, kind in Unknowns(facts).binders().items())
    name, refutes = f"open{len(proofs.commands)}", " -> ".join([*map(printed, facts), "False"])
    proofs.commands.append(f"Axiom {name} : forall (_ : unit){parameters}, {refutes}.")
    return Refuted(f"{name} tt", facts)


def replay(proofs, goal, step, left):
    script = SCRIPTS[step["rule"]](proofs, goal, step, [assumed(proofs, facts) for facts in left])
    stated = {hypothesis(position): printed(fact) for position, fact in enumerate(goal)}
    # A goal that is stated twice is proved once, so an unused binder tells the cases apart.
    proofs.lemma("False", script, {f"case{len(proofs.commands)}": "unit"} | Unknowns(goal).binders() | stated)


def random_step(rule, goal, formulas):
    pick = formulas.random.choice
    nodes = terms.walk([*goal, lt(X, Y), formulas.condition(1).term])

    def number():
        return write_term(pick([x for x in nodes if not x.is_condition]))

    def axiom():
        i, j = formulas.random.sample(INDICES, 2)
        body = formulas.number(2).term
        name, *arguments = pick(
            [
                (pick(["size", "whole_size"]), pick([N, sums.size("M")])),
                ("index", pick(POSITIONS)),
                ("single_term", sums.bind("sum", i, body), pick(POSITIONS)),
                ("swap", sums.bind("sum", i, sums.bind("sum", pick([j, sums.index("M", 0)]), body))),
                ("maximum", sums.bind("max", i, body)),
            ]
        )
        return {"name": name, "arguments": list(map(write_term, arguments))}

    fact = formulas.random.randrange(len(goal))
    keys = {
        "cases": {"condition": write_term(pick([x for x in nodes if x.is_condition]))},
        "or": {"fact": fact},
        "replace": {"term": number(), "by": number()},
        "generalize": {"term": number(), "variable": "new one"},
        "instance": {"fact": fact, "index": write_term(pick(POSITIONS))},
        "exception": {"fact": fact, "index": write_term(pick(POSITIONS))},
        "add_up": {
            "index": write_term(NEW),
            "constant": number(),
            "multiples": [[number(), pick([number(), write_term(ENTRY)])] for _ in range(pick([0, 1, 3]))],
            "relation": pick([">=", ">", "=="]),
        },
        "sum_axiom": axiom(),
        "abstract": {"facts": [fact, 0]},
    }
    return {"rule": rule, **keys[rule]}


def replay_random_steps(proofs, rule, seed, count):
    formulas = Formulas(Folding(ProofFile()), seed, is_scalar=rule in ("replace", "generalize"))
    while count:
        goal = goal_of([formulas.condition(2).term, not_(formulas.condition(2).term), lt(X, Y)])
        step = random_step(rule, goal, formulas)
        try:
            left = apply(goal, step)
        except (BadInput, FalseRecord):
            continue
        replay(proofs, goal, step, left)
        count -= 1


def test_every_rule_of_the_kernel_is_replayed():
    assert {*SCRIPTS, "drop"} == set(RULES)


def test_each_rule_follows_from_the_goals_that_it_leaves(coq):
    proofs = ProofFile()
    for rule in OF_LOGIC_AND_SUMS.split():
        replay_random_steps(proofs, rule, seed=1, count=25 if rule == "sum_axiom" else 8)
    assert coq.errors_in(proofs) is None


ADD_UP = {"rule": "add_up", "index": write_term(NEW), "constant": write_term(ZERO), "relation": ">="}


@pytest.mark.parametrize(
    ("step", "stated", "forged"),
    [
        ({"rule": "cases", "condition": write_term(lt(X, Y))}, "classic (v_x < v_y)", "classic (v_x <= v_y)"),
        ({"rule": "replace", "term": write_term(X), "by": write_term(Y)}, "Req_dec v_x v_y", "Req_dec v_x 1"),
        ({"rule": "generalize", "term": write_term(X), "variable": "z"}, ":= v_x", ":= v_y"),
        (ADD_UP | {"multiples": [[write_term(X), write_term(ENTRY)]]}, "add_up_nonnegative", "add_up_positive"),
        (ADD_UP | {"multiples": [[write_term(X), write_term(ENTRY)]]}, "sum_add_multiple v_x", "sum_add_multiple 2"),
    ],
)
def test_an_altered_step_is_rejected(coq, step, stated, forged):
    proofs, goal = ProofFile(), (lt(ZERO, X), lt(ONE, Y))
    script = SCRIPTS[step["rule"]](proofs, goal, step, [assumed(proofs, facts) for facts in apply(goal, step)])
    proofs.refuted(goal, script.replace(stated, forged))
    assert "has type" in " ".join(coq.errors_in(proofs).split())


def test_whole_proofs_are_replayed(coq):
    positive = sums.bind("all", NEW, lt(ZERO, ENTRY))
    bounds = [le(terms.const(k), X) for k in range(3)]
    first = {"rule": "instance", "fact": 0, "index": write_term(NEW)}
    examples = {
        terms.FALSE: [],
        not_(or_(lt(X, Y), not_(lt(X, Y)))): [],
        and_(positive, or_(not_(lt(ZERO, ENTRY)), not_(positive))): [{"rule": "or", "fact": 1}, first],
        and_(or_(lt(X, Y), lt(Y, X)), not_(lt(X, Y)), not_(lt(Y, X))): [
            *[{"rule": "cases", "condition": write_term(terms.TRUE)}] * sys.getrecursionlimit(),
            {"rule": "or", "fact": 0},
        ],
        and_(*bounds, lt(X, Y), or_(lt(Y, X), terms.eq(Y, X))): [{"rule": "drop", "fact": 0}] * 3 + [SMT],
    }
    proofs = ProofFile()
    for condition, steps in examples.items():
        assert grade_of_proof(condition, steps, lambda _: "unsat")
        assert refutation(proofs, condition, steps).facts[0] is condition
    assert coq.errors_in(proofs) is None


def test_a_solver_is_not_believed(coq):
    proofs = ProofFile()
    with pytest.raises(Unsupported, match="solver's word"):
        refutation(proofs, lt(terms.mul(X, X), ZERO), [SMT])
    refutation(proofs, lt(X, ZERO), [SMT])
    assert "Cannot find witness" in coq.errors_in(proofs)
