"""The kernel's normal forms, with the signs of factors read from sample points, and written back as terms."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from flint import fmpq, fmpq_mpoly

from verify.kernel.algebraic.roots import from_flint
from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ONE, Term
from verify.kernel.proof.identities import MAX_POWER, RING, Factored, NormalForms, Ratio, constant
from verify.kernel.proof.polynomials import unknowns_of
from verify.search.provers.calculus.cloud import Cloud, is_transcendental

Found = TypeVar("Found")
_MAX_LOG_WEIGHT = 8
_MAX_TERMS = 600
_MAX_RESCALINGS = 12


class ChangesSign(Undecided):
    """A factor that had to keep one sign does not. Splitting the goal on its sign may help."""

    def __init__(self, factor: Term) -> None:
        super().__init__("a factor changes sign")
        self.factor = factor


class _Rescale(Exception):
    """Two exponentials are powers of a third, which must be met first."""

    def __init__(self, base: Term) -> None:
        super().__init__()
        self.base = base


def product(factors: Iterable[Term]) -> Term:
    return reduce(terms.mul, factors, ONE)


class Exponentiated(NamedTuple):
    """A term that is a positive multiple of log(larger) - log(smaller) + exponent."""

    larger: Term
    smaller: Term
    exponent: Term


class Forms(NormalForms):
    """Takes a factor as positive when it needs to and the points agree. `assumed` lists those, for the kernel."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.assumed: list[Term] = []
        self._terms: list[Term] = []
        self._has_fixed_scales = False
        super().__init__()

    @classmethod
    def reading(cls, cloud: Cloud, read: Callable[["Forms"], Found]) -> tuple["Forms", Found]:
        """New forms, whose exponentials are scaled to suit all that is read."""
        bases: list[Term] = []
        for _ in range(_MAX_RESCALINGS):
            forms = cls(cloud)
            try:
                for base in bases:
                    forms.of(base)
                found = read(forms)
            except _Rescale as rescale:
                bases.insert(0, rescale.base)
            else:
                forms._has_fixed_scales = True
                return forms, found
        raise Undecided("the exponentials have too many scales")

    def factored(self, polynomial: fmpq_mpoly) -> Factored:
        if not polynomial.is_constant() and polynomial not in self.positives:
            for factor, _ in factors_of(polynomial):
                if not self.has_known_sign(factor):
                    self._assume_sign(factor)
        return super().factored(polynomial)

    def has_known_sign(self, factor: fmpq_mpoly) -> bool:
        return factor in self.positives or -factor in self.positives

    def _assume_sign(self, factor: fmpq_mpoly) -> None:
        term = self.polynomial(factor)
        sign = self.cloud.sign(term)
        if term.op == "sqrt" and not is_transcendental(term) and self.cloud[term].may_be_zero.any():
            raise ChangesSign(term.args[0])
        is_linear = factor.total_degree() == 1 and not is_transcendental(term)
        if not sign or (is_linear and self.cloud[term].may_be_zero.any()):
            raise ChangesSign(term)
        self.positives.append(factor * sign)
        self.assumed.append(self.polynomial(factor * sign))

    def exp_of_summand(self, summand: Ratio) -> Ratio:
        for _, argument in [] if self._has_fixed_scales else self.applications("exp"):
            multiple = summand.multiple_of(argument)
            if multiple is not None and multiple.q > 1 and multiple.height_bits() <= MAX_POWER.bit_length() - 1:
                raise _Rescale(terms.exp(self.term(argument.times(constant(fmpq(1, multiple.q))))))
        count = len(self.atoms)
        form = super().exp_of_summand(summand)
        if len(self.atoms) > count:  # the kernel must meet the exponentials in the same order
            self.assumed.append(self.atom(count))
        return form

    def atom(self, position: int) -> Term:
        while len(self._terms) <= position:
            function, argument = self.atoms[len(self._terms)]
            is_plain = isinstance(argument, Term)
            self._terms.append(argument if is_plain else terms.CONSTRUCTORS[str(function)](self.term(argument)))  # type: ignore[arg-type]
        return self._terms[position]

    def positions(self, polynomial: fmpq_mpoly, *functions: str | None) -> list[int]:
        """Of the atoms in it that apply one of the functions; None stands for a variable."""
        return [i for i in unknowns_of(polynomial) if self.atoms[i].function in functions]

    def polynomial(self, polynomial: fmpq_mpoly) -> Term:
        if len(polynomial) > _MAX_TERMS:
            raise Undecided("a formula has grown too long")
        present, monomials = unknowns_of(polynomial), []
        for powers, coefficient in polynomial.terms():
            atoms = product(terms.power(self.atom(i), int(powers[i])) for i in present if powers[i])
            monomials.append(terms.mul(terms.const(from_flint(coefficient)), atoms))
        return terms.add(*monomials)

    def term(self, form: Ratio) -> Term:
        """The bottom is written as a product of positive factors."""
        scale, powers = self.factored(form.bottom)
        below = (terms.power(self.polynomial(x), k) for x, k in zip(self.positives, powers, strict=False) if k)
        return terms.div(self.polynomial(form.top / scale), product(below))

    def exponentiated(self, polynomial: fmpq_mpoly) -> Exponentiated | None:
        """None unless it has logarithms, and their coefficients are constants in a simple ratio."""
        slopes = {i: polynomial.derivative(i) for i in self.positions(polynomial, "log")}
        if not slopes or not all(slope.is_constant() for slope in slopes.values()):
            return None
        weights = {i: slope.leading_coefficient() for i, slope in slopes.items()}
        scale = fmpq(lcm(*(int(x.q) for x in weights.values())), gcd(*(int(x.p) for x in weights.values())))
        powers = {self.atom(i).args[0]: int((weight * scale).p) for i, weight in weights.items()}
        if max(map(abs, powers.values())) > _MAX_LOG_WEIGHT:
            return None
        larger, smaller = (product(terms.power(x, s * k) for x, k in powers.items() if s * k > 0) for s in (1, -1))
        rest = polynomial - sum((weight * RING.gen(i) for i, weight in weights.items()), RING.constant(0))
        return Exponentiated(larger, smaller, self.polynomial(rest * scale))

    def is_plainly_signed(self, polynomial: fmpq_mpoly) -> bool:
        """Whether its terms, gathered by their exponentials and logarithms, all have one sign."""
        groups = gathered(polynomial, self.positions(polynomial, "exp", "log"))
        return {self.cloud.sign(self.polynomial(group)) for group in groups} in ({1}, {-1})

    def difficulty(self, form: Ratio) -> float:
        """A guess at how much work the form's sign will take. Transcendental atoms count most."""
        total = 0.0
        for factor, power in [] if form.top.is_zero() else factors_of(form.top):
            if power % 2 and not self.has_known_sign(factor):
                degrees = factor.degrees()
                varying = [i for i in self.positions(factor, "exp", "log", "sqrt") if terms.variables([self.atom(i)])]
                if varying and self.is_plainly_signed(factor):
                    total += 2 + len(factor) / 10
                    continue
                weights = {"log": 10, "exp": 6, "sqrt": 4}
                total += sum(weights[str(self.atoms[i].function)] * min(int(degrees[i]), 3) ** 0.5 for i in varying)
                total += 3 * len(terms.variables(map(self.atom, unknowns_of(factor)))) if varying else 0
                total += len(factor) / (2 if varying else 10) + (int(factor.total_degree()) / 2 if varying else 0)
        return total


def gathered(polynomial: fmpq_mpoly, positions: Sequence[int]) -> list[fmpq_mpoly]:
    """Its terms in groups, by the powers of these atoms; shortest first."""
    groups: dict[tuple[int, ...], fmpq_mpoly] = {}
    for powers, coefficient in polynomial.terms():
        key = tuple(int(powers[i]) for i in positions)
        groups[key] = groups.get(key, RING.constant(0)) + RING.term(coefficient, powers)
    return sorted(groups.values(), key=len)


def factors_of(polynomial: fmpq_mpoly) -> list[tuple[fmpq_mpoly, int]]:
    """The irreducible factors with their powers, shortest first."""
    if len(polynomial) > 4 * _MAX_TERMS:
        raise Undecided("a formula has grown too long")
    return sorted(((factor, int(power)) for factor, power in polynomial.factor()[1]), key=lambda pair: len(pair[0]))
