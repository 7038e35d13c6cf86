"""Removes a variable by calculus: at the point where the function is least, or at both ends where it is concave."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy
from flint import fmpq_mpoly

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.identities import RING, Ratio
from verify.kernel.proof.mean_value import derivative
from verify.kernel.proof.polynomials import by_powers
from verify.kernel.proof.term_records import write_term
from verify.search.provers.calculus.claims import Claim, Move, Reduced, rewritten
from verify.search.provers.calculus.cloud import Cloud, bounds_on, is_transcendental, reads
from verify.search.provers.calculus.forms import Forms, factors_of
from verify.search.provers.calculus.hypotheses import forgetting
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, branch, dropping, excluding

# Among the goals that the derivative rule leaves:
_AT_ANCHOR, _SLOPE_ABOVE, _SLOPE_BELOW = 0, 4, 7
_MAX_DIVISORS = 6
_NO_PROGRESS = 40


def divisors(reduced: Reduced, x: Term) -> list[fmpq_mpoly]:
    """What a person would divide by before differentiating: most often, whatever multiplies a logarithm."""
    forms, polynomial = reduced.forms, reduced.polynomial
    found = []
    for i in forms.positions(polynomial, "log", "sqrt"):
        if reads(forms.atom(i), x):
            found.append(by_powers(polynomial, i)[-1])
    found += [RING.constant(1), reduced.bottom]
    for fact in reduced.claim.hypotheses:  # what was a divisor a step ago is known to be positive
        if fact.op == "lt" and fact.args[0] is ZERO and is_transcendental(fact) and reads(fact, x):
            with suppress(Undecided, BadInput):
                found.append(forms.of(fact.args[1]).top)
    exponentials = [i for i in forms.positions(polynomial, "exp") if reads(forms.atom(i), x)]
    for powers in polynomial.monoms() if exponentials else []:
        found.append(RING.term(1, [power if i in exponentials else 0 for i, power in enumerate(powers)]))
    kept: list[fmpq_mpoly] = []
    for divisor in found:
        varying = RING.constant(1)
        for factor, power in factors_of(divisor):
            if reads(forms.polynomial(factor), x):
                varying *= factor**power
        if varying not in kept:
            kept.append(varying)
    return kept[:_MAX_DIVISORS]


def divided(reduced: Reduced, divisor: fmpq_mpoly) -> Term:
    """The polynomial over the size of the divisor. Raises ChangesSign."""
    forms = reduced.forms
    positive = divisor / forms.factored(divisor).scale
    return forms.term(Ratio.reduced(reduced.polynomial, positive))


def by_calculus(reduced: Reduced, is_inventive: bool) -> Iterator[Move]:
    present = reduced.forms.difficulty(Ratio(reduced.polynomial))
    for x in terms.variables([reduced.term]):
        for divisor in divisors(reduced, x):
            with suppress(Undecided, BadInput):
                function = divided(reduced, divisor)
                for difficulty, play in _moves(reduced.claim, function, x, is_inventive):
                    yield Move(difficulty + (_NO_PROGRESS if difficulty > present + 1 else 0), play)


def _difficulty(cloud: Cloud, term: Term) -> float:
    forms, form = Forms.reading(cloud, lambda forms: forms.of(term))
    return forms.difficulty(form)


def _moves(claim: Claim, function: Term, x: Term, is_inventive: bool) -> Iterator[Move]:
    cloud, slope = claim.cloud, derivative(function, x)
    forms, slope_form = Forms.reading(cloud, lambda forms: forms.of(slope))
    ends = [bound.end for bound in bounds_on(x, claim.hypotheses)]
    candidates = [ZERO, ONE, *ends, *_roots(forms, slope_form.top, x, is_inventive)]
    candidates += [y for y in terms.variables([function]) if y is not x]
    starts: dict[Term, float] = {}  # where the function is defined and not negative, and how hard that is to show
    for anchor in candidates:
        if any(numpy.allclose(cloud[anchor].value, cloud[other].value, rtol=1e-12, atol=0) for other in starts):
            continue
        [there] = terms.substitute([function], {x: anchor})
        if cloud.is_defined(there) and cloud.is_never_negative(there):
            starts[anchor] = 0
            if _grows_from(claim, function, x, anchor):
                with suppress(Undecided, BadInput):
                    difficulty = forms.difficulty(slope_form) + 0.7 * _difficulty(cloud, there)
                    is_strict = claim.is_strict and bool(cloud[there].may_be_zero.any())
                    if not is_strict or not cloud[terms.sub(x, anchor)].may_be_zero.any():
                        yield Move(difficulty, partial(_from_anchor, claim, function, x, anchor, is_strict))
    lows = [end for end in starts if cloud.is_never_negative(terms.sub(x, end))]
    highs = [end for end in starts if cloud.is_never_negative(terms.sub(end, x))]
    if lows and highs:
        low = max(lows, key=lambda end: numpy.nanmean(cloud[end].value))
        high = min(highs, key=lambda end: numpy.nanmean(cloud[end].value))
        inside, bend = cloud.moved(x, cloud.between(cloud[low].value, cloud[high].value)), derivative(slope, x)
        if inside.is_defined(function) and inside.is_never_negative(terms.neg(bend)):
            at_ends = [_difficulty(cloud, terms.substitute([function], {x: end})[0]) for end in (low, high)]
            difficulty = 2 + 0.5 * _difficulty(cloud, bend) + 0.7 * max(at_ends)
            yield Move(difficulty, partial(_by_chord, claim, function, x, low, high))


def _roots(forms: Forms, slope: fmpq_mpoly, x: Term, is_inventive: bool) -> Iterator[Term]:
    """Where the slope is 0, or an argument of log is 1."""
    slope_factors = (
        [] if slope.is_zero() else [factor for factor, _ in factors_of(slope) if not forms.has_known_sign(factor)]
    )
    for sides in filter(None, map(forms.exponentiated, list(slope_factors))):
        if sides.exponent is ZERO:  # logarithms cancel where their arguments are equal
            slope_factors += [x for x, _ in factors_of(forms.of(terms.sub(sides.larger, sides.smaller)).top)]
    for factor in [*slope_factors, *(argument.top - 1 for _, argument in forms.applications("log"))]:
        moving = [i for i in forms.positions(factor, None, "exp", "log", "sqrt") if reads(forms.atom(i), x)]
        if len(moving) == 1 and forms.atom(moving[0]) is x and len(powers := by_powers(factor, moving[0])) == 2:
            top, bottom = Ratio.reduced(-powers[0], powers[1])
            yield terms.div(forms.polynomial(top), forms.polynomial(bottom))
        elif (
            is_inventive
            and factor in slope_factors
            and len(moving) == 1
            and len(factor) <= 6
            and factor.degrees()[moving[0]] <= 2
        ):
            from verify.search.provers.symbolic import solutions  # sympy is slow to import

            yield from solutions(forms.polynomial(factor), x)


def _grows_from(claim: Claim, function: Term, x: Term, anchor: Term) -> bool:
    cloud = claim.cloud
    start, end = cloud[anchor].value, cloud.points[x]
    inside = cloud.moved(x, cloud.between(start, end))
    slope = inside[derivative(function, x)]
    falls = (slope.is_negative & (end > start)) | (slope.is_positive & (end < start))
    return not falls.any() and inside.is_defined(function)


def _differentiated(fact: Term, x: Term, anchor: Term, is_strict: bool, goal: Goal) -> Step:
    position, start = goal.index(fact), write_term(anchor)
    return {"rule": "derivative", "fact": position, "variable": x.value, "anchor": start, "strict_slope": is_strict}


def _from_anchor(claim: Claim, function: Term, x: Term, anchor: Term, is_strict: bool, refute: Refute) -> list[Step]:
    main = (_SLOPE_ABOVE, _SLOPE_BELOW, _AT_ANCHOR)
    onward = partial(forgetting, x, [anchor], claim.goal, refute)

    def differentiate(goal: Goal) -> list[Step]:
        step = _differentiated(claim.failure(function), x, anchor, is_strict, goal)
        return branch(goal, step, lambda i: onward if i in main else refute, main)

    return rewritten(claim, function, differentiate, refute)


def _by_chord(claim: Claim, function: Term, x: Term, low: Term, high: Term, refute: Refute) -> list[Step]:
    """Below 0 at x and not at the ends, the function falls somewhere and later rises. So its slope rises between."""
    fact, copy = claim.failure(function), claim.failure(terms.add(function, function))
    onward = partial(forgetting, x, [low, high], claim.goal, refute)

    def from_low(goal: Goal) -> list[Step]:
        refuters = {_AT_ANCHOR: partial(dropping, [copy], onward), _SLOPE_ABOVE: partial(from_high, goal)}
        others = partial(dropping, [copy], refute)
        return branch(goal, _differentiated(fact, x, low, False, goal), lambda i: refuters.get(i, others))

    def from_high(before: Goal, goal: Goal) -> list[Step]:
        falling, s = goal[-1], _new_variable(before, goal)
        about_s = [other for other in goal if reads(other, s)]
        refuters = {_SLOPE_BELOW: partial(compare_slopes, goal, falling, s)}
        others = partial(dropping, about_s, refute)
        at_end = partial(dropping, about_s, onward)
        step = _differentiated(copy, x, high, False, goal)
        return branch(goal, step, lambda i: refuters.get(i, others if i else at_end), [_SLOPE_BELOW])

    def compare_slopes(before: Goal, falling: Term, s: Term, goal: Goal) -> list[Step]:
        rising, t = goal[-1], _new_variable(before, goal)
        [slope_at_s] = terms.substitute([derivative(function, x)], {x: s})
        [slope_at_t] = terms.substitute([slope_at_s], {s: t})
        rises = terms.lt(terms.sub(slope_at_s, slope_at_t), ZERO)

        def differentiate(goal: Goal) -> list[Step]:
            step = _differentiated(rises, t, s, False, goal)
            return branch(goal, step, lambda i: onward if i == _SLOPE_ABOVE else refute, [_SLOPE_ABOVE])

        return excluding([terms.not_(rises)], refute, partial(dropping, [falling, rising], differentiate), goal)

    return rewritten(claim, function, partial(excluding, [terms.not_(copy)], refute, from_low), refute)


def _new_variable(before: Goal, after: Goal) -> Term:
    old = terms.variables(before)
    for y in terms.variables(after):
        if y not in old:
            return y
    raise Undecided("the slope does not depend on the point")
