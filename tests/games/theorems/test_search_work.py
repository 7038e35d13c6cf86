"""Everyday specs must not reach the slow searches. These tests count calls, not seconds."""

import random

import pytest
from games.theorems.in_process import claims_in_this_process
from support import SPECS, game, lemma

from verify.games.approach.deciding import ReplySearch
from verify.games.theorems import search, targets
from verify.games.theorems.campaign import Campaign
from verify.games.theorems.refuting_plays import RefutingPlays
from verify.games.theorems.spec import proof_body
from verify.kernel.approach.games import read_vector_game
from verify.kernel.approach.obligations import APPROACHABLE, approach_obligations
from verify.kernel.proof.steps import grade_of_proof
from verify.runs.specs import load_spec
from verify.search import lp
from verify.search.provers.portfolio import Question


def calls_of(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: (calls.append(args), function(*args))[1])
    return calls


def gradient_descent(steepest, bound):
    return {
        "kind": "algorithm",
        "parameters": ["eta", "u"],
        "assume": ["eta > 0"],
        "inputs": ["g"],
        "require": [f"-{steepest} <= g <= {steepest}"],
        "state": {"x": 0, "regret": 0},
        "update": {"x": "x - eta * g", "regret": "regret + g * (x - u)"},
        "invariant": [f"2 * eta * regret + (x - u)**2 <= u**2 + eta**2 * {bound} * (n - 1)"],
        "guarantee": [f"2 * eta * regret <= u**2 + eta**2 * {bound} * (n - 1)"],
    }


def test_an_invariant_that_nearly_repeats_itself_needs_only_the_quick_methods(monkeypatch):
    slow = calls_of(monkeypatch, Question, "thoroughly"), calls_of(monkeypatch, RefutingPlays, "quickly")
    assert claims_in_this_process(gradient_descent(95, 95**2))["verdict"] == "proved"
    assert slow == ([], [])


def test_an_invariant_that_falls_a_little_short_is_still_refuted():
    assert claims_in_this_process(gradient_descent(95, 95**2 - 1))["verdict"] == "refuted"


def test_a_hypothesis_that_cancels_a_strict_claim_exactly_is_no_proof_of_it():
    spec = lemma("a b", ["a * b + a**3 + b**3 >= 1", "a > 0"], "2 * a * b + 2 * a**3 + 2 * b**3 > 2")
    assert claims_in_this_process(spec)["verdict"] == "refuted"
    for name in ("tallies.jensen", "tallies.odds"):  # their searches meet such goals on the way
        assert claims_in_this_process(SPECS / "theorems" / f"{name}.toml")["verdict"] == "proved"


def test_a_point_for_tight_hypotheses_is_sought_before_a_proof_that_there_is_none(monkeypatch):
    attempts = calls_of(monkeypatch, Campaign, "_proof")
    assert claims_in_this_process(SPECS / "theorems" / "experts.upper.mixture.toml", 600)["verdict"] == "proved"
    assert attempts and not any(obligation.is_existence for _, obligation, *_ in attempts)


def test_a_refuted_algorithm_gets_no_long_search_for_an_undefined_formula(monkeypatch):
    spec = {
        "kind": "algorithm",
        "inputs": ["g"],
        "require": ["0 <= g <= 1"],
        "state": {"x": 1, "total": 0},
        "update": {"x": "x + g", "total": "total + 1 / x"},
        "invariant": ["x == 1"],
    }
    long_searches = calls_of(monkeypatch, RefutingPlays, "thoroughly")
    assert claims_in_this_process(spec)["verdict"] == "refuted"
    assert long_searches == []


def test_a_missing_invariant_is_sought_before_long_plays(monkeypatch):
    spec = game(
        "(4 * total + 2 - 4 * p) * (y - p)",
        state={"total": 0},
        update={"total": "total + y - p"},
        guarantee=["2 * total**2 <= epsilon + (n - 1) / 2"],
    )
    monkeypatch.setattr(Campaign, "_quick_seconds", lambda *_: 0)  # so only the thorough pass can get stuck
    long_searches = calls_of(monkeypatch, RefutingPlays, "thoroughly")
    assert any(news.invariants for news in search._searching(proof_body(load_spec(spec)), 600))
    assert long_searches == []


def regret_game(chance, kind, ours, theirs, largest):
    loss = [[chance.randint(-largest, largest) for _ in range(theirs)] for _ in range(ours)]
    return {"kind": "regret", "epsilon": "0", "regret": kind, "loss": loss}


def steps_to_approachable(statement):
    """How many the kernel accepted."""
    [obligation] = [x for x in approach_obligations(statement) if x.name == APPROACHABLE]
    steps = targets.decide_target(statement, obligation, deadline=0)["steps"]
    assert grade_of_proof(obligation.contradiction([]), steps, None) == "kernel"
    return len(steps)


@pytest.mark.parametrize(("kind", "actions"), [("external", 12), ("swap", 7)])
def test_no_regret_takes_a_few_steps_for_each_action(kind, actions, monkeypatch):
    programs = calls_of(monkeypatch, lp, "solve")
    assert steps_to_approachable(regret_game(random.Random(1), kind, actions, actions, 9)) <= 7 * actions
    assert programs == []


def test_no_regret_is_proved_with_equal_rows_and_rows_of_zeros():
    chance = random.Random(2)
    shapes = [(ours, theirs) for ours in range(1, 5) for theirs in (1, 1, 2)]
    games = [regret_game(chance, kind, *shape, 1) for kind in ("external", "swap") for shape in shapes]
    assert max(map(steps_to_approachable, games)) <= 7 * 4


def test_a_cell_without_replies_needs_no_exact_pivoting(monkeypatch):
    search = ReplySearch(read_vector_game(regret_game(random.Random(3), "swap", 5, 5, 9)).excess(), float("inf"))
    pivotings = calls_of(monkeypatch, lp, "solve_by_pivoting")
    assert search._replies([[int(i == j) for j in range(5)] for i in range(5)]) is None
    assert pivotings == []
