"""Puts a claim in an easier form: takes logs, undoes them, changes a variable, or uses a hypothesis."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count

from flint import fmpq_mpoly
from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import Goal, without
from verify.kernel.proof.polynomials import by_powers
from verify.kernel.proof.term_records import write_term
from verify.search.provers.calculus.claims import Claim, Move, Reduced, claim_in, rewritten
from verify.search.provers.calculus.cloud import bounds_on, compared, is_transcendental, reads
from verify.search.provers.calculus.forms import ChangesSign, Forms
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, axiom, dropping, excluding, then, with_axioms

_WEIGHTS = [mpq(1), mpq(1, 2), mpq(2)]
_AFTER_CALCULUS = 60  # a difficulty that puts a move behind most derivatives


def by_logarithms(reduced: Reduced) -> Iterator[Move]:
    """Write the claim as A >= B, with an exponential or a root on one side alone, and compare the logarithms."""
    forms, claim, polynomial = reduced.forms, reduced.claim, reduced.polynomial
    seen: list[fmpq_mpoly] = []
    for i in forms.positions(polynomial, "exp", "sqrt"):
        rest = by_powers(polynomial, i)[0]
        sign = claim.cloud.sign(forms.polynomial(rest))
        larger, smaller = (rest, rest - polynomial) if sign > 0 else (polynomial - rest, -rest)
        if not sign or larger in seen or not terms.variables([forms.atom(i)]):
            continue
        seen.append(larger)
        sides = forms.polynomial(larger), forms.polynomial(smaller)
        if claim.cloud.sign(sides[1]) > 0:
            logs = terms.sub(*map(terms.log, sides))
            try:
                new, form = Forms.reading(claim.cloud, partial(Forms.of, root=logs))
            except ChangesSign as change:
                yield Move(_AFTER_CALCULUS / 2, partial(by_sign, claim.goal, change.factor))
            except (Undecided, BadInput):
                continue
            else:
                # Logarithms are worth more than they look: one derivative removes them all.
                is_plain = all(forms.is_plainly_signed(side) for side in (larger, smaller))
                penalty = _AFTER_CALCULUS if forms.positions(polynomial, "log") else 0
                difficulty = 0.4 * new.difficulty(form) + (0 if is_plain else 15) + penalty
                yield Move(difficulty, partial(_compared, claim, *sides, True))


def by_sign(goal: Goal, term: Term, refute: Refute) -> list[Step]:
    step = axiom("trichotomy", term, ZERO)
    if any(fact in goal for fact in (terms.lt(term, ZERO), terms.lt(ZERO, term), terms.eq(term, ZERO))):
        raise Undecided("the sign is known already")
    return then(goal, step, refute)


def by_exponentials(reduced: Reduced) -> Iterator[Move]:
    """Undo the logarithms, where there is nothing else or where they hold exponentials."""
    if sides := reduced.forms.exponentiated(reduced.polynomial):
        has_logs_alone = sides.exponent is ZERO
        if has_logs_alone or any(node.op == "exp" for node in terms.walk([sides.larger, sides.smaller])):
            larger = sides.larger if has_logs_alone else terms.mul(sides.larger, terms.exp(sides.exponent))
            # Otherwise it may only undo the taking of logs.
            yield Move(
                0.5 if has_logs_alone else _AFTER_CALCULUS + 10,
                partial(_compared, reduced.claim, larger, sides.smaller, False),
            )


def _compared(claim: Claim, larger: Term, smaller: Term, takes_logs: bool, refute: Refute) -> list[Step]:
    """Since log is increasing, the difference of two positive terms has the sign of that of their logarithms."""
    plain, logs = terms.sub(larger, smaller), terms.sub(terms.log(larger), terms.log(smaller))
    old, new = (plain, logs) if takes_logs else (logs, plain)
    pair = (smaller, larger) if claim.is_strict else (larger, smaller)
    close = partial(with_axioms, axioms=[axiom("log_increasing", *pair)], refute=refute)
    failures = [terms.le(smaller, ZERO), terms.le(larger, ZERO), claim.failure(new)]
    each = partial(dropping, [claim.failure(old)], refute)
    return rewritten(claim, old, partial(excluding, failures, each, close), refute)


def by_renaming(reduced: Reduced) -> Iterator[Move]:
    """Bring an infinite end of a variable's range to 0, where a derivative can start."""
    claim, function = reduced.claim, reduced.term
    for x in terms.variables([function]):
        values = claim.cloud.points[x]
        bounds = list(bounds_on(x, claim.hypotheses))
        for side in (1, -1):
            if any(claim.cloud.sign(bound.slope) != side for bound in bounds) or x.value.startswith("u"):
                continue
            ends = [side * bound.end.value for bound in bounds if bound.end.op == "const"]
            outward, near = terms.mul(terms.const(side), x), terms.const(max(ends)) if ends else None
            if any(_is_plain_exponential(node, x) for node in terms.walk([function])):
                inner, most = terms.exp(terms.neg(outward)), near and terms.exp(terms.neg(near))
                back = terms.mul(terms.const(-side), terms.log(inner))
                yield Move(_AFTER_CALCULUS + 2, partial(_renamed, claim, function, x, inner, back, most))
            if (side * values > 0).all():
                inner, most = terms.div(ONE, outward), terms.div(ONE, near) if near and near.value > 0 else None
                back = terms.div(terms.const(side), inner)
                yield Move(_AFTER_CALCULUS + 3, partial(_renamed, claim, function, x, inner, back, most))


def _is_plain_exponential(term: Term, x: Term) -> bool:
    return term.op == "exp" and terms.variables([term]) == [x]


def _renamed(
    claim: Claim, function: Term, x: Term, inner: Term, back: Term, most: Term | None, refute: Refute
) -> list[Step]:
    """`inner` is positive and at most `most`, and x is `back` of it."""
    taken = terms.variables(claim.goal)
    fresh = next(u for i in count() if (u := terms.var(f"u#{i}")) not in taken)
    [new] = terms.substitute([function], {x: back})
    failures = [terms.le(inner, ZERO)]
    if most:
        failures.append(terms.lt(ONE if most is terms.exp(ZERO) else most, inner))

    def forget(goal: Goal) -> list[Step]:
        return dropping([fact for fact in goal if reads(fact, x)], refute, goal)

    def generalize(goal: Goal) -> list[Step]:
        return then(goal, {"rule": "generalize", "term": write_term(inner), "variable": fresh.value}, forget)

    each = partial(dropping, [claim.failure(new)], refute)
    return rewritten(claim, new, partial(excluding, failures, each, generalize), refute)


def by_hypothesis(claim: Claim) -> Iterator[Move]:
    """Take away a multiple of a hypothesis that calculus cannot use. What is left may hold without it."""
    for fact in claim.hypotheses:
        difference, relation = compared(fact)
        if relation in (">", ">=") and is_transcendental(fact):
            rest = without(tuple(claim.hypotheses), fact)
            for weight in [] if claim_in([*rest, claim.fact]) else _WEIGHTS:
                lemma = claim.failure(terms.sub(claim.function, terms.mul(terms.const(weight), difference)))
                with suppress(Undecided):
                    if (found := claim_in([*rest, lemma])) and found.fact is lemma:
                        yield Move(5, partial(_with_lemma, claim, fact, lemma))


def _with_lemma(claim: Claim, spent: Term, failure: Term, refute: Refute) -> list[Step]:
    return excluding([failure], partial(dropping, [claim.fact, spent], refute), refute, claim.goal)
