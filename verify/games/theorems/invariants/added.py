"""Invariants that were added to a spec's body. They only add to what is proved: no play is ruled out by one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from verify.kernel.referee import Record
from verify.kernel.theorems.lemmas import listed
from verify.results.section import Formula, Theorem


class Strengthening(NamedTuple):
    """Invariants to add to a spec, and proofs of the obligations that it then has."""

    invariants: list[str]
    records: list[Record]


def _invariants(body: Mapping[str, Any]) -> list[Any]:
    return list(listed(body.get("sceptic", body).get("invariant", [])))


def with_invariants(body: Mapping[str, Any], added: Sequence[str]) -> dict[str, Any]:
    """The body of a Sceptic or an algorithm, with these after its own invariants."""
    stated = {"invariant": [*_invariants(body), *added]}
    return {**body, "sceptic": body["sceptic"] | stated} if "sceptic" in body else {**body, **stated}


def added_to(body: Mapping[str, Any], theorem: Theorem) -> list[str]:
    """The invariants that the theorem adds to the body, if they are all proved and nothing else differs.

    One that is false or undecided would give the theorem a verdict that is not the spec's.
    """
    if "sceptic" not in body and body["kind"] != "algorithm":
        return []
    added = _invariants(theorem.body)[len(_invariants(body)) :]
    if not added or with_invariants(body, added) != theorem.body:
        return []
    names = tuple(f"invariant: {text}" for text in added)
    are_proved = all(entry["verdict"] == "proved" for entry in theorem.obligations if entry["name"].endswith(names))
    return added if are_proved else []


def with_found_marked(theorem: Theorem, found: Sequence[str]) -> Theorem:
    """So that a report tells them from the spec's own."""
    marked = [
        Formula("invariant (found)", text) if role == "invariant" and text in found else Formula(role, text)
        for role, text in theorem.formulas
    ]
    return replace(theorem, formulas=marked)


def sentences_on(found: Sequence[str]) -> list[str]:
    """The list is in TOML, to be pasted into the spec."""
    if not found:
        return []
    what = "an invariant that was" if len(found) == 1 else f"{len(found)} invariants that were"
    quoted = ", ".join(f'"{text}"' for text in found)
    return [f"The proof uses {what} found for it: [{quoted}]."]
