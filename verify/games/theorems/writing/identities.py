"""The identity behind a `combination`, with each sum of squares written as squares."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly
from gmpy2 import mpq

from verify.games.theorems.writing.tree import Node
from verify.kernel.algebraic.numbers import read_rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import comparison
from verify.kernel.proof.polynomials import System, read_polynomial, ring_of
from verify.kernel.proof.sum_rules import stand_ins

_MOST_PARTS, _MOST_SQUARES, _MOST_MONOMIALS = 24, 10, 60


class Identity(NamedTuple):
    """`left` is the claim's margin, perhaps with a multiplier, or 0. No summand of `right` is negative."""

    left: Term
    right: Term


class _TooLarge(Exception):
    """Nobody would read it."""


def identity_of(node: Node, denial: Term) -> Identity | None:
    """The parts that rest on the claim's denial go to the left. None if it is too large to show."""
    try:
        return _Combination(node).identity(denial)
    except _TooLarge:
        return None


def is_multiple(fact: Term, other: Term) -> bool:
    """Whether the two comparisons differ only by a positive constant factor."""
    if not (comparison(fact) and comparison(other)):
        return False
    both = [fact, other]
    if not (fact.is_scalar and other.is_scalar):
        both = terms.substitute(both, stand_ins(both))
    (p, relation), (q, other_relation) = System(both).literals
    if relation != other_relation or p.is_zero() or q.is_zero():
        return False
    return bool(p * abs(q.leading_coefficient()) == q * abs(p.leading_coefficient()))


def _constant(value: fmpq) -> Term:
    return terms.const(mpq(int(value.p), int(value.q)))


def _product(factors: Sequence[Term]) -> Term:
    product = terms.ONE
    for factor in factors:
        product = terms.mul(product, factor)
    return product


def _at(polynomial: fmpq_mpoly, unknowns: Sequence[Term]) -> Term:
    if len(polynomial) > _MOST_MONOMIALS:
        raise _TooLarge
    summands = []
    for powers, coefficient in polynomial.terms():
        factors = [terms.power(x, int(power)) for x, power in zip(unknowns, powers, strict=False) if power]
        summands.append(terms.mul(_constant(coefficient), _product(factors)))
    return terms.add(*summands)


class _Combination:
    """The literals and parts of one step, as terms."""

    def __init__(self, node: Node) -> None:
        self.parts: list[dict[str, Any]] = node.step["parts"]
        if len(self.parts) > _MOST_PARTS:
            raise _TooLarge
        self.facts: list[Term] = [node.goal[position] for position in node.step["facts"]]
        self.system = System(self.facts)
        self.stated = list(self.system.literals)
        for elimination in node.step["eliminate"]:
            self.system.eliminate(*elimination)

    def identity(self, denial: Term) -> Identity:
        position = self.facts.index(denial) if denial in self.facts else None
        multipliers, others = [], []
        for part in self.parts:
            factors = list(part.get("factors", []))
            if position in factors:
                factors.remove(position)
                multipliers += self._summands(part | {"factors": factors})
            else:
                others += self._summands(part)
        if position is None or not multipliers:
            return Identity(terms.ZERO, terms.add(*others))
        multiplier, margin = terms.add(*multipliers), terms.neg(self._factor(position))
        if multiplier.op == "const":
            return Identity(margin, terms.add(*(terms.div(other, multiplier) for other in others)))
        return Identity(terms.mul(multiplier, margin), terms.add(*others))

    def _literal(self, position: int) -> Term:
        """As the fact has it, unless an elimination changed it."""
        literal, compared = self.system.literals[position], comparison(self.facts[position])
        if compared and literal is self.stated[position]:
            return compared.difference
        return _at(literal.polynomial, self.system.atoms)

    def _factor(self, position: int) -> Term:
        literal = self._literal(position)
        return terms.power(literal, 2) if self.system.literals[position].relation == "!=" else literal

    def _polynomial(self, record: object) -> fmpq_mpoly:
        return read_polynomial(record, self.system.ring)

    def _summands(self, part: dict[str, Any]) -> list[Term]:
        if "equality" in part:
            multiplier = _at(self._polynomial(part["multiplier"]), self.system.atoms)
            return [terms.mul(multiplier, self._literal(part["equality"]))]
        factors = [_constant(read_rational(part["weight"])), *map(self._factor, part["factors"])]
        if "square" in part:
            factors.append(self._square(self._polynomial(part["square"])))
        if "bernstein" in part:
            factors.append(self._form(part["bernstein"]))
        squares = self._squares(part["gram"]) if "gram" in part else [terms.ONE]
        return [_product([*factors, square]) for square in squares]

    def _square(self, root: fmpq_mpoly) -> Term:
        """With whole coefficients inside the bracket."""
        if root.is_zero():
            return terms.ZERO
        content = fmpq(0)
        for coefficient in root.coeffs():
            content = content.gcd(coefficient)
        return terms.mul(_constant(content**2), terms.power(_at(root / content, self.system.atoms), 2))

    def _squares(self, gram: dict[str, Any]) -> Iterator[Term]:
        """Complete the square in the last element of the basis, repeatedly."""
        if len(gram["basis"]) > _MOST_SQUARES:
            raise _TooLarge
        basis = list(map(self._polynomial, gram["basis"]))
        rows = [list(map(read_rational, row)) for row in gram["matrix"]]
        while rows:
            (*column, pivot), last = rows.pop(), basis.pop()
            if pivot:
                root = sum((entry / pivot * z for entry, z in zip(column, basis, strict=True)), last)
                yield terms.mul(_constant(pivot), self._square(root))
                for i, entry in enumerate(column):
                    rows[i] = [value - entry * other / pivot for value, other in zip(rows[i], column, strict=False)]

    def _form(self, bernstein: dict[str, Any]) -> Term:
        unknowns = [
            terms.mul(_constant(read_rational(weight)), terms.ONE if position is None else self._literal(position))
            for weight, position in bernstein["at"]
        ]
        return _at(read_polynomial(bernstein["form"], ring_of(len(unknowns))), unknowns)
