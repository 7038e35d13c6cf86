"""Ways to refute a goal with exp, log or sqrt: bounds from the axioms, enclosures, and derivatives."""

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
from verify.kernel.proof.goals import Goal, comparison, sides
from verify.kernel.proof.polynomials import System
from verify.kernel.proof.steps import apply
from verify.kernel.proof.term_records import write_term
from verify.search.provers.effort import Effort, Step
from verify.search.provers.leaves import Leaf
from verify.search.provers.points import seems_possible
from verify.search.provers.tactics import Refute, axiom, cases, then, with_axioms, with_lemmas

ANALYTIC = ("exp", "log", "sqrt")
_TANGENT_POINTS = [terms.const(mpq(text)) for text in ("1/2", "1", "2", "4", "-1/2", "-1", "-2")]
_MAX_CELLS = 4_000
NO_ANALYSIS = -1
_RADII = [mpq(1, 2**power) for power in (1, 3, 6, 10)]
_FAR = mpq(32)
_SAMPLE_BITS, _TINY = 128, mpq(1, 10**30)


def _is_zero(term: Term) -> bool:
    return bool(System([terms.eq(term, terms.var("#"))]).polynomials.get(term, term.value) == 0)


def _is_sign_axiom(fact: Term) -> bool:
    return fact.op in ("le", "lt") and fact.args[0] is ZERO and fact.args[1].op in ("exp", "sqrt")


def _reads(term: Term, x: Term) -> bool:
    return x in terms.variables([term])


def _relation(fact: Term) -> str | None:
    compared = comparison(fact)
    return compared.relation if compared else None


class Analysis:
    """The attempts on one goal that has exp, log or sqrt."""

    def __init__(self, goal: Goal, leaf: Leaf, derivatives: int, onward: Callable[[int, Effort], Refute]) -> None:
        """`onward` makes a search that may take so many more derivatives."""
        self.goal, self.effort, self.derivatives, self.onward = goal, leaf.effort, derivatives, onward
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
        if not has_bounds:  # roots alone are algebraic, and the polynomial methods come first
            yield partial(self.onward(NO_ANALYSIS, self.effort.share(0.5)), self.goal)
        claims = [fact for fact in self.goal[::-1] if self._is_claim(fact)][:2] if self.derivatives else []
        for fact in claims[:1] if len(self.applied["exp"]) > 1 else []:
            if fact.op == "not" and any(side.op == "exp" for side in fact.args[0].args):
                yield partial(self._by_logarithms, fact)
        tight = [(fact, x, anchor) for fact in claims for x, anchor in self._tight_anchors(fact)]
        if has_bounds and not tight:
            yield partial(self._by_bounds, [*self._tangents([])])
        for choice in tight:
            yield from self._derivative_attempts(*choice)
        if has_bounds and tight:
            yield partial(self._by_bounds, [*self._tangents([])])
        yield self._by_enclosure
        if claims and self.effort.is_thorough and not tight:
            yield partial(self._middle_and_tails, claims[0])
        ends = [(fact, x, end) for fact in claims[:1] for x in self._variables(fact)[:2] for end in self._ends(x)]
        yield from (partial(self._near_and_far, *choice) for choice in tight if choice[2].op == "const")
        if relations := list(self._relations()):
            yield partial(self._by_bounds, [*self._tangents([]), *relations])
        if has_bounds:
            yield partial(self._by_bounds, [*self._tangents(_TANGENT_POINTS)])
        for choice in ends:
            if choice not in tight and choice[2].op == "const":
                yield from self._derivative_attempts(*choice)
        for fact in claims[:1] if self.effort.is_thorough else []:
            for x, anchor in self._solved_anchors(fact):
                if (fact, x, anchor) not in tight:
                    yield from self._derivative_attempts(fact, x, anchor)

    def _is_claim(self, fact: Term) -> bool:
        is_inequality = _relation(fact) in (">", ">=")
        return is_inequality and not _is_sign_axiom(fact) and bool(self._variables(fact))

    def _variables(self, fact: Term) -> list[Term]:
        """Those under exp, log or sqrt; the point of the last derivative first."""
        found = terms.variables(term for term in terms.walk([fact]) if term.op in ANALYTIC)
        return sorted(found, key=lambda x: "#" not in x.value)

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
        refute = self.onward(NO_ANALYSIS, replace(self.effort.share(0.15), is_thorough=False))

        def with_digits(goal: Goal) -> list[Step]:
            constants = [x for x in terms.walk(goal) if x.op in ANALYTIC and not terms.variables([x])]
            closing = lambda goal: {"rule": "intervals", "subdivision": [len(goal) - 1]}  # noqa: E731
            return with_lemmas(goal, [bound for x in constants for bound in _digits(x)], closing, refute)

        return with_axioms(self.goal, bounds, with_digits)

    def _tight_anchors(self, fact: Term) -> Iterator[tuple[Term, Term]]:
        """Where the two sides seem to be equal, whatever the other variables are."""
        difference, variables = (comparison(fact) or (ZERO, ""))[0], terms.variables([fact])
        generic = {x: mpq(37 + 11 * i, 101 + 17 * i) for i, x in enumerate(terms.variables(self.goal))}
        for x in self._variables(fact):
            for anchor in dict.fromkeys([ZERO, ONE, *(y for y in variables if y is not x), *self._ends(x)]):
                [there] = terms.substitute([difference], {x: anchor})
                with suppress(Undecided):
                    value, is_defined = evaluator([there, terms.defined(there)], _SAMPLE_BITS)(generic)
                    if is_defined and -_TINY < value < _TINY:
                        yield x, anchor

    def _ends(self, x: Term) -> list[Term]:
        """What the facts compare x with."""
        return [side for fact in self.goal if x in sides(fact) for side in sides(fact) if not _reads(side, x)]

    def _solved_anchors(self, fact: Term) -> Iterator[tuple[Term, Term]]:
        """Where an exp, log or sqrt has a rational value."""
        from verify.search.provers.symbolic import solutions  # sympy is slow to import

        for x in self._variables(fact)[:2]:
            for term in terms.walk([fact]):
                if term.op in ANALYTIC and _reads(term, x):
                    known = term.args[0] if term.op == "exp" else terms.sub(term.args[0], ONE)
                    yield from ((x, anchor) for anchor in solutions(known, x))

    def _derivative_steps(self, goal: Goal, fact: Term, x: Term, anchor: Term) -> Iterator[Step]:
        """Those that leave no goal which a sample meets."""
        step = {
            "rule": "derivative",
            "fact": goal.index(fact),
            "variable": x.value,
            "anchor": write_term(anchor),
        }
        for strict_slope in (False, True) if _relation(fact) == ">=" else (False,):
            with suppress(BadInput):
                left = apply(goal, step | {"strict_slope": strict_slope})
                if not any(seems_possible([x for x in child if not _is_sign_axiom(x)]) for child in left[::-1]):
                    yield step | {"strict_slope": strict_slope}

    def _derivative_attempts(self, fact: Term, x: Term, anchor: Term) -> Iterator[Callable[[], list[Step]]]:
        for step in self._derivative_steps(self.goal, fact, x, anchor):
            refute = self.onward(self.derivatives - 1, self.effort.share(0.6))
            yield partial(then, self.goal, step, partial(self._bounded, x, refute))

    def _near_and_far(self, fact: Term, x: Term, anchor: Term) -> list[Step]:
        """Where the slope has the right sign only near the anchor, treat the rest apart."""
        if not any(self._derivative_steps(self.goal, fact, x, anchor)):
            for radius in _RADII:
                low, high = (terms.const(anchor.value + side * radius) for side in (-1, 1))
                near = terms.lt(low, x), terms.lt(x, high)
                if any(self._derivative_steps((*self.goal, *near), fact, x, anchor)):
                    refute = self.onward(self.derivatives, self.effort.share(0.6))
                    return then(self.goal, cases(near[0]), partial(then, step=cases(near[1]), refute=refute))
        raise Undecided("splitting at the anchor does not help")

    def _middle_and_tails(self, fact: Term) -> list[Step]:
        """Enclosures need a closed, bounded range. Beyond it, the slope may keep one sign."""
        x, *others = terms.variables([fact])
        lower, upper = terms.le(terms.const(-_FAR), x), terms.le(x, terms.const(_FAR))
        if terms.lt(ZERO, x) in self.goal:
            lower = terms.le(terms.const(1 / _FAR), x)
        if others or "#" in x.value or upper in self.goal or terms.not_(upper) in self.goal:
            raise Undecided("the range has no tails to split off")
        refute = self.onward(self.derivatives, self.effort.share(0.6))
        return then(self.goal, cases(upper), partial(then, step=cases(lower), refute=refute))

    def _bounded(self, x: Term, refute: Refute, goal: Goal) -> list[Step]:
        """First pass x's bounds on to the point t between, since the polynomial methods look at t alone."""
        fresh = set(terms.variables(goal)) - set(terms.variables(self.goal))
        linear = [fact for fact in self.goal if sides(fact) and fact.is_total and _reads(fact, x)]
        lemmas = [lemma for t in fresh for lemma in terms.substitute([f for f in linear if f.degree == 1], {x: t})]
        return with_lemmas(goal, lemmas, lambda failing: Leaf(failing, self.effort).by_products(1), refute)

    def _by_logarithms(self, fact: Term) -> list[Step]:
        """Compare the logarithms of the two sides instead, with log(exp(u)) written as u."""
        test = fact.args[0]
        logs = [side.args[0] if side.op == "exp" else terms.log(side) for side in test.args]
        known = [axiom("log_of_exp", side.args[0]) for side in test.args if side.op == "exp"]
        known += [axiom("log_increasing", *test.args), axiom("log_increasing", *test.args[::-1])]
        directly, onward = (
            self.onward(NO_ANALYSIS, self.effort),
            self.onward(self.derivatives - 1, self.effort),
        )
        claim = terms.rebuild(test, logs)

        def refute(goal: Goal) -> list[Step]:
            if claim in goal:
                return with_axioms(goal, known, directly)
            return then(goal, {"rule": "drop", "fact": goal.index(fact)}, onward)

        return then(self.goal, cases(claim), refute)

    def _by_enclosure(self) -> list[Step]:
        box = intervals.box_of(self.goal)
        usable = {
            position: intervals.excluder(fact)
            for position, fact in reversed(list(enumerate(self.goal)))
            if set(terms.variables([fact])) <= box.keys() and any(x.op in ANALYTIC for x in terms.walk([fact]))
        }
        moving = terms.variables(self.goal[position] for position in usable)
        subdivision: list[object] = []
        cells = [(box, 0)]
        while cells:
            cell, depth = cells.pop()
            false = next((position for position, excludes in usable.items() if excludes(cell)), None)
            if false is not None:
                subdivision.append(false)
                continue
            self.effort.check()
            self.effort.consider({x: (low + high) / 2 for x, (low, high) in cell.items()})
            if (
                not moving
                or depth > 24 * len(moving)
                or len(subdivision) > _MAX_CELLS * (1 + 9 * self.effort.is_thorough)
            ):
                raise Undecided("the enclosures stay too wide")
            x = moving[depth % len(moving)]
            subdivision.append(x.value)
            cells += [(half, depth + 1) for half in reversed(intervals.bisected(cell, x))]
        return [{"rule": "intervals", "subdivision": subdivision}]


def _digits(constant: Term) -> list[Term]:
    [value] = evaluator([constant])({})
    if not isinstance(value, Ball) or not abs(value.ball) < 10**100:
        return []
    near = from_flint(exact_value(value.ball.mid())) * 10**30 // 1
    return [
        terms.le(terms.const(mpq(near - 1, 10**30)), constant),
        terms.le(constant, terms.const(mpq(near + 2, 10**30))),
    ]
