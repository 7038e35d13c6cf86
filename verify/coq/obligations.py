"""Coq lemmas for a spec's obligations, and for what its `using` lets it assume."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.folding import Folding
from verify.coq.formulas.context import supplied
from verify.coq.notation import Unknowns
from verify.coq.proof_file import Refuted, hypothesis
from verify.coq.spec_export import SpecExport
from verify.coq.steps import refutation
from verify.coq.substitution import Instantiation
from verify.coq.tableau import absurdity
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import Assignment, Sizes, open_sizes, read_size, unknowns
from verify.kernel.formulas.parser import Scope
from verify.kernel.formulas.sums import Substitution
from verify.kernel.formulas.terms import Term
from verify.kernel.referee import Statement
from verify.kernel.theorems.lemmas import Found, Lemma, read_formula


class Use(NamedTuple):
    """One entry of `using`."""

    claim: str  # the name of the used lemma's obligation
    substitution: Substitution
    premise: Term


@dataclass
class Uses(Found):
    """The kernel's reader of `using`, which here also keeps each lemma and what was put for its variables."""

    made: list[Use] = field(default_factory=list)
    lemmas: list[Lemma] = field(default_factory=list)  # one for each use

    def instance(self, body: Statement, sizes: Sizes, prefix: str, lemma_id: int | None, depth: int) -> Lemma:
        self.lemmas.append(super().instance(body, sizes, prefix, lemma_id, depth))
        return self.lemmas[-1]

    def use_one(self, entry: Statement, scope: Scope, path: str, depth: int) -> tuple[str, Term]:
        claim, premise = super().use_one(entry, scope, path, depth)
        used, formulas = self.lemmas[-1], entry.get("with", {})
        values = Assignment({sums.size(n): read_size(formulas.get(n, n), scope) for n in open_sizes(used.sizes)})
        for name, variable in used.variables.items():
            values.add(variable, read_formula(formulas.get(name, name), scope))
        self.made.append(Use(claim, values.substitution(), premise))
        return claim, premise


class _Made(NamedTuple):
    lemma: Refuted
    commands: list[str]  # of the file then. They are taken out again if a theorem turns out to be unsupported.


class Established:
    """The lemmas of one spec. `uses` must have read its `using`, at each choice of sizes in order."""

    def __init__(self, export: SpecExport, uses: Uses) -> None:
        self.spec, self.proofs, self.uses = export.spec, export.proofs, uses
        self._made: dict[object, _Made] = {}

    def contradiction(self, name: str) -> Refuted:
        """What the record shows: that nothing meets the obligation's `contradiction`, with the premises it assumes."""
        record = self.spec.records.get(name, {})
        if "steps" not in record:
            raise Unsupported(f"it rests on '{name}', which is not proved")
        condition = self.spec.obligations[name].in_form_of(record).contradiction(record["assuming"])
        return self._once(("record", name), lambda: refutation(self.proofs, condition, record["steps"]))

    def failure(self, name: str) -> Refuted:
        """That nothing meets the `failure` of a lemma's obligation. The lemma may be one that is used."""

        def assembled() -> Refuted:
            obligation, lemmas = self.spec.obligations[name], [self.contradiction(name)]
            if list(lemmas[0].facts) == [obligation.failure]:
                return lemmas[0]
            for other in self.spec.records[name]["assuming"]:
                is_a_use = any(use.claim == other for use in self.uses.made)
                lemmas.append(self.premise(other, obligation.premises[other]) if is_a_use else self.failure(other))
            return self._by_logic(obligation.failure, lemmas)

        return self._once(("failure", name), assembled)

    def premise(self, claim: str, premise: Term) -> Refuted:
        """That nothing meets `not_(premise)`, where the premise is what `using` gives under the claim's name."""
        parts = set(terms.walk([premise], lambda x: x.args if x.op == "and" else ()))
        uses = {use.premise: use for use in self.uses.made if use.claim == claim and use.premise in parts}
        return self._by_logic(terms.not_(premise), list(map(self.instance, uses.values())))

    def _by_logic(self, fact: Term, lemmas: Sequence[Refuted]) -> Refuted:
        if same := next((lemma for lemma in lemmas if lemma.facts[0] is fact), None):
            return same
        false = {lemma.facts[0]: lemma.applied() for lemma in lemmas}
        opening = supplied(false, Unknowns([fact]).binders())
        return self.proofs.refuted([fact], f"{opening}\n{absurdity(self.proofs, {fact: hypothesis(0)}, false)}")

    def instance(self, use: Use) -> Refuted:
        general, instantiation = self.failure(use.claim), Instantiation(Folding(self.proofs), use.substitution)
        failure = instantiation(general.facts[0])
        vectors = (x for vector in use.substitution.vectors.values() for x in unknowns(vector))
        opening = supplied([*use.substitution.images.values(), *vectors], Unknowns([failure.term]).binders())
        applied = general.applied(instantiation.values(Unknowns(general.facts)))
        return self.proofs.refuted([failure.term], f"{opening}\nexact ({applied} {failure.backward(hypothesis(0))}).")

    def _once(self, key: object, make: Callable[[], Refuted]) -> Refuted:
        made = self._made.get(key)
        if not made or self.proofs.commands[: len(made.commands)] != made.commands:
            self._made[key] = _Made(make(), list(self.proofs.commands))
        return self._made[key].lemma
