"""What a Sceptic's formulas call `p` and `y`: for named outcomes, any number of them, or a number in a range."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from verify.kernel import fields
from verify.kernel.errors import at
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.conditions import on_simplex, within
from verify.kernel.formulas.declarations import ANY, variable_of_shape
from verify.kernel.formulas.parser import ByOutcome, Value
from verify.kernel.formulas.sums import Vector
from verify.kernel.formulas.terms import ONE, ZERO, Term, vector
from verify.kernel.ranges import Range as Range
from verify.kernel.ranges import read_range

M = "M"
HAPPENED = sums.index(M, 0)  # the round's outcome, where there may be any number of them
P, Y = terms.var("p"), terms.var("y")


class AnyOutcomes:
    """Every finite number M of outcomes, from 2 on."""


class Ends(NamedTuple):
    """A range as it is played. Its ends are the two outcomes, and formulas read p and y in its units."""

    span: Range


Outcomes: TypeAlias = Sequence[str] | AnyOutcomes | Range


def unnamed_outcomes(stated: object) -> AnyOutcomes | Range | None:
    """None if they are a list of names."""
    if stated == ANY:
        return AnyOutcomes()
    if not isinstance(stated, dict):
        return None
    with at("outcomes.range"):
        return read_range(fields.table(stated, ["range"])["range"])


class OutcomeTerms(NamedTuple):
    scope: dict[str, Value]
    p: list[Term]  # the forecast's variables
    allowed: Term  # of the forecast, and of an outcome in a range
    ways: list[dict[Term, Term]]  # for each way that a round can go, the values of y's variables


def outcome_terms(outcomes: Outcomes | Ends) -> OutcomeTerms:
    if isinstance(outcomes, Ends):
        span, weights = outcomes.span, vector("p", 2)
        mean = terms.add(terms.mul(terms.const(span.width), weights[1]), terms.const(span.low))
        return OutcomeTerms({"p": mean, "y": Y}, weights, on_simplex(weights), [{Y: terms.const(end)} for end in span])
    if isinstance(outcomes, Range):
        return OutcomeTerms({"p": P, "y": Y}, [P], within(dict.fromkeys([P, Y], outcomes)), [{}])
    if isinstance(outcomes, AnyOutcomes):
        count, w = sums.size(M), sums.private_index(M)
        chance = sums.entry("p", [w])
        scope: dict[str, Value] = {"p": variable_of_shape("p", [count]), "y": variable_of_shape("y", [count])}
        is_forecast = [sums.bind("all", w, terms.le(ZERO, chance)), terms.eq(sums.bind("sum", w, chance), ONE)]
        happens = {sums.entry("y", [w]): terms.ite(terms.eq(w, HAPPENED), ONE, ZERO)}
        return OutcomeTerms(scope, [chance], terms.and_(terms.le(terms.const(2), count), *is_forecast), [happens])
    p, y = vector("p", len(outcomes)), vector("y", len(outcomes))
    ways = [{entry: terms.const(int(entry is happened)) for entry in y} for happened in y]
    return OutcomeTerms({"p": ByOutcome(p, outcomes), "y": ByOutcome(y, outcomes)}, p, on_simplex(p), ways)


def by_outcome(gain: Term) -> Vector:
    """The gain at each of any number of outcomes."""
    w = sums.private_index(M)
    return Vector(w, sums.at_index(gain, HAPPENED, w))
