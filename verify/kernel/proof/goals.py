"""A goal is a list of facts, to be shown contradictory."""

from collections.abc import Iterable
from typing import TypeAlias

from verify.kernel import fields
from verify.kernel.errors import BadInput
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

Goal: TypeAlias = tuple[Term, ...]


def goal_of(facts: Iterable[Term]) -> Goal:
    """Conjunctions are taken apart and negations pushed inward, leaving comparisons and disjunctions."""
    found: dict[Term, None] = {}
    pending, seen = list(facts)[::-1], {terms.TRUE}
    while pending:
        fact = pending.pop()
        if fact in seen:
            continue
        seen.add(fact)
        if fact.op == "not" and fact.args[0].op in ("and", "or"):
            dual = terms.or_ if fact.args[0].op == "and" else terms.and_
            pending.append(dual(*map(terms.not_, fact.args[0].args)))
        elif fact.op == "and":
            pending += reversed(fact.args)
        else:
            found[fact] = None
    return tuple(found)


def is_closed(goal: Goal) -> bool:
    facts = set(goal)
    return terms.FALSE in facts or any(fact.op == "not" and fact.args[0] in facts for fact in goal)


def fact_at(goal: Goal, position: object) -> Term:
    return goal[fields.whole(position, 0, len(goal) - 1)]


def without(goal: Goal, fact: Term) -> list[Term]:
    return [other for other in goal if other is not fact]


def comparison(fact: Term) -> tuple[Term, str] | None:
    """The fact as `term relation 0`, with the relation one of >=, >, == and !=."""
    is_negated = fact.op == "not"
    test = fact.args[0] if is_negated else fact
    if test.op not in ("le", "lt", "eq"):
        return None
    left, right = test.args
    if is_negated:
        return terms.sub(left, right), {"le": ">", "lt": ">=", "eq": "!="}[test.op]
    return terms.sub(right, left), {"le": ">=", "lt": ">", "eq": "=="}[test.op]


def sides(fact: Term) -> tuple[Term, ...]:
    """Of an inequality, the smaller side and the larger."""
    if fact.op == "not":
        return sides(fact.args[0])[::-1]
    return fact.args if fact.op in ("le", "lt") else ()


def by_cases(goal: Goal, condition: Term) -> list[Goal]:
    if not condition.is_condition:
        raise BadInput("cases: expected a condition")
    return [
        goal_of([*terms.substitute(goal, {condition: truth}), known])
        for truth, known in ((terms.TRUE, condition), (terms.FALSE, terms.not_(condition)))
    ]


def by_disjuncts(goal: Goal, fact: Term) -> list[Goal]:
    if fact.op != "or":
        raise BadInput("or: the fact is not a disjunction")
    return [goal_of([*without(goal, fact), disjunct]) for disjunct in fact.args]
