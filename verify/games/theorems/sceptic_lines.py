"""Proves that a gain's mean is at most 0 under a law on two values: it lies below a line that is at most 0 at p."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations
from typing import NamedTuple

from verify.games.theorems.sceptic_lemmas import (
    Lemma,
    Product,
    Way,
    by_adding,
    by_search,
    first_to_succeed,
    having,
    is_plausible,
    keeping,
    reads_only,
    replacing,
)
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.forecasting.outcomes import P, Range, Y
from verify.kernel.forecasting.plays import LOWER, UPPER
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term, vector
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.mean_value import derivative
from verify.kernel.proof.term_records import write_term
from verify.search.provers.effort import Effort, Step
from verify.search.provers.tactics import then

_DEVIATION = terms.var("deviation#")
_AROUND_P = (terms.le(LOWER, P), terms.le(P, UPPER))


class Line(NamedTuple):
    """The function height + slope·(y - anchor)."""

    anchor: Term
    height: Term
    slope: Term

    def at(self, y: Term) -> Term:
        return terms.add(self.height, terms.mul(self.slope, terms.sub(y, self.anchor)))


class _Law(NamedTuple):
    """A law on two values. Each value comes with the fact that its weight is not negative."""

    mean: Term
    weights: dict[Term, Term]


def on_a_range(gain: Term, span: Range, effort: Effort, goal: Goal) -> list[Step]:
    """The goal's last fact is that the gain has a positive mean under the law on y[lower] and y[upper].

    The chord suits a convex gain and a tangent a concave one. A gain in pieces may need a shorter chord.
    """
    ends = list(map(terms.const, span))
    corners = [x for x in _corners(gain) if span.low < x.value < span.high]
    pairs = (pair for pair in combinations(dict.fromkeys([*corners, *ends]), 2) if pair[0] in corners)
    tangents = _tangents(gain, [P, *_centres(gain), *ends])
    lines = chain([_chord(gain, *ends)], tangents, (_chord(gain, *pair) for pair in pairs))
    return _by_lines(gain, lines, _Law(P, {UPPER: _AROUND_P[0], LOWER: _AROUND_P[1]}), effort, goal)


def on_two_outcomes(gain: Term, effort: Effort, goal: Goal) -> list[Step]:
    """The same for two named outcomes, taken as 0 and 1. Their chord is the claim itself, so only a tangent helps."""
    (p0, p1), (y0, y1) = vector("p", 2), vector("y", 2)
    rest = terms.sub(ONE, p1)
    [gain] = terms.substitute([gain], {p0: rest, y0: terms.sub(ONE, Y), y1: Y})
    law = _Law(p1, {ZERO: terms.le(ZERO, rest), ONE: terms.le(ZERO, p1)})
    return replacing(p0, rest, effort, partial(_by_lines, gain, _tangents(gain, _centres(gain)), law, effort), goal)


def _by_lines(gain: Term, lines: Iterable[Line], law: _Law, effort: Effort, goal: Goal) -> list[Step]:
    for line in lines:
        effort.check()
        lemmas = [*(terms.le(_at(gain, y), line.at(y)) for y in law.weights), terms.le(line.at(law.mean), ZERO)]
        if all(is_plausible(lemma, filter(_bears_on(lemma), goal[:-1])) for lemma in lemmas):
            with suppress(Undecided):
                return _below(gain, line, law, effort.share(0.8), goal)
    raise Undecided("no line is shown to lie above the gain")


def _at(term: Term, y: Term) -> Term:
    return terms.substitute([term], {Y: y})[0]


def _bears_on(condition: Term) -> Callable[[Term], bool]:
    """A line lies above the gain on the whole range, whichever side of p the outcome is on."""
    is_known = reads_only(terms.variables([condition]))
    return lambda fact: is_known(fact) and fact not in _AROUND_P


def _chord(gain: Term, a: Term, b: Term) -> Line:
    return Line(a, _at(gain, a), terms.div(terms.sub(_at(gain, b), _at(gain, a)), terms.sub(b, a)))


def _tangents(gain: Term, anchors: Iterable[Term]) -> Iterator[Line]:
    with suppress(BadInput):  # it is not smooth
        slope = derivative(gain, Y)
        for anchor in dict.fromkeys(anchors):
            yield Line(anchor, *terms.substitute([gain, slope], {terms.sub(Y, anchor): ZERO, Y: anchor}))


def _centres(gain: Term) -> Iterator[Term]:
    """Each c such that the gain reads y - c."""
    varying = terms.dependents([gain], [Y])
    for term in terms.walk([gain]):
        if term.op == "add" and len(term.args) == 2 and term.args[0] is Y and term.args[1] not in varying:
            shift = term.args[1]
            is_negated = shift.op == "mul" and shift.args[0] is terms.MINUS_ONE
            yield shift.args[1] if is_negated else terms.neg(shift)


def _corners(gain: Term) -> Iterator[Term]:
    """The constants that y is compared with or measured from."""
    tests = [term for term in terms.walk([gain]) if term.op in ("le", "lt") and Y in term.args]
    return (x for x in [*(side for test in tests for side in test.args), *_centres(gain)] if x.op == "const")


def _below(gain: Term, line: Line, law: _Law, effort: Effort, goal: Goal) -> list[Step]:
    """The gain is below the line at both values, and the line's mean is its height at p."""
    failure, height = goal[-1], line.at(law.mean)

    def prove(y: Term, goal: Goal) -> list[Step]:
        ways: list[Way] = [by_search]
        if y in (LOWER, UPPER) and line.anchor.op == "var":
            ways.insert(0, partial(_by_deviation, y, line.anchor))
        facts = [fact for fact in filter(_bears_on(goal[-1]), goal) if fact is not failure]
        return keeping(facts, partial(first_to_succeed, ways, effort), goal)

    is_fair = terms.le(height, ZERO)
    lemmas, products = [Lemma(is_fair, partial(prove, law.mean))], [Product([failure])]
    for y, has_weight in law.weights.items():
        is_below = terms.le(_at(gain, y), line.at(y))
        lemmas.append(Lemma(is_below, partial(prove, y)))
        products.append(Product([has_weight, is_below]))
        # A comparison of constants is no fact, so a constant height is taken as a multiplier.
        products.append(
            Product([has_weight], -height.value) if height.op == "const" else Product([has_weight, is_fair])
        )
    return having(lemmas, partial(by_adding, products), goal)


def _by_deviation(y: Term, anchor: Term, effort: Effort, goal: Goal) -> list[Step]:
    """Take y - anchor as the variable, in place of y. The anchor then often cancels."""
    deviation = terms.sub(y, anchor)
    rename = {"rule": "generalize", "term": write_term(deviation), "variable": _DEVIATION.value}
    renamed = partial(then, step=rename, refute=partial(by_search, effort))
    return replacing(y, terms.add(deviation, anchor), effort, renamed, goal)
