"""Hands facts to the provers for numbers, with a variable for each sum."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from gmpy2 import mpq

from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof import steps
from verify.kernel.proof.goals import Goal, goal_of, is_closed
from verify.kernel.proof.obligations import Point
from verify.kernel.proof.sum_rules import stand_ins
from verify.kernel.proof.term_records import write_term
from verify.search.counterexamples.search import WitnessSearch
from verify.search.provers import methods
from verify.search.provers.effort import Effort, Found, Step
from verify.search.provers.leaves import Leaf
from verify.search.provers.sums.inferences import Refutation
from verify.search.provers.sums.samples import as_scalar, unknowns
from verify.search.provers.tactics import Refute, dropping

_FEW_FACTS = 18


def by_numbers(facts: Sequence[Term], values: Mapping[Term, Term], effort: Effort) -> Refutation:
    """`values` has the normal form of each sum that is not in one. A `Found` point gives values to the sums."""
    return _abstracted(facts, values, partial(_by_any_method, effort=effort))


def by_linear_algebra(facts: Sequence[Term], values: Mapping[Term, Term], effort: Effort) -> Refutation:
    """The same in one step, or not at all."""

    def in_one_step(goal: Goal) -> list[Step]:
        if step := Leaf(goal, effort).by_products(1):
            return [step]
        raise Undecided("the facts have no linear contradiction")

    return _abstracted(facts, values, in_one_step)


def in_a_combination(facts: Sequence[Term], effort: Effort) -> list[Term] | None:
    """Those whose sums and products cancel, if a small linear program finds any. It is quicker than floats."""
    with suppress(Undecided, BadInput):
        leaf = Leaf(tuple(as_scalar(facts, {})), effort.share(0.1))
        if step := leaf.by_products(1) or (len(facts) <= _FEW_FACTS and not leaf.is_linear and leaf.by_products(2)):
            used = {i for part in step["parts"] for i in part.get("factors", [part.get("equality")])}
            used |= {i for equality, _, nonzero in step["eliminate"] for i in (equality, nonzero)}
            return [facts[position] for literal, position in enumerate(step["facts"]) if literal in used]
    return None


def _abstracted(facts: Sequence[Term], values: Mapping[Term, Term], refute: Refute) -> Refutation:
    replaced = [total for total in unknowns(facts) if values.get(total, total) is not total]
    kept = list(dict.fromkeys([*(terms.eq(total, values[total]) for total in replaced), *facts]))
    names = stand_ins(kept)
    goal, taken = goal_of(terms.substitute(kept, names)), list[Step]()
    trivial = []
    for total in replaced:
        old, new = terms.substitute([total, values[total]], names)
        if not is_closed(goal):
            taken.append({"rule": "replace", "term": write_term(old), "by": write_term(new)})
            goal = steps.apply(goal, taken[-1])[0]  # the other goal denies one of its own facts
            trivial.append(terms.eq(new, new))
    try:
        taken += [] if is_closed(goal) else dropping(trivial, refute, goal)
    except Found as found:
        unknown_of = {x: unknown for unknown, x in names.items()}
        raise Found({unknown_of.get(x, x): value for x, value in found.point.items()}) from None
    except (BadInput, RecursionError) as error:  # too large for the polynomial methods
        raise Undecided(str(error)) from None
    return Refutation(frozenset(kept), lambda at: [{"rule": "abstract", "facts": list(map(at.index, kept))}, *taken])


def _by_any_method(goal: Goal, effort: Effort) -> list[Step]:
    witnesses = WitnessSearch(terms.and_(*goal))

    def consider(point: Point) -> None:
        whole = {x: point.get(x, mpq(0)) for x in witnesses.variables}
        if witnesses.meets(whole):
            raise Found(whole)

    return methods.refute(goal, replace(effort, consider=consider))
