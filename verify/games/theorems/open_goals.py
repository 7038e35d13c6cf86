"""What is left to prove of an undecided spec, as formulas."""

from collections.abc import Mapping
from typing import Any

from verify.games.theorems.counterexamples import OWN_CLAIM
from verify.games.theorems.writing.notation import Notation
from verify.kernel.formulas import terms
from verify.kernel.proof.goals import goal_of
from verify.kernel.proof.obligations import Obligation

_MOST_EXPLAINED = 3
_MOST_HYPOTHESES = 40


def open_entries(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first few undecided obligations. An induction that is stuck comes first, since others may rest on it."""
    undecided = [entry for entry in entries if entry["verdict"] == "unknown"]
    return sorted(undecided, key=lambda entry: "state" not in entry)[:_MOST_EXPLAINED]


def left_to_prove(obligation: Obligation, body: Mapping[str, Any]) -> dict[str, Any]:
    """The key `goal`, unless it is too long to read, or what is missing is a point and not a proof."""
    goal = goal_of([obligation.failure])
    if obligation.is_existence or not goal:
        return {}
    notation = Notation(goal)
    if len(goal) <= _MOST_HYPOTHESES:
        assume, claim = notation.formulas(goal[:-1]), notation.formula(terms.not_(goal[-1]))
        if claim and all(assume):
            return {"goal": {"assume": assume, "claim": claim}}
    if body["kind"] == "lemma" and OWN_CLAIM.fullmatch(obligation.name) and isinstance(body["claim"], str):
        stated = body.get("assume", [])  # as the spec has them, with its `let` names
        return {"goal": {"assume": stated if isinstance(stated, list) else [stated], "claim": body["claim"]}}
    return {}
