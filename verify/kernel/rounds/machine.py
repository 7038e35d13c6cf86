"""A state that changes each round, and witnesses against it: plays from its opening."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import MAX_BITS, bits
from verify.kernel.exact.ordered import Number
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import TRUE, ZERO, Term
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.proof.obligations import Point, point_reader
from verify.kernel.referee import Record

MAX_ROUNDS = 100_000
SPENT = terms.var("spent#")  # the slack that a defended play has used


class Way(NamedTuple):
    """One way for a round to go. A Sceptic with named outcomes has one for each; all else has just one."""

    is_playable: Term
    successor: Mapping[Term, Term]  # each state variable's next value
    is_accepted: Term = TRUE  # what a defended play asks besides
    charge: Term = ZERO


class Machine:
    """A transition system, in terms. It can be played only at fixed sizes."""

    def __init__(
        self, parameters: Sequence[Term], admissible: Term, opening: dict[Term, Term], ways: Sequence[Way]
    ) -> None:
        self.parameters, self.admissible, self.opening, self.ways = parameters, admissible, opening, ways

    @cached_property
    def _start(self) -> Callable[[Point], tuple[Any, ...]]:
        return evaluator([self.admissible, *self.opening.values()])

    @cached_property
    def _steps(self) -> list[Callable[[Point], tuple[Any, ...]]]:
        return [
            evaluator([way.is_playable, way.is_accepted, terms.add(SPENT, way.charge), *way.successor.values()])
            for way in self.ways
        ]

    def start(self, parameters: Point) -> Point:
        is_admissible, *state = self._start(parameters)
        if not is_admissible:
            raise FalseRecord("a parameter is outside its range")
        known = {parameter: parameters[parameter] for parameter in self.parameters if parameter in parameters}
        return known | dict(zip(self.opening, state, strict=True)) | {SPENT: 0}

    def advance(self, state: Point, choice: Point, way: int, is_defended: bool) -> Point:
        """`choice` is all that is chosen in the round, such as its inputs and its forecast."""
        is_playable, is_accepted, spent, *values = self._steps[way](self._joined(choice, state))
        if not is_playable or (is_defended and not is_accepted):
            raise FalseRecord("the round cannot be played")
        return state | dict(zip(self.opening, map(self.held, values), strict=True)) | {SPENT: spent}

    def held(self, value: Number) -> Number:
        """What is kept of a state variable's new value."""
        if not isinstance(value, Ball) and bits(value) > MAX_BITS:
            raise BadInput(f"the state is past the limit of {MAX_BITS:,} bits")
        return value

    def _joined(self, choice: Point, state: Point) -> Point:
        if any(parameter in choice and parameter not in state for parameter in self.parameters):
            raise FalseRecord("a parameter is chosen after the opening")
        return choice | state

    def replay(self, witness: Record, is_defended: bool) -> Point:
        """The state that the play reaches, with the last choices, which have no outcome."""
        fields.table(witness, ["parameters", "rounds", "then"], ["root", "toward", "drop"])
        read = point_reader(witness)
        state = self.start(read(witness["parameters"]))
        for number, played in enumerate(fields.sequence(witness["rounds"], 0, MAX_ROUNDS), 1):
            with at(f"witness, round {number}"):
                choice, way = fields.sequence(played, 2, 2)
                state = self.advance(state, read(choice), fields.whole(way, 0, len(self.ways) - 1), is_defended)
        return self._joined(read(witness["then"]), state)

    def replayer(self, violation: Term, is_defended: bool = False) -> Callable[[Record], Point]:
        def replay(witness: Record) -> Point:
            point = self.replay(witness, is_defended)
            if not evaluator([violation])(point)[0]:
                raise FalseRecord("witness: nothing goes wrong at the end of the play")
            return point

        return replay
