"""A point in Coq, and closed lemmas about formulas there."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.inferences import Inference
from verify.coq.notation import Unknowns, name_of, number, printed
from verify.coq.points.algebraic import NumberField
from verify.coq.points.bounds import MAX_EXACT_BITS, MAX_EXP_ARGUMENT, Bounds, of_constant
from verify.coq.points.evaluation import Evaluation, Number
from verify.coq.proof_file import ProofFile
from verify.kernel.algebraic.numbers import Algebraic, Exact
from verify.kernel.algebraic.roots import from_flint
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

PRECISIONS = (40, 160, 272)  # in bits; the first that settles a condition is used
_ROOT = terms.var("the root")  # no user's variable has a space in its name
_UNSETTLED = (
    f"a value at the witness is not settled by bounds of {PRECISIONS[-1]} bits,"
    f" or is too long to write: past {MAX_EXACT_BITS:,} bits if exact, or about exp(±{MAX_EXP_ARGUMENT:,})"
)


class Enclosed(NamedTuple):
    """A closed Coq expression, and a proof of `low <= text <= high` with both bounds as `number` prints them."""

    text: str
    low: Rational
    high: Rational
    lemma: str


class Point:
    """Values for variables. Its lemmas speak of `text(term)`: the printed term, with the `coordinates` put in.

    Algebraic values must all be written in one root, as a witness's are. It is then defined in the proof file.
    """

    def __init__(self, proofs: ProofFile, values: Mapping[Term, Exact | Enclosed]) -> None:
        proofs.require("PointBounds")
        self.proofs = proofs
        self.coordinates: dict[Term, str] = {}
        self._given: dict[Term, Number] = {}
        self._in_root: dict[Term, Term] = {}
        self._field: NumberField | None = None
        self._evaluations: dict[int, Evaluation] = {}
        for variable, value in values.items():
            if isinstance(value, Algebraic):
                self._add_algebraic(variable, value)
            elif isinstance(value, Enclosed):
                proof = Inference(
                    "bounded_by", of_constant(value.low).proof, value.lemma, of_constant(value.high).proof
                )
                self.coordinates[variable] = value.text
                self._given[variable] = Number(Bounds(value.low, value.high, proof))
            else:
                self.coordinates[variable] = number(value)
                self._given[variable] = Number(of_constant(Rational(value)))
        if any(given.bounds.is_too_long for given in self._given.values()):
            raise Unsupported(_UNSETTLED)

    def _add_algebraic(self, variable: Term, value: Algebraic) -> None:
        field = self._field = self._field or NumberField(self.proofs, value.latest().root)
        self._given[_ROOT] = Number(field.root_bounds, field.root)
        polynomial = terms.ZERO
        for coefficient in reversed(value.latest().polynomial.coeffs()):
            polynomial = terms.add(terms.mul(polynomial, _ROOT), terms.const(from_flint(coefficient)))
        self._in_root[variable] = polynomial
        self.coordinates[variable] = printed(polynomial, {_ROOT: field.name})

    def text(self, term: Term) -> str:
        return printed(term, self.coordinates)

    def holds(self, condition: Term) -> str:
        """The name of a lemma that states `text(condition)`."""
        for evaluation in self._evaluated(condition):
            if truth := evaluation.truths[condition]:
                if not truth.holds:
                    raise Unsupported("the condition is false at the witness")
                return self._lemma(self.text(condition), truth.proof)
        raise Unsupported(_UNSETTLED)

    def exists(self, condition: Term) -> str:
        """The name of a lemma that some values of its variables meet the condition, in the order of `Unknowns`."""
        shown, variables = self.holds(condition), Unknowns([condition]).variables
        statement = "".join(f"exists {name_of(x)} : R, " for x in variables) + printed(condition)
        choices = "".join(f"exists {self.coordinates[x]}. " for x in variables)
        return self.proofs.lemma(statement, f"{choices}exact {shown}.")

    def is_true(self, condition: Term) -> bool:
        """Which way the condition goes. This adds no lemma."""
        for evaluation in self._evaluated(condition):
            if truth := evaluation.truths[condition]:
                return truth.holds
        raise Unsupported(_UNSETTLED)

    def equals(self, term: Term, value: Rational) -> str:
        """The name of a lemma that states `text(term) = number(value)`."""
        for evaluation in self._evaluated(term):
            if (found := evaluation.numbers[term]) and found.bounds.low == found.bounds.high == value:
                proof = Inference("bounded_exactly", found.bounds.proof, of_constant(value).proof)
                return self._lemma(f"{self.text(term)} = {number(value)}", proof)
        raise Unsupported(f"a value at the witness is not known to be exactly {value}")

    def enclosed(self, term: Term, bits: int = PRECISIONS[1]) -> Enclosed:
        """Bounds from working to at least so many bits. They are equal if the value is known to be rational."""
        for evaluation in self._evaluated(term, bits):
            if found := evaluation.numbers[term]:
                low, high, proof = found.bounds
                between = Inference("bounded_between", of_constant(low).proof, proof, of_constant(high).proof)
                text = self.text(term)
                return Enclosed(text, low, high, self._lemma(f"{number(low)} <= {text} <= {number(high)}", between))
        raise Unsupported(_UNSETTLED)

    def _lemma(self, statement: str, proof: Inference) -> str:
        return self.proofs.lemma(statement, proof.script(self.proofs))

    def _evaluated(self, term: Term, least_bits: int = 0) -> Iterator[Evaluation]:
        """At each precision in turn."""
        if not term.is_scalar or not set(terms.variables([term])) <= self.coordinates.keys():
            raise Unsupported("a formula reads something that the witness gives no value")
        for bits in (bits for bits in PRECISIONS if bits >= least_bits):
            if bits not in self._evaluations:
                evaluation = self._evaluations[bits] = Evaluation(bits, self._given, self._field, self.text)
                for variable, polynomial in self._in_root.items():
                    evaluation.add(polynomial)
                    evaluation.numbers[variable] = evaluation.numbers[polynomial]
            self._evaluations[bits].add(term)
            yield self._evaluations[bits]
