"""Pieces of a proof that name the facts which they need, and so fit any goal that has those facts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof import steps, sum_rules
from verify.kernel.proof.goals import Goal, goal_of, is_closed
from verify.kernel.proof.sum_rules import RELATIONS, Multiple
from verify.kernel.proof.term_records import write_term
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, cases


class Refutation(NamedTuple):
    """A proof that these facts are contradictory."""

    needs: frozenset[Term]
    steps: Refute

    def besides(self, *assumed: Term) -> frozenset[Term]:
        return self.needs - set(goal_of(assumed))


class Inference(NamedTuple):
    """A way to add facts to a goal. `steps` is told how to go on from there."""

    gives: Goal
    needs: frozenset[Term]
    steps: Callable[[Refute, Goal], list[Step]]


def _branches(goal: Goal, step: Step, refuters: Sequence[Refute]) -> list[Step]:
    left = zip(steps.apply(goal, step), refuters, strict=True)
    return [step, *(later for child, refute in left if not is_closed(child) for later in refute(child))]


def _adding(fact: Term, needs: Iterable[Term], step: Callable[[Goal], Step], *others: Refute) -> Inference:
    return Inference(goal_of([fact]), frozenset(needs), lambda on, goal: _branches(goal, step(goal), [on, *others]))


def instance(every: Term, index: Term) -> Inference:
    step = {"rule": "instance", "index": write_term(index)}
    return _adding(sums.body_at(every, index), [every], lambda goal: step | {"fact": goal.index(every)})


def exception(denial: Term, index: Term) -> Inference:
    step, fails = {"rule": "exception", "index": write_term(index)}, terms.not_(sums.body_at(denial.args[0], index))
    return _adding(fails, [denial], lambda goal: step | {"fact": goal.index(denial)})


def axiom(name: str, *arguments: Term) -> Inference:
    step = {"rule": "sum_axiom", "name": name, "arguments": list(map(write_term, arguments))}
    return _adding(sum_rules.axiom_instance(name, arguments), [], lambda _: step)


def lemma(fact: Term, opposite: Refutation) -> Inference:
    """A fact whose opposite has been refuted."""
    return _adding(fact, opposite.besides(terms.not_(fact)), lambda _: cases(fact), opposite.steps)


class Addition(NamedTuple):
    """The comparison of `constant` plus the multiples with 0, at each value of the index."""

    position: Term
    constant: Term
    multiples: tuple[Multiple, ...]
    relation: str

    @property
    def of_sum(self) -> Term:
        return RELATIONS[self.relation](ZERO, sum_rules.summed(self.position, self.constant, self.multiples))

    @property
    def of_term(self) -> Term:
        return RELATIONS[self.relation](ZERO, sum_rules.termwise(self.constant, self.multiples))


def add_up(addition: Addition, failing_term: Refutation) -> Inference:
    step = {
        "rule": "add_up",
        "index": write_term(addition.position),
        "constant": write_term(addition.constant),
        "multiples": [list(map(write_term, multiple)) for multiple in addition.multiples],
        "relation": addition.relation,
    }
    needs = failing_term.besides(terms.not_(addition.of_term))
    return _adding(addition.of_sum, needs, lambda _: step, failing_term.steps)


def by_sides(disjunction: Term, refuted: Mapping[Term, Refutation]) -> Inference:
    """The one side that is not refuted. If every side is, it gives `false`."""
    left = [side for side in disjunction.args if side not in refuted]
    needs = frozenset({disjunction}).union(*(proof.besides(side) for side, proof in refuted.items()))

    def splitting(on: Refute, goal: Goal) -> list[Step]:
        refuters = [refuted[side].steps if side in refuted else on for side in disjunction.args]
        return _branches(goal, {"rule": "or", "fact": goal.index(disjunction)}, refuters)

    return Inference(goal_of(left or [terms.FALSE]), needs, splitting)


def by_every_side(disjunction: Term, refuted: Mapping[Term, Refutation]) -> Refutation:
    split = by_sides(disjunction, refuted)
    return Refutation(split.needs, partial(split.steps, lambda _: []))


def plainly(facts: Goal) -> Refutation | None:
    """If the facts have `false`, or a fact and its negation. A goal with those is closed, and takes no step."""
    known = set(facts)
    pairs = ([fact, fact.args[0]] for fact in facts if fact.op == "not" and fact.args[0] in known)
    needs = [terms.FALSE] if terms.FALSE in known else next(pairs, None)
    return Refutation(frozenset(needs), lambda _: []) if needs else None


def after(inferences: Sequence[Inference], ending: Refutation, given: Iterable[Term] = ()) -> Refutation:
    """The ending, preceded by those of the inferences that it rests on."""
    needs, refute, at_hand = set(ending.needs), ending.steps, set(given)
    for inference in reversed(inferences):
        if wanted := needs.intersection(inference.gives) - at_hand:
            needs = (needs - wanted) | inference.needs
            refute = partial(_unless_known, inference, wanted, refute)
    return Refutation(frozenset(needs), refute)


def _unless_known(inference: Inference, wanted: set[Term], on: Refute, goal: Goal) -> list[Step]:
    return on(goal) if wanted.issubset(goal) else inference.steps(on, goal)
