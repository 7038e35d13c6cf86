"""Identities by the laws of fractions, exp and log, where some listed terms are positive.

A term's normal form is a ratio of polynomials in atoms. It has the term's value wherever the listed terms are positive,
and its bottom is not 0 there: each divisor, and each argument of log, must be a constant times powers of those terms.
"""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpz
from flint.utils.flint_exceptions import DomainError

from verify.kernel.algebraic.roots import to_flint
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import MAX_BITS
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.polynomials import MAX_DEGREE, ring_of, times

MAX_ATOMS = 48
MAX_POWER = 64
_MAX_FACTORED = 2**64  # the logarithm of a smaller whole number is split over its primes
RING = ring_of(MAX_ATOMS)


class Ratio(NamedTuple):
    """top / bottom, in lowest terms and with a leading coefficient of 1 below."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly = RING.constant(1)

    @classmethod
    def reduced(cls, top: fmpq_mpoly, bottom: fmpq_mpoly) -> "Ratio":
        if max(top.total_degree(), bottom.total_degree()) > MAX_DEGREE:
            raise BadInput(f"a polynomial is past the limit of degree {MAX_DEGREE:,}")
        if bottom.is_one():
            return cls(top)
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return cls(top / common, bottom / common)

    def plus(self, other: "Ratio") -> "Ratio":
        top = times(self.top, other.bottom) + times(other.top, self.bottom)
        return Ratio.reduced(top, times(self.bottom, other.bottom))

    def times(self, other: "Ratio") -> "Ratio":
        return Ratio.reduced(times(self.top, other.top), times(self.bottom, other.bottom))

    def over(self, other: "Ratio") -> "Ratio":
        """The other must not be 0."""
        return Ratio.reduced(times(self.top, other.bottom), times(self.bottom, other.top))

    def power(self, exponent: int) -> "Ratio":
        if max(x.height_bits() for x in [*self.top.coeffs(), *self.bottom.coeffs()]) * abs(exponent) > MAX_BITS:
            raise BadInput(f"a coefficient is past the limit of {MAX_BITS:,} bits")
        result = constant(1)
        for _ in range(abs(exponent)):
            result = result.times(self) if exponent > 0 else result.over(self)
        return result

    def multiple_of(self, other: "Ratio") -> fmpq | None:
        """The constant c such that this is c times the other, if there is one. Neither may be 0."""
        scale = self.top.leading_coefficient() / other.top.leading_coefficient()
        return scale if self.bottom == other.bottom and self.top == other.top * scale else None


def constant(value: fmpq | int) -> Ratio:
    return Ratio(RING.constant(value))


def factors_of(whole: int) -> list[tuple[int, int]]:
    """The numbers whose logarithms make up this one's, each with its power."""
    return [(int(n), k) for n, k in fmpz(whole).factor()] if whole < _MAX_FACTORED else [(whole, 1)]


class Atom(NamedTuple):
    """exp, log or sqrt of a normal form; or, with no function, a term that is not looked into."""

    function: str | None
    argument: Ratio | Term


class Factored(NamedTuple):
    """A constant times a power of each positive polynomial."""

    scale: fmpq
    powers: list[int]


class NormalForms:
    """The normal forms of terms, over one list of atoms."""

    def __init__(self, positive: Iterable[Term] = ()) -> None:
        self.atoms: list[Atom] = []
        self.positives: list[fmpq_mpoly] = []
        self._forms: dict[Term, Ratio] = {}
        for term in positive:
            form = self.of(term)
            if not form.bottom.is_one() or form.top.is_constant():
                raise FalseRecord("a positive term must be a polynomial in the atoms, and no constant")
            if form.top not in self.positives:
                self.positives.append(form.top)

    def of(self, root: Term) -> Ratio:
        for term in terms.walk([root]):
            if term.is_condition:
                raise FalseRecord("a normal form has no conditions")
            if term not in self._forms:
                self._forms[term] = self._form(term, [self._forms[arg] for arg in term.args])
        return self._forms[root]

    def _form(self, term: Term, args: list[Ratio]) -> Ratio:
        match term.op:
            case "const":
                return constant(to_flint(term.value))
            case "add":
                return _sum(args)
            case "mul":
                return args[0].times(args[1])
            case "div":
                self.factored(args[1].top)
                return args[0].over(args[1])
            case "exp":
                return self._exp(args[0])
            case "log":
                return self._log(args[0])
            case "sqrt":
                return args[0] if args[0] in (constant(0), constant(1)) else self._atom(Atom("sqrt", args[0]))
        return self._atom(Atom(None, term))

    def _atom(self, atom: Atom) -> Ratio:
        if atom not in self.atoms:
            if len(self.atoms) == MAX_ATOMS:
                raise BadInput(f"an identity is past the limit of {MAX_ATOMS} atoms")
            self.atoms.append(atom)
            if atom.function == "exp":
                self.positives.append(RING.gen(len(self.atoms) - 1))
        return Ratio(RING.gen(self.atoms.index(atom)))

    def applications(self, function: str) -> list[tuple[Ratio, Ratio]]:
        """Each atom that applies the function, with its argument."""
        listed = ((i, atom.argument) for i, atom in enumerate(self.atoms) if atom.function == function)
        return [(Ratio(RING.gen(i)), argument) for i, argument in listed if isinstance(argument, Ratio)]

    def factored(self, polynomial: fmpq_mpoly) -> Factored:
        """Refuses a polynomial that is not thus known to differ from 0."""
        powers = [0] * len(self.positives)
        for i, positive in enumerate(self.positives):
            while not polynomial.is_constant():
                try:
                    polynomial /= positive
                except DomainError:
                    break
                powers[i] += 1
        if polynomial.is_zero() or not polynomial.is_constant():
            raise FalseRecord("a factor is not among the positive terms")
        return Factored(polynomial.leading_coefficient(), powers)

    def require_positive(self, form: Ratio) -> None:
        if self.factored(form.top).scale * self.factored(form.bottom).scale < 0:
            raise FalseRecord("a term that must be positive is negative")

    def _log(self, argument: Ratio) -> Ratio:
        """log(a·b) = log a + log b, for positive a and b."""
        self.require_positive(argument)
        parts = []
        for sign, polynomial in ((1, argument.top), (-1, argument.bottom)):
            scale, powers = self.factored(polynomial)
            parts += [self._log_of_whole(abs(int(scale.p)), sign), self._log_of_whole(int(scale.q), -sign)]
            for positive, power in zip(list(self.positives), powers, strict=False):
                if power:
                    parts.append(self._log_of_positive(Ratio(positive)).times(constant(sign * power)))
        return _sum(parts)

    def _log_of_whole(self, whole: int, sign: int) -> Ratio:
        return _sum(self._atom(Atom("log", constant(n))).times(constant(sign * k)) for n, k in factors_of(whole))

    def _log_of_positive(self, positive: Ratio) -> Ratio:
        """log(exp a) = a; and log(sqrt a) = (log a)/2, since a root that is positive is of a positive number."""
        for atom, argument in self.applications("exp"):
            if atom == positive:
                return argument
        for atom, argument in self.applications("sqrt"):
            if atom == positive:
                return self._log(argument).times(constant(fmpq(1, 2)))
        return self._atom(Atom("log", positive))

    def _exp(self, argument: Ratio) -> Ratio:
        """exp(a + b) = exp a · exp b, over the monomials of the top."""
        product = constant(1)
        for powers, coefficient in argument.top.terms():
            summand = Ratio.reduced(RING.term(coefficient, powers), argument.bottom)
            product = product.times(self.exp_of_summand(summand))
        return product

    def exp_of_summand(self, summand: Ratio) -> Ratio:
        """exp(k·a) = (exp a)^k for whole k, and exp(log a) = a."""
        known = [*((argument, atom) for atom, argument in self.applications("exp")), *self.applications("log")]
        for exponent, value in known:
            multiple = summand.multiple_of(exponent)
            if multiple is not None and multiple.q == 1 and abs(multiple) <= MAX_POWER:
                return value.power(int(multiple.p))
        return self._atom(Atom("exp", summand))


def _sum(forms: Iterable[Ratio]) -> Ratio:
    total = constant(0)
    for form in forms:
        total = total.plus(form)
    return total
