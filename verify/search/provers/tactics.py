"""Makes the steps of a proof, and applies them through the kernel's own rules."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count

from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof import steps
from verify.kernel.proof.goals import Goal, is_closed, without
from verify.kernel.proof.term_records import write_term
from verify.search.provers.effort import Step

Refute = Callable[[Goal], list[Step]]  # raises Undecided if it finds no proof


def cases(condition: Term) -> Step:
    return {"rule": "cases", "condition": write_term(condition)}


def axiom(name: str, *arguments: Term) -> Step:
    return {"rule": "axiom", "name": name, "arguments": list(map(write_term, arguments))}


def then(goal: Goal, step: Step, refute: Refute) -> list[Step]:
    """The step, and a refutation of each goal that it leaves."""
    return [step, *(later for child in steps.open_goals(steps.apply(goal, step)) for later in refute(child))]


def dropping(facts: Iterable[Term], refute: Refute, goal: Goal) -> list[Step]:
    dropped: list[Step] = []
    for fact in facts:
        if fact in goal:
            dropped.append({"rule": "drop", "fact": goal.index(fact)})
            goal = tuple(without(goal, fact))
    return dropped + refute(goal)


def branch(goal: Goal, step: Step, refuters: Callable[[int], Refute], first: Sequence[int] = ()) -> list[Step]:
    """The step, and a refutation of each goal that it leaves, by position. Those in `first` are tried first."""
    left = steps.apply(goal, step)
    order = [i for i in dict.fromkeys([*first, *range(len(left))]) if not is_closed(left[i])]
    proofs = {i: refuters(i)(left[i]) for i in order}
    return [step, *(later for i in sorted(proofs) for later in proofs[i])]


def excluding(failures: Sequence[Term], refute_each: Refute, go_on: Refute, goal: Goal) -> list[Step]:
    """Refute each failure in turn, and go on with their opposites as facts."""
    if not failures:
        return go_on(goal)
    rest = partial(excluding, failures[1:], refute_each, go_on)
    return branch(goal, cases(failures[0]), lambda holds: rest if holds else refute_each)


def fresh_variable(goal: Goal) -> Term:
    taken = terms.variables(goal)
    return next(u for i in count() if (u := terms.var(f"u#{i}")) not in taken)


def generalized(term: Term, refute: Refute, goal: Goal) -> list[Step]:
    """Put `fresh_variable` for the term."""
    return then(goal, {"rule": "generalize", "term": write_term(term), "variable": fresh_variable(goal).value}, refute)


def with_axioms(goal: Goal, axioms: Iterable[Step], refute: Refute) -> list[Step]:
    taken = []
    for step in axioms:
        taken.append(step)
        left = steps.open_goals(steps.apply(goal, step))
        if not left:
            return taken
        [goal] = left
    return taken + refute(goal)


def with_lemmas(goal: Goal, lemmas: list[Term], justify: Callable[[Goal], Step | None], refute: Refute) -> list[Step]:
    """Add each of the conditions whose opposite `justify` refutes in one step, and go on."""
    if not lemmas:
        return refute(goal)
    step = cases(lemmas[0])
    holds, fails = (steps.open_goals([child]) for child in steps.apply(goal, step))
    closing = justify(fails[0]) if fails else None
    if lemmas[0] in goal or (fails and not closing):
        return with_lemmas(goal, lemmas[1:], justify, refute)
    rest = with_lemmas(holds[0], lemmas[1:], justify, refute) if holds else []
    return [step, *rest, *([closing] if closing else [])]
