"""What a proof about a Sceptic means, in words: its conditions, the test that it gives, and a law that refutes it."""

from collections.abc import Mapping, Sequence
from typing import Any

from verify.kernel.exact.numbers import read_number
from verify.kernel.forecasting.obligations import FormulaObligations, sceptics
from verify.kernel.forecasting.outcomes import AnyOutcomes, Range, unnamed_outcomes
from verify.kernel.forecasting.plays import LOWER, UPPER
from verify.kernel.forecasting.strategy import CAPITAL
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import goal_of
from verify.kernel.referee import Statement

_WHILE_BOUNDED = "Each guarantee holds as long as the capital has stayed at most 1 + epsilon."
_ONE_BET = "This covers one bet at a time with whole outcomes; in other play, invariants are tested each round."
_ONE_BET_UNPLAYED = "This covers one bet at a time, in exact arithmetic."


def sceptic_conditions(body: Mapping[str, Any]) -> list[str]:
    """What a proof about a Sceptic holds under."""
    outcomes = unnamed_outcomes(body["outcomes"])
    is_undefended = body["kind"] == "randomized" or isinstance(outcomes, Range)
    is_conditional = is_undefended and bool(body["sceptic"].get("guarantee"))
    return [_ONE_BET if outcomes is None else _ONE_BET_UNPLAYED] + [_WHILE_BOUNDED] * is_conditional


def ville_test(body: Statement, entries: Sequence[Mapping[str, Any]]) -> str | None:
    """The test by Ville's inequality, if the kernel's claims make the capital a nonnegative supermartingale."""
    proved = {entry["name"] for entry in entries if entry["verdict"] == "proved"}
    table = body.get("sceptic", {})
    if not (table.get("nonnegative") or table.get("invariant")):
        return None
    at_each_size = sceptics(body)
    if not all(_is_test(sceptic, proved) for sceptic in at_each_size):
        return None
    sceptic = at_each_size[0]
    return (
        f"It is legal and never in debt, so Ville's inequality gives a test: if {_null_hypothesis(sceptic)}, "
        "then the chance that the capital ever reaches 1/alpha is at most alpha. "
        "Reject at the 5% level once it reaches 20, whenever that is."
        + " Fix the parameters before the first round."
        * bool(sceptic.strategy.parameters)
    )


def _is_test(sceptic: FormulaObligations, proved: set[str]) -> bool:
    kept = goal_of(invariant for name, invariant in sceptic.invariants.items() if name in proved)
    return {f"{sceptic.prefix}defined", f"{sceptic.prefix}legal"} <= proved and any(map(_rules_out_debt, kept))


def _rules_out_debt(fact: Term) -> bool:
    """Whether it says that the capital is at least an exponential, or a constant that is not negative."""
    if fact.op not in ("le", "lt", "eq"):
        return False
    low, high = fact.args[::-1] if fact.op == "eq" and fact.args[0] is CAPITAL else fact.args
    return high is CAPITAL and (low.op == "exp" or (low.op == "const" and low.value >= 0))


def _null_hypothesis(sceptic: FormulaObligations) -> str:
    known = "the past and the round's inputs" if sceptic.strategy.inputs else "the past"
    if isinstance(span := sceptic.outcomes, Range):
        return f"each outcome lies in [{span.low}, {span.high}] and has mean p given {known}"
    outcomes = "M outcomes" if isinstance(sceptic.outcomes, AnyOutcomes) else "outcomes"
    return f"in each round the {outcomes} have the forecast's probabilities given {known}"


def refuting_law(witness: Mapping[str, Any]) -> str | None:
    """The law under which a move on a range gains, if the witness has one in rational numbers."""
    written: list[Any] = [witness.get(name) for name in (LOWER.value, "p", UPPER.value)]
    if not all(isinstance(value, str) for value in written):
        return None
    lower, p, upper = map(read_number, written)
    if p in (lower, upper):
        return f"It gains if y is sure to be {p}."
    chance = (p - lower) / (upper - lower)
    return f"It gains on average if y is {upper} with probability {chance} and {lower} otherwise, a law with mean {p}."
