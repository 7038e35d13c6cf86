"""Names each weighted mean A/W of a claim, so that a claim which does not depend on the scale loses W."""

from functools import partial

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import Goal, comparison
from verify.kernel.proof.polynomials import System
from verify.kernel.proof.term_records import write_term
from verify.search.provers.calculus.cloud import is_transcendental
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, branch, dropping, excluding, fresh_variable, generalized


def means_in(goal: Goal) -> list[Term]:
    """The quotients of variables by one positive variable, outside exp and log, in the last fact that has those."""
    analytic = list(filter(is_transcendental, goal))
    outside = terms.walk(analytic[-1:], lambda term: () if term.op in ("exp", "log") else term.args)
    quotients = [x for x in outside if x.op == "div" and all(arg.op == "var" for arg in x.args)]
    found = [x for x in quotients if terms.lt(ZERO, x.args[1]) in goal and x.args[0] is not x.args[1]]
    return [x for x in found if x.args[1] is found[0].args[1]]


def by_means(goal: Goal, means: list[Term], algebra: Refute, refute: Refute) -> list[Step]:
    """Each hypothesis that is linear and homogeneous in A and W is divided by W. Then A becomes mean·W."""
    mass, moments = means[0].args[1], [mean.args[0] for mean in means]
    scaled = [fact for fact in goal if _is_homogeneous(fact, {mass, *moments}, mass)]
    lemmas = terms.substitute(scaled, {mass: ONE} | dict(zip(moments, means, strict=True)))
    by_algebra = partial(dropping, list(filter(is_transcendental, goal)), algebra)
    go_on = partial(dropping, scaled, partial(_named, means, by_algebra, refute))
    return excluding(list(map(terms.not_, lemmas)), by_algebra, go_on, goal)


def _is_homogeneous(fact: Term, variables: set[Term], mass: Term) -> bool:
    read = set(terms.variables([fact]))
    if not comparison(fact) or not fact.is_total or is_transcendental(fact) or not variables >= read > read & {mass}:
        return False
    return all(sum(powers) == 1 for powers in System([fact]).literals[0].polynomial.monoms())


def _named(means: list[Term], algebra: Refute, refute: Refute, goal: Goal) -> list[Step]:
    if not means:
        return refute(goal)
    mean, *others = means
    moment, mass = mean.args
    link = terms.eq(moment, terms.mul(fresh_variable(goal), mass))

    def replacing(named: Goal) -> list[Step]:
        step = {"rule": "replace", "term": write_term(moment), "by": write_term(link.args[1])}
        return branch(named, step, lambda _: partial(dropping, [terms.eq(link.args[1], link.args[1])], go_on))

    naming = partial(generalized, mean, replacing)
    go_on = partial(_named, others, algebra, refute)
    is_unlinked = terms.not_(terms.eq(moment, terms.mul(mean, mass)))
    return excluding([is_unlinked], partial(dropping, list(filter(is_transcendental, goal)), algebra), naming, goal)
