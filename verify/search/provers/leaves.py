"""The comparisons of one goal, with equalities solved, and the polynomial methods that may refute them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import fmpq_mpoly
from gmpy2 import mpq

from verify.kernel.algebraic.numbers import Exact
from verify.kernel.algebraic.roots import from_flint
from verify.kernel.exact.ordered import inverse
from verify.kernel.proof.contradictions import solutions_in_one_unknown
from verify.kernel.proof.goals import Goal, comparison
from verify.kernel.proof.polynomials import System, by_powers, unknowns_of
from verify.search.provers import farkas
from verify.search.provers.effort import Effort, Part, Step
from verify.search.provers.positivity import Positivity, proportional


def polynomial_at(polynomial: fmpq_mpoly, point: Mapping[int, Exact]) -> Exact:
    total = mpq(0)
    for powers, coefficient in polynomial.terms():
        value = from_flint(coefficient)
        for unknown, power in enumerate(powers):
            for _ in range(power):
                value = value * point.get(unknown, 0)
        total = total + value
    return total


class Leaf:
    """A goal's comparisons as polynomial literals, with the equalities solved."""

    def __init__(self, goal: Goal, effort: Effort, *, solves: bool = True) -> None:
        self.effort = effort
        self.facts = [position for position, fact in enumerate(goal) if comparison(fact)]
        self.system = system = System([goal[position] for position in self.facts])
        self.eliminations: list[tuple[int, int, int | None]] = []
        self._solved: list[tuple[int, list[fmpq_mpoly]]] = []
        while solves and (elimination := min(self._solvable(), default=None)) is not None:
            *_, equality, unknown, nonzero = elimination
            self._solved.append((unknown, by_powers(system.literals[equality].polynomial, unknown)))
            self.eliminations.append((equality, unknown, None if nonzero < 0 else nonzero))
            system.eliminate(*self.eliminations[-1])
        self.literals = {i: x for i, x in enumerate(system.literals) if not _is_plainly_true(*x)}
        self.is_linear = all(x.polynomial.total_degree() <= 1 for x in self.literals.values())

    def _solvable(self) -> Iterator[tuple[int, ...]]:
        """Quotients go first, outermost first, while their divisors are still the literals that say their sign."""
        literals, atoms = self.system.literals, self.system.atoms
        for position, (polynomial, relation) in enumerate(literals):
            for unknown, degree in enumerate(polynomial.degrees() if relation == "==" else ()):
                if degree == 1:
                    coefficient = polynomial.derivative(unknown)
                    nonzero = -1 if coefficient.is_constant() else self._nonzero(coefficient)
                    if nonzero is not None:
                        op = atoms[unknown].op
                        rank = (0, -unknown) if op == "div" else (1 + (op == "floor") + 2 * (nonzero >= 0), unknown)
                        yield *rank, position, unknown, nonzero

    def _nonzero(self, coefficient: fmpq_mpoly) -> int | None:
        for wanted in (">", "!="):
            for position, (polynomial, relation) in enumerate(self.system.literals):
                if relation == wanted and proportional(polynomial, coefficient):
                    return position
        return None

    def completed(self, point: Mapping[int, Exact]) -> dict[int, Exact]:
        """With the eliminated unknowns too."""
        values = dict(point)
        for unknown, (constant, slope) in reversed(self._solved):
            with suppress(ZeroDivisionError):
                values[unknown] = -polynomial_at(constant, values) * inverse(polynomial_at(slope, values))
        return values

    def consider(self, point: Mapping[int, Exact]) -> None:
        atoms = self.system.atoms
        self.effort.consider({atoms[k]: x for k, x in self.completed(point).items() if atoms[k].op == "var"})

    def _step(self, parts: list[Part] | None) -> Step | None:
        return {"rule": "combination", **self._setting(), "parts": parts} if parts else None

    def _setting(self) -> Step:
        return {"facts": self.facts, "eliminate": [list(elimination) for elimination in self.eliminations]}

    def by_products(self, length: int) -> Step | None:
        return self._step(farkas.combination(self.literals, length, self.effort))

    def by_roots(self) -> Step | None:
        """For each unknown, the literals that have no other."""
        alone: dict[int, list[int]] = {}
        for position, literal in self.literals.items():
            if len(unknowns := unknowns_of(literal.polynomial)) == 1:
                alone.setdefault(unknowns[0], []).append(position)
        samples = {}
        for unknown, positions in alone.items():
            samples[unknown] = solutions_in_one_unknown([self.literals[i] for i in positions], unknown)
            if not samples[unknown]:
                return {"rule": "roots", **self._setting(), "in": {"unknown": unknown, "literals": positions}}
        first = {unknown: min(found, key=lambda x: not isinstance(x, mpq)) for unknown, found in samples.items()}
        if sum(not isinstance(value, mpq) for value in first.values()) <= 1:
            self.consider(first)
        return None

    def by_positivity(self, is_last_resort: bool) -> Step | None:
        return self._step(Positivity(self.literals, self.consider, self.effort).refute(is_last_resort))

    def linear_point(self) -> dict[int, Exact]:
        point = farkas.linear_point(self.literals, self.effort) or {}
        self.consider(point)
        return point


def _is_plainly_true(polynomial: fmpq_mpoly, relation: str) -> bool:
    if polynomial.is_zero():
        return relation in (">=", "==")
    return bool(
        polynomial.is_constant() and (relation == "!=" or (relation != "==" and polynomial.leading_coefficient() > 0))
    )
