"""Proved exact values, as polynomials in the one root that a witness is written in. See AlgebraicPoints.v."""

from typing import NamedTuple

from flint import fmpq, fmpq_poly

from verify.coq.inferences import Inference
from verify.coq.points.bounds import TEST, Bounds, rational
from verify.coq.proof_file import ProofFile
from verify.kernel.algebraic.roots import Root, from_flint, to_flint

ROOT_BITS = 320  # well past the 128 of `cut`


class Polynomial(NamedTuple):
    """A proof of `x = horner coefficients root`."""

    value: fmpq_poly
    proof: Inference


def _listed(polynomial: fmpq_poly) -> str:
    """The polynomial 0 has one coefficient, like any other constant."""
    coefficients = polynomial.coeffs() or [fmpq(0)]
    return "(" + "".join(f"{rational(from_flint(x))} :: " for x in coefficients) + "nil)%list"


class NumberField:
    """A root that is defined in the proof file, and the arithmetic of polynomials in it."""

    def __init__(self, proofs: ProofFile, root: Root) -> None:
        narrow = Root(root.polynomial, root.low, root.high)
        while (narrow.high - narrow.low) * 2**ROOT_BITS > abs(narrow.low):
            narrow.halve()
        low, high = from_flint(narrow.low), from_flint(narrow.high)
        self.modulus = fmpq_poly(root.polynomial.numer())
        self.name = f"root{len(proofs.commands)}"
        ends, modulus = f"{rational(low)} {rational(high)}", _listed(self.modulus)
        proofs.require("AlgebraicPoints")
        proofs.commands.append(f"Local Definition {self.name} : R := root_between {modulus} {ends}.")
        found = proofs.lemma(
            f"has_bounds {self.name} {ends} /\\ horner {modulus} {self.name} = 0",
            f"exact (root_found {modulus} {ends} {TEST}).",
        )
        self._is_root = f"(proj2 {found})"
        self.root_bounds = Bounds(low, high, Inference("proj1", found))
        self.root = Polynomial(fmpq_poly([0, 1]), Inference("algebraic_root", self.name))

    def of_rational(self, exact: Bounds) -> Polynomial:
        return Polynomial(fmpq_poly([to_flint(exact.low)]), Inference("algebraic_of_rational", self.name, exact.proof))

    def add(self, a: Polynomial, b: Polynomial) -> Polynomial:
        return self._reduced(a.value + b.value, Inference("algebraic_add", a.proof, b.proof))

    def mul(self, a: Polynomial, b: Polynomial) -> Polynomial:
        return self._reduced(a.value * b.value, Inference("algebraic_mul", a.proof, b.proof))

    def div(self, a: Polynomial, b: Polynomial) -> Polynomial:
        """The divisor must not be 0."""
        unit, multiple, _ = b.value.xgcd(self.modulus)
        inverse = multiple / unit[0]
        one = self.mul(b, Polynomial(inverse, Inference("eq_refl", f"(horner {_listed(inverse)} {self.name})")))
        return self._reduced(a.value * inverse, Inference("algebraic_div", a.proof, one.proof))

    def _reduced(self, value: fmpq_poly, proof: Inference) -> Polynomial:
        quotient, remainder = divmod(value, self.modulus)
        reduced = Inference("algebraic_reduced", _listed(quotient), _listed(remainder), self._is_root, proof, TEST)
        return Polynomial(remainder, reduced)


def as_rational(constant: Polynomial) -> Bounds:
    value = from_flint(constant.value[0])
    return Bounds(value, value, Inference("rational_of_algebraic", constant.proof))
