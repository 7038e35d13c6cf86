"""Refutes a goal with exp or log by bounds on their values: tangents and identities from the axioms, or enclosures."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, combinations_with_replacement, permutations

from gmpy2 import mpq

from verify.kernel.algebraic.roots import exact_value, from_flint
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof import intervals
from verify.kernel.proof.balls import Ball, evaluator
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import System
from verify.search.provers.effort import Effort, Step
from verify.search.provers.enclosures import subdivision
from verify.search.provers.leaves import Leaf
from verify.search.provers.tactics import Refute, axiom, with_axioms, with_lemmas

ANALYTIC = ("exp", "log", "sqrt")
_TANGENT_POINTS = [terms.const(mpq(text)) for text in ("1/2", "1", "2", "4", "-1/2", "-1", "-2")]
_MAX_CELLS = 2_000


def _is_zero(term: Term) -> bool:
    return bool(System([terms.eq(term, terms.var("#"))]).polynomials.get(term, term.value) == 0)


def _is_sign_axiom(fact: Term) -> bool:
    return fact.op in ("le", "lt") and fact.args[0] is ZERO and fact.args[1].op in ("exp", "sqrt")


class Bounds:
    """The attempts on one goal that has exp, log or sqrt."""

    def __init__(self, goal: Goal, leaf: Leaf, algebra: Callable[[Effort], Refute]) -> None:
        self.goal, self.effort, self.algebra = goal, leaf.effort, algebra
        wanted = terms.walk(fact for fact in goal[::-1] if not _is_sign_axiom(fact))
        self.applied = {op: [x.args[0] for x in wanted if x.op == op] for op in ANALYTIC}
        self.constants = [x for x in leaf.system.atoms if x.op in ANALYTIC and not terms.variables([x])]

    def refute(self) -> list[Step] | None:
        for attempt in self._attempts():
            with suppress(Undecided, BadInput):
                return attempt()
            self.effort.check()
        return None

    def _attempts(self) -> Iterator[Callable[[], list[Step]]]:
        has_bounds = self.applied["exp"] or self.applied["log"] or self.constants
        if has_bounds:
            yield partial(self._by_bounds, [*self._tangents([])])
        yield self._by_enclosure
        if relations := list(self._relations()):
            yield partial(self._by_bounds, [*self._tangents([]), *relations])
        if has_bounds:
            yield partial(self._by_bounds, [*self._tangents(_TANGENT_POINTS)])

    def _tangents(self, points: list[Term]) -> Iterator[Step]:
        yield from (axiom("exp_tangent", a, b) for a in self.applied["exp"] for b in [ZERO, *points])
        for a in self.applied["log"]:
            yield from (axiom("log_tangent", a, b) for b in [ONE, *points] if b.value > 0)
            yield axiom("log_tangent", ONE, a)

    def _relations(self) -> Iterator[Step]:
        exponents, arguments = self.applied["exp"][:4], self.applied["log"][:4]
        for a, b in combinations_with_replacement(exponents, 2):
            if any(_is_zero(terms.sub(terms.add(a, b), c)) for c in [ZERO, *exponents]):
                yield axiom("exp_sum", a, b)
        for a, b in combinations_with_replacement(arguments, 2):
            quotient = terms.div(a, b) in arguments or terms.div(b, a) in arguments
            if any(_is_zero(terms.sub(terms.mul(a, b), c)) for c in [ONE, *arguments]) and not quotient:
                yield axiom("log_product", a, b)
        yield from (axiom("log_product", a, a.args[1]) for a in arguments if a.op == "div")
        yield from (axiom("log_of_exp", a.args[0]) for a in arguments if a.op == "exp")
        yield from (axiom("exp_of_log", a.args[0]) for a in exponents if a.op == "log")
        yield from (axiom("exp_tangent", a, b) for a, b in permutations(exponents[:3], 2))
        yield from (axiom("log_tangent", a, b) for a, b in permutations(arguments[:3], 2))
        yield from (axiom("exp_increasing", a, b) for a, b in combinations([*exponents[:2], ZERO], 2))

    def _by_bounds(self, bounds: list[Step]) -> list[Step]:
        """Treat each function's value as an unknown, held only by these axioms and by digits of constants."""
        refute = self.algebra(replace(self.effort.share(0.3), is_thorough=False))

        def with_digits(goal: Goal) -> list[Step]:
            constants = [x for x in terms.walk(goal) if x.op in ANALYTIC and not terms.variables([x])]
            closing = lambda goal: {"rule": "intervals", "subdivision": [len(goal) - 1]}  # noqa: E731
            return with_lemmas(goal, [bound for x in constants for bound in _digits(x)], closing, refute)

        return with_axioms(self.goal, bounds, with_digits)

    def _by_enclosure(self) -> list[Step]:
        analytic = [fact for fact in self.goal if any(x.op in ANALYTIC for x in terms.walk([fact]))]
        facts = {self.goal.index(fact): fact for fact in reversed(analytic)}
        most_cells = _MAX_CELLS * (10 if self.effort.is_thorough else 1)
        if found := subdivision(facts, intervals.box_of(self.goal), most_cells, self.effort.check):
            return [{"rule": "intervals", "subdivision": found}]
        raise Undecided("the enclosures stay too wide")


def _digits(constant: Term) -> list[Term]:
    [value] = evaluator([constant])({})
    if not isinstance(value, Ball) or not abs(value.ball) < 10**100:
        return []
    near = from_flint(exact_value(value.ball.mid())) * 10**30 // 1
    return [
        terms.le(terms.const(mpq(near - 1, 10**30)), constant),
        terms.le(constant, terms.const(mpq(near + 2, 10**30))),
    ]
