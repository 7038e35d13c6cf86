"""Joins facts with exp or log by a variable that they share, since calculus works on one such fact at a time."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import Goal, comparison
from verify.kernel.proof.mean_value import derivative
from verify.search.counterexamples.witnesses import nearest_fraction
from verify.search.provers.calculus.cloud import Cloud, bound_on, compared, is_transcendental, nodes_of, reads, sampled
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, axiom, dropping, excluding, with_axioms

_MOST_TRIED = 2
_INCREASING = {"log": "log_increasing", "exp": "exp_increasing"}


class Link(NamedTuple):
    """Two facts, and a consequence of them that is free of one variable."""

    difficulty: int
    spent: tuple[Term, Term]
    lemma: Term
    axioms: list[Step]
    conditions: list[Term]  # of the axioms, which the first fact implies


def easiest_links(goal: Goal) -> list[Link]:
    analytic = [x for x in goal if is_transcendental(x) and (found := comparison(x)) and found.relation in (">", ">=")]
    if len(analytic) < 2 or any(term.op in ("ite", "floor", "cut") for term in terms.walk(goal)):
        return []
    plain = [fact for fact in goal if comparison(fact) and not is_transcendental(fact)]
    with numpy.errstate(all="ignore"):
        cloud = sampled(terms.variables([*plain, *goal]), plain)
        for fact in plain:
            cloud = cloud.where(is_met) if (is_met := cloud.meets(fact)).any() else cloud
        links = [link for pair in permutations(analytic, 2) for link in _links(goal, *pair, cloud)]
    return sorted(links, key=lambda link: link.difficulty)[:_MOST_TRIED]


def by_link(goal: Goal, link: Link, algebra: Refute, refute: Refute) -> list[Step]:
    def by_bound(failing: Goal) -> list[Step]:
        read = set(terms.variables(failing[-1:]))
        plain = [x for x in goal if not is_transcendental(x) and read.issuperset(terms.variables([x]))]
        return dropping([x for x in failing[:-1] if x not in (*plain, link.spent[0])], algebra, failing)

    def by_axioms(failing: Goal) -> list[Step]:
        unused = [fact for fact in goal if is_transcendental(fact) and fact not in link.spent]
        return dropping(unused, partial(with_axioms, axioms=link.axioms, refute=algebra), failing)

    justify = partial(excluding, list(map(terms.not_, link.conditions)), by_bound, by_axioms)
    return excluding([terms.not_(link.lemma)], justify, partial(dropping, link.spent, refute), goal)


def _links(goal: Goal, bounding: Term, other: Term, cloud: Cloud) -> Iterator[Link]:
    """One fact bounds the variable, and the other is monotone in it. So the other holds at the bound."""
    difference, relation = compared(other)
    for x in terms.variables([bounding]):
        readers = [fact for fact in goal if reads(fact, x)]
        if not (bound := bound_on(x, bounding)) or set(filter(is_transcendental, readers)) != {bounding, other}:
            continue
        slope, sign = derivative(difference, x), cloud.sign(bound.slope)
        inside = [node for node in nodes_of(other) if node.op in _INCREASING and reads(node, x)]
        if not sign or cloud[bound.slope].may_be_zero.any() or cloud.sign(slope) != -sign or len(inside) > 1:
            continue
        if bound_on(x, other):
            weights = _cancelling(
                terms.mul(terms.const(sign), bound.slope), terms.mul(terms.const(-sign), slope), cloud
            )
            at_zero = terms.substitute([difference, compared(bounding).difference], {x: ZERO})
            is_strict = relation == ">" or (bound.is_strict and not cloud[slope].may_be_zero.any())
            lemma = (terms.lt if is_strict else terms.le)(ZERO, terms.add(*map(terms.mul, weights, at_zero)))
            difficulty = sum(weight.degree for weight in weights) + 2 * (len(readers) > 2)
            yield Link(difficulty, (bounding, other), lemma, [], [])
        elif inside and bound.slope.op == "const" and not reads(terms.substitute([other], {inside[0]: ONE})[0], x):
            [node], [at_bound, moved] = inside, terms.substitute([difference, *inside[0].args], {x: bound.end})
            is_below = cloud.sign(derivative(node.args[0], x)) != sign
            low, high = (node.args[0], moved) if is_below else (moved, node.args[0])
            conditions = [terms.le(low, high), *([terms.lt(ZERO, low)] if node.op == "log" else [])]
            lemma = (terms.lt if relation == ">" else terms.le)(ZERO, at_bound)
            yield Link(2, (bounding, other), lemma, [axiom(_INCREASING[node.op], high, low)], conditions)


def _cancelling(first: Term, second: Term, cloud: Cloud) -> tuple[Term, Term]:
    """The same ratio, in constants if it is constant."""
    ratios = cloud[terms.div(second, first)].value
    if numpy.isfinite(ratios).all() and numpy.allclose(ratios, ratios[0], 1e-9, 0):
        return ONE, terms.const(nearest_fraction(ratios[0], 10**6))
    return first, second
