"""Splits a goal on a disjunction or a conditional."""

from verify.kernel.formulas import terms
from verify.kernel.proof import axioms, steps
from verify.kernel.proof.goals import Goal
from verify.search.provers.effort import Step
from verify.search.provers.tactics import cases


def forced_split(goal: Goal) -> Step | None:
    """A disjunction of which at most one side is left open."""
    facts = set(goal)
    for position, fact in enumerate(goal):
        if fact.op == "or":
            possible = [side for side in fact.args if terms.not_(side) not in facts]
            step = {"rule": "or", "fact": position}
            if len(possible) <= 1 and len(steps.open_goals(steps.apply(goal, step))) <= 1:
                return step
    return None


def split(goal: Goal, keeps_selections: bool) -> Step | None:
    """On the latest fact that has a disjunction or a conditional, at its innermost comparison.

    abs, min and max can be kept whole for a while, since their axioms often say enough.
    """
    facts = set(goal)
    for position, fact in reversed(list(enumerate(goal))):
        if fact.op == "or":
            if facts.isdisjoint(fact.args):
                return {"rule": "or", "fact": position}
            continue
        for term in terms.walk([fact]):
            if term.op == "ite" and not (keeps_selections and axioms.selection(term)):
                return cases(next(test for test in terms.walk(term.args[:1]) if test.op in ("le", "lt", "eq")))
    return None
