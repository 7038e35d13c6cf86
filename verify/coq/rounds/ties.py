"""Ties the definitions in a file of statements to the kernel's terms.

A proof has `given`, `now`, `round` and `outcome` at hand. `prologue` gives the kernel's names their values.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from verify.coq.folding import Folded, Folding, plain
from verify.coq.formulas.bridge import bridged
from verify.coq.formulas.context import kernel_values, posed
from verify.coq.formulas.tree import Loop, Unknown, Value, Written
from verify.coq.notation import Unknowns, name_of, natural, printed
from verify.coq.rounds.definitions import Call, Definitions, Formula, ScepticDefinitions
from verify.coq.rounds.written import components, index_for
from verify.coq.substitution import Instantiation
from verify.kernel.forecasting.outcomes import HAPPENED, AnyOutcomes, M, Y
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import unknowns
from verify.kernel.formulas.terms import ONE, ZERO, Term

ARGUMENTS = ("given", "now", "round", "outcome")


class Change(NamedTuple):
    """Another state or outcome: its text, the terms for its variables, and proofs that they are its values."""

    argument: str
    text: str
    images: Mapping[Term, Term]
    equalities: Mapping[str, str]  # by the variable's name in Coq. One that Coq can compute is left out.


NO_OUTCOME = Change("outcome", "outcome", {}, {})


class Ties:
    """Of an algorithm."""

    def __init__(self, defined: Definitions) -> None:
        self.defined, self.proofs = defined, defined.export.proofs
        self.folding, self.sizes = Folding(self.proofs), list(map(natural, defined.written.sizes))
        self.ways = [NO_OUTCOME]  # as the kernel lists them
        self.outcome_values: dict[str, str] = {}

    def binders(self, arguments: Iterable[str]) -> dict[str, str]:
        module, types = self.defined.module, self.defined.types
        return {x: f"{module}.{types[x]}" if x in self.defined.constructors else types[x] for x in arguments}

    def values(self, symbols: Iterable[object]) -> dict[str, str]:
        """Of the kernel's names for these sizes and unknowns."""
        found, wanted = dict[str, str](), set(symbols)
        for symbol, field in self.defined.fields.items():
            if symbol in wanted:
                found |= kernel_values(symbol, field()) if isinstance(symbol, Unknown) else {natural(symbol): field()}
        return found

    def prologue(self) -> str:
        return posed(self.values(self.defined.fields) | self.outcome_values)

    def of(self, formula: Formula, *changes: Change) -> Folded:
        return self._tied(formula.call, formula.written, {}, changes)

    def _tied(
        self, text: Callable[..., str], written: Written, indices: Mapping[Loop, Term], changes: Sequence[Change]
    ) -> Folded:
        """By one lemma for any state and outcome, which takes the values of the variables that change."""
        module, printer = self.defined.module, self.defined.printer
        general = bridged(self.proofs, written, indices=indices, name_of=lambda x: f"{module}.{printer.definition(x)}")
        images = {variable: image for change in changes for variable, image in change.images.items()}
        read = Unknowns([general.term])
        changed = {name: kind for name, kind in read.binders().items() if name in set(map(name_of, images))}
        values = self.values([*self.defined.written.sizes, *written.free])
        binders = self.binders(ARGUMENTS) | {x: f"_ := {value}" for x, value in values.items() if x not in changed}
        binders |= {f"{size}'positive": f"(1 <= {size})%nat" for size in self.sizes}
        binders |= dict.fromkeys(map(natural, indices.values()), "nat") | changed
        binders |= {f"{name}'is": f"{values[name]} = {name}" for name in changed}
        script = f"subst {' '.join(changed)}. {posed({x: values[x] for x in changed})}\n" if changed else ""
        statement = f"{text()} {'<->' if written.is_condition else '='} {printed(general.term)}"
        lemma = self.proofs.lemma(statement, f"{script}exact {general.equation}.", binders)

        instantiation = Instantiation(self.folding, sums.assigning(images))
        texts = {change.argument: change.text for change in changes}
        given = texts | instantiation.values(read) | dict.fromkeys((f"{name}'is" for name in changed), "eq_refl")
        given |= {f"{name}'is": proof for change in changes for name, proof in change.equalities.items()}
        applied = " ".join(given.get(name, name) for name, kind in binders.items() if not kind.startswith("_ :="))
        result = instantiation(general.term)
        tied = Folded(text(**texts), result.term, f"({lemma} {applied})")
        return tied.then(result.term, result.proof) if result.proof else tied

    def entries(self, state: Call, values: Mapping[Unknown, Value], way: Change) -> dict[Term, Folded]:
        """For each of the kernel's variables, what the state gives it. A vector is given by one entry."""
        found = {}
        for unknown, value in values.items():
            for part in components(unknown.meaning, value):
                indices = index_for(part.loops)
                at = " ".join(natural(indices[x]) if isinstance(x, Loop) else f"{x}%nat" for x in part.at)

                def text(field: Call = self.defined.fields[unknown], at: str = at, **others: str) -> str:
                    return f"({field(now=state(**others))} {at})"

                variable = sums.entry(part.variable.value.name, indices.values()) if indices else part.variable
                found[variable] = self._tied(text, part.formula, indices, [way])
        return found

    def _state(self, state: Call, values: Mapping[Unknown, Value], way: Change) -> Change:
        entries = self.entries(state, values, way)
        equalities = {name_of(variable): _as_functions(variable, entry) for variable, entry in entries.items()}
        return Change("now", state(outcome=way.text), {x: entry.term for x, entry in entries.items()}, equalities)

    def opening(self) -> Change:
        return self._state(self.defined.opening, self.defined.written.opening, NO_OUTCOME)

    def after(self, way: Change) -> Change:
        return self._state(self.defined.next, self.defined.written.updates, way)

    def is_defined(self, way: Change) -> list[Folded]:
        """The parts of `can_play` that say so, if it has any."""
        return [] if self.defined.is_always_defined else [self.of(self.defined.is_defined, way)]


def _as_functions(variable: Term, entry: Folded) -> str:
    """The equation of an entry, as one of two vectors."""
    indices = variable.value.indices if variable.op == "entry" else ()

    def at_every(found: Folded, i: str) -> Folded:
        sides = [f"(fun {i} : nat => {side})" for side in (found.text, right[-1])]
        right.append(sides[1])
        proof = f"(functional_extensionality {' '.join(sides)} (fun {i} : nat => {found.equation}))"
        return Folded(sides[0], found.term, proof)

    right = [printed(entry.term)]
    return reduce(at_every, map(natural, reversed(indices)), entry).equation


class ScepticTies(Ties):
    """Of a Sceptic, whose round goes one way for each named outcome."""

    defined: ScepticDefinitions

    def __init__(self, defined: ScepticDefinitions) -> None:
        super().__init__(defined)
        kernel = defined.written.kernel
        self.is_any = isinstance(kernel.outcomes, AnyOutcomes)
        self.is_named = not self.is_any and not defined.range
        if self.is_named:
            self.ways = [Change("outcome", f"{w}%nat", y, {}) for w, y in enumerate(kernel.strategy.outcomes.ways)]
        else:
            outcome = HAPPENED if self.is_any else Y
            self.ways, self.outcome_values = [self.way_at(outcome)], {name_of(outcome): "outcome"}

    def values(self, symbols: Iterable[object]) -> dict[str, str]:
        symbols, y = list(symbols), self.defined.written.y
        return super().values(symbols) | (kernel_values(y, f"({self.defined.value_of(y)})") if y in symbols else {})

    def way_at(self, outcome: Term) -> Change:
        """For an index among any number of outcomes, or a variable in their range."""
        if not self.is_any:
            return Change("outcome", name_of(outcome), {Y: outcome}, {})
        [y] = unknowns(self.defined.written.y.meaning)
        happens = terms.ite(terms.eq(y.value.indices[0], outcome), ONE, ZERO)
        return Change("outcome", natural(outcome), {y: happens}, {name_of(y): f"(indicator_is {natural(outcome)})"})

    def over_outcomes(self, op: str, item: Callable[[Change, Folded], Folded]) -> Folded:
        """`all` or `sum` of the item, which is given each way and its probability."""
        if self.is_any:
            w = sums.index(M, 1)
            return self.folding.bind(op, w, item(self.way_at(w), plain(sums.entry("p", [w]))))
        p = self.defined.written.kernel.strategy.p
        items = [item(way, plain(chance)) for way, chance in zip(self.ways, p, strict=True)]
        at_w = Folded(f"({self.defined.fields[self.defined.written.p]()} w')", p[0])
        function = item(self.ways[0]._replace(text="w'"), at_w).text  # only its text is of use
        return self.folding.unrolled(op, f"(fun w' : nat => {function})", items)

    def move_is_defined(self) -> list[Folded]:
        """At every outcome. Nothing, if it cannot fail to be."""
        formula = self.defined.move_is_defined
        return [self.over_outcomes("all", lambda way, _: self.of(formula, way))] if formula else []

    def is_defined(self, way: Change) -> list[Folded]:
        parts = super().is_defined(way)
        return parts + self.move_is_defined() if parts and not self.defined.range else parts

    def is_defended(self, way: Change) -> Folded:
        defined, folding = self.defined, self.folding
        slack, capital = plain(terms.const(defined.epsilon)), plain(terms.var("capital"))

        def at_outcome(way: Change, _: object = None) -> Folded:
            gain = self.of(defined.gain, way)
            is_bounded = folding.apply("le", folding.add(capital, gain), folding.add(plain(ONE), slack))
            return folding.and_(folding.apply("le", gain, slack), is_bounded) if defined.is_pure else is_bounded

        found = self.over_outcomes("all", at_outcome) if defined.is_pure else at_outcome(way)
        return found.written_as(defined.is_defended(outcome=way.text))
