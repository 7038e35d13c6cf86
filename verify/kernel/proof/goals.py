"""A goal is a list of facts, to be shown contradictory."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

Goal: TypeAlias = tuple[Term, ...]

_RELATION = {"le": ">=", "lt": ">", "eq": "=="}  # of right - left to 0, where the test is true
_NEGATED_RELATION = {"le": ">", "lt": ">=", "eq": "!="}  # of left - right to 0, where it is false


class Comparison(NamedTuple):
    """The fact `difference relation 0`."""

    difference: Term
    relation: str  # >=, >, == or !=


def goal_of(facts: Iterable[Term]) -> Goal:
    """The goal with these facts. Conjunctions are taken apart and negations pushed inward."""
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
    """Whether the goal has `false`, or a fact and its negation."""
    facts = set(goal)
    return terms.FALSE in facts or any(fact.op == "not" and fact.args[0] in facts for fact in goal)


def require_scalar(goal: Goal) -> None:
    if not all(fact.is_scalar for fact in goal):
        raise FalseRecord("the goal has a sum or a vector of any length")


def fact_at(goal: Goal, position: object) -> Term:
    return goal[fields.whole(position, 0, len(goal) - 1)]


def without(goal: Goal, fact: Term) -> list[Term]:
    return [other for other in goal if other is not fact]


def comparison(fact: Term) -> Comparison | None:
    """The fact as a comparison with 0, unless it is a disjunction or a constant."""
    is_negated = fact.op == "not"
    test = fact.args[0] if is_negated else fact
    if test.op not in _RELATION:
        return None
    left, right = test.args
    if is_negated:
        return Comparison(terms.sub(left, right), _NEGATED_RELATION[test.op])
    return Comparison(terms.sub(right, left), _RELATION[test.op])


def sides(fact: Term) -> tuple[Term, ...]:
    """The smaller and the larger side of an inequality. Any other fact has none."""
    if fact.op == "not":
        return sides(fact.args[0])[::-1]
    return fact.args if fact.op in ("le", "lt") else ()


def by_cases(goal: Goal, condition: Term) -> list[Goal]:
    """The goal where the condition is true, and the goal where it is false."""
    if not condition.is_condition:
        raise BadInput("expected a condition")
    where_true = [*terms.substitute(goal, {condition: terms.TRUE}), condition]
    where_false = [*terms.substitute(goal, {condition: terms.FALSE}), terms.not_(condition)]
    return [goal_of(where_true), goal_of(where_false)]


def by_disjuncts(goal: Goal, fact: Term) -> list[Goal]:
    """A goal for each side of the disjunction."""
    if fact.op != "or":
        raise FalseRecord("the fact is not a disjunction")
    return [goal_of([*without(goal, fact), disjunct]) for disjunct in fact.args]
