"""Evaluates formulas at one precision, with a proof at each node."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

from verify.coq.inferences import Inference
from verify.coq.points.algebraic import NumberField, Polynomial, as_rational
from verify.coq.points.bounds import TEST, Arithmetic, Bounds, absorbing, of_constant
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

# For each operation, by the position of an argument that is 0: the lemma that the result is 0.
_ABSORBING = {
    "mul": {0: "bounded_zero_times", 1: "bounded_times_zero"},
    "div": {0: "bounded_zero_over", 1: "bounded_over_zero"},
}


class Number(NamedTuple):
    """What is proved of a number."""

    bounds: Bounds
    irrational: Polynomial | None = None  # its exact value, if that is in the witness's root


class Truth(NamedTuple):
    """A proof of a condition, or of its negation."""

    holds: bool
    proof: Inference


class Evaluation:
    """A node that this precision does not settle has None. That does no harm in a branch that is not taken."""

    def __init__(
        self, bits: int, given: Mapping[Term, Number], field: NumberField | None, text: Callable[[Term], str]
    ) -> None:
        self.arithmetic, self.field, self.text = Arithmetic(bits), field, text
        self.numbers: dict[Term, Number | None] = dict(given)
        self.truths: dict[Term, Truth | None] = {}

    def add(self, root: Term) -> None:
        """Evaluate the formula and all of its nodes."""
        for term in terms.walk([root], lambda x: () if self._is_done(x) else x.args):
            if self._is_done(term):
                continue
            if term.is_condition:
                self.truths[term] = self._truth(term)
            else:
                number = self._number(term)
                self.numbers[term] = None if number and number.bounds.is_too_long else number

    def _is_done(self, term: Term) -> bool:
        return term in self.numbers or term in self.truths

    def _number(self, term: Term) -> Number | None:
        if term.op == "const":
            return Number(of_constant(term.value))
        if term.op == "ite":
            return self._branch(term)
        for position, lemma in _ABSORBING.get(term.op, {}).items():
            if (zero := self.numbers[term.args[position]]) and zero.bounds.is_exactly(0):
                return Number(absorbing(lemma, zero.bounds, self.text(term.args[1 - position])))
        args = [number for arg in term.args if (number := self.numbers[arg])]
        if len(args) < len(term.args):
            return None
        if len(args) == 1:
            bounds = getattr(self.arithmetic, term.op)(args[0].bounds)
            return Number(bounds) if bounds else None
        total: Number | None = args[0]
        for arg in args[1:]:
            total = total and self._combined(term.op, total, arg)
        return total

    def _combined(self, operation: str, a: Number, b: Number) -> Number | None:
        """Their sum, product or quotient."""
        bounds = getattr(self.arithmetic, operation)(a.bounds, b.bounds)
        if bounds is None or bounds.is_too_long:
            return None
        if bounds.is_exact or not (left := self._polynomial(a)) or not (right := self._polynomial(b)):
            return Number(bounds)
        exact = getattr(self.field, operation)(left, right)
        return Number(bounds, exact) if exact.value.degree() > 0 else Number(as_rational(exact))

    def _polynomial(self, number: Number) -> Polynomial | None:
        return self.field.of_rational(number.bounds) if self.field and number.bounds.is_exact else number.irrational

    def _branch(self, term: Term) -> Number | None:
        """Each proof states the node as it is printed, so Coq unfolds abs, min or max once, however they nest."""
        condition, then, otherwise = term.args
        if not (truth := self.truths[condition]):
            if not (a := self.numbers[then]) or not (b := self.numbers[otherwise]):
                return None
            low, high, proof = self.arithmetic.either(self.text(condition), a.bounds, b.bounds)
            return Number(Bounds(low, high, proof.stating(f"has_bounds {self.text(term)} _ _")))
        taken, lemma = (then, "branch_taken") if truth.holds else (otherwise, "branch_not_taken")
        if not (number := self.numbers[taken]):
            return None
        equal = Inference(lemma, self.text(then), self.text(otherwise), truth.proof).stating(f"{self.text(term)} = _")
        bounds = number.bounds._replace(proof=Inference("bounded_equal", equal, number.bounds.proof))
        exact = number.irrational
        return Number(bounds, exact and Polynomial(exact.value, Inference("eq_trans", equal, exact.proof)))

    def _truth(self, term: Term) -> Truth | None:
        match term.op:
            case "true":
                return Truth(True, Inference("Logic.I"))
            case "false":
                return Truth(False, Inference("(False_ind False : ~ False)"))
            case "not":
                truth = self.truths[term.args[0]]
                if truth and truth.holds:
                    return Truth(False, Inference("not_refuted", truth.proof))
                return truth and Truth(True, truth.proof)
            case "and" | "or":
                return self._connected(term)
        a, b = (self.numbers[arg] for arg in term.args)
        return _compared(term.op, a, b) if a and b else None

    def _connected(self, term: Term) -> Truth | None:
        """One argument decides it, or else all are needed."""
        is_or = term.op == "or"
        here, later, both = (
            ("or_introl", "or_intror", "both_fail") if is_or else ("first_fails", "second_fails", "conj")
        )
        truths = [self.truths[arg] for arg in term.args]
        for position, truth in enumerate(truths):
            if truth and truth.holds == is_or:
                proof = truth.proof if position == len(truths) - 1 else Inference(f"@{here} _ _", truth.proof)
                for _ in range(position):
                    proof = Inference(f"@{later} _ _", proof)
                return Truth(is_or, proof.stating(("" if is_or else "~ ") + self.text(term)))
        proofs = [truth.proof for truth in truths if truth]
        if len(proofs) < len(truths):
            return None
        return Truth(not is_or, reduce(lambda rest, first: Inference(both, first, rest), reversed(proofs)))


def _compared(relation: str, a: Number, b: Number) -> Truth | None:
    if equal := _equal(a, b):
        if relation == "eq":
            return Truth(True, equal)
        return Truth(relation == "le", Inference("Req_le _ _" if relation == "le" else "equal_not_less", equal))
    left, right = a.bounds, b.bounds
    if relation == "le" and left.high <= right.low:
        return Truth(True, Inference("bounds_le", left.proof, right.proof, TEST))
    if relation == "lt" and right.high <= left.low:
        return Truth(False, Inference("Rle_not_lt _ _", Inference("bounds_le", right.proof, left.proof, TEST)))
    if left.high < right.low:
        less = Inference("bounds_lt", left.proof, right.proof, TEST)
        return Truth(True, less) if relation == "lt" else Truth(False, Inference("Rlt_not_eq _ _", less))
    if right.high < left.low:
        greater = Inference("bounds_lt", right.proof, left.proof, TEST)
        return Truth(False, Inference("Rlt_not_le _ _" if relation == "le" else "Rgt_not_eq _ _", greater))
    return None


def _equal(a: Number, b: Number) -> Inference | None:
    if a.irrational and b.irrational and a.irrational.value == b.irrational.value:
        return Inference("eq_trans", a.irrational.proof, Inference("eq_sym", b.irrational.proof))
    if a.bounds.is_exact and b.bounds.is_exact and a.bounds.low == b.bounds.low:
        return Inference("bounded_exactly", a.bounds.proof, b.bounds.proof)
    return None
