"""The search for a proof of grade kernel: close a goal with a polynomial method, or split it and go on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof import axioms
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import unknowns_of
from verify.search.provers.bounds import ANALYTIC, Bounds
from verify.search.provers.effort import Effort, Step
from verify.search.provers.leaves import Leaf, polynomial_at
from verify.search.provers.splits import forced_split, split
from verify.search.provers.tactics import Refute, axiom, then, with_axioms, with_lemmas

_MAX_RANGES = 2
_MAX_BOUNDARIES = 6
_MAX_BRANCHINGS = 150  # on whole numbers, along one path


@dataclass(frozen=True)
class Search:
    """One path of the search for a proof, and what it has used up so far."""

    effort: Effort
    explained: frozenset[Term] = frozenset()  # operations whose axioms this path has already taken
    uses_bounds: bool = True  # on exp, log and sqrt; a path tries them once
    branchings: int = 0

    def refute(self, goal: Goal) -> list[Step]:
        """Raises Undecided, or Found."""
        self.effort.check()
        if step := forced_split(goal):
            return then(goal, step, self.refute)
        leaf = Leaf(goal, self.effort)
        if step := leaf.by_products(1) or (None if leaf.is_linear else leaf.by_roots()):
            return [step]
        if new := {atom: step for atom in leaf.system.atoms if atom not in self.explained and (step := _bounds(atom))}:
            return with_axioms(goal, new.values(), self._having_explained(*new).refute)
        point = leaf.linear_point()
        quotients = [atom for atom in leaf.system.atoms if atom.op == "div" and atom not in self.explained]
        if not leaf.is_linear and (step := leaf.by_products(2)):
            return [step]
        if not leaf.is_linear and (proof := self._by_ranges_of_quotients(goal, leaf)):
            return proof
        if not leaf.is_linear and (step := leaf.by_positivity(False)):
            return [step]
        if step := split(goal, keeps_selections=True):
            return then(goal, step, self.refute)
        if quotients:
            return self._by_sign_of_divisor(goal, quotients[0])
        if step := self._branching(goal, leaf, point):
            return then(goal, step, replace(self, branchings=self.branchings + 1).refute)
        return self._last_resorts(goal, leaf)

    def _having_explained(self, *operations: Term) -> "Search":
        return replace(self, explained=self.explained.union(operations))

    def _by_sign_of_divisor(self, goal: Goal, quotient: Term) -> list[Step]:
        onward, divisor = self._having_explained(quotient), quotient.args[1]
        known = terms.lt(ZERO, divisor) in goal or terms.lt(divisor, ZERO) in goal
        signs = [] if known else [axiom("trichotomy", divisor, ZERO)]
        return with_axioms(goal, [axiom("div", *quotient.args), *signs], onward.refute)

    def _by_ranges_of_quotients(self, goal: Goal, leaf: Leaf) -> list[Step] | None:
        """A quotient such as a weighted mean may be best kept whole, and known only by its range and its equation."""
        solved = (leaf.system.atoms[unknown] for _, unknown, _ in leaf.eliminations)
        quotients = [atom for atom in solved if atom.op == "div"]
        if not 1 <= len(quotients) <= _MAX_RANGES:
            return None

        def keeping_them(goal: Goal) -> list[Step]:
            if step := Leaf(goal, self.effort, solves=False).by_products(2):
                return [step]
            raise Undecided("the ranges do not suffice")

        ranges = [bound for quotient in quotients for bound in (terms.le(ZERO, quotient), terms.le(quotient, ONE))]
        with suppress(Undecided):
            return with_lemmas(goal, ranges, lambda failing: Leaf(failing, self.effort).by_products(2), keeping_them)
        return None

    def _branching(self, goal: Goal, leaf: Leaf, point: dict[int, object]) -> Step | None:
        """A split that cuts off the linear point, if a floor, abs, min, max or ≠ is wrong there."""
        if self.branchings > _MAX_BRANCHINGS:
            return None
        candidates = list(_cuts_of_floors(leaf, point))
        for step, bounds in candidates:  # best is a split of which one side closes at once
            if any(Leaf((*goal, bound), self.effort).by_products(1) for bound in bounds):
                return step
        if selection := split(goal, keeps_selections=False):
            return selection
        for i, (polynomial, relation) in leaf.literals.items():
            fails = relation == "!=" and polynomial.total_degree() == 1 and not polynomial_at(polynomial, point)
            if fails and (sides := _trichotomy(goal, goal[leaf.facts[i]])):
                return sides
        return candidates[-1][0] if candidates and (leaf.is_linear or self.branchings < 8) else None

    def _last_resorts(self, goal: Goal, leaf: Leaf) -> list[Step]:
        nonlinear = [x for x in leaf.literals.values() if x.polynomial.total_degree() > 1]
        needs_strictness = any(x.relation != ">" for x in nonlinear)
        if needs_strictness and (proof := self._by_boundaries(goal, leaf)):
            return proof
        is_analytic = self.uses_bounds and any(x.op in ANALYTIC for x in leaf.system.atoms)
        if is_analytic and (proof := Bounds(goal, leaf, self.by_algebra).refute()):
            return proof
        if not leaf.is_linear and (step := leaf.by_products(3)):
            return [step]
        for fact in goal[::-1][:3]:
            if step := _trichotomy(goal, fact):
                return then(goal, step, self.refute)
        if not leaf.is_linear and self.effort.is_thorough and (step := leaf.by_positivity(True)):
            return [step]
        if nonlinear and not needs_strictness and (proof := self._by_boundaries(goal, leaf)):
            return proof
        raise Undecided("no method applies")

    def _by_boundaries(self, goal: Goal, leaf: Leaf) -> list[Step] | None:
        with suppress(Undecided):
            if step := _boundary_split(goal, leaf):
                return then(goal, step, self.by_algebra(replace(self.effort.share(0.3), is_thorough=False)))
        return None

    def by_algebra(self, effort: Effort) -> Refute:
        return replace(self, uses_bounds=False, effort=effort).refute


def _bounds(atom: Term) -> Step | None:
    if chosen := axioms.selection(atom):
        name, operands = chosen
        return axiom(name, *operands)
    return axiom(atom.op, *atom.args) if atom.op in ("floor", "cut", "sqrt", "exp") else None


def _trichotomy(goal: Goal, fact: Term) -> Step | None:
    if fact.op != "not" or fact.args[0].op != "eq":
        return None
    a, b = fact.args[0].args
    return None if terms.lt(a, b) in goal or terms.lt(b, a) in goal else axiom("trichotomy", a, b)


def _boundary_split(goal: Goal, leaf: Leaf) -> Step | None:
    """Turn a bound x <= y into x < y or x == y: a product of hypotheses is positive only if they are strict."""
    nonlinear = [x for x in leaf.literals.values() if x.polynomial.total_degree() > 1]
    multiplied = {leaf.system.atoms[k] for x in nonlinear for k in unknowns_of(x.polynomial)}
    multiplied |= {leaf.system.atoms[unknown] for _, unknown, _ in leaf.eliminations}
    bounds = [x.args for x in goal if x.op == "le" and x.degree == 1 and not multiplied.isdisjoint(x.args)]
    for a, b in bounds if len(bounds) <= _MAX_BOUNDARIES else ():
        if terms.lt(a, b) not in goal and terms.eq(a, b) not in goal:
            return axiom("trichotomy", a, b)
    return None


def _cuts_of_floors(leaf: Leaf, point: dict[int, object]) -> Iterator[tuple[Step, list[Term]]]:
    """For each floor, and each difference of two, that is not whole at the point: the split and its two sides."""
    system, values = leaf.system, leaf.completed(point)
    floors = {atom: polynomial_at(system.polynomials[atom], values) for atom in system.atoms if atom.op == "floor"}
    pairs = [*combinations(list(floors)[:4], 2), *((atom, ZERO) for atom in floors)]
    for a, b in pairs:
        value = floors[a] - floors.get(b, 0)
        if value != value // 1:
            below, gap = terms.const(value // 1), terms.sub(a, b)
            sides = [terms.le(gap, below), terms.le(terms.add(below, terms.ONE), gap)]
            yield axiom("whole", a.args[0], b.args[0] if b.args else b, below), sides
