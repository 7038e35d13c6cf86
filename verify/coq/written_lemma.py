"""A lemma as written, at one choice of its sizes, and the sentences that are made of its formulas."""

from collections.abc import Sequence

from verify.coq.formulas.definitions import named
from verify.coq.formulas.printing import NOT, OR, Printer, wrapped
from verify.coq.formulas.reading import read
from verify.coq.formulas.tree import Unknown, Value, Written, joined, size_value
from verify.coq.formulas.values import condition
from verify.kernel.theorems.definitions import formula_of
from verify.kernel.theorems.lemmas import Lemma, listed


class WrittenLemma:
    """The formulas of a lemma that the kernel has read."""

    def __init__(self, lemma: Lemma) -> None:
        self.sizes = [size for size in lemma.sizes.values() if size.op == "size"]
        self.unknowns = [Unknown(name, variable) for name, variable in lemma.variables.items()]
        scope: dict[str, Value] = {name: size_value(size) for name, size in lemma.sizes.items()}
        scope |= {unknown.name: unknown.value() for unknown in self.unknowns}
        for name, definition in lemma.body.get("let", {}).items():
            scope[name] = named(name, read(formula_of(definition), scope))
        self._body, self._scope = lemma.body, scope
        self.hypotheses, self.claim = self._conditions("assume"), joined("and", self._conditions("claim"))

    @property
    def steps(self) -> list[Written]:
        return self._conditions("steps")

    def _conditions(self, key: str) -> list[Written]:
        return [condition(read(text, self._scope)) for text in listed(self._body.get(key, []))]

    def for_all(self, printer: Printer, premises: Sequence[Written], conclusion: Written) -> str:
        binders = printer.binders([*self.sizes, *self.unknowns])
        lines = [f"(1 <= {printer.name(size)})%nat" for size in self.sizes]
        lines += [wrapped(printer.text(x, OR)) for x in [*premises, conclusion]]
        return (f"forall {binders},\n  " if binders else "") + " ->\n  ".join(lines)

    def for_some(self, printer: Printer, conditions: Sequence[Written]) -> str:
        """Every size must be fixed."""
        binders = printer.binders(self.unknowns)
        lines = " /\\\n  ".join(wrapped(printer.text(x, NOT)) for x in conditions)
        return (f"exists {binders},\n  " if binders else "") + lines
