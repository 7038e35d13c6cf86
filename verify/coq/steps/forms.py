"""Numbers with a proof of their normal form, and the laws of fractions on them. See NormalForms.v."""

from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.coq.errors import Unsupported
from verify.coq.inferences import Inference
from verify.coq.notation import whole
from verify.kernel.proof.identities import Ratio, constant

TEST = "by_computing"
ATOMS = "atoms"  # the name of their list


def expression(polynomial: fmpq_mpoly) -> str:
    """Its sums are balanced, so a long polynomial does not nest deeply."""
    parts = []
    for powers, coefficient in polynomial.terms():
        text = f"(Constant ({whole(int(coefficient.p))} # {whole(int(coefficient.q))}))"
        for i, power in enumerate(powers, 1):
            if power:
                text = f"(Times {text} {raised(f'(Atom {i})', int(power))})"
        parts.append(text)
    while len(parts) > 1:
        pairs = [parts[i : i + 2] for i in range(0, len(parts), 2)]
        parts = [f"(Plus {pair[0]} {pair[1]})" if len(pair) == 2 else pair[0] for pair in pairs]
    return parts[0] if parts else "(Constant 0)"


def raised(base: str, power: int) -> str:
    return base if power == 1 else f"(Raised {base} {power})"


class Form(NamedTuple):
    """A proof of `has_form atoms a top bottom`, for expressions that come to the ratio's top and bottom.

    Coq infers the number `a`, so each operation's docstring says how it is spelt. A bottom of 1 is spelt `One`.
    """

    ratio: Ratio
    proof: Inference

    def plus(self, other: "Form") -> "Form":
        """a + b"""
        ratio, bottom = self.ratio.plus(other.ratio), self.ratio.bottom * other.ratio.bottom
        if bottom.is_one():
            return Form(ratio, Inference("form_add_polynomials", self.proof, other.proof))
        return reduced(ratio, bottom, Inference("form_add", self.proof, other.proof))

    def times(self, other: "Form") -> "Form":
        """a * b"""
        ratio, bottom = self.ratio.times(other.ratio), self.ratio.bottom * other.ratio.bottom
        if bottom.is_one():
            return Form(ratio, Inference("form_mul_polynomials", self.proof, other.proof))
        return reduced(ratio, bottom, Inference("form_mul", self.proof, other.proof))

    def over(self, other: "Form", nonzero: Inference) -> "Form":
        """a / b"""
        proof = Inference("form_div", self.proof, other.proof, nonzero)
        return reduced(self.ratio.over(other.ratio), self.ratio.bottom * other.ratio.top, proof)

    def minus(self, other: "Form") -> "Form":
        """a + -1 * b"""
        return self.plus(of_constant(fmpq(-1)).times(other))

    def by(self, law: str, *premises: Inference) -> "Form":
        """The same form, of a number that the law shows to be equal."""
        return Form(self.ratio, Inference(law, *premises, self.proof))

    def equal_to(self, other: "Form") -> Inference:
        """A proof of a = b."""
        if self.ratio != other.ratio:
            raise Unsupported("the two sides of an identity have different normal forms")
        return Inference("forms_agree", self.proof, other.proof, TEST)

    def for_equal(self, function: str, wanted: "Form", given: "Form") -> "Form":
        """This is the form of function(given). The result is that of function(wanted)."""
        return self.by(f"form_of_equal {function}", wanted.equal_to(given))


def reduced(ratio: Ratio, bottom: fmpq_mpoly, proof: Inference) -> Form:
    """From a proof of the same ratio with this bottom, which is not in lowest terms."""
    parts = map(expression, [ratio.top, ratio.bottom, bottom / ratio.bottom])
    return Form(ratio, Inference("form_reduced", *parts, proof, TEST))


def of_constant(value: fmpq) -> Form:
    """As `notation.number` spells it."""
    top, bottom = whole(int(value.p)), whole(int(value.q))
    words = ("@form_whole", ATOMS, top) if value.q == 1 else ("@form_fraction", ATOMS, top, bottom)
    return Form(constant(value), Inference(*words))


def of_polynomial(polynomial: fmpq_mpoly) -> Form:
    """value_of atoms polynomial"""
    return Form(Ratio(polynomial), Inference("@form_polynomial", ATOMS, expression(polynomial)))
