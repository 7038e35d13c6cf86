"""The `obligations` of a result: the kernel's claims, with each witness in a form for readers."""

import sys
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from verify.games.approach import wording as approach
from verify.games.theorems.counterexamples import worked
from verify.games.theorems.open_goals import left_to_prove, open_entries
from verify.games.theorems.sceptic_wording import ville_test
from verify.games.theorems.wording import conditions
from verify.games.theorems.writing.proofs import written_proofs
from verify.kernel.algebraic.numbers import Exact
from verify.kernel.approach.obligations import APPROACHABLE
from verify.kernel.approach.referee import ApproachReferee
from verify.kernel.exact.ordered import Ordered
from verify.kernel.formulas.declarations import ANY
from verify.kernel.formulas.terms import vector
from verify.kernel.proof.balls import Ball
from verify.kernel.proof.obligations import Point, point_reader
from verify.kernel.referee import Record
from verify.kernel.theorems.replay import SpecProofs
from verify.kernel.verdict import Verdict
from verify.results.section import Theorem, formulas_of
from verify.search.provers.witness_records import shown


def shown_point(point: Point, body: Mapping[str, Any]) -> dict[str, Any]:
    """Helper variables are left out. With two outcomes, `p` stands for `p[1]`, as in formulas."""
    values = {x.value: _shown(value) for x, value in point.items() if "#" not in x.value}
    has_two = isinstance(body.get("outcomes"), list) and len(body["outcomes"]) == 2
    return {"p": values["p[1]"], **values} if "p[1]" in values and has_two else values


def _shown(value: Exact) -> Any:
    """A state that is known only by an enclosure has just its decimal."""
    return {"decimal": _finite(float(value.ball))} if isinstance(value, Ball) else shown(value)


def _finite(decimal: float) -> float:
    """JSON has no infinity."""
    return max(-sys.float_info.max, min(sys.float_info.max, decimal))


def _separation(body: Mapping[str, Any], point: Point) -> dict[str, Any]:
    """The half-space itself, as the game's referee works it out."""
    if any(isinstance(value, Ordered) for value in point.values()):
        return {}
    referee = ApproachReferee(dict(body))
    sizes = {"q": len(referee.game.payoff[0]), "multiplier": len(referee.game.bounds)}
    referee.separate(*([point[x] for x in vector(name, size)] for name, size in sizes.items()))
    return {"separation": referee.separation}


def theorem_of(
    verdict: Verdict, proofs: SpecProofs, records: Mapping[str, Record], stuck_at: Mapping[str, Any]
) -> Theorem:
    """Of the verdict on one spec, and the records that the kernel accepted, by obligation.

    `stuck_at` has the search's own account of where an induction failed.
    """
    [stated], [claims] = verdict.statement["specs"], verdict.claims["specs"]
    body, entries = stated["body"], list(map(dict, claims["obligations"]))
    obligations = proofs.obligations
    for entry in entries:
        name = entry["name"]
        if entry["verdict"] == "refuted":
            entry |= _counterexample(body, name, proofs)
        elif entry["verdict"] == "unknown" and name in stuck_at:
            entry["state"] = stuck_at[name]
    for entry in open_entries(entries):
        entry |= left_to_prove(obligations[entry["name"]], body)
    is_target = body["kind"] in ("approach", "regret")
    return Theorem(
        name=stated["name"],
        about=stated["about"],
        body=body,
        verdict=verdict.word,
        obligations=entries,
        conditions=conditions(body, verdict.word),
        formulas=approach.formulas(body) if is_target else list(formulas_of(body.get("sceptic", body))),
        worked=partial(worked, body),
        written=cache(partial(written_proofs, entries, obligations, records)),
        test=ville_test(body, entries),
    )


def _counterexample(body: Mapping[str, Any], name: str, proofs: SpecProofs) -> dict[str, Any]:
    point, witness = proofs.witnesses[name], proofs.witness_records[name]
    keys: dict[str, Any] = {"witness": shown_point(point, body)}
    if name == APPROACHABLE:
        keys |= _separation(body, point)
    if "sizes" in witness:
        keys["sizes"] = witness["sizes"]
    if "rounds" in witness:
        read = point_reader(witness)
        keys["play"] = [shown_point(read(choice), body) | _outcome(body, way) for choice, way in witness["rounds"]]
    return keys


def _outcome(body: Mapping[str, Any], way: int) -> dict[str, str]:
    """An algorithm has none, and one in a range is among the round's choices."""
    outcomes = body.get("outcomes")
    if outcomes == ANY:
        return {"outcome": str(way)}
    return {"outcome": outcomes[way]} if isinstance(outcomes, list) else {}
