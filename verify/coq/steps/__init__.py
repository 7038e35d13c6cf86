"""Replays a proof by steps in Coq, with one lemma for each goal."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from verify.coq.facts import contradiction, hypotheses, refuted_as_needed
from verify.coq.folding import Folding
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.steps import axioms, combination, derivative, intervals, logic, rewrite, roots, solver, sum_rules
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal, goal_of, is_closed
from verify.kernel.proof.steps import apply, open_goals
from verify.kernel.referee import Record

# Gives the tactics that refute a goal, from the lemmas for the goals that the step leaves.
# Those may take only some of their goals' facts. The tactics must name each fact that they use.
Script: TypeAlias = Callable[[ProofFile, Goal, Record, Sequence[Refuted]], str]

SCRIPTS: dict[str, Script] = {
    "cases": logic.cases,
    "or": logic.disjuncts,
    "replace": logic.replace,
    "generalize": logic.generalize,
    "instance": sum_rules.instance,
    "exception": sum_rules.exception,
    "add_up": sum_rules.add_up,
    "sum_axiom": sum_rules.sum_axiom,
    "abstract": sum_rules.abstract,
    "axiom": axioms.script,
    "derivative": derivative.script,
    "rewrite": rewrite.script,
    "combination": combination.script,
    "roots": roots.script,
    "intervals": intervals.script,
}


class Inference(NamedTuple):
    """A step, the goal that it acts on, and the goals that it leaves, closed ones too."""

    goal: Goal
    step: Record
    left: list[Goal]


def refutation(proofs: ProofFile, condition: Term, steps: Sequence[Record]) -> Refuted:
    """The lemma that nothing meets the condition, from steps that the kernel has accepted."""
    root = goal_of([condition])
    done: list[Refuted] = []  # steps are taken last first, so the lemma for a step's first open goal is on top

    def lemma_for(goal: Goal) -> Refuted:
        return logic.closed(proofs, goal) if is_closed(goal) else done.pop()

    for inference in reversed(_inferences(root, steps)):
        done.append(_refuted(proofs, inference, list(map(lemma_for, inference.left))))
    return _weakened(proofs, lemma_for(root), [condition])


def _inferences(root: Goal, steps: Sequence[Record]) -> list[Inference]:
    pending, found = open_goals([root]), []
    for step in steps:
        goal = pending.pop()
        found.append(Inference(goal, step, [] if step["rule"] == "smt" else apply(goal, step)))
        pending += reversed(open_goals(found[-1].left))
    return found


def _refuted(proofs: ProofFile, inference: Inference, children: Sequence[Refuted]) -> Refuted:
    """A lemma that refutes the goal, or some of its facts."""
    goal, step, left = inference
    rule = step["rule"]
    if rule == "drop":
        return children[0]
    if rule == "smt":
        return solver.decided(proofs, goal)
    if rule == "derivative":  # its script finds the kernel's new variable among the facts that the step adds
        children = [
            _weakened(proofs, child, [fact for fact in facts if fact in child.facts or fact not in goal])
            for child, facts in zip(children, left, strict=True)
        ]
    return refuted_as_needed(proofs, goal, SCRIPTS[rule](proofs, goal, step, children))


def _weakened(proofs: ProofFile, lemma: Refuted, facts: Sequence[Term]) -> Refuted:
    """A lemma that takes just these facts, from one that takes some of their parts."""
    if tuple(lemma.facts) == tuple(facts):
        return lemma
    return proofs.refuted(facts, f"exact {contradiction(Folding(proofs), lemma, hypotheses(facts))}.")
