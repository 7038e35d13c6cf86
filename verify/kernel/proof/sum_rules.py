"""The proof rules for sums, maxima and `all` of any length. Each returns the goals that are left."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, quoted
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.sums import bind, body_at, free_indices
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.goals import Goal, fact_at, goal_of, without
from verify.kernel.proof.term_records import read_any_term

RELATIONS = {">=": terms.le, ">": terms.lt, "==": terms.eq}  # each is applied to 0 and a term


class Multiple(NamedTuple):
    """A factor that is the same at every index, times a summand."""

    factor: Term
    summand: Term


def instance(goal: Goal, fact: object, index: object) -> list[Goal]:
    """What holds at every index holds at this one."""
    every, position = fact_at(goal, fact), _read_index(index)
    if every.op != "all":
        raise FalseRecord("the fact is not about every index")
    return [goal_of([*goal, body_at(every, _of_same_size(position, every))])]


def exception(goal: Goal, fact: object, index: object) -> list[Goal]:
    """What does not hold at every index fails at one, which gets a new name."""
    denial, position = fact_at(goal, fact), _read_new_index(index, goal)
    if denial.op != "not" or denial.args[0].op != "all":
        raise FalseRecord("the fact does not deny something of every index")
    [every] = denial.args
    return [goal_of([*without(goal, denial), terms.not_(body_at(every, _of_same_size(position, every)))])]


def add_up(goal: Goal, index: object, constant: object, multiples: object, relation: object) -> list[Goal]:
    """What holds of each term holds of the sum. Either the sum is a fact, or its term fails at a new index."""
    pairs = (fields.sequence(pair, 2, 2) for pair in fields.sequence(multiples))
    listed, offset = [Multiple(*map(_read_number, pair)) for pair in pairs], _read_number(constant)
    position = _read_new_index(index, [*goal, offset, *(multiple.factor for multiple in listed)])
    compared = RELATIONS[fields.choice(relation, tuple(RELATIONS))]
    of_sum, of_term = summed(position, offset, listed), termwise(offset, listed)
    return [goal_of([*goal, compared(ZERO, of_sum)]), goal_of([*goal, terms.not_(compared(ZERO, of_term))])]


def termwise(constant: Term, multiples: Sequence[Multiple]) -> Term:
    return terms.add(constant, *(terms.mul(factor, summand) for factor, summand in multiples))


def summed(position: Term, constant: Term, multiples: Sequence[Multiple]) -> Term:
    count = sums.size(position.value.size)
    return terms.add(terms.mul(constant, count), *(terms.mul(c, bind("sum", position, f)) for c, f in multiples))


def sum_axiom(goal: Goal, name: object, arguments: object) -> list[Goal]:
    """An instance of an axiom about sizes, indices, sums or maxima is a fact."""
    return [goal_of([*goal, axiom_instance(fields.text(name), list(map(read_any_term, fields.sequence(arguments))))])]


def axiom_instance(name: str, arguments: Sequence[Term]) -> Term:
    if name not in AXIOMS:
        raise BadInput(f"there is none called {quoted(name)}")
    if tuple(argument.op for argument in arguments) != AXIOMS[name].takes:
        raise BadInput(f"wrong arguments for {name}")
    return AXIOMS[name].fact(*arguments)


def _single_term(total: Term, position: Term) -> Term:
    """A sum whose other terms are put to 0 is its term at this index."""
    return terms.eq(only_at(total, _of_same_size(position, total)), body_at(total, position))


def only_at(total: Term, position: Term) -> Term:
    i = sums.private_index(position.value.size)
    return bind("sum", i, terms.ite(terms.eq(i, position), body_at(total, i), ZERO))


def _swap(total: Term) -> Term:
    """A double sum may be taken in either order."""
    i = sums.private_index(total.value.index.value.size)
    if (inner := body_at(total, i)).op != "sum":
        raise BadInput("the sum is not a sum of sums")
    j = sums.private_index(inner.value.index.value.size)
    return terms.eq(total, bind("sum", j, bind("sum", i, body_at(inner, j))))


def _maximum(largest: Term) -> Term:
    """No term is above the maximum, and not all are below it."""
    i = sums.private_index(largest.value.index.value.size)
    term = body_at(largest, i)
    return terms.and_(bind("all", i, terms.le(term, largest)), terms.not_(bind("all", i, terms.lt(term, largest))))


def _index_range(position: Term) -> Term:
    return terms.and_(terms.le(ZERO, position), terms.le(terms.add(position, ONE), sums.size(position.value.size)))


def _whole(number: Term) -> Term:
    return terms.eq(terms.floor(number), number)


class Axiom(NamedTuple):
    fact: Callable[..., Term]
    takes: tuple[str, ...]  # the operation of each argument


AXIOMS = {
    "size": Axiom(lambda size: terms.le(ONE, size), ("size",)),
    "whole_size": Axiom(_whole, ("size",)),
    "index": Axiom(_index_range, ("index",)),
    "single_term": Axiom(_single_term, ("sum", "index")),
    "swap": Axiom(_swap, ("sum",)),
    "maximum": Axiom(_maximum, ("max",)),
}


def abstract(goal: Goal, facts: object) -> list[Goal]:
    """What no numbers meet, no sums meet. Only these facts are kept, and the rules for numbers then apply."""
    kept = [fact_at(goal, position) for position in fields.sequence(facts)]
    return [goal_of(terms.substitute(kept, stand_ins(kept)))]


def stand_ins(facts: Sequence[Term]) -> dict[Term, Term]:
    """A new variable for each size, index, entry, sum and maximum. An `all` becomes: its variable is positive."""
    nodes = terms.walk(facts)
    unknowns = [term for term in nodes if not term.args and not term.is_scalar]
    found = {term: terms.var(f"{term.op}#{number}") for number, term in enumerate(unknowns)}
    if not set(nodes).isdisjoint(found.values()):
        raise FalseRecord("a variable is not new")
    return {term: terms.lt(ZERO, x) if term.is_condition else x for term, x in found.items()}


def _read_number(value: object) -> Term:
    if (term := read_any_term(value)).is_condition:
        raise BadInput("expected a number, found a condition")
    return term


def _read_index(value: object) -> Term:
    if (position := read_any_term(value)).op != "index":
        raise BadInput("expected an index")
    return position


def _read_new_index(value: object, others: Sequence[Term]) -> Term:
    position = _read_index(value)
    if position.value.number < 0 or position in free_indices(*others):
        raise FalseRecord("the index is not new")
    return position


def _of_same_size(position: Term, binder: Term) -> Term:
    if position.value.size != binder.value.index.value.size:
        raise FalseRecord("the index is of another size")
    return position
