"""A summand multiplied out: a sum of products of atoms, whose powers may be negative."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from hashlib import sha256
from typing import TypeAlias

from gmpy2 import mpq

from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.proof.axioms import selection
from verify.kernel.proof.sum_rules import Multiple
from verify.search.provers.sums.inferences import Addition

Product: TypeAlias = frozenset[tuple[Term, int]]  # atoms and their powers
_MAX_PRODUCTS = 600


@lru_cache(maxsize=50_000)
def reads(term: Term, position: Term) -> bool:
    return position in sums.free_indices(term)


@lru_cache(maxsize=50_000)
def _shape(term: Term) -> str:
    """A key that does not depend on the names of indices, so that a product is written alike wherever it is met."""
    name = term.value.name if term.op == "entry" else term.value if term.op in ("var", "const", "size") else ""
    inside = sha256(" ".join(map(_shape, sums.parts(term))).encode()).hexdigest()[:12]
    return f"{int(term.op not in ('size', 'var'))} {term.op} {name} {inside}"


def _order(atom: Term) -> tuple[str, list[int]]:
    return _shape(atom), [x.value.number for x in sums.walk_inside([atom]) if x.op == "index"]


def product_term(product: Iterable[tuple[Term, int]]) -> Term:
    ordered = sorted(product, key=lambda pair: _order(pair[0]))
    top = reduce(terms.mul, (terms.power(atom, power) for atom, power in ordered if power > 0), ONE)
    return terms.div(top, reduce(terms.mul, (terms.power(atom, -power) for atom, power in ordered if power < 0), ONE))


def _times(a: Product, b: Product) -> Product:
    powers = dict(a)
    for atom, power in b:
        powers[atom] = powers.get(atom, 0) + power
    return frozenset((atom, power) for atom, power in powers.items() if power)


@dataclass(frozen=True)
class Expansion:
    coefficients: Mapping[Product, Rational]

    @classmethod
    def of_atom(cls, atom: Term) -> "Expansion":
        return cls({frozenset({(atom, 1)}): mpq(1)})

    @classmethod
    def total(cls, parts: Iterable[tuple[Product, Rational]]) -> "Expansion":
        found: dict[Product, Rational] = {}
        for product, coefficient in parts:
            found[product] = found.get(product, 0) + coefficient
            if len(found) > _MAX_PRODUCTS:
                raise Undecided("a summand is too large to multiply out")
        return cls({product: coefficient for product, coefficient in found.items() if coefficient})

    def __mul__(self, other: "Expansion") -> "Expansion":
        mine, theirs = self.coefficients.items(), other.coefficients.items()
        return Expansion.total((_times(a, b), c * d) for a, c in mine for b, d in theirs)

    def term(self) -> Term:
        parts = [terms.mul(terms.const(c), product_term(product)) for product, c in self.coefficients.items()]
        return terms.add(*sorted(parts, key=_order))

    def by_summand(self, position: Term) -> dict[Product, "Expansion"]:
        """For each product of atoms that read the index, its factor, which does not."""
        factors: dict[Product, dict[Product, Rational]] = {}
        for product, coefficient in self.coefficients.items():
            local = frozenset(pair for pair in product if reads(pair[0], position))
            factors.setdefault(local, {})[product - local] = coefficient
        return {local: Expansion(factor) for local, factor in factors.items()}


@lru_cache(maxsize=20_000)
def expanded(term: Term, position: Term) -> Expansion:
    """Quotients and exponentials are taken apart only where they read the index."""
    if term.op == "const":
        return Expansion.total([(frozenset(), term.value)])
    if term.op == "add":
        return Expansion.total(part for arg in term.args for part in expanded(arg, position).coefficients.items())
    if term.op == "mul":
        return _without_squared_roots(expanded(term.args[0], position) * expanded(term.args[1], position), position)
    if term.op == "div" and reads(term, position):
        return expanded(term.args[0], position) * _inverse(term.args[1], position)
    if term.op == "exp" and reads(term, position):
        powers = (
            Expansion({product: c}).term() for product, c in expanded(term.args[0], position).coefficients.items()
        )
        return reduce(Expansion.__mul__, (Expansion.of_atom(terms.exp(x)) for x in powers), expanded(ONE, position))
    return Expansion.of_atom(term)


def _without_squared_roots(expansion: Expansion, position: Term) -> Expansion:
    def plainer(product: Product, coefficient: Rational) -> Expansion:
        for atom, power in product:
            if power >= 2 and reads(atom, position) and (square := _square_of_root(atom)):
                rest = Expansion({_times(product, frozenset({(atom, -2)})): coefficient})
                return _without_squared_roots(rest * expanded(square, position), position)
        return Expansion({product: coefficient})

    return Expansion.total(x for part in expansion.coefficients.items() for x in plainer(*part).coefficients.items())


def _square_of_root(atom: Term) -> Term | None:
    if (call := selection(atom)) and call.function == "abs":
        return terms.power(call.arguments[0], 2)
    return atom.args[0] if atom.op == "sqrt" else None


def _inverse(term: Term, position: Term) -> Expansion:
    coefficients = expanded(term, position).coefficients
    if len(coefficients) != 1:
        return Expansion({frozenset({(term, -1)}): mpq(1)})
    [(product, coefficient)] = coefficients.items()
    return Expansion({frozenset((atom, -power) for atom, power in product): 1 / coefficient})


def addition(term: Term, position: Term, relation: str = ">=") -> Addition:
    """The comparison of the term with 0, ready to be added up over the index."""
    factors = expanded(term, position).by_summand(position)
    constant = factors.pop(frozenset()).term() if frozenset() in factors else ZERO
    multiples = [Multiple(factor.term(), product_term(product)) for product, factor in factors.items()]
    return Addition(position, constant, tuple(sorted(multiples, key=lambda x: _order(x.summand))), relation)


def summands(term: Term, position: Term) -> list[Term]:
    return [multiple.summand for multiple in addition(term, position).multiples]
