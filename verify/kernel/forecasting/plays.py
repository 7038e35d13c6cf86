"""A Sceptic's plays from its opening state, one bet at a time, with whole outcomes."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.outcomes import AnyOutcomes, M, Outcomes, P, Range, Y, by_outcome
from verify.kernel.forecasting.strategy import CAPITAL, N, Strategy
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.conditions import within
from verify.kernel.formulas.declarations import unknowns
from verify.kernel.formulas.parser import Scope
from verify.kernel.formulas.terms import ONE, ZERO, Term, and_
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.germs import Germ
from verify.kernel.proof.obligations import Point, point_reader
from verify.kernel.rounds.induction import defined_throughout
from verify.kernel.rounds.machine import SPENT, Machine, Way

LOWER, UPPER = terms.var("y[lower]"), terms.var("y[upper]")  # the two values of a law on a range


class Dynamics(Machine):
    """A Sceptic as a transition system."""

    def __init__(self, strategy: Strategy, outcomes: Outcomes, epsilon: Rational) -> None:
        self.strategy = strategy
        self.successors = [
            dict(zip(strategy.opening, update, strict=True))
            | {N: terms.add(N, ONE), CAPITAL: strategy.next_capital(gain)}
            for update, gain in zip(strategy.updates, strategy.gains, strict=True)
        ]
        self.allowed = and_(within(strategy.inputs), strategy.outcomes.allowed)
        if isinstance(outcomes, Range):
            self.move_defined = terms.defined(*strategy.gains)
            self.is_illegal, charge = _gains_on_two_values(strategy.move, outcomes), ZERO
            is_accepted = terms.le(self.successors[0][CAPITAL], terms.const(1 + epsilon))
        else:
            rule = self._referee_rules(outcomes, epsilon)
            self.is_illegal, charge = and_(self.move_defined, terms.not_(rule["is_legal"])), rule["charge"]
            is_accepted = and_(rule["is_legal"], rule["is_defensive"])
        ways = [
            Way(and_(self.allowed, and_(self.move_defined, defined_throughout(x.values()))), x, is_accepted, charge)
            for x in self.successors
        ]
        opening = strategy.opening | {N: ONE, CAPITAL: ONE}
        super().__init__(list(strategy.parameters), within(strategy.parameters), opening, ways)

    def _referee_rules(self, outcomes: Outcomes, epsilon: Rational) -> dict[str, Term]:
        constants = {"epsilon": epsilon, "weight": 1, "unit": rules.tally_unit(epsilon)}
        scope: Scope = {name: terms.const(value) for name, value in constants.items()}
        scope = {**scope, "spent": SPENT, "n": N, "capital": CAPITAL, "won": ZERO}
        if isinstance(outcomes, AnyOutcomes):
            gains = by_outcome(self.strategy.gains[0])
            self.move_defined = defined_throughout(unknowns(gains))
            return rules.read_rules(rules.CONTINUOUS, sums.size(M), {**scope, "gain": gains})
        self.move_defined = terms.defined(*self.strategy.gains)
        return rules.read_rules(rules.CONTINUOUS, len(self.strategy.p), {**scope, "gain": self.strategy.gains})

    @cached_property
    def _gains(self) -> Callable[[Point], tuple[Any, ...]]:
        return evaluator([terms.and_(self.allowed, self.move_defined), *self.strategy.gains])

    def falls(self, point: Point, toward: Point) -> list[Any]:
        """For each outcome, how far the gain falls as the forecast moves off the point by δ. Empty if it cannot."""
        nearby = point | {p: Germ([point[p], toward[p] - point[p]]) for p in self.strategy.p}
        (here_allowed, *here), (there_allowed, *there) = self._gains(point), self._gains(nearby)
        return [a - b for a, b in zip(here, there, strict=True)] if here_allowed and there_allowed else []

    def replay_drop(self, witness: dict[str, Any]) -> Point:
        point, toward = self.replay(witness, False), point_reader(witness)(witness.get("toward"))
        if not set(self.strategy.p) <= toward.keys() & point.keys():
            raise BadInput("witness: a forecast is incomplete")
        drop = fields.number(witness.get("drop"))
        if drop <= 0 or not any(fall >= drop for fall in self.falls(point, toward)):
            raise FalseRecord("witness: no gain drops by that much")
        return point


def scaled_mean(gain: Term) -> Term:
    """The gain's mean under the law on LOWER and UPPER whose mean is p, times the distance between the two."""
    at_lower, at_upper = _at_two_values(gain)
    return terms.add(terms.mul(terms.sub(UPPER, P), at_lower), terms.mul(terms.sub(P, LOWER), at_upper))


def _at_two_values(gain: Term) -> list[Term]:
    return [sums.assigning({Y: value})(gain) for value in (LOWER, UPPER)]


def _gains_on_two_values(gain: Term, span: Range) -> Term:
    """That the mean gain is positive under a law on two values whose mean is p. Every other law mixes such ones."""
    around_p = and_(within(dict.fromkeys([LOWER, UPPER], span)), terms.le(LOWER, P), terms.le(P, UPPER))
    return and_(around_p, terms.defined(*_at_two_values(gain)), terms.lt(ZERO, scaled_mean(gain)))
