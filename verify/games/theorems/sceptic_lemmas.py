"""How a proof about a Sceptic hands its lemmas to the general provers: each with just the facts that bear on it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.term_records import write_term
from verify.search.counterexamples.budgets import BRIEF
from verify.search.counterexamples.search import WitnessSearch
from verify.search.provers.calculus.signs import combination
from verify.search.provers.effort import Effort, Part, Step
from verify.search.provers.methods import refute
from verify.search.provers.tactics import Refute, branch, cases, dropping, then

Way = Callable[[Effort, Goal], list[Step]]  # to refute a goal; raises Undecided


class Lemma(NamedTuple):
    """A condition, and the way to refute a goal that ends in its opposite."""

    condition: Term
    prove: Refute


def having(lemmas: Sequence[Lemma], go_on: Refute, goal: Goal) -> list[Step]:
    """Prove the lemmas in order, and go on with them as facts."""
    if not lemmas:
        return go_on(goal)
    (condition, prove), rest = lemmas[0], partial(having, lemmas[1:], go_on)
    if condition is terms.TRUE or condition in goal:
        return rest(goal)
    return branch(goal, cases(condition), lambda fails: prove if fails else rest, first=[1])


def keeping(facts: Collection[Term], go_on: Refute, goal: Goal) -> list[Step]:
    return dropping([fact for fact in goal if fact not in facts], go_on, goal)


def replacing(variable: Term, value: Term, effort: Effort, go_on: Refute, goal: Goal) -> list[Step]:
    """Put for the variable a value that it has by the goal's linear equalities."""
    step = {"rule": "replace", "term": write_term(variable), "by": write_term(value)}
    facts = [terms.not_(terms.eq(variable, value)), *(fact for fact in goal if fact.op == "eq" and fact.degree == 1)]
    is_equal = partial(keeping, facts, partial(by_search, effort))
    return branch(goal, step, lambda differs: is_equal if differs else go_on)


def reads_only(variables: Iterable[Term]) -> Callable[[Term], bool]:
    known = set(variables)
    return lambda fact: known.issuperset(terms.variables([fact]))


def by_search(effort: Effort, goal: Goal) -> list[Step]:
    try:
        return refute(goal, effort)
    except (BadInput, RecursionError) as error:  # too large for the polynomial methods
        raise Undecided(str(error)) from None


class Product(NamedTuple):
    """Some inequalities multiplied together, times a constant that is not negative."""

    facts: Sequence[Term]
    weight: Rational | int = 1


def by_adding(products: Sequence[Product], goal: Goal) -> list[Step]:
    """The products add up to 0, though one of them is positive."""
    products = [Product([x for x in facts if x is not terms.TRUE], weight) for facts, weight in products if weight]
    facts = list(dict.fromkeys(fact for product in products for fact in product.facts))
    parts: list[Part] = [{"weight": str(x.weight), "factors": list(map(facts.index, x.facts))} for x in products]
    return then(goal, combination(goal, facts, parts), lambda _: [])


def is_plausible(condition: Term, facts: Iterable[Term]) -> bool:
    """Whether a short search finds no point that meets the facts and breaks the condition."""
    search = WitnessSearch(terms.and_(*facts, terms.not_(condition)))
    return search.among_simple_points() is None and search.numerically(BRIEF) is None


def first_to_succeed(ways: Sequence[Way], effort: Effort, goal: Goal) -> list[Step]:
    """Each way but the last gets two thirds of the time left."""
    for way in ways:
        effort.check()
        with suppress(Undecided):
            return way(effort if way is ways[-1] else effort.share(2 / 3), goal)
    raise Undecided("no way leads to a proof")
