"""Each kind of move, on a claim that needs it. The search for counterexamples plays no part."""

import time

import pytest

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.obligations import holds
from verify.kernel.proof.steps import grade_of_proof
from verify.search.provers.calculus.prover import Calculus
from verify.search.provers.effort import Effort
from verify.search.provers.goals import Search

SCOPE = {name: terms.var(name) for name in "xyz"}


def rules_of_proof(assume, claim):
    hypotheses, wanted = (parse(text, SCOPE, analytic=True) for text in (assume, claim))
    failure = terms.and_(holds(hypotheses), terms.defined(wanted), terms.not_(wanted))
    effort = Effort(time.monotonic() + 60, False, lambda point: None)
    steps = Calculus(effort, Search(effort).by_algebra).prove(goal_of([failure]))
    assert grade_of_proof(failure, steps, None) == "kernel"
    return {step.get("name", step["rule"]) for step in steps}


@pytest.mark.parametrize(
    ("assume", "claim", "needed"),
    [
        ("x > 0", "log(1 + x) > 2*x/(2 + x)", "derivative"),
        ("True", "exp(x) + exp(-x) <= 2*exp(x**2/2)", "log_increasing"),
        ("0 <= x <= 1", "exp(x*y) <= 1 - x + x*exp(y)", "derivative"),
        ("x > 0 and y > 0", "x*z <= x*log(x/y) - x + y*exp(z)", "derivative"),
        ("x > 0", "log(1 + x) <= x/sqrt(1 + x)", "sqrt"),
        ("x > 0", "(x + 1/2)*log(1 + 1/x) > 1", "generalize"),
        ("x > 0", "x*log(x) > -0.3679", "derivative"),
        ("0 <= x <= 3", "exp(x) > 1.84*x**2", "intervals"),
        ("x > 0", "sqrt(2)*sqrt(2)*log(x) <= 2*x - 2", "sqrt"),
        ("x >= 0", "log(1 + x) <= 0.81*sqrt(x)", "intervals"),
        ("x > 0", "sqrt(1 - exp(-x)) >= x/(1 + x)", "log_increasing"),
        ("x > 0 and y > 0 and x + y == 1", "x*log(x) + y*log(y) >= -log(2)", "replace"),
        ("x > 0 and y > 0 and x >= 3*y*log(y)", "x >= y*log(x)", "cases"),
    ],
)
def test_a_true_claim_is_proved(assume, claim, needed):
    assert needed in rules_of_proof(assume, claim)


def test_a_claim_that_is_false_between_the_sample_points_is_not_proved():
    with pytest.raises(Undecided):
        rules_of_proof("x > 0", "x*log(x) > -0.36787944117144")
