"""One thing to be proved, and what a witness against it looks like."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from verify.kernel import fields
from verify.kernel.algebraic.numbers import Exact, read_exact, read_root
from verify.kernel.errors import FalseRecord, at
from verify.kernel.formulas import terms
from verify.kernel.formulas.declarations import MAX_SIZE, Sizes
from verify.kernel.formulas.parser import Scope
from verify.kernel.formulas.terms import FALSE, Term
from verify.kernel.proof.balls import evaluator
from verify.kernel.referee import Record

Point: TypeAlias = dict[Term, Exact]


def holds(*conditions: Term) -> Term:
    """The condition that each of these is defined and true."""
    return terms.and_(*(terms.and_(terms.defined(condition), condition) for condition in conditions))


class RuleFormulas(NamedTuple):
    """A lemma about a referee's rules, as it is written."""

    scope: Scope
    assume: Sequence[str]
    claim: str


@dataclass(frozen=True)
class Obligation:
    """One thing to be proved. A proof shows that nothing meets `failure`; a witness refutes it."""

    name: str
    failure: Term
    # What may be assumed in addition, under the name of the obligation that must then be proved too.
    premises: Mapping[str, Term] = field(default_factory=dict)
    base_failure: Term = FALSE  # must be ruled out with no premise: the start of an induction
    # Checks a witness and returns the values at which things go wrong. None: a point that meets `failure`.
    replay: Callable[[Record], Point] | None = None
    shortcut: Callable[[object], None] | None = None  # a checker of evidence made for this obligation
    is_existence: bool = False  # the other way round: a point that meets `failure` proves it
    any_sizes: "AnySizes | None" = None
    outright: "Obligation | None" = None  # another form, without induction, a proof of which will do
    formulas: RuleFormulas | None = None  # where no spec has them

    def in_form_of(self, record: Record) -> "Obligation":
        """The form that the record's steps are about."""
        if not fields.flag(record.get("outright", False)):
            return self
        if self.outright is None:
            raise FalseRecord("only a guarantee can be proved outright")
        return self.outright

    def contradiction(self, assuming: Iterable[str]) -> Term:
        """The condition that a proof with these premises must show nothing to meet."""
        return terms.or_(self.base_failure, terms.and_(*(self.premises[name] for name in assuming), self.failure))

    def witnessed(self, witness: Record) -> Point:
        """The values at which the witness shows the failure."""
        if self.any_sizes:
            return self.any_sizes.witnessed(witness)
        if self.replay:
            return self.replay(witness)
        fields.table(witness, ["point"], ["root"])
        point = point_reader(witness)(witness["point"])
        if not evaluator([self.failure])(point)[0]:
            raise FalseRecord("witness: the point does not show what is claimed")
        return point


@dataclass(frozen=True)
class AnySizes:
    """The sizes that an obligation leaves open. A witness picks them, and is replayed on the unrolled formulas."""

    least: Mapping[str, int]  # by name
    instance: Callable[[Sizes], Obligation]

    def at(self, sizes: Mapping[str, object]) -> Obligation:
        with at("sizes"):
            fields.table(sizes, self.least)
            chosen = {name: fields.whole(sizes[name], least, MAX_SIZE) for name, least in self.least.items()}
        return self.instance({name: terms.const(size) for name, size in chosen.items()})

    def witnessed(self, witness: Record) -> Point:
        sizes = fields.mapping(witness.get("sizes"))
        point = self.at(sizes).witnessed({key: value for key, value in witness.items() if key != "sizes"})
        named: Point = {terms.var(name): terms.const(size).value for name, size in sizes.items()}
        return named | point | named  # the sizes come first, and a witness cannot give them other values


def point_reader(witness: Record) -> Callable[[object], Point]:
    """A reader of the witness's points, whose coordinates may be written in its root."""
    root = read_root(witness["root"]) if "root" in witness else None
    return lambda values: {terms.var(name): read_exact(x, root) for name, x in fields.mapping(values).items()}
