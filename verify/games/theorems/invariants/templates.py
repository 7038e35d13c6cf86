"""The quantities that an invariant may speak of, and polynomial conditions on them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import combinations_with_replacement, islice
from math import lcm
from typing import Literal, NamedTuple, TypeAlias

from gmpy2 import mpq

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, ZERO, Term
from verify.kernel.rounds.induction import Induction
from verify.kernel.rounds.program import N

Monomial: TypeAlias = tuple[int, ...]  # the positions of its factors among the quantities, in order
Role: TypeAlias = Literal["parameter", "rounds", "state"]
ROUNDS_PLAYED = "(n - 1)"
_MAX_MONOMIALS = 250
_MAX_ENTRIES = 8  # a longer list is known only by its sums
_MAX_SCALE = 12


class Quantity(NamedTuple):
    """A number that a state has: its formula in the spec's words, and its term."""

    text: str
    term: Term
    role: Role
    degree: int = 1


def quantities_of(induction: Induction, sizes: Mapping[str, Term]) -> list[Quantity]:
    """`sizes` are those that vary. If any does, a list is known by its sums, which mean the same at every size."""
    found = [Quantity(name, size, "parameter") for name, size in sizes.items()]
    found += _of_variables(induction.machine.parameters, "parameter", bool(sizes))
    found.append(Quantity(ROUNDS_PLAYED, terms.sub(N, ONE), "rounds"))
    return found + _of_variables([x for x in induction.machine.opening if x is not N], "state", bool(sizes))


def _of_variables(variables: Iterable[Term], role: Role, sizes_vary: bool) -> list[Quantity]:
    by_name: dict[str, list[Term]] = {}
    for x in variables:
        by_name.setdefault(x.value.partition("[")[0], []).append(x)
    found = []
    for name, entries in by_name.items():
        depth = entries[0].value.count("[")
        if depth == 0 or (not sizes_vary and len(entries) <= _MAX_ENTRIES):
            found += [Quantity(x.value, x, role) for x in entries]
        elif depth == 1:
            squares = terms.add(*(terms.mul(x, x) for x in entries))
            found.append(Quantity(f"sum({name})", terms.add(*entries), role))
            found.append(Quantity(f"sum({name}_i**2 for {name}_i in {name})", squares, role, 2))
    return found


def position_of_rounds(quantities: Sequence[Quantity]) -> int:
    return [x.role for x in quantities].index("rounds")


def degree_of(monomial: Monomial, quantities: Sequence[Quantity]) -> int:
    return sum(quantities[i].degree for i in monomial)


def reads_state(monomial: Monomial, quantities: Sequence[Quantity]) -> bool:
    return any(quantities[i].role == "state" for i in monomial)


def monomials(quantities: Sequence[Quantity], degree: int) -> list[Monomial]:
    """Up to this degree, lowest first. Those of one degree more are included if parameters make up the most of it."""

    def is_wanted(monomial: Monomial) -> bool:
        of_parameters = sum(quantities[i].role == "parameter" for i in monomial)
        return degree_of(monomial, quantities) <= degree + (of_parameters >= degree)

    positions = range(len(quantities))
    every = (x for length in range(degree + 2) for x in combinations_with_replacement(positions, length))
    first = islice(filter(is_wanted, islice(every, _MAX_MONOMIALS**2)), _MAX_MONOMIALS)
    return sorted(first, key=lambda x: degree_of(x, quantities))


def rates(quantities: Sequence[Quantity]) -> list[Monomial]:
    """Products of up to four parameters, such as the square of a step's length, alone and times the rounds."""
    parameters = [i for i, x in enumerate(quantities) if x.role == "parameter"]
    products = (x for length in range(5) for x in combinations_with_replacement(parameters, length))
    return [x + tail for x in islice(products, _MAX_MONOMIALS // 4) for tail in ((), (position_of_rounds(quantities),))]


class Guess(NamedTuple):
    """That a polynomial in the quantities is at least 0, above 0, or 0."""

    coefficients: tuple[tuple[Monomial, Rational], ...]
    relation: Literal["<=", "<", "=="] = "<="

    @staticmethod
    def of(coefficients: Mapping[Monomial, Rational | int], relation: Literal["<=", "<", "=="] = "<=") -> "Guess":
        """Scaled to whole coefficients, where those are small."""
        kept = {monomial: mpq(value) for monomial, value in coefficients.items() if value}
        order = sorted(kept, key=lambda x: (-len(x), x))
        scales = [
            unit * lcm(*(int((unit * c).denominator) for c in kept.values()))
            for unit in (mpq(1), *(1 / abs(kept[x]) for x in order[:1]))
        ]
        scale = next((x for x in scales if x <= _MAX_SCALE), 1)
        return Guess(tuple((x, kept[x] * scale) for x in order), relation)

    def text(self, quantities: Sequence[Quantity]) -> str:
        """If the terms in the state all have one sign, they have a side to themselves."""
        of_state = {x: value > 0 for x, value in self.coefficients if reads_state(x, quantities)}
        signs = set(of_state.values())
        on_right = {x: of_state.get(x, True not in signs if len(signs) == 1 else c > 0) for x, c in self.coefficients}
        left = _sum([(x, -value) for x, value in self.coefficients if not on_right[x]], quantities)
        right = _sum([(x, value) for x, value in self.coefficients if on_right[x]], quantities)
        return f"{left} {self.relation} {right}"

    def term(self, quantities: Sequence[Quantity]) -> Term:
        products = (
            reduce(terms.mul, (quantities[i].term for i in monomial), terms.const(value))
            for monomial, value in self.coefficients
        )
        return {"<=": terms.le, "<": terms.lt, "==": terms.eq}[self.relation](ZERO, terms.add(*products))


def _sum(parts: Sequence[tuple[Monomial, Rational]], quantities: Sequence[Quantity]) -> str:
    text = "".join(f" {'+' if value > 0 else '-'} {_product(x, abs(value), quantities)}" for x, value in parts)
    text = "-" + text[3:] if text.startswith(" -") else text[3:] or "0"
    return "n - 1" if text == ROUNDS_PLAYED else text


def _product(monomial: Monomial, coefficient: Rational, quantities: Sequence[Quantity]) -> str:
    factors = [quantities[i].text + f"**{monomial.count(i)}" * (monomial.count(i) > 1) for i in dict.fromkeys(monomial)]
    return " * ".join(factors if factors and coefficient == 1 else [str(coefficient), *factors])
