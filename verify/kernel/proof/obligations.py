"""One thing to be proved, and what a witness against it looks like."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from verify.kernel import fields
from verify.kernel.algebraic.numbers import Exact, read_exact, read_root
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import FALSE, ONE, ZERO, Term
from verify.kernel.proof.balls import evaluator

Point: TypeAlias = dict[Term, Exact]


def holds(*conditions: Term) -> Term:
    """Defined, and true."""
    return terms.and_(*(terms.and_(terms.defined(condition), condition) for condition in conditions))


@dataclass
class Obligation:
    """It is proved by showing that nothing meets `failure`, or refuted by a witness that `replay` accepts."""

    name: str
    failure: Term
    # What may be assumed in addition, under the name of the obligation that must then be proved too.
    premises: Mapping[str, Term] = field(default_factory=dict)
    base_failure: Term = FALSE  # must be ruled out with no premise: the start of an induction
    # Checks a witness and returns the values at which things go wrong. None: a point that meets `failure`.
    replay: Callable[[dict[str, Any]], Point] | None = None
    shortcut: Callable[[object], None] | None = None  # a checker of evidence made for this obligation
    is_existence: bool = False  # the other way round: a point that meets `failure` proves it

    def contradiction(self, assuming: Iterable[str]) -> Term:
        return terms.or_(self.base_failure, terms.and_(*(self.premises[name] for name in assuming), self.failure))

    def witnessed(self, witness: dict[str, Any]) -> Point:
        if self.replay:
            return self.replay(witness)
        fields.table(witness, ["point"], ["root"])
        point = point_reader(witness)(witness["point"])
        if not evaluator([self.failure])(point)[0]:
            raise BadInput("witness: the point does not show what is claimed")
        return point


def point_reader(witness: dict[str, Any]) -> Callable[[object], Point]:
    root = read_root(witness["root"]) if "root" in witness else None
    return lambda values: {terms.var(name): read_exact(x, root) for name, x in fields.mapping(values).items()}


def within(ranges: Mapping[Term, tuple[Rational, Rational]]) -> Term:
    ends = [(terms.le(terms.const(low), x), terms.le(x, terms.const(high))) for x, (low, high) in ranges.items()]
    return terms.and_(*(end for pair in ends for end in pair))


def on_simplex(p: Iterable[Term]) -> Term:
    p = list(p)
    return terms.and_(*(terms.le(ZERO, probability) for probability in p), terms.eq(terms.add(*p), ONE))
