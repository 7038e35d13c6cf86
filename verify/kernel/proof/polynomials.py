"""Comparisons as polynomials. What is not a sum or a product is an atom: an unknown of its own."""

from collections.abc import Callable, Sequence
from math import comb, prod
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from verify.kernel import fields
from verify.kernel.algebraic.numbers import read_rational
from verify.kernel.algebraic.roots import to_flint
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import comparison

MAX_MONOMIALS = 1_000_000
MAX_ATOMS = 5_000
MAX_DEGREE = 4 * terms.MAX_DEGREE
_ARITHMETIC = ("const", "add", "mul")


class Literal(NamedTuple):
    """The fact `polynomial relation 0`."""

    polynomial: fmpq_mpoly
    relation: str  # >=, >, == or !=


def ring_of(size: int) -> fmpq_mpoly_ctx:
    """The rational polynomials in that many unknowns."""
    return fmpq_mpoly_ctx.get(("x", max(size, 1)), "lex")


def _limit_size(factors: Sequence[fmpq_mpoly], degree: int, products: Callable[[], int]) -> None:
    """Refuse before FLINT runs out of memory, which would end the process. Either bound on the terms will do."""
    unknowns = len({unknown for factor in factors for unknown in unknowns_of(factor)})
    if degree > MAX_DEGREE or (comb(unknowns + degree, degree) > MAX_MONOMIALS and products() > MAX_MONOMIALS):
        raise BadInput(f"a polynomial is past the limit of {MAX_MONOMIALS:,} terms, or of its degree")


def times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    """The product, within the limits."""
    if len(a) * len(b) > MAX_MONOMIALS:
        _limit_size([a, b], int(a.total_degree() + b.total_degree()), lambda: len(a) * len(b))
    return a * b


def composed(form: fmpq_mpoly, images: Sequence[fmpq_mpoly]) -> fmpq_mpoly:
    """The form with the images for its unknowns, within the limits."""
    sums = [(i, len(image)) for i, image in enumerate(images) if len(image) > 1]

    def products() -> int:
        return sum(prod(comb(size - 1 + int(powers[i]), size - 1) for i, size in sums) for powers in form.monoms())

    image_degree = max(0, *(int(image.total_degree()) for image in images))
    _limit_size(images, max(0, int(form.total_degree())) * image_degree, products)
    return form.compose(*images, ctx=images[0].context())


def unknowns_of(polynomial: fmpq_mpoly) -> list[int]:
    return [i for i, degree in enumerate(polynomial.degrees()) if degree > 0]


def in_one_unknown(polynomial: fmpq_mpoly, unknown: int) -> fmpq_poly:
    if any(other != unknown for other in unknowns_of(polynomial)):
        raise FalseRecord("a literal has another unknown")
    coefficients = {int(powers[unknown]): value for powers, value in polynomial.terms()}
    return fmpq_poly([coefficients.get(power, fmpq(0)) for power in range(max(coefficients, default=0) + 1)])


def _visible(roots: Sequence[Term]) -> list[Term]:
    """The nodes outside every conditional, each after its arguments."""
    nodes, reached = terms.walk(roots), set(roots)
    for term in reversed(nodes):
        if term in reached and term.op != "ite":
            reached.update(term.args)
    return [term for term in nodes if term in reached]


class System:
    """Comparisons as literals over numbered atoms. `eliminate` rewrites them into consequences of them."""

    def __init__(self, facts: Sequence[Term]) -> None:
        compared = [found for fact in facts if (found := comparison(fact))]
        if len(compared) < len(facts):
            raise FalseRecord("a fact is not a comparison")
        nodes = _visible([term for term, _ in compared])
        self.atoms = [term for term in nodes if term.op not in _ARITHMETIC]
        if len(self.atoms) > MAX_ATOMS:
            raise BadInput(f"the facts are past the limit of {MAX_ATOMS:,} atoms")
        self.ring = ring_of(len(self.atoms))
        self.polynomials: dict[Term, fmpq_mpoly] = {}
        self._applications: dict[tuple[str, ...], fmpq_mpoly] = {}
        positions = {atom: i for i, atom in enumerate(self.atoms)}
        for term in nodes:
            self.polynomials[term] = self._atom(term, positions[term]) if term in positions else self._expand(term)
        self.literals = [Literal(self.polynomials[term], relation) for term, relation in compared]

    def _expand(self, term: Term) -> fmpq_mpoly:
        args = [self.polynomials[arg] for arg in term.args]
        if term.op == "const":
            return self.ring.constant(to_flint(term.value))
        return times(*args) if term.op == "mul" else sum(args[1:], args[0])

    def _atom(self, term: Term, position: int) -> fmpq_mpoly:
        """One function of equal polynomials is one unknown; exp(0), log(1), sqrt(0), sqrt(1) and 0/x are known."""
        if term.op in ("var", "ite"):
            return self.ring.gen(position)
        args = [self.polynomials[arg] for arg in term.args]
        if term.op == "div" and args[1].is_constant() and not args[1].is_zero():
            return args[0] / args[1].leading_coefficient()
        if args[0].is_zero():
            return self.ring.constant(1 if term.op == "exp" else 0)
        if args[0].is_one() and term.op in ("log", "sqrt"):
            return self.ring.constant(1 if term.op == "sqrt" else 0)
        return self._applications.setdefault((term.op, *map(str, args)), self.ring.gen(position))

    def literal(self, position: object, *relations: str) -> Literal:
        """The literal at that position, which must have one of the relations."""
        literal = self.literals[fields.whole(position, 0, len(self.literals) - 1)]
        if literal.relation not in relations:
            raise FalseRecord(f"a literal is used as {' or '.join(relations)} 0, and is {literal.relation} 0")
        return literal

    def eliminate(self, equality: object, unknown: object, nonzero: object) -> None:
        """From b·x = a with b ≠ 0, put a/b for x everywhere and clear the denominators.

        b is a constant, or a constant times the literal `nonzero`.
        """
        x = fields.whole(unknown, 0, len(self.atoms) - 1)
        powers = by_powers(self.literal(equality, "==").polynomial, x)
        if len(powers) != 2:
            raise FalseRecord("eliminate: the equality is not linear in that unknown")
        constant, coefficient = powers
        divisor = Literal(self.ring.constant(1), ">") if nonzero is None else self.literal(nonzero, ">", "!=")
        bottom = divisor.polynomial
        if bottom.is_zero() or coefficient * bottom.leading_coefficient() != bottom * coefficient.leading_coefficient():
            raise FalseRecord("eliminate: the unknown's coefficient is not known to differ from 0")
        top = -constant * bottom.leading_coefficient() / coefficient.leading_coefficient()

        def rewritten(literal: Literal) -> Literal:
            if literal.polynomial.degrees()[x] <= 0:
                return literal
            cleared = _cleared(by_powers(literal.polynomial, x), top, bottom, divisor.relation == ">")
            return Literal(cleared, literal.relation)

        self.literals = list(map(rewritten, self.literals))


def by_powers(polynomial: fmpq_mpoly, x: int) -> list[fmpq_mpoly]:
    """The polynomial's coefficients of x⁰, x¹, ..."""
    coefficients, rest, unknown = [], polynomial, polynomial.context().gen(x)
    while not rest.is_zero():
        rest, remainder = divmod(rest, unknown)
        coefficients.append(remainder)
    return coefficients


def _cleared(powers: list[fmpq_mpoly], top: fmpq_mpoly, bottom: fmpq_mpoly, is_positive: bool) -> fmpq_mpoly:
    """The polynomial at top/bottom, times a positive power of bottom."""
    total, scale = powers[-1], bottom.context().constant(1)
    for coefficient in reversed(powers[:-1]):
        scale = times(scale, bottom)
        total = times(total, top) + times(coefficient, scale)
    has_even_degree = len(powers) % 2 == 1
    return total if is_positive or has_even_degree else times(total, bottom)


def read_polynomial(value: object, ring: fmpq_mpoly_ctx) -> fmpq_mpoly:
    """A polynomial, written as a list of [coefficient, unknown, unknown, ...]; an unknown is repeated for a power."""
    monomials: dict[tuple[int, ...], fmpq] = {}
    for monomial in fields.sequence(value):
        coefficient, *unknowns = fields.sequence(monomial, 1, terms.MAX_DEGREE + 1)
        powers = [0] * ring.nvars()
        for unknown in unknowns:
            powers[fields.whole(unknown, 0, len(powers) - 1)] += 1
        monomials[tuple(powers)] = monomials.get(tuple(powers), fmpq(0)) + read_rational(coefficient)
    return ring.from_dict({powers: value for powers, value in monomials.items() if value})


def write_polynomial(polynomial: fmpq_mpoly) -> list[list[str | int]]:
    """The polynomial as `read_polynomial` reads it."""
    return [
        [str(coefficient), *(i for i, power in enumerate(powers) if power for _ in range(power))]
        for powers, coefficient in polynomial.terms()
    ]
