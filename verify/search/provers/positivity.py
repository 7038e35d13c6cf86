"""Refutes one nonlinear literal by showing that its opposite follows from the others."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.proof.contradictions import is_semidefinite
from verify.kernel.proof.polynomials import Literal, read_polynomial, unknowns_of, write_polynomial
from verify.search.provers.effort import Effort, Part
from verify.search.provers.frames import Frame, frames
from verify.search.provers.subdivision import Negative, subdivide

_TARGETS = 3
_QUICK_BUDGET, _THOROUGH_BUDGET = 30_000, 3_000_000
_MARGINS = 12
_MAX_QUADRATIC_UNKNOWNS = 60


class Target(NamedTuple):
    """`polynomial` + `parts` is 0. So it must be shown positive, or only non-negative if a part is strict."""

    polynomial: fmpq_mpoly
    parts: list[Part]
    position: int
    is_strict: bool


def proportional(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq | None:
    """The c ≠ 0 with a = c·b."""
    if len(a) != len(b) or b.is_zero():
        return None
    ratio = a.leading_coefficient() / b.leading_coefficient()
    return ratio if a == b * ratio else None


def _first_margin(target: Target) -> fmpq:
    """What to take off a polynomial that must be shown positive, so as to show the rest non-negative."""
    return fmpq(0) if target.is_strict else min(map(abs, target.polynomial.coeffs())) / 1024


def _cancelling_weight(polynomial: fmpq_mpoly, other: fmpq_mpoly) -> fmpq | None:
    """The c > 0, if any, for which c·other has most of its terms in common with the polynomial."""
    coefficients = dict(polynomial.terms())
    ratios = Counter(coefficients[powers] / value for powers, value in other.terms() if powers in coefficients)
    return next((ratio for ratio, shared in ratios.items() if ratio > 0 and 2 * shared > len(other) > 2), None)


def _with_margin(part: Part, margin: fmpq) -> list[Part]:
    return [part, {"weight": str(margin), "factors": []}] if margin else [part]


class Positivity:
    """The search for a combination in which one literal is outweighed by the others."""

    def __init__(
        self, literals: Mapping[int, Literal], consider: Callable[[dict[int, Rational]], None], effort: Effort
    ) -> None:
        self.literals, self.consider, self.effort = literals, consider, effort

    def refute(self, is_last_resort: bool) -> list[Part] | None:
        targets = list(self._targets())
        if not is_last_resort:
            targets[:0] = filter(None, map(self._less_hypotheses, targets))
        quick = [self._by_completing_squares, self._by_few_cells]
        for method in [self._by_some_cells, self._by_squares, self._by_many_cells] if is_last_resort else quick:
            for target in targets:
                others = {i: x for i, x in self.literals.items() if i != target.position}
                rest, outside = self._peeled(target, others)
                parts = [] if rest.is_zero() else method(target._replace(polynomial=rest), others)
                if parts is not None:
                    return [*target.parts, *(self._times(part, *outside) for part in parts)]
        return None

    def _targets(self) -> Iterator[Target]:
        """The claim comes last in a goal, and is usually of the highest degree."""
        ranked = sorted(self.literals.items(), key=lambda item: (item[1].polynomial.total_degree() > 1, item[0]))
        for i, (polynomial, relation) in [item for item in ranked[::-1] if item[1].relation != "!="][:_TARGETS]:
            if relation == "==":
                for sign in (1, -1):
                    yield Target(-sign * polynomial, [{"equality": i, "multiplier": [[str(sign)]]}], i, False)
            elif polynomial.total_degree() > 1 or ranked[-1][0] - i < _TARGETS:
                yield Target(-polynomial, [{"weight": "1", "factors": [i]}], i, relation == ">")

    def _less_hypotheses(self, target: Target) -> Target | None:
        """What is left once the hypotheses that it nearly repeats are taken off, as an invariant's next value does."""
        left = target
        for i, (polynomial, relation) in self.literals.items():
            is_usable = i != target.position and relation in (">", ">=") and polynomial.total_degree() > 1
            if is_usable and (weight := _cancelling_weight(left.polynomial, polynomial)):
                parts = [*left.parts, {"weight": str(weight), "factors": [i]}]
                is_strict = left.is_strict or relation == ">"
                left = Target(left.polynomial - weight * polynomial, parts, left.position, is_strict)
        is_hopeless = left.polynomial.is_zero() and not left.is_strict  # 0 >= 0 is no contradiction
        return None if left is target or is_hopeless else left

    def _peeled(self, target: Target, others: Mapping[int, Literal]) -> tuple[fmpq_mpoly, tuple[list[int], fmpq_mpoly]]:
        """Take out factors that are literals or squares. A positive result needs positive factors."""
        constant, factors = target.polynomial.factor()
        ring = target.polynomial.context()
        rest, known, root = ring.constant(constant), [], ring.constant(1)
        for factor, power in factors:
            usable = (">", ">=") if target.is_strict else (">",)
            matches = [(i, proportional(factor, x.polynomial)) for i, x in others.items() if x.relation in usable]
            if match := next(((i, ratio) for i, ratio in matches if ratio), None):
                known += [match[0]] * int(power)
                rest *= match[1] ** int(power)
            elif target.is_strict:
                root, rest = root * factor ** (power // 2), rest * factor ** (power % 2)
            else:
                rest *= factor**power
        return rest, (known, root)

    def _by_completing_squares(self, target: Target, _others: Mapping[int, Literal]) -> list[Part] | None:
        """A quadratic has only one Gram matrix, so there is nothing to search for."""
        polynomial, unknowns = target.polynomial, unknowns_of(target.polynomial)
        if polynomial.total_degree() != 2 or len(unknowns) > _MAX_QUADRATIC_UNKNOWNS:
            return None
        ring, margin = polynomial.context(), _first_margin(target)
        basis = [ring.constant(1), *map(ring.gen, unknowns)]
        coefficients = dict((polynomial - margin).terms())
        lower = [
            [coefficients.get((a * b).monomial(0), fmpq(0)) / (1 if a is b else 2) for b in basis[: i + 1]]
            for i, a in enumerate(basis)
        ]
        if not is_semidefinite(lower):
            return None
        gram = {"basis": list(map(write_polynomial, basis)), "matrix": [list(map(str, row)) for row in lower]}
        return _with_margin({"weight": "1", "factors": [], "gram": gram}, margin)

    def _by_few_cells(self, target: Target, others: Mapping[int, Literal]) -> list[Part] | None:
        return self._by_cells(target, others, _QUICK_BUDGET, self.effort)

    def _by_some_cells(self, target: Target, others: Mapping[int, Literal]) -> list[Part] | None:
        return self._by_cells(target, others, 8 * _QUICK_BUDGET, self.effort.share(0.4))

    def _by_many_cells(self, target: Target, others: Mapping[int, Literal]) -> list[Part] | None:
        return self._by_cells(target, others, _THOROUGH_BUDGET, self.effort.share(0.5))

    def _by_cells(
        self, target: Target, others: Mapping[int, Literal], budget: int, effort: Effort
    ) -> list[Part] | None:
        polynomial = target.polynomial
        if polynomial.is_constant():
            weight = polynomial.leading_coefficient()
            return [{"weight": str(weight), "factors": []}] if weight > 0 else None
        for frame in frames(others, unknowns_of(polynomial)):
            with suppress(Undecided):
                if parts := self._in_frame(target, frame, budget, effort):
                    return parts
            self.effort.check()
        return None

    def _in_frame(self, target: Target, frame: Frame, budget: int, effort: Effort) -> list[Part] | None:
        """The margin shrinks whenever a smaller value turns up."""
        polynomial, margin = target.polynomial, _first_margin(target)
        for _ in range(_MARGINS):
            try:
                part = subdivide(polynomial - margin, frame, budget, effort)
            except Negative as negative:
                self.consider(negative.point)
                value = polynomial(*(to_flint(negative.point.get(k, 0)) for k in range(polynomial.context().nvars())))
                if value <= 0 or value >= margin:
                    return None
                margin = fmpq(1, 2 ** int(1 / from_flint(value)).bit_length()) / 2**20
                continue
            return None if part is None else _with_margin(part, margin)
        return None

    def _by_squares(self, target: Target, others: Mapping[int, Literal]) -> list[Part] | None:
        from verify.search.provers.squares import sum_of_squares  # the SDP solver is slow to import

        if target.polynomial.is_constant():
            return None
        with suppress(Undecided, ValueError, ArithmeticError):  # floats out of range, or a singular matrix
            return sum_of_squares(target.polynomial, target.is_strict, others, self.consider, self.effort.share(0.7))
        self.effort.check()
        return None

    def _times(self, part: Part, factors: list[int], root: fmpq_mpoly) -> Part:
        """The part, times what was peeled off."""
        if "equality" in part:
            multiplier = read_polynomial(part["multiplier"], root.context()) * root * root
            for position in factors:
                multiplier *= self.literals[position].polynomial
            return part | {"multiplier": write_polynomial(multiplier)}
        scaled = part | {"factors": [*part["factors"], *factors]}
        return scaled if root.is_one() else scaled | {"square": write_polynomial(root)}
