"""The rules axiom, derivative and rewrite. Each step's children are premises of the section that it is proved in."""

import pytest

from verify.coq.errors import Unsupported
from verify.coq.notation import Unknowns, printed
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.steps import axioms, derivative, rewrite
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_term, parse
from verify.kernel.proof.axioms import AXIOMS
from verify.kernel.proof.steps import apply
from verify.kernel.proof.term_records import write_term

SCRIPTS = {"axiom": axioms.script, "derivative": derivative.script, "rewrite": rewrite.script}


def formula(text):
    return as_term(parse(text, {name: terms.var(name) for name in "abxyz"}, analytic=True))


def written(text):
    return write_term(formula(text))


def axiom_step(name, *arguments):
    return {"rule": "axiom", "name": name, "arguments": list(map(written, arguments))}


def derivative_step(anchor, strict=False):
    return {"rule": "derivative", "fact": 1, "variable": "x", "anchor": written(anchor), "strict_slope": strict}


def rewrite_step(positive, factor, to):
    listed = list(map(written, positive))
    return {"rule": "rewrite", "fact": 1, "positive": listed, "factor": written(factor), "to": written(to)}


def replayed(cases):
    """Each case is a fact, a step, and perhaps another step whose children the first is given."""
    proofs = ProofFile()
    proofs.commands.append("Section Children.")
    for number, (fact, step, *other) in enumerate(cases, 5):
        # A goal that is stated twice is proved once, so no two cases may have the same.
        goal, children = (formula(f"y < x + {number}"), formula(fact)), []
        for facts in apply(goal, other[0] if other else step):
            unknowns = "".join(f"forall {name} : {kind}, " for name, kind in Unknowns(facts).binders().items())
            children.append(Refuted(f"child{len(proofs.commands)}", facts))
            statement = " -> ".join([*map(printed, facts), "False"])
            proofs.commands.append(f"Hypothesis {children[-1].name} : {unknowns}{statement}.")
        proofs.refuted(goal, SCRIPTS[step["rule"]](proofs, goal, step, children))
    proofs.commands.append("End Children.")
    return proofs


def arity(name):
    return 3 if name == "whole" else 2 if "b" in AXIOMS[name].replace("abs", "") else 1


def test_every_axiom_on_terms_and_on_constants(coq):
    choices = [("b", "a", "z"), ("x + 1", "max(x, y)", "-1"), ("0", "0", "0"), ("-7/3", "2", "x"), ("1/x", "1", "1/3")]
    cases = [("x < 1", axiom_step(name, *choice[: arity(name)])) for name in AXIOMS for choice in choices]
    assert coq.errors_in(replayed(cases)) is None


def test_derivatives(coq):
    facts = [
        "exp(x) < 1 + x",
        "not log(1 + x*x) <= x*y",
        "sqrt(x)*sqrt(1 + x) <= x/(2 + x) + abs(y)/x",
        "not x*exp(x)*exp(x) < 2/y + x/y",
        "x/(y - y) + x/0 + log(x) < 0",
        "y < 3",
        "2 <= 3*x",
    ]
    steps = [derivative_step("0"), derivative_step("z + 1"), derivative_step("1/2", True), derivative_step("x", True)]
    assert coq.errors_in(replayed([(fact, step) for fact in facts for step in steps])) is None


IDENTITIES = [
    ("1/x < 1/(x + 1)", rewrite_step(["x", "x + 1"], "1/(x*(x + 1))", "1")),
    ("(x*x - 1)/(1 - x) <= y", rewrite_step(["1 - x"], "2", "-(x + 1 + y)/2")),
    ("exp(x + y) == exp(y + x)", rewrite_step([], "1", "0")),
    ("not exp(2*x - y) == z", rewrite_step(["exp(x)", "exp(y)"], "1/exp(y)", "z*exp(y) - exp(x)**2")),
    ("not log(12*x*x/(5*y)) <= 0", rewrite_step(["x", "y"], "1", "log(5*y) - 2*log(2*x) - log(3)")),
    ("not exp(3*log(x) - log(2)) < y", rewrite_step(["x"], "1", "y - x**3/2")),
    ("log(sqrt(x)*exp(y)) < 0", rewrite_step(["x", "sqrt(x)"], "1/2", "log(x) + 2*y")),
    ("sqrt(x - x) + sqrt(x/x) + exp(y - y) + log(x/x) < floor(y)", rewrite_step(["x"], "1", "2 - floor(y)")),
    ("exp((x + y)/x) < sqrt(y + x)", rewrite_step(["x", "x"], "exp(1)", "exp(y/x) - sqrt(x + y)*exp(-1)")),
    ("log(1 - x) < 0/z", rewrite_step(["2 - 2*x", "z"], "1", "log(2 - 2*x) - log(2)")),
]


def test_identities(coq):
    assert coq.errors_in(replayed(IDENTITIES)) is None


def test_a_false_identity_is_refused():
    with pytest.raises(Unsupported, match="different normal forms"):
        replayed([("2*x < 0", rewrite_step([], "3", "x"), rewrite_step([], "2", "x"))])


@pytest.mark.parametrize(
    ("case", "old", "new"),
    [
        (("x < 1", axiom_step("min", "x", "y")), "schema_min", "schema_max"),
        (("exp(x) < 1 + x", derivative_step("0")), "(fact1 : ((exp v_x) <", "(fact1 : ((exp v_x) <="),
        (("exp(x) < 1 + x", derivative_step("0")), "slope_exp", "slope_log"),
        (("x/y < 0", rewrite_step(["y"], "1/y", "x")), "(Atom 2))", "(Atom 1))"),
        (("2*x < 0", rewrite_step([], "2", "x")), "(fact1 : ((2 *", "(fact1 : (((-2) *"),
    ],
)
def test_an_altered_step_is_rejected(coq, case, old, new):
    proofs = replayed([case])
    assert old in proofs.commands[-2]
    proofs.commands[-2] = proofs.commands[-2].replace(old, new)
    assert coq.errors_in(proofs)
