"""A goal seen as hypotheses and one fact to refute, and the steps that every method takes on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq_mpoly

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.identities import Ratio
from verify.kernel.proof.term_records import write_term
from verify.search.provers.calculus.cloud import Cloud, compared, is_transcendental, nodes_of, sampled
from verify.search.provers.calculus.forms import Forms
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, branch, cases, then


@dataclass(frozen=True)
class Claim:
    """No sample point of the hypotheses meets `fact`. An inequality says that `function` is below 0, or at most 0."""

    goal: Goal
    fact: Term
    hypotheses: Sequence[Term]
    cloud: Cloud

    @property
    def function(self) -> Term:
        return terms.neg(compared(self.fact).difference)

    @property
    def is_strict(self) -> bool:
        """Whether the function must be shown to be above 0."""
        return compared(self.fact).relation == ">="

    def failure(self, term: Term) -> Term:
        """The like fact about another term."""
        return terms.le(term, ZERO) if self.is_strict else terms.lt(term, ZERO)


@dataclass(frozen=True)
class Reduced:
    """A claim whose function is a positive multiple of one irreducible polynomial in the atoms."""

    claim: Claim
    forms: Forms
    polynomial: fmpq_mpoly
    bottom: fmpq_mpoly  # which the function had

    @property
    def term(self) -> Term:
        return self.forms.polynomial(self.polynomial)


class Move(NamedTuple):
    """A step that the sample points allow, and a guess at the work that it leaves."""

    difficulty: float
    play: Callable[[Refute], list[Step]]


def claim_in(facts: Sequence[Term]) -> Claim | None:
    """The facts are applied from the simplest, until one leaves no point. None if some point meets them all.

    A step puts the fact that it has made last, so that one is applied after the others of its kind.
    """

    def complexity(fact: Term) -> tuple[int, ...]:
        return is_transcendental(fact), fact is facts[-1], not fact.is_total, fact.degree > 1, len(nodes_of(fact))

    ordered = sorted(facts, key=complexity)
    claim = _first_unmet(facts, ordered, bounding=ordered)
    if claim and not is_transcendental(claim.fact):  # it is no use as a bound
        return _first_unmet(facts, ordered, bounding=facts[:-1])
    return claim


def _first_unmet(facts: Sequence[Term], ordered: list[Term], bounding: Sequence[Term]) -> Claim | None:
    variables = sorted(terms.variables(ordered), key=lambda x: x.value.startswith(("t#", "u#")))  # ours come last
    cloud = sampled(variables, [fact for fact in bounding if not is_transcendental(fact)])
    for count, fact in enumerate(ordered):
        is_met, (difference, relation) = cloud.meets(fact), compared(fact)
        # Rounding hides the sign on a fact's boundary. Such points count if there are others, or if all are such.
        if relation == ">=" and (is_met.any() or cloud[difference].may_be_zero.all()):
            is_met = is_met | cloud[difference].may_be_zero
        if not is_met.any():
            return Claim(tuple(facts), fact, ordered[:count], cloud)
        cloud = cloud if is_met.all() else cloud.where(is_met)
    return None


def returning_to(fact: Term, refute: Refute, goal: Goal) -> list[Step]:
    """Make the fact the last again, so that it is still the one that is taken as the claim."""
    if fact not in goal or fact is goal[-1] or is_transcendental(fact):
        return refute(goal)
    return then(goal, cases(fact), refute)


def rewritten(claim: Claim, to: Term, go_on: Refute, refute: Refute) -> list[Step]:
    """Put a positive multiple for the claim's function. `refute` shows that the factors are positive."""

    def factor_of(forms: Forms) -> Term:
        old, new = forms.of(claim.function), forms.of(to)
        if old.top.is_zero() or new.top.is_zero():
            return ONE
        forms.require_positive(factor := Ratio.over(old, new))
        return forms.term(factor)

    forms, factor = Forms.reading(claim.cloud, factor_of)
    if claim.is_strict and claim.function in forms.assumed:
        raise Undecided("the step would assume what it is to show")
    step = {
        "rule": "rewrite",
        "fact": claim.goal.index(claim.fact),
        "positive": list(map(write_term, forms.assumed)),
        "factor": write_term(factor),
        "to": write_term(to),
    }
    return branch(claim.goal, step, lambda position: refute if position else go_on)
