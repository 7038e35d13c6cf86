"""The rule `roots`: the line is cut into cells, and a combination shows that a literal fails on each.

A cell that holds a root is split by the sign of that root's irreducible polynomial, so no irrational number is needed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from verify.coq.errors import Unsupported
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.steps import evidence
from verify.coq.steps.literals import Literals
from verify.kernel.algebraic.roots import sign_samples
from verify.kernel.proof.contradictions import RELATIONS
from verify.kernel.proof.goals import Goal
from verify.kernel.proof.polynomials import in_one_unknown, ring_of
from verify.kernel.referee import Record

MAX_CELLS = 4_000  # that are tried
_X = fmpq_poly([0, 1])


class End(NamedTuple):
    """An end of a cell, and the place of the literal that says so."""

    point: fmpq
    place: int


class Cell(NamedTuple):
    """The numbers with low < x <= high. An end that is None is infinite."""

    low: End | None
    high: End | None
    next_place: int  # after those of the literals that hold in it

    def surrounds(self, point: fmpq) -> bool:
        return (self.low is None or self.low.point < point) and (self.high is None or point < self.high.point)

    def middle(self) -> fmpq:
        if self.low and self.high:
            return (self.low.point + self.high.point) / 2
        if self.low:
            return self.low.point + abs(self.low.point) + 1
        return self.high.point - abs(self.high.point) - 1 if self.high else fmpq(0)


class Expansion(NamedTuple):
    """A polynomial as a form in the distances to a cell's ends. It has a sign if its coefficients agree on one."""

    places: list[int]  # of the literals for those distances
    coefficients: dict[tuple[int, ...], fmpq]  # by the power of each distance
    leading: tuple[int, ...]  # the powers of a term that is nowhere 0 in the cell, unless its coefficient is

    def sign(self) -> int | None:
        sign = 1 if self.coefficients[self.leading] > 0 else -1
        is_definite = self.coefficients[self.leading] and all(sign * c >= 0 for c in self.coefficients.values())
        return sign if is_definite else None

    def parts(self, factors: list[int]) -> list[str]:
        """Parts that sum to its absolute value times these literals. The first is positive if the literals are."""
        rest = {powers: abs(c) for powers, c in self.coefficients.items() if c}
        distances = [place for place, power in zip(self.places, self.leading, strict=True) for _ in range(power)]
        parts = [evidence.weighted(rest.pop(self.leading), [*factors, *distances])]
        if rest:
            places, form = (f"ByLiteral {n}" for n in self.places), ring_of(len(self.places)).from_dict(rest)
            parts.append(evidence.weighted(fmpq(1), factors, evidence.bernstein(places, form)))
        return parts


def _expansion(polynomial: fmpq_poly, cell: Cell) -> Expansion:
    low, high, degree = cell.low, cell.high, polynomial.degree()
    if degree == 0 or not (end := low or high):
        return Expansion([], {(): polynomial[0] if degree == 0 else fmpq(0)}, ())
    if low and high:
        width = high.point - low.point
        on_unit_interval = polynomial(low.point + width * _X).coeffs()
        bernstein = fmpq_poly(on_unit_interval[::-1])(_X + 1) / width**degree
        return Expansion(
            [low.place, high.place], {(degree - k, k): bernstein[k] for k in range(degree + 1)}, (degree, 0)
        )
    shifted = polynomial(end.point + _X if low else end.point - _X)
    return Expansion([end.place], {(k,): shifted[k] for k in range(degree + 1)}, (degree if low else 0,))


class Case(NamedTuple):
    """The sign of an irreducible polynomial, and the place of the literal that says so."""

    factor: fmpq_poly
    sign: int
    place: int


class Condition(NamedTuple):
    """A literal in the one unknown."""

    polynomial: fmpq_poly
    relation: str
    place: int


class Line:
    """Finds the evidence that no value of the unknown meets all the conditions."""

    def __init__(self, literals: Literals, unknown: int, positions: Sequence[int]) -> None:
        self.literals, self.unknown = literals, unknown
        self.conditions = [
            Condition(in_one_unknown(literal.polynomial, unknown), literal.relation, literals.places[position])
            for position in positions
            for literal in [literals.system.literals[position]]
        ]
        polynomials = [x.polynomial for x in self.conditions if x.polynomial.degree() > 0]
        self.factors = list({str(f): f for p in polynomials for f, _ in p.factor()[1]}.values())
        self.samples = sorted(root.low for root in sign_samples(polynomials) if root.low == root.high)

    def refutation(self, cell: Cell, cuts: Sequence[fmpq]) -> str:
        """For a cell that these cuts, in order, divide into cells that can be closed."""
        if not cuts and (closing := self._closing(cell)):
            return closing
        half, place = len(cuts) // 2, cell.next_place
        cut = End(cuts[half], place)
        above = self.refutation(Cell(cut, cell.high, place + 1), cuts[half + 1 :])
        at_most = self.refutation(Cell(cell.low, cut, place + 1), cuts[:half])
        return f"(CuttingAt {self._written(_X - cut.point)} {above} {at_most})"

    def cuts(self) -> list[fmpq]:
        """Bisect from left to right. Cells are joined again where they can be, since each costs Coq an expansion."""
        lows: list[End | None] = [None]
        highs: list[End | None] = [None]
        for _ in range(MAX_CELLS):
            cell = Cell(lows[-1], highs[-1], 0)
            if not self._closing(cell):
                inside = list(filter(cell.surrounds, self.samples))
                highs.append(End(inside[len(inside) // 2] if inside else cell.middle(), 0))
                continue
            while len(lows) > 1 and self._closing(Cell(lows[-2], cell.high, 0)):
                lows.pop()
            lows.append(highs.pop())
            if not highs:
                return [end.point for end in lows if end]
        raise Unsupported(f"a polynomial's roots are too close to tell apart with {MAX_CELLS:,} cells")

    def _closing(self, cell: Cell) -> str | None:
        """Evidence for a cell that needs no further cut."""
        if found := self._failure(cell, None):
            return found
        for factor in self.factors:
            if _expansion(factor, cell).sign() is None:
                cases = [self._failure(cell, Case(factor, sign, cell.next_place)) for sign in (1, 0, -1)]
                if all(cases):
                    return f"(BySignOf {self._written(factor)} {' '.join(filter(None, cases))})"
        return None

    def _failure(self, cell: Cell, case: Case | None) -> str | None:
        """A combination that shows some condition to fail all over the cell, in that case."""
        found = (self._parts(condition, cell, case) for condition in self.conditions)
        return next((evidence.sums_to_zero(parts) for parts in found if parts), None)

    def _parts(self, condition: Condition, cell: Cell, case: Case | None) -> list[str] | None:
        rest, relation, place = condition
        itself, factors = f"ByLiteral {place}", []
        if rest.is_zero():
            return None if RELATIONS[relation](0, 0) else [itself]
        if case and case.sign == 0 and (rest % case.factor).is_zero():
            multiplier = -(rest**2 if relation == "!=" else rest) // case.factor
            return None if RELATIONS[relation](0, 0) else [itself, self._multiple(case.place, multiplier)]
        while case and (rest % case.factor).is_zero():
            rest //= case.sign * case.factor
            factors.append(case.place)
        expansion = _expansion(rest, cell)
        if (sign := expansion.sign()) is None or RELATIONS[relation](sign, 0):
            return None
        return [self._multiple(place, fmpq_poly([-sign])) if relation == "==" else itself, *expansion.parts(factors)]

    def _multiple(self, place: int, multiplier: fmpq_poly) -> str:
        return f"ByEquality {place} {self._written(multiplier)}"

    def _written(self, polynomial: fmpq_poly) -> str:
        ring = self.literals.system.ring
        x = ring.gen(self.unknown)
        return self.literals.written(sum((c * x**k for k, c in enumerate(polynomial.coeffs())), ring.constant(0)))


def script(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    proofs.require("Combination")
    unknown, positions = step["in"]["unknown"], step["in"]["literals"]
    literals = Literals(goal, step, positions)
    line = Line(literals, unknown, positions)
    return literals.script(line.refutation(Cell(None, None, literals.count), line.cuts()))
