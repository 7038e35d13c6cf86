"""Proves that a gain's mean is at most 0 under every law on a range: it lies below a line that is at most 0 at p."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from verify.games.theorems.sceptic_lemmas import (
    Lemma,
    Product,
    by_adding,
    by_search,
    first_to_succeed,
    having,
    is_plausible,
    keeping,
    reads_only,
)
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.forecasting.outcomes import P, Range, Y
from verify.kernel.forecasting.plays import LOWER, UPPER
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.mean_value import derivative
from verify.kernel.proof.term_records import write_term
from verify.search.provers.calculus.claims import branch
from verify.search.provers.effort import Effort, Step
from verify.search.provers.tactics import then

_DEVIATION = terms.var("deviation#")


class Line(NamedTuple):
    """The function height + slope·(y - anchor)."""

    anchor: Term
    height: Term
    slope: Term

    def at(self, y: Term) -> Term:
        return terms.add(self.height, terms.mul(self.slope, terms.sub(y, self.anchor)))


def by_line(gain: Term, span: Range, effort: Effort, goal: Goal) -> list[Step]:
    """The goal's last fact is that the gain has a positive mean under the law on y[lower] and y[upper]."""
    for line in _lines(gain, span):
        effort.check()
        is_fair, is_above = terms.le(line.at(P), ZERO), terms.le(_at(gain, LOWER), line.at(LOWER))
        if all(is_plausible(x, filter(_bears_on(x), goal[:-1])) for x in (is_above, is_fair)):
            with suppress(Undecided):
                return _below(gain, line, effort.share(0.8), goal)
    raise Undecided("no line is shown to lie above the gain")


def _at(term: Term, y: Term) -> Term:
    return terms.substitute([term], {Y: y})[0]


def _bears_on(condition: Term) -> Callable[[Term], bool]:
    """A line lies above the gain on the whole range, whichever side of p the outcome is on."""
    is_known = reads_only(terms.variables([condition]))
    return lambda fact: is_known(fact) and fact not in _AROUND_P


_AROUND_P = (terms.le(LOWER, P), terms.le(P, UPPER))


def _lines(gain: Term, span: Range) -> Iterator[Line]:
    """The chord suits a convex gain and a tangent a concave one. A gain in pieces may need a shorter chord."""
    ends = list(map(terms.const, span))
    yield _chord(gain, *ends)
    with suppress(BadInput):  # it is not smooth
        slope = derivative(gain, Y)
        for anchor in dict.fromkeys([P, *_centres(gain), *ends]):
            there = partial(terms.substitute, replacements={terms.sub(Y, anchor): ZERO, Y: anchor})
            yield Line(anchor, *there([gain, slope]))
    corners = [x for x in _corners(gain) if span.low < x.value < span.high]
    yield from (_chord(gain, a, b) for a, b in combinations(dict.fromkeys([*corners, *ends]), 2) if a in corners)


def _chord(gain: Term, a: Term, b: Term) -> Line:
    return Line(a, _at(gain, a), terms.div(terms.sub(_at(gain, b), _at(gain, a)), terms.sub(b, a)))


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


def _below(gain: Term, line: Line, effort: Effort, goal: Goal) -> list[Step]:
    def prove(y: Term | None, goal: Goal) -> list[Step]:
        ways = [by_search]
        if y and line.anchor.op == "var":
            ways.insert(0, partial(_by_deviation, y, line.anchor))
        is_kept = _bears_on(goal[-1])
        return keeping(
            lambda fact: is_kept(fact) and fact is not failure, partial(first_to_succeed, ways, effort), goal
        )

    failure = goal[-1]
    lemmas = [Lemma(terms.le(line.at(P), ZERO), partial(prove, None))]
    lemmas += [Lemma(terms.le(_at(gain, y), line.at(y)), partial(prove, y)) for y in (LOWER, UPPER)]
    is_fair, at_lower, at_upper = (lemma.condition for lemma in lemmas)
    p_from_lower, upper_from_p = _AROUND_P
    products = [Product([failure]), Product([upper_from_p, at_lower]), Product([p_from_lower, at_upper])]
    height = line.at(P)  # a comparison of constants is no fact, so a constant height is a weight
    products += [Product([x], -height.value) if height.op == "const" else Product([x, is_fair]) for x in _AROUND_P]
    return having(lemmas, partial(by_adding, products), goal)


def _by_deviation(y: Term, anchor: Term, effort: Effort, goal: Goal) -> list[Step]:
    """Take y - anchor as the variable, in place of y. The anchor then often cancels."""
    deviation = terms.sub(y, anchor)
    shifted = terms.add(deviation, anchor)
    rename = {"rule": "generalize", "term": write_term(deviation), "variable": _DEVIATION.value}

    def renamed(goal: Goal) -> list[Step]:
        return then(goal, rename, partial(by_search, effort))

    is_same = partial(keeping, [terms.not_(terms.eq(y, shifted))].__contains__, partial(by_search, effort))
    shift = {"rule": "replace", "term": write_term(y), "by": write_term(shifted)}
    return branch(goal, shift, lambda differs: is_same if differs else renamed)
