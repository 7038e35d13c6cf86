"""Cuts a range into pieces: ball arithmetic where the claim has room, and a slope of one sign on each of the rest."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy
from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof import intervals
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.mean_value import derivative
from verify.search.counterexamples.witnesses import nearest_fraction
from verify.search.provers.calculus.claims import Claim, Move, Reduced
from verify.search.provers.calculus.cloud import Cloud, bounds_on
from verify.search.provers.calculus.slopes import divided, divisors
from verify.search.provers.effort import Step
from verify.search.provers.enclosures import subdivision
from verify.search.provers.tactics import Refute, branch, cases

_CELLS, _CELLS_AT_A_TURN = 300, 40
_GRID = 200
_DIFFICULTY = 50  # behind most derivatives that need no cut


def by_enclosure(claim: Claim) -> list[Step] | None:
    if len(terms.variables([claim.fact])) > 2:
        return None
    found = subdivision({claim.goal.index(claim.fact): claim.fact}, intervals.box_of(claim.goal), _CELLS)
    return [{"rule": "intervals", "subdivision": found}] if found else None


def by_cutting(reduced: Reduced) -> Iterator[Move]:
    claim, variables = reduced.claim, terms.variables([reduced.term])
    for x in variables:
        for point in (ZERO, ONE, *variables[: variables.index(x)]):
            if not claim.cloud.sign(terms.sub(x, point)):
                [there] = terms.substitute([reduced.term], {x: point})
                is_tight = claim.cloud[there].may_be_zero.mean() > 0.9
                if is_tight or len(variables) <= 2:
                    yield Move(_DIFFICULTY + (-1 if is_tight else 30), partial(_cut, claim.goal, x, [point]))
    if len(variables) == 1:
        [x] = variables
        for rank, divisor in enumerate(divisors(reduced, x)):
            with suppress(Undecided, BadInput):
                turning = reduced.forms.polynomial(divisor)
                if claim.cloud.sign(turning):
                    turning = derivative(divided(reduced, divisor), x)
                if cuts := _around_a_change(claim, x, turning):
                    yield Move(_DIFFICULTY + rank, partial(_cut, claim.goal, x, list(map(terms.const, cuts))))
        if cuts := _missing_ends(claim, x):
            yield Move(_DIFFICULTY + 20, partial(_cut, claim.goal, x, list(map(terms.const, cuts))))


def _missing_ends(claim: Claim, x: Term) -> list[Rational]:
    """Plain bounds, where only a hypothesis such as x**2 <= 2 limits the range; or a start, where it has no end."""
    values = claim.cloud.points[x]
    if x not in intervals.box_of(claim.goal) and abs(values).max() < 50:
        room = numpy.ptp(values) / 50
        return [_simple(values.min() - room, room / 2), _simple(values.max() + room, room / 2)]
    return [mpq(1)] if values.min() < 1 < values.max() and len(list(bounds_on(x, claim.hypotheses))) < 2 else []


def _around_a_change(claim: Claim, x: Term, turning: Term) -> list[Rational]:
    """Where `turning` first changes sign: that very point if it is a simple one, and else a stretch around it."""
    line = numpy.sort(claim.cloud.points[x])
    start, end = line[0], line[-1]
    for _ in range(4):
        values = Cloud({x: line}, len(line))[turning]
        is_sure = values.is_positive | values.is_negative
        changes = numpy.flatnonzero(numpy.diff(values.is_positive[is_sure]))
        if not len(changes):
            break
        line = numpy.linspace(line[is_sure][changes[0]], line[is_sure][changes[0] + 1], _GRID)
    if line[0] == start and line[-1] == end:
        return []
    root = float(line[0] + line[-1]) / 2
    if abs((exact := nearest_fraction(root, 24)) - root) <= max(line[-1] - line[0], 1e-9):
        return [exact]
    radius = min(root - start, end - root, 1 + abs(root)) / 2
    for _ in range(12):
        low, high = _simple(root - radius, radius / 2), _simple(root + radius, radius / 2)
        if subdivision({0: claim.fact}, {x: intervals.Interval(low, high)}, _CELLS_AT_A_TURN):
            return [low, high]
        radius /= 6
    return []


def _simple(value: float, room: float) -> Rational:
    """A short fraction near the value."""
    fractions = (nearest_fraction(float(value), 2**power) for power in range(60))
    return next((near for near in fractions if abs(near - value) <= room), mpq(float(value)))


def _cut(goal: Goal, x: Term, points: Sequence[Term], refute: Refute) -> list[Step]:
    if not points:
        return refute(goal)
    above = partial(_cut, x=x, points=points[1:], refute=refute)
    return branch(goal, cases(terms.le(x, points[0])), lambda is_above: above if is_above else refute)
