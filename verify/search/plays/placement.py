"""Moves any values of some variables to values that meet a condition, where its form shows how.

The moves are formulas, so floats can follow them in a search and exact numbers in its replay. They may read other
variables, such as the state. Nothing rests on them: a point that still breaks the condition is not played.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, reduce
from typing import Any

import gmpy2
from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational, bits
from verify.kernel.exact.ordered import Number
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.proof.goals import Comparison, comparison, goal_of, sides
from verify.kernel.proof.obligations import Point
from verify.search.counterexamples.equations import coefficients
from verify.search.counterexamples.regions import Region

_MOST_PROJECTED = 64  # variables; the slopes of a longer formula take too long to work out
_OVERSHOOT = terms.const(1 + mpq(1, 2**20))  # so that rounding cannot undo a projection
_SHORT_BITS = 256
_ROUNDING_BITS = 44
_Moves = dict[Term, Term]


class Placement:
    """`placed` has each variable's new value, as a formula in the old values of them all."""

    def __init__(self, variables: Sequence[Term], condition: Term) -> None:
        self.variables, self._movable = list(variables), set(variables)
        facts = [part for fact in goal_of([condition]) for part in _without_abs(fact) if self._read_by(part)]
        ranges = Region(tuple(fact for fact in facts if len(terms.variables([fact])) == 1))
        self.lows, self.highs = ranges.lows, ranges.highs
        self.placed: _Moves = {x: x for x in variables}
        for fact in facts:
            if moves := self._to_a_listed_value(fact):
                self._then(moves)
                self._movable -= set(moves)
        for fact in sorted(facts, key=self._turn):
            with suppress(BadInput):  # the formulas have grown too large
                if (found := comparison(fact)) and found.relation != "!=" and (read := self._read_by(fact)):
                    self._then(_repair(found, read))

    def _read_by(self, fact: Term) -> list[Term]:
        return [x for x in terms.variables([fact]) if x in self._movable]

    def _turn(self, fact: Term) -> tuple[bool, bool]:
        """A later move may undo an earlier one. Equalities come last, since chance never meets them."""
        return fact.op == "eq", len(self._read_by(fact)) > 1

    def _then(self, moves: _Moves) -> None:
        self.placed |= zip(moves, terms.substitute(moves.values(), self.placed), strict=True)

    def _to_a_listed_value(self, fact: Term) -> _Moves:
        """For a variable that is whole, or equal to one of several values."""
        if len(read := self._read_by(fact)) != 1:
            return {}
        [x] = read
        if fact.op == "eq" and set(fact.args) == {x, terms.floor(x)}:
            return {x: terms.floor(terms.add(x, terms.const(mpq(1, 2))))}
        if fact.op == "eq" and any(_is_abs(side) and x in side.args for side in fact.args):
            size = next(side for side in fact.args if x not in side.args)
            return {x: terms.ite(terms.lt(x, ZERO), terms.neg(size), size)}
        if fact.op != "or" or any(side.op != "eq" for side in fact.args):
            return {}
        values = [value for side in fact.args if (value := _root(terms.sub(*side.args), x))]
        return {x: reduce(lambda a, b: _nearer(x, a, b), values)} if values else {}

    @cached_property
    def _evaluate(self) -> Callable[[Mapping[Term, Number]], tuple[Any, ...]]:
        return evaluator(list(self.placed.values()))

    def exactly(self, values: Point, known: Point) -> Iterator[Point]:
        """Rational points at or next to where these values are placed, given the variables that are `known`."""
        with suppress(BadInput, Undecided):
            placed = dict(zip(self.variables, self._evaluate(known | values), strict=True))
            if all(not isinstance(x, Ball) and bits(x) <= _SHORT_BITS for x in placed.values()):
                yield {x: mpq(value) for x, value in placed.items()}
                return
            for direction in (gmpy2.RoundToZero, gmpy2.RoundUp, gmpy2.RoundDown):
                rounded: Point = {x: _rounded(value, direction) for x, value in placed.items()}
                yield rounded
            for point in (self._evaluate(known | rounded), placed.values()):  # for an equality
                if not any(isinstance(value, Ball) for value in point):
                    yield dict(zip(self.variables, map(mpq, point), strict=True))


def _rounded(value: Number, direction: int) -> Rational:
    with gmpy2.context(precision=_ROUNDING_BITS, round=direction):
        return mpq(gmpy2.mpfr(float(value.ball) if isinstance(value, Ball) else mpq(value)))


def _is_abs(term: Term) -> bool:
    return term.op == "ite" and term.args[1] is terms.neg(term.args[2])


def _without_abs(fact: Term) -> list[Term]:
    """|x| <= c, as two facts."""
    if not (compared := sides(fact)) or not _is_abs(compared[0]):
        return [fact]
    return [terms.substitute([fact], {compared[0]: branch})[0] for branch in compared[0].args[1:]]


def _nearer(x: Term, a: Term, b: Term) -> Term:
    return terms.ite(terms.le(*(terms.power(terms.sub(x, value), 2) for value in (a, b))), a, b)


def _root(difference: Term, x: Term) -> Term | None:
    line = coefficients(difference, x) or []
    return terms.div(terms.neg(line[0]), line[1]) if len(line) == 2 else None


def _repair(fact: Comparison, read: list[Term]) -> _Moves:
    """Moves that make the fact hold, and leave alone a point at which it does."""
    moves = _onto_boundary(fact, read)
    if fact.relation == "==":
        return moves
    if fact.relation == ">":  # the boundary itself will not do, so it is used as a mirror
        moves = {x: terms.sub(terms.mul(terms.const(2), new), x) for x, new in moves.items()}
    return {x: terms.ite(terms.lt(fact.difference, ZERO), new, x) for x, new in moves.items()}


def _onto_boundary(fact: Comparison, read: list[Term]) -> _Moves:
    difference, is_equality = fact.difference, fact.relation == "=="
    if len(read) == 1 and (root := _root(difference, read[0])):
        return {read[0]: root}
    at_origin, slopes = terms.substitute([difference], dict.fromkeys(read, ZERO))[0], _slopes(difference, read)
    # Scaling keeps signs, so it suits a simplex or a ball. It cannot reach a plane through the origin.
    suits_scaling = at_origin is not ZERO and (not slopes or len(set(slopes)) == 1)
    if suits_scaling and (degree := _degree_about_origin(difference, read)):
        start = _on_unit_sphere(read) if is_equality and degree == 2 else {x: x for x in read}
        ratio = terms.div(at_origin, terms.sub(at_origin, terms.substitute([difference], start)[0]))
        return {x: terms.mul(start[x], ratio if degree == 1 else terms.sqrt(ratio)) for x in read}
    if slopes:
        stride = terms.div(difference, terms.add(*(terms.power(slope, 2) for slope in slopes)))
        stride = stride if is_equality else terms.mul(_OVERSHOOT, stride)
        return {x: terms.sub(x, terms.mul(stride, slope)) for x, slope in zip(read, slopes, strict=True)}
    return next(({x: root} for x in read[::-1][:_MOST_PROJECTED] if (root := _root(difference, x))), {})


def _slopes(difference: Term, read: list[Term]) -> list[Term]:
    """Empty unless the difference is linear in these variables."""
    lines = [coefficients(difference, x) or [] for x in read] if len(read) <= _MOST_PROJECTED else []
    slopes = [line[1] for line in lines if len(line) == 2]
    return slopes if len(slopes) == len(read) and set(read).isdisjoint(terms.variables(slopes)) else []


def _degree_about_origin(difference: Term, read: list[Term]) -> int | None:
    """1 or 2 if, at one random point, the change from the origin grows as that power of the distance."""
    chance, evaluate = random.Random(0), evaluator([difference], 64)
    point = {x: mpq(chance.randrange(1, 1_000), 100) for x in terms.variables([difference])}
    with suppress(BadInput, Undecided):
        along = [evaluate(point | {x: point[x] * scale for x in read})[0] for scale in range(4)]
        start, *rest = (float(x.ball if isinstance(x, Ball) else x) for x in along)
        for degree in (1, 2) if rest[0] != start else ():
            expected = [start + (rest[0] - start) * scale**degree for scale in (1, 2, 3)]
            if all(abs(a - b) <= 1e-9 * (abs(a) + abs(start)) for a, b in zip(rest, expected, strict=True)):
                return degree
    return None


def _on_unit_sphere(read: list[Term]) -> _Moves:
    """The first unit vector, mirrored in the line through the point. It is rational, as x/|x| seldom is."""
    scale = terms.div(terms.mul(terms.const(2), read[0]), terms.add(*(terms.power(x, 2) for x in read)))
    return {x: terms.sub(terms.mul(scale, x), ONE if x is read[0] else ZERO) for x in read}
