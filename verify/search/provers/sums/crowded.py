"""Short ways through a goal that is crowded with steps, lemmas and invariants, few of which matter to its claim."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeAlias

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal, goal_of, without
from verify.kernel.rounds.program import names_read
from verify.search.provers.effort import Effort, Found
from verify.search.provers.sums import inferences
from verify.search.provers.sums.context import is_quantified
from verify.search.provers.sums.inferences import Inference, Refutation
from verify.search.provers.sums.numbers import by_linear_algebra, by_numbers
from verify.search.provers.sums.samples import unknowns

Refuter: TypeAlias = Callable[[Goal], Refutation]  # raises Undecided
_MAX_UNCROWDED = 7  # sums, maxima and statements about every index


def is_crowded(goal: Goal) -> bool:
    return len(_bound_terms(goal)) > _MAX_UNCROWDED


def _bound_terms(facts: Iterable[Term]) -> set[Term]:
    return {x for x in unknowns(facts) if x.op in ("sum", "max", "all")}


def conclusion_of_a_lemma(goal: Goal, refute: Refuter) -> tuple[Term, Inference] | None:
    """A disjunction of which other facts deny all sides but one at a glance, and the inference to that side."""
    for disjunction in (fact for fact in goal[:-1] if fact.op == "or"):
        rest = without(goal[:-1], disjunction)
        denied = {side: proof for side in disjunction.args if (proof := _denial(side, rest, refute))}
        if len(denied) == len(disjunction.args) - 1:
            return disjunction, inferences.by_sides(disjunction, denied)
    return None


def _denial(side: Term, facts: Sequence[Term], refute: Refuter) -> Refutation | None:
    """That some hypothesis of a lemma fails is a disjunction in turn, each side of which must be denied."""
    if proof := inferences.plainly(goal_of([*facts, side])):
        return proof
    for disjunction in (fact for fact in goal_of([side]) if fact.op == "or"):
        denied = {part: proof for part in disjunction.args if (proof := _denial(part, facts, refute))}
        if len(denied) == len(set(disjunction.args)):
            return inferences.by_every_side(disjunction, denied)
    if _is_division_by_zero(side):
        with suppress(Undecided):
            return refute(about_the_claim(goal_of([*(fact for fact in facts if fact.is_scalar), side])))
    return None


def _is_division_by_zero(side: Term) -> bool:
    """Whether it has the form in which a formula is undefined because a divisor without sums is 0."""
    guard = terms.not_(side)
    while guard.op == "all":
        guard = guard.value.body
    is_zero = [terms.not_(fact) for fact in goal_of([guard])]
    return guard.is_scalar and all(test.op == "eq" and terms.ZERO in test.args for test in is_zero)


def with_sums_unopened(goal: Goal, effort: Effort) -> Refutation:
    """Each sum is taken as a number of which only the facts speak. Raises Undecided."""
    if is_quantified(goal[-1]):
        raise Undecided("the claim is about every index")
    plain = [fact for fact in goal if not is_quantified(fact)]
    try:
        return by_linear_algebra([fact for fact in plain if fact.op != "or"], {}, effort)
    except Undecided:
        effort.check()
    own = _bound_terms(goal[-1:])
    near = own.union(*(found for fact in plain if not own.isdisjoint(found := _bound_terms([fact]))))
    try:
        return by_numbers([fact for fact in plain if _bound_terms([fact]) <= near], {}, effort)
    except Found:
        raise Undecided("the claim needs more than is stated of its sums") from None


def about_the_claim(goal: Goal) -> Goal:
    """The facts that read no variable or vector but those of the last one."""
    names = set(names_read(goal[-1:]))
    return tuple(fact for fact in goal if names.issuperset(names_read([fact])))
