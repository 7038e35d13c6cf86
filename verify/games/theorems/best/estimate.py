"""Estimates a best constant from the side where the claim fails, by moving a counterexample to ever higher costs.

Points are judged in ball arithmetic: a best constant is often a limit, near which floats see only rounding errors.
"""

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from gmpy2 import mpq

from verify.games.theorems.best.goal import PRECISION, Goal
from verify.kernel.errors import BadInput, Undecided, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.obligations import Obligation
from verify.kernel.referee import Record
from verify.kernel.theorems.lemmas import lemma_obligations
from verify.search.counterexamples.budgets import BRIEF
from verify.search.counterexamples.search import WitnessSearch
from verify.search.counterexamples.witnesses import rational_near, simplified
from verify.search.simple_fractions import shortest_decimal_between

_BITS = 256
_PATIENCE = 400  # moves in a row that gain nothing, for each variable, before the climb ends
_STRIDES = 64  # a stride covers at most one such part of the range, lest it leap over values at which the claim holds
_RESOLUTION = PRECISION / 1_000
_MOST_GAINS = 200
_SHORTEST_LEAP, _LEAP_GROWTH = 100, 10  # how far ahead a restart looks, in resolutions
_FINEST_MOVE = 10  # in decimal digits
_LARGEST = 10**40
_SMALL_SIZES = (1, 2, 3, 5)

RationalPoint = dict[Term, Rational]


class Counterexample(NamedTuple):
    """A point at which one obligation fails when the constant has this cost."""

    cost: Rational
    obligation: str
    point: dict[str, str]
    sizes: Mapping[str, int]  # of those that the lemma leaves open

    @property
    def record(self) -> Record:
        sizes = {"sizes": dict(self.sizes)} if self.sizes else {}
        return {"obligation": self.obligation, "witness": {**sizes, "point": self.point}}


class _Instance(NamedTuple):
    """An obligation, unrolled at these values of its open sizes."""

    name: str
    failure: Term
    sizes: Mapping[str, int]


def _instances(obligation: Obligation, start: Counterexample | None) -> Iterator[_Instance]:
    if not obligation.any_sizes:
        yield _Instance(obligation.name, obligation.failure, {})
        return
    small = [dict.fromkeys(obligation.any_sizes.least, size) for size in _SMALL_SIZES]
    for sizes in [start.sizes] if start else small:
        with suppress(BadInput):  # as when a list of fixed length is too short for this size
            yield _Instance(obligation.name, obligation.any_sizes.at(sizes).failure, sizes)


def estimates(
    goal: Goal, body: Mapping[str, Any], start: Counterexample | None, ceiling: Rational, seconds: float
) -> Iterator[Counterexample]:
    """Counterexamples at rising costs up to the ceiling, from `start` or else from the best end of the range."""
    deadline, statement = time.monotonic() + seconds, goal.statement(body)
    obligations = lemma_obligations(statement | {"variables": [*statement["variables"], goal.name]})
    refutable = (x for x in obligations if not x.is_existence and x.failure is not terms.FALSE)
    failures = [instance for obligation in refutable for instance in _instances(obligation, start)]
    if terms.var(goal.name) not in sums.walk_inside(x.failure for x in obligations):
        with at("best"):
            raise BadInput(f"neither the claim nor the hypotheses depend on {goal.name!r}")
    cost = start.cost if start else goal.least_cost
    # Claims come last, and an undefined formula often rules out only the very end of the range.
    for left, obligation in zip(range(len(failures), 0, -1), failures, strict=True):
        climb = _Climb(goal, obligation, cost, ceiling, time.monotonic() + (deadline - time.monotonic()) / left)
        if start and start.obligation == obligation.name:
            climb.consider({terms.var(name): mpq(value) for name, value in start.point.items()})
        if found := climb.run():
            cost = climb.cost
            yield found


class _Climb:
    """A random search that keeps a move if the point then fails at a higher cost than any point before it."""

    def __init__(self, goal: Goal, obligation: _Instance, cost: Rational, ceiling: Rational, deadline: float) -> None:
        self.goal, self.obligation, self.ceiling, self.deadline = goal, obligation, ceiling, deadline
        self.constant = terms.var(goal.name)
        self.variables = [x for x in terms.variables([obligation.failure]) if x is not self.constant]
        self.evaluate = evaluator([obligation.failure], _BITS)
        self.random = random.Random(0)
        self.cost = cost
        self.point: RationalPoint | None = None

    def run(self) -> Counterexample | None:
        """Climb, then look everywhere for a point that fails further on, and climb from that."""
        if not self.point:
            self._restart(self.cost)
        self._climb()
        leap = _SHORTEST_LEAP
        while leap >= _SHORTEST_LEAP and not self._is_over():
            if self._restart(min(self.cost + leap * self._resolution(self.cost), self.ceiling)):
                self._climb()
                leap *= _LEAP_GROWTH
            else:
                leap //= _LEAP_GROWTH
        return None if self.point is None else self._simplified(self.point)

    def _restart(self, cost: Rational) -> bool:
        """Whether the search for counterexamples finds a better point, with the constant fixed at that cost."""
        if self._is_over():
            return False
        [failure] = terms.substitute([self.obligation.failure], {self.constant: terms.const(self.goal.value(cost))})
        search = WitnessSearch(failure)
        found = search.among_simple_points()
        if found is None:
            found = search.numerically(BRIEF)
        return found is not None and self.consider({x: rational_near(value) for x, value in found.items()})

    def _climb(self) -> None:
        """It ends after so many gains too, since along a curved boundary they are many and tiny."""
        idle = gains = 0
        while self.point and idle < _PATIENCE * len(self.variables) and gains < _MOST_GAINS and not self._is_over():
            before, step = self.point, self._move(self.point)
            while not self._is_over() and self.consider({x: before[x] + step.get(x, 0) for x in before}):
                idle, gains, step = 0, gains + 1, {x: 2 * change for x, change in step.items()}
            idle += 1

    def _is_over(self) -> bool:
        return time.monotonic() > self.deadline or (self.point is not None and self.cost >= self.ceiling)

    def _fails(self, point: RationalPoint, cost: Rational) -> bool:
        try:
            return bool(self.evaluate(point | {self.constant: self.goal.value(cost)})[0])
        except (Undecided, BadInput):
            return False

    def _resolution(self, cost: Rational) -> Rational:
        """The least gain that counts. It is a power of 2, so that costs stay short."""
        gain = _RESOLUTION * max(abs(cost), self.goal.tolerance_at_zero)
        return mpq(2) ** (gain.numerator.bit_length() - gain.denominator.bit_length())

    def consider(self, given: Mapping[Term, Rational]) -> bool:
        """Keep the point if it beats the best so far, with the highest cost up to which it goes on failing."""
        point = {x: mpq(given.get(x, 0)) for x in self.variables}
        if any(abs(value) > _LARGEST for value in point.values()):
            return False
        next_cost = min(self.cost + self._resolution(self.cost), self.ceiling)
        is_better = self._fails(point, next_cost)
        # It must fail at the present cost too, or the climb would pass over a lone value at which the claim holds.
        if (self.point is not None and not is_better) or not self._fails(point, self.cost):
            return False
        self.point = point
        if is_better:
            self.cost = self._last_failure(point, next_cost)
        return is_better

    def _last_failure(self, point: RationalPoint, cost: Rational) -> Rational:
        stride, longest = self._resolution(cost), (self.goal.high - self.goal.low) / _STRIDES
        while self._fails(point, beyond := min(cost + stride, self.ceiling)):
            if beyond == self.ceiling:
                return beyond
            cost, stride = beyond, min(4 * stride, longest)
        while beyond - cost > self._resolution(cost):
            middle = (cost + beyond) / 2
            cost, beyond = (middle, beyond) if self._fails(point, middle) else (cost, middle)
        return cost

    def _move(self, point: RationalPoint) -> RationalPoint:
        """A step of any scale. Some keep a sum or a difference as it is, so as to stay on a constraint or a ridge."""
        chance = self.random
        x, y = chance.choice(self.variables), chance.choice(self.variables)
        scale = mpq(1, 10 ** chance.randint(0, _FINEST_MOVE))
        size = scale * mpq(chance.randint(-999, 999), 500)
        match chance.randrange(6):
            case 0:
                return {x: size}
            case 1:
                return {x: mpq(float(size * point[x]))}
            case 2:
                return {x: size, y: chance.choice([size, -size])}
            case 3:
                return {x: round(point[x] / scale) * scale - point[x]}
            case 4:
                return {z: mpq(float(size * value)) for z, value in point.items()}
        return {z: scale * mpq(chance.randint(-999, 999), 500) for z in point}

    def _simplified(self, point: RationalPoint) -> Counterexample:
        """Gives up a little of the cost, for numbers that a reader can take in."""
        cost = self.cost
        lowest = max(cost - PRECISION * abs(cost) / 5, self.goal.least_cost)
        if lowest < cost < self.goal.most_cost:
            rounded = shortest_decimal_between(lowest, cost)
            cost = rounded if self._fails(point, rounded) else cost
        point = simplified(point, lambda near: self._fails(near, cost), dict)
        values = {x.value: str(value) for x, value in point.items()}
        return Counterexample(cost, self.obligation.name, values, self.obligation.sizes)
