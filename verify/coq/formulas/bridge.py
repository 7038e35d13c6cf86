"""Ties a formula as written to the kernel's term for it, by a Coq proof.

The proof speaks of the formula with its definitions unfolded and its fixed loops unrolled, and of the kernel's names
for the unknowns. Coq computes the printed formula to that, once the unknowns agree: see `context.py`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import product

from verify.coq.folding import Folded, Folding, counted, plain
from verify.coq.formulas.operations import MODULE, operation, power, shared
from verify.coq.formulas.tree import (
    Aggregate,
    Definition,
    Entry,
    Index,
    Last,
    Loop,
    Named,
    Number,
    Operation,
    Position,
    Power,
    Size,
    Unknown,
    Written,
)
from verify.coq.notation import natural, printed
from verify.coq.proof_file import ProofFile
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.sums import Nested, Vector
from verify.kernel.formulas.terms import Term

_Indices = Mapping[Loop, Term]  # a constant for a fixed loop, and otherwise an index of the kernel's
_Naming = Callable[[Definition], str]


def bridged(
    proofs: ProofFile,
    formula: Written,
    meanings: Mapping[Unknown, Nested] | None = None,
    indices: _Indices | None = None,
    name_of: _Naming | None = None,
) -> Folded:
    """`meanings` has other terms for some unknowns, and `indices` has one for each free loop.

    `name_of` gives a definition's full name in Coq. With it, one that reads no unknown is computed only once.
    """
    proofs.require(MODULE)
    return _Bridge(Folding(proofs), meanings or {}, name_of).of(formula, indices or {})


def term_of(formula: Written) -> Term:
    """The kernel's term, at any value of its free indices. None of those is of a fixed loop."""
    indices = {x: sums.private_index(x.size.value) for x in formula.free if isinstance(x, Loop)}
    return bridged(ProofFile(), formula, indices=indices, name_of=lambda x: x.name).term


class _Bridge:
    def __init__(self, folding: Folding, meanings: Mapping[Unknown, Nested], name_of: _Naming | None) -> None:
        self.folding, self.meanings, self.name_of = folding, meanings, name_of
        self._known: dict[object, Folded] = {}

    def of(self, formula: Written, indices: _Indices) -> Folded:
        read = {loop: index for loop, index in indices.items() if loop in formula.free}
        key = (formula, *read.items())
        if key not in self._known:
            self._known[key] = self._built(formula, read)
        return self._known[key]

    def _built(self, formula: Written, indices: _Indices) -> Folded:
        match formula:
            case Number():
                return self._number(formula)
            case Size():
                return plain(formula.size)
            case Index(position=int(value)):
                return counted(value)
            case Index(position=Loop(size=size) | Last(size=size)):
                index = _index(formula.position, size, indices)
                return counted(int(index.value)) if index.op == "const" else plain(index)
            case Entry():
                return plain(self._entry(formula, indices))
            case Named(definition=definition):
                given = zip(definition.loops, formula.at, strict=True)
                return self._named(definition, tuple(_index(at, loop.size, indices) for loop, at in given))
            case Power():
                return power(self.folding, self.of(formula.base, indices), formula.exponent)
            case Aggregate():
                return (self._unrolled if formula.loops[0].is_fixed else self._bound)(formula, indices)
        assert isinstance(formula, Operation)
        return operation(self.folding, formula.op, [self.of(arg, indices) for arg in formula.args])

    def _named(self, definition: Definition, at: tuple[Term, ...]) -> Folded:
        body = self.of(definition.body, dict(zip(definition.loops, at, strict=True)))
        is_closed = definition.body.free <= set(definition.loops) and all(index.op == "const" for index in at)
        if not (self.name_of and is_closed and body.proof):
            return body
        text = "(" + " ".join([self.name_of(definition), *(f"{index.value}%nat" for index in at)]) + ")"
        statement = f"{text} {'<->' if body.term.is_condition else '='} {printed(body.term)}"
        return Folded(text, body.term, self.folding.proofs.lemma(statement, f"exact {body.proof}."))

    def _number(self, number: Number) -> Folded:
        """In brackets, since Coq reads a minus sign before digits as part of the literal."""
        term = terms.const(number.value)
        proof = self.folding.proofs.lemma(f"{number.decimal} = {printed(term)}", "lra.") if number.decimal else None
        return Folded(f"({number.decimal or printed(term)})", term, proof)

    def _entry(self, entry: Entry, indices: _Indices) -> Term:
        part = self.meanings.get(entry.unknown, entry.unknown.meaning)
        for position, size in zip(entry.at, entry.unknown.shape, strict=True):
            index = _index(position, size, indices)
            assert not isinstance(part, Term)
            part = part.at(index) if isinstance(part, Vector) else part[int(index.value)]
        assert isinstance(part, Term)
        return part

    def _unrolled(self, formula: Aggregate, indices: _Indices) -> Folded:
        folding, lengths = self.folding, [int(loop.size.value) for loop in formula.loops]
        turns = (zip(formula.loops, map(terms.const, turn), strict=True) for turn in product(*map(range, lengths)))
        items = [self.of(formula.body, {**indices, **dict(turn)}) for turn in turns]
        if formula.op in ("min", "max"):
            function, build = ("lesser", folding.lesser) if formula.op == "min" else ("greater", folding.greater)
            return reduce(lambda a, b: shared(folding, f"({function} {{}} {{}})", [a, b], build), items)
        forms: dict[str, tuple[str, str, Callable[..., Folded], str]] = {
            "sum": ("0", "+", folding.add, "ring"),
            "all": ("True", "/\\", folding.and_, "tauto"),
            "any": ("False", "\\/", folding.or_, "tauto"),
        }
        start, symbol, meaning, tactic = forms[formula.op]
        template = "{}"
        for length in reversed(lengths):  # what Coq computes each loop to
            template = "(" * length + start + f" {symbol} {template})" * length
        return folding.written(template, items, meaning, tactic)

    def _bound(self, formula: Aggregate, indices: _Indices) -> Folded:
        folding, (loop,) = self.folding, formula.loops
        over = sums.unused_index(loop.size.value, indices.values())
        body = self.of(formula.body, {**indices, loop: over})
        if formula.op not in _DUALS:
            return folding.bind(formula.op, over, body)
        function, dual, lemma = _DUALS[formula.op]
        opposite = folding.not_ if formula.is_condition else folding.neg
        meant = opposite(folding.bind(dual, over, opposite(body)))
        arguments = f"{natural(loop.size)} (fun {natural(over)} : nat => {body.text})"
        return Folded(f"({function} {arguments})", meant.term, f"({lemma} {arguments})").then(
            meant.term, meant.equation
        )


_DUALS: Mapping[str, Sequence[str]] = {
    "min": ("minimum", "max", "minimum_by_maximum"),
    "any": ("any", "all", "any_by_all"),
}


def _index(position: Position, size: Term, indices: _Indices) -> Term:
    if isinstance(position, Loop):
        return indices[position]
    if isinstance(position, Last):
        return sums.index(size.value, sums.LAST)
    return terms.const(position) if size.op == "const" else sums.index(size.value, sums.FIRST)
