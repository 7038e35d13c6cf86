"""Keeps the hypotheses few: solves equalities, and forgets a variable that the claim no longer reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal, sides
from verify.kernel.proof.term_records import write_term
from verify.search.provers.calculus.claims import Claim, Move, claim_in, returning_to, rewritten
from verify.search.provers.calculus.cloud import bound_on, bounds_on, compared, is_transcendental, nodes_of, reads
from verify.search.provers.calculus.forms import Forms
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, branch, dropping, excluding


def by_solving(goal: Goal, equalities: Sequence[Term], algebra: Refute) -> list[Move]:
    """The ways to remove a variable by the first of these facts that, taken as an equality, is linear in one."""
    for fact in equalities:
        bounds = {x: bound_on(x, fact) for x in reversed(terms.variables([fact]))}
        solved = {x: bound.end for x, bound in bounds.items() if bound and bound.slope.op == "const"}
        if solved:
            return [Move(0, partial(_solved, goal, fact, x, value, algebra)) for x, value in solved.items()]
    return []


def _solved(goal: Goal, fact: Term, x: Term, value: Term, algebra: Refute, refute: Refute) -> list[Step]:
    step = {"rule": "replace", "term": write_term(x), "by": write_term(value)}
    others = [other for other in goal if other is not fact and not _is_linear(other)]
    solved, unequal = (
        partial(dropping, terms.substitute([fact], {x: value}), refute),
        partial(dropping, others, algebra),
    )
    return branch(goal, step, lambda position: unequal if position else solved)


def by_clearing(claim: Claim, refute: Refute) -> list[Step] | None:
    """Multiply out the divisors of a hypothesis, so that the polynomial methods can use it."""
    for fact in claim.hypotheses:
        if not is_transcendental(fact) and any(node.op == "div" for node in nodes_of(fact)):
            hypothesis = replace(claim, fact=fact)
            try:
                forms, form = Forms.reading(claim.cloud, partial(Forms.of, root=hypothesis.function))
            except Undecided:  # a divisor changes sign
                continue
            cleared = forms.polynomial(form.top / forms.factored(form.bottom).scale)
            if not any(node.op == "div" for node in nodes_of(cleared)):
                go_on = partial(returning_to, claim.fact, refute)
                return rewritten(hypothesis, cleared, go_on, partial(dropping, [claim.fact], refute))
    return None


def _is_linear(fact: Term) -> bool:
    return fact.degree <= 1 and fact.is_total and not is_transcendental(fact)


def tight_hypotheses(claim: Claim) -> list[Term]:
    """Those that hold with equality at every point, as x <= 0 does beside x >= 0."""
    weak = (fact for fact in claim.hypotheses if compared(fact).relation == ">=" and _is_linear(fact))
    return [fact for fact in weak if claim.cloud[compared(fact).difference].may_be_zero.all()]


def forgetting(x: Term, anchors: Sequence[Term], before: Goal, refute: Refute, goal: Goal) -> list[Step]:
    """After a derivative in x. What was known of x is passed on to the point between."""
    if (claim := claim_in(goal)) and claim.fact is goal[-1] and not reads(claim.fact, x):
        live, old = terms.variables([claim.fact]), terms.variables(before)
        new = [t for t in terms.variables(goal) if t not in old]
        dead, between = [x, *(t for t in new if t not in live)], [t for t in new if t in live]
        if forget := _without(claim, dead, between, anchors):
            return forget(refute)
    return refute(goal)


def by_forgetting(claim: Claim, refute: Refute) -> list[Step] | None:
    """Remove a variable that the claim does not read, and keep what its bounds say of the others."""
    for x in reversed(terms.variables(claim.goal)):
        if not reads(claim.fact, x) and (forget := _without(claim, [x], [], [])):
            return forget(refute)
    return None


def _without(
    claim: Claim, dead: list[Term], between: list[Term], anchors: Sequence[Term]
) -> Callable[[Refute], list[Step]] | None:
    """None if the claim would no longer follow."""
    goal, x = claim.goal, dead[0]
    spent = [fact for fact in goal if any(reads(fact, y) for y in dead)]
    kept, lemmas = [fact for fact in goal if fact not in spent], []
    for choices in _consequences(x, between, anchors, [fact for fact in spent if reads(fact, x)]):
        usable = (
            fact for fact in choices if fact.op not in ("true", "false") and not any(reads(fact, y) for y in dead)
        )
        lemma = next((fact for fact in usable if claim.cloud.meets(fact).all()), None)
        if lemma and lemma not in kept and lemma not in lemmas:
            lemmas.append(lemma)
    if not claim_in([*(fact for fact in kept if fact is not claim.fact), *lemmas, claim.fact]):
        return None

    def forget(refute: Refute) -> list[Step]:
        each = partial(dropping, [claim.fact], refute)
        go_on = partial(dropping, spent, partial(returning_to, claim.fact, refute))
        return excluding(list(map(terms.not_, lemmas)), each, go_on, goal)

    return forget


def _consequences(x: Term, between: list[Term], anchors: Sequence[Term], facts: list[Term]) -> Iterator[list[Term]]:
    """Facts without x that may follow, each in its strongest form first."""
    for t in between:
        yield from ([terms.lt(anchor, t), terms.lt(t, anchor)] for anchor in anchors)
        for fact in facts:
            if sides(fact) and fact.is_total and not reads(fact, t) and not is_transcendental(fact):
                low, high = terms.substitute(sides(fact), {x: t})
                yield [terms.lt(low, high), terms.le(low, high)]
    bounds = [] if between else [bound for bound in bounds_on(x, facts) if bound.slope.op == "const"]
    for lower, upper in product(bounds, repeat=2):
        if lower.slope.value > ZERO.value > upper.slope.value:
            yield [(terms.lt if lower.is_strict or upper.is_strict else terms.le)(lower.end, upper.end)]
