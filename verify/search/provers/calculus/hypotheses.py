"""Keeps the hypotheses few: solves equalities, and forgets a variable that the claim no longer reads."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal, sides
from verify.kernel.proof.term_records import write_term
from verify.search.provers.calculus.claims import Claim, branch, claim_in, dropping, excluding
from verify.search.provers.calculus.cloud import bound_on, bounds_on, compared, is_transcendental, reads
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute


def by_solving(goal: Goal, equalities: Sequence[Term], refute: Refute, algebra: Refute) -> list[Step] | None:
    """Remove a variable in which one of these facts, taken as an equality, is linear."""
    for fact in equalities:
        for x in reversed(terms.variables([fact])):
            if (bound := bound_on(x, fact)) and bound.slope.op == "const":
                step = {"rule": "replace", "term": write_term(x), "by": write_term(bound.end)}
                spent = terms.substitute([fact], {x: bound.end})
                others = [other for other in goal if other is not fact and not _is_linear(other)]
                refuters = [partial(dropping, spent, refute), partial(dropping, others, algebra)]
                return branch(goal, step, refuters.__getitem__)
    return None


def _is_linear(fact: Term) -> bool:
    return fact.degree <= 1 and fact.is_total and not is_transcendental(fact)


def tight_hypotheses(claim: Claim) -> list[Term]:
    """Those that hold with equality at every point, as x <= 0 does beside x >= 0."""
    weak = (fact for fact in claim.hypotheses if compared(fact).relation == ">=" and _is_linear(fact))
    return [fact for fact in weak if claim.cloud[compared(fact).difference].may_be_zero.all()]


def forgetting(x: Term, anchors: Sequence[Term], refute: Refute, goal: Goal) -> list[Step]:
    """After a derivative in x. What was known of x is passed on to the other variables, and to the point between."""
    if not (claim := claim_in(goal)) or reads(claim.fact, x):
        return refute(goal)
    live = terms.variables([claim.fact])
    dead = [x, *(y for y in terms.variables(goal) if "#" in y.value and y not in live and y is not x)]
    dead = [y for y in dead if y is x or not any(reads(anchor, y) for anchor in anchors)]
    spent = [fact for fact in goal if any(reads(fact, y) for y in dead)]
    kept, lemmas = [fact for fact in goal if fact not in spent], []
    between = [t for t in live if "#" in t.value and any(reads(fact, t) for fact in spent)][-1:]
    for choices in _consequences(x, between, anchors, [fact for fact in claim.hypotheses if reads(fact, x)]):
        usable = (
            fact for fact in choices if fact.op not in ("true", "false") and not any(reads(fact, y) for y in dead)
        )
        lemma = next((fact for fact in usable if claim.cloud.meets(fact).all()), None)
        if lemma and lemma not in kept and lemma not in lemmas:
            lemmas.append(lemma)
    if not claim_in([*kept, *lemmas]):  # too much would be forgotten
        return refute(goal)
    each = partial(dropping, [claim.fact], refute)
    return excluding(list(map(terms.not_, lemmas)), each, partial(dropping, spent, refute), goal)


def _consequences(x: Term, between: list[Term], anchors: Sequence[Term], facts: list[Term]) -> Iterator[list[Term]]:
    """Facts without x that may follow, each in its strongest form first."""
    for t in between:
        yield from ([terms.lt(anchor, t), terms.lt(t, anchor)] for anchor in anchors)
        for fact in facts:
            if sides(fact) and not reads(fact, t) and not is_transcendental(fact):
                low, high = terms.substitute(sides(fact), {x: t})
                yield [terms.lt(low, high), terms.le(low, high)]
    bounds = [] if between else [bound for bound in bounds_on(x, facts) if bound.slope.op == "const"]
    for lower, upper in product(bounds, repeat=2):
        if lower.slope.value > ZERO.value > upper.slope.value:
            yield [(terms.lt if lower.is_strict or upper.is_strict else terms.le)(lower.end, upper.end)]
