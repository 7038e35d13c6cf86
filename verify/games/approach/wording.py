"""The verdict on Blackwell's game, as figures and as plain sentences."""

from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from verify.kernel.exact.numbers import root_above
from verify.kernel.verdict import Verdict
from verify.results.section import Formula
from verify.results.wording import plural, short

CONDITIONS = ("approachable", "every_q_has_a_reply", "every_half_space_approachable")
APPROACHABLE = (
    "The target is approachable. Every mixed action of the opponent has a reply inside it; "
    "so by the minimax theorem every half-space around it can be held, and Blackwell's strategy closes in on it."
)
_RIVALS = {"external": "the best single action", "internal": "the best exchange of one action for another"}


def figures(verdict: Verdict) -> dict[str, Any]:
    return {key: value for key, value in verdict.claims.items() if key != "verdict"}


def formulas(statement: Mapping[str, Any]) -> list[Formula]:
    listed = {key: statement[key] for key in ("payoff", "loss") if key in statement} | statement.get("target", {})
    return [Formula(role, value) for role, value in listed.items()]


def separation(witness: Mapping[str, Any]) -> str:
    q, normal = (", ".join(map(short, witness[key])) for key in ("q", "normal"))
    return (
        f"The target is not approachable. If the opponent always plays q = ({q}), no reply lands in it: every payoff "
        f"is at least {short(witness['margin'])} beyond the half-space ({normal})·a <= {short(witness['offset'])}, "
        "which holds the target."
    )


def describe(verdict: Verdict) -> str:
    claims = verdict.claims
    if verdict.word == "refuted":
        return separation(claims["witness"])
    rounds = plural(claims["rounds"], "round")
    if "regret" in claims:
        kind = verdict.statement["regret"]
        return (
            f"Over {rounds}, the total {kind} regret, against {_RIVALS.get(kind, 'the best relabelling of actions')}, "
            f"is {short(claims['regret'])}. No opponent could have made it more than {short(claims['regret_bound'])}."
        )
    distance, bound = (short(root_above(mpq(claims[key]))) for key in ("distance_squared", "bound_squared"))
    return (
        f"After {rounds}, the average payoff is {distance} from the target, within Blackwell's bound of {bound}. "
        "Each action was safe against every reply, and the bound held at every round."
    )
