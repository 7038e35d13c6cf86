"""Witnesses against a Sceptic: plays from its opening state, one bet at a time, with whole outcomes."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import MAX_BITS, Rational, bits
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.strategy import CAPITAL, N, Strategy
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.germs import Germ
from verify.kernel.proof.obligations import Point, on_simplex, point_reader, within

MAX_ROUNDS = 100_000
SPENT = terms.var("spent#")


class Dynamics:
    """A Sceptic as a transition system, in terms."""

    def __init__(self, strategy: Strategy, epsilon: Rational) -> None:
        self.strategy = strategy
        self.opening = strategy.opening | {N: ONE, CAPITAL: ONE}
        self.successors = [
            dict(zip(strategy.opening, update, strict=True))
            | {N: terms.add(N, ONE), CAPITAL: strategy.next_capital(gain)}
            for update, gain in zip(strategy.updates, strategy.gains, strict=True)
        ]
        self.allowed = terms.and_(within(strategy.inputs), on_simplex(strategy.p))
        self.move_defined = terms.defined(*strategy.gains)
        constants = {"epsilon": epsilon, "weight": 1, "unit": rules.tally_unit(epsilon)}
        self.rule: dict[str, Term] = rules.read_rules(
            rules.CONTINUOUS,
            len(strategy.p),
            {name: terms.const(value) for name, value in constants.items()}
            | {"gain": [*strategy.gains], "spent": SPENT, "n": N, "capital": CAPITAL, "won": ZERO},
        )
        self.is_accepted = terms.and_(self.rule["is_legal"], self.rule["is_defensive"])

    def can_play(self, outcome: int, is_defended: bool) -> Term:
        defined = terms.and_(self.move_defined, terms.defined(*self.successors[outcome].values()))
        return terms.and_(self.allowed, defined, self.is_accepted if is_defended else terms.TRUE)

    @cached_property
    def _start(self) -> Callable[[Point], tuple[Any, ...]]:
        return evaluator([within(self.strategy.parameters), *self.opening.values()])

    @cached_property
    def _steps(self) -> list[Callable[[Point], tuple[Any, ...]]]:
        spent = terms.add(SPENT, self.rule["charge"])
        return [
            evaluator([self.can_play(w, False), self.is_accepted, spent, *successor.values()])
            for w, successor in enumerate(self.successors)
        ]

    def start(self, parameters: Point) -> Point:
        in_range, *state = self._start(parameters)
        if not in_range:
            raise FalseRecord("a parameter is outside its range")
        known = {parameter: parameters[parameter] for parameter in self.strategy.parameters}
        return known | dict(zip(self.opening, state, strict=True)) | {SPENT: 0}

    def advance(self, state: Point, choice: Point, outcome: int, is_defended: bool) -> Point:
        """`choice` is the round's inputs and forecast."""
        is_playable, is_defensive, spent, *values = self._steps[outcome](choice | state)
        if not is_playable or (is_defended and not is_defensive):
            raise FalseRecord("the round cannot be played")
        if max(map(bits, values)) > MAX_BITS:
            raise BadInput(f"the state is past the limit of {MAX_BITS:,} bits")
        return state | dict(zip(self.opening, values, strict=True)) | {SPENT: spent}

    def replay(self, witness: dict[str, Any], is_defended: bool) -> Point:
        """The state that the play reaches, with the last forecast and inputs, which have no outcome."""
        fields.table(witness, ["parameters", "rounds", "then"], ["root", "toward", "drop"])
        read = point_reader(witness)
        state = self.start(read(witness["parameters"]))
        for number, played in enumerate(fields.sequence(witness["rounds"], 0, MAX_ROUNDS), 1):
            with at(f"witness, round {number}"):
                choice, outcome = fields.sequence(played, 2, 2)
                state = self.advance(state, read(choice), fields.whole(outcome, 0, len(self._steps) - 1), is_defended)
        return read(witness["then"]) | state

    def replayer(self, violation: Term, is_defended: bool = False) -> Callable[[dict[str, Any]], Point]:
        def replay(witness: dict[str, Any]) -> Point:
            point = self.replay(witness, is_defended)
            if not evaluator([violation])(point)[0]:
                raise FalseRecord("witness: nothing goes wrong at the end of the play")
            return point

        return replay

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
