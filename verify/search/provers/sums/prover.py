"""Takes a goal with sums apart by its logic, until one comparison is left to refute."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal, comparison, goal_of, without
from verify.search.provers.effort import Effort, Step
from verify.search.provers.sums import crowded, inferences
from verify.search.provers.sums.context import Context, Shared, is_quantified
from verify.search.provers.sums.inferences import Refutation
from verify.search.provers.sums.selection import refute_in

_MAX_OPEN_DISJUNCTIONS = 3
_MAX_WITNESSED = 2


def refute(goal: Goal, effort: Effort) -> list[Step]:
    """The last fact is taken as the failure of a claim. Raises Undecided."""
    with numpy.errstate(all="ignore"):
        try:
            return _refutation(goal, Shared(refute_in), effort).steps(goal)
        except (BadInput, RecursionError, ValueError) as error:  # too large, or a step has folded a fact away
            raise Undecided(str(error)) from None


def _refutation(goal: Goal, shared: Shared, effort: Effort, splits: int = _MAX_OPEN_DISJUNCTIONS) -> Refutation:
    effort.check()
    if proof := inferences.plainly(goal):
        return proof
    last = goal[-1]
    if last.op == "or":
        return _by_sides(goal, last, shared, effort, splits)
    is_crowded, briefly = crowded.is_crowded(goal), partial(_refutation, shared=shared, effort=effort.share(0.2))
    if is_crowded and (found := crowded.conclusion_of_a_lemma(goal, briefly)):
        disjunction, concluded = found
        rest = without(goal[:-1], disjunction)
        ending = _refutation(goal_of([*rest, *concluded.gives, last]), shared, effort, splits)
        return inferences.after([concluded], ending, [*rest, last])
    if last.op == "not" and last.args[0].op == "all":
        named = inferences.exception(last, shared.new_index(last.args[0].value.index.value.size))
        rest = without(goal, last)
        return inferences.after([named], _refutation(goal_of([*rest, *named.gives]), shared, effort, splits), rest)
    if is_crowded:
        with suppress(Undecided):
            return crowded.with_sums_unopened(goal, effort.share(0.2))
        if len(fewer := crowded.about_the_claim(goal)) < len(goal):
            with suppress(Undecided):
                return _refutation(fewer, shared, effort.share(0.4), splits)
    ways: list[Callable[[Effort], Refutation]] = [partial(_directly, goal, shared, splits)]
    for witnessed in _somewhere_positive(goal) if splits else ():
        ways.insert(0 if _is_tight(last) else len(ways), partial(_with_lemma, goal, witnessed, shared))
    for way in ways[:-1]:
        with suppress(Undecided):
            return way(effort.share(0.7))
    return ways[-1](effort)


def _is_tight(failure: Term) -> bool:
    """Whether it is the failure of a strict claim, such as that a sum is positive."""
    found = comparison(failure)
    return found is None or found.relation in (">=", "==")


def _somewhere_positive(goal: Goal) -> list[Term]:
    """For a sum that is said to be positive, that one of its terms is."""
    found = []
    for fact in goal[:-1]:
        if fact.op in ("eq", "le", "lt") and {side.op for side in fact.args} == {"sum", "const"}:
            number, total = sorted(fact.args, key=lambda side: side.op)
            if (fact.op == "eq" or number is fact.args[0]) and (
                number.value > 0 or (fact.op == "lt" and not number.value)
            ):
                found.append(terms.not_(sums.bind("all", total.value.index, terms.le(total.value.body, terms.ZERO))))
    return found[:_MAX_WITNESSED]


def _with_lemma(goal: Goal, fact: Term, shared: Shared, effort: Effort) -> Refutation:
    *rest, last = goal
    proved = inferences.lemma(fact, _refutation(goal_of([*rest, terms.not_(fact)]), shared, effort.share(0.3), 0))
    return inferences.after([proved], _refutation(goal_of([*rest, fact, last]), shared, effort, 0), goal)


def _directly(goal: Goal, shared: Shared, splits: int, effort: Effort) -> Refutation:
    last = goal[-1]
    context = Context(shared, goal if is_quantified(last) else goal[:-1])
    context.take_in(goal)
    undecided = _narrow_disjunctions(context, effort)
    try:
        failure = terms.TRUE if is_quantified(last) else last
        return context.concluded(refute_in(context, failure, [], effort.share(0.6 if undecided else 1)))
    except Undecided:
        if not (splits and (stated := [fact for fact in undecided if fact in goal])):
            raise
    return _by_sides(goal, stated[-1], shared, effort, splits - 1)


def _by_sides(goal: Goal, disjunction: Term, shared: Shared, effort: Effort, splits: int) -> Refutation:
    refuted, rest = {}, without(goal, disjunction)
    for side in disjunction.args:
        in_order = [*rest, side] if disjunction is goal[-1] else [*rest[:-1], side, rest[-1]]
        refuted[side] = _refutation(goal_of(in_order), shared, effort, splits)
        if refuted[side].needs.issubset(rest):
            return refuted[side]
    return inferences.by_every_side(disjunction, refuted)


def _narrow_disjunctions(context: Context, effort: Effort) -> list[Term]:
    """Learn the last side of each that speaks of every index, if the others are soon refuted. Gives the rest."""
    undecided, tried = [], set[Term]()
    while waiting := [x for x in context.facts() if x.op == "or" and is_quantified(x) and x not in tried]:
        disjunction, refuted = waiting[0], {}
        tried.add(disjunction)
        plain = tuple(fact for fact in context.facts() if fact.op != "or" or not is_quantified(fact))
        with suppress(Undecided):
            for side in disjunction.args[:-1]:
                refuted[side] = _refutation(goal_of([*plain, side]), context.shared, effort.share(0.15), 0)
            context.own[disjunction] = False  # the rule uses the fact up
            context.learn(inferences.by_sides(disjunction, refuted), is_offered=True)
            context.take_in(disjunction.args[-1:])
            continue
        undecided.append(disjunction)
    return undecided
