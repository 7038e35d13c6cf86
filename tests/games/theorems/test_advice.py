"""What is said of an obligation that the search left undecided."""

import pytest

from verify.games.theorems.checked_proofs import Claim, checked_proof
from verify.games.theorems.search import Progress
from verify.games.theorems.spec import proof_body
from verify.games.theorems.wording import summary
from verify.results.page import render
from verify.results.result import Result
from verify.results.section import Section
from verify.runs.specs import load_spec


def undecided(claim, *assume, variables=("x",)):
    """The theorem after a search that found nothing."""
    spec = load_spec({"kind": "lemma", "variables": list(variables), "assume": list(assume), "claim": claim})
    proof = checked_proof(Claim(spec, proof_body(spec)), [Progress()], 1)
    proof.add_advice()
    return proof.theorem


def claim_of(theorem):
    return next(entry for entry in theorem.obligations if entry["name"] == "claim")


def test_what_is_left_and_where_it_is_tight():
    entry = claim_of(undecided("log(x) <= x/2 - 1 + log(2)", "x > 0"))
    assert entry["goal"] == {"assume": ["x > 0"], "claim": "log(x) <= x/2 + log(2) - 1"}
    assert entry["tightest"]["point"]["x"] == pytest.approx(2, abs=1e-3)
    assert entry["advice"].startswith("It is tight near x = 2. Give a bound")


@pytest.mark.parametrize(
    ("claim", "assume", "advice"),
    [
        ("exp(x) >= exp(y)*(1 + x - y)", ["-1 <= x <= 1", "-1 <= y <= 1"], "along a curve"),
        ("exp(x) >= x + y", ["0 <= y <= 1/2"], "least margin found is 0.5, at y = 0.5, x = 0. Bound x on both sides"),
        ("exp(x) >= x + y", ["0 <= y <= 1/2", "0 <= x <= 1"], "longer --timeout"),
        ("exp(x) >= x + y", ["0 <= y <= 2", "0 <= x <= 1"], "It may be false"),
        ("log(1 + x) <= x + y**2", ["x > -1"], "The shipped lemma"),
    ],
)
def test_advice_fits_the_case(claim, assume, advice):
    assert advice in claim_of(undecided(claim, *assume, variables="xy"))["advice"]


def test_the_other_obligations_get_their_own_advice():
    possible, defined, _ = undecided("log(x) <= x", "x > 0").obligations
    assert "meets the hypotheses" in possible["advice"]
    assert "may be undefined" in defined["advice"]


def test_the_summary_and_the_report_say_it():
    theorem = undecided("exp(x) >= 1 + x")
    for entry in theorem.obligations[:-1]:
        entry["verdict"] = "proved"
    assert "Left to prove: 1 + x <= exp(x). It is tight near x = 0." in summary(theorem)
    page = undecided("exp(x) >= 1 + x")
    result = Result("unknown", "")
    result.section = Section(theorems=[page])
    assert "It is tight near x = 0." in render([result])
