"""`prove` finds the invariants that a spec lacks, and `check` accepts only those that leave its claim whole."""

import time
from copy import deepcopy

import pytest

import verify
from verify.games.theorems.invariants.added import with_invariants
from verify.games.theorems.invariants.selection import strengthening
from verify.games.theorems.search import Progress
from verify.kernel.theorems.replay import SpecProofs
from verify.system.smt import Solvers
from verify.verbs import prove as proving

BETTOR = {
    "kind": "continuous",
    "sceptic": {
        "state": {"S": 0},
        "move": "capital * S / (n + 1) * (y - p)",
        "update": {"S": "S + y - p"},
        "nonnegative": True,
    },
}
BOUNDS = {"S <= n - 1", "-(n - 1) <= S"}


def bettor(**keys):
    return BETTOR | {"sceptic": deepcopy(BETTOR["sceptic"]) | keys}


def algorithm(state, update, guarantee, **keys):
    keys = {"inputs": ["x"], "require": ["0 <= x <= 1"]} | keys
    return {"kind": "algorithm", "state": state, "update": update, "guarantee": [guarantee], **keys}


def found_for(body):
    deadline = time.monotonic() + 120
    stuck = [f"guarantee: {text}" for text in body["guarantee"]]
    return strengthening(body, stuck, deadline, Solvers(120, deadline))


def test_found_invariants_are_proved_shown_and_checked_against_the_original_spec(tmp_path):
    result = verify.prove(BETTOR, out=tmp_path)
    assert result.verdict == "proved"
    assert {entry["grade"] for entry in result.obligations} == {"kernel"}
    assert set(result.invariants) == BOUNDS
    assert all(f'"{text}"' in result.summary for text in BOUNDS)
    assert "invariant (found)" in (tmp_path / "report.html").read_text()

    checked = verify.check(tmp_path / "certificate.jsonl", BETTOR)
    assert (checked.verdict, checked.claim, checked.invariants) == ("valid", "proved", result.invariants)
    for other in (bettor(move="capital * S * (y - p)"), bettor(invariant=["S <= 1"]), bettor(guarantee=["S <= 1"])):
        assert verify.check(tmp_path / "certificate.jsonl", other).verdict == "invalid"

    pasted = verify.prove(bettor(invariant=result.invariants))
    assert pasted.verdict == "proved"
    assert "invariants" not in pasted.keys


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            algorithm({"a": 0, "b": 0}, {"a": "a + x", "b": "b + 1 - x"}, "a * b <= (n - 1)**2 / 4"),
            {"a + b == n - 1"},
        ),
        (
            algorithm(
                {"m": 0, "M": 0, "Q": 0},
                {"m": "m + (x - m) / n", "M": "M + (x - m)**2 * (n - 1) / n", "Q": "Q + x**2"},
                "M <= Q",
            ),
            {"(n - 1) * m**2 + M == Q"},
        ),
        (
            algorithm({"m": 0, "T": 0}, {"m": "(9 * m + x) / 10", "T": "T + m**2"}, "T <= n"),
            {"0 <= m", "m <= 1"},
        ),
        (
            algorithm(
                {"w": 0, "regret": 0},
                {"w": "w - eta * x", "regret": "regret + x * (w - u)"},
                "regret <= u**2 / (2 * eta) + eta * (n - 1) / 2",
                parameters=["eta", "u"],
                assume=["eta > 0"],
                require=["abs(x) <= 1"],
            ),
            {"2 * eta * regret + w**2 <= eta**2 * (n - 1) + 2 * u * w"},
        ),
    ],
    ids=["linear equality", "cubic equality", "a bound that plays only approach", "potential"],
)
def test_the_kernel_accepts_what_is_found_for_an_algorithm(body, expected):
    found = found_for(body)
    assert set(found.invariants) == expected
    proofs = SpecProofs(with_invariants(body, found.invariants), None)
    for record in found.records:
        proofs.read(record)
    assert proofs.grades().keys() == proofs.obligations.keys() - {"a first round can be played"}


@pytest.mark.parametrize(("kind", "outcomes"), [("randomized", 2), ("continuous", {"range": [0, 1]})])
def test_a_potential_with_the_capital_leaves_a_guarantee_all_its_room(kind, outcomes):
    sceptic = {"state": {"S": 0}, "move": "S * (y - p) / 5", "update": {"S": "S + y - p"}}
    spec = {"kind": kind, "outcomes": outcomes, "sceptic": sceptic | {"guarantee": ["S**2 <= n"]}}
    result = verify.prove(spec)
    assert (result.verdict, result.invariants) == ("proved", ["S**2 + 10 <= (n - 1) + 10 * capital"])


def test_a_bound_that_fails_only_after_the_simulated_rounds_is_not_kept():
    late = algorithm({"a": 0, "b": 0}, {"a": "a + (x if n > 50 else 0)", "b": "b + a"}, "b <= 0")
    assert found_for(late) is None


def test_a_false_claim_is_still_refuted():
    result = verify.prove(bettor(move="capital * S / 6 * (y - p)"))
    assert result.verdict == "refuted"
    assert "invariants" not in result.keys


def test_a_certificate_whose_added_invariant_is_false_says_nothing_of_the_spec(tmp_path):
    assert (
        verify.prove(bettor(invariant=["S <= 1"], nonnegative=False), out=tmp_path, report=False).verdict == "refuted"
    )
    assert verify.check(tmp_path / "certificate.jsonl", bettor(nonnegative=False)).verdict == "invalid"


def test_an_invariant_that_the_search_only_names_proves_nothing(monkeypatch):
    monkeypatch.setattr(proving, "search", lambda *_: [Progress(), Progress(invariants=["S == 0"])])
    assert verify.prove(BETTOR).verdict == "unknown"
