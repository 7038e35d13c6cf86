"""The theorems of a lemma: its claim, that its formulas are defined, and that witnesses exist."""

import re
from collections.abc import Sequence
from functools import partial

from verify.coq.errors import Unsupported
from verify.coq.folding import Folded
from verify.coq.formulas.bridge import bridged
from verify.coq.formulas.context import as_function, kernel_values, posed, supplied
from verify.coq.formulas.domains import defined, never_zero
from verify.coq.formulas.printing import MODULE, Printer
from verify.coq.formulas.tree import FALSE, TRUE, Written, apply, conjuncts, joined
from verify.coq.notation import Unknowns, natural, printed
from verify.coq.obligations import Established, Uses
from verify.coq.points import Point
from verify.coq.proof_file import Refuted
from verify.coq.spec_export import SpecExport
from verify.coq.tableau import absurdity
from verify.coq.written_lemma import WrittenLemma
from verify.kernel.formulas import terms
from verify.kernel.formulas.declarations import label, size_choices, unknowns
from verify.kernel.proof.obligations import point_reader
from verify.kernel.theorems.lemmas import Lemma, listed, unrolled_lemma

_CAN_BE_MET = "hypotheses can be met"


def export_lemma(export: SpecExport) -> None:
    body, uses = export.spec.body, Uses()
    own = [Lemma(body, sizes, label(sizes), uses, 0) for sizes in size_choices(body.get("sizes", {}))]
    export.statement_modules = {MODULE: None}
    established, printer = Established(export, uses), Printer(export.statements)
    for lemma in own:
        _Theorems(export, established, printer, lemma).state(is_own=True)
    export_used_lemmas(export, established, printer)


def export_used_lemmas(export: SpecExport, established: Established, printer: Printer) -> None:
    """One that holds is only a part of other proofs. One that does not decides its user's verdict, so it is stated."""
    for lemma in dict.fromkeys(established.uses.lemmas):
        _Theorems(export, established, printer, lemma).state(is_own=False)


class _Theorems:
    """Of one lemma at one choice of sizes: the spec itself, or a lemma that it uses."""

    def __init__(self, export: SpecExport, established: Established, printer: Printer, lemma: Lemma) -> None:
        self.export, self.established, self.printer, self.lemma = export, established, printer, lemma
        self.suffix = printer.suffix = _suffix(lemma.prefix)

    def name(self, words: str) -> str:
        return self.printer.names.new(words.replace(" ", "_") + self.suffix)

    def verdict(self, obligation: str) -> str:
        return self.export.spec.verdicts[self.lemma.prefix + obligation]

    def failure(self, obligation: str) -> Refuted:
        return self.established.failure(self.lemma.prefix + obligation)

    def bridged(self, formula: Written) -> Folded:
        module = self.export.statements_module
        return bridged(self.export.proofs, formula, name_of=lambda x: f"{module}.{self.printer.definition(x)}")

    def state(self, is_own: bool) -> None:
        try:
            if is_own:
                self.state_what_holds()
            self.state_what_does_not()
        except Unsupported as error:
            self.export.leave_out(self.name("claim"), str(error))

    def state_what_holds(self) -> None:
        written = WrittenLemma(self.lemma)
        hypotheses, claim, is_defined = written.hypotheses, written.claim, self.verdict("defined") == "proved"
        domain = defined(*hypotheses, claim)
        if self.verdict("claim") == "proved" and is_defined:
            self._for_all("claim", "The claim.", written, hypotheses, claim, ["defined", "claim"])
        elif self.verdict("claim") == "proved":
            premises = [*hypotheses, *conjuncts(domain)]
            words = "The claim, only where its formulas are defined."
            self._for_all("claim where defined", words, written, premises, claim, ["claim"])
        if is_defined and domain is not TRUE:
            words = "Where the hypotheses hold, neither they nor the claim take a function outside its domain."
            self._for_all("defined", words, written, hypotheses, domain, ["defined"])
        if self.verdict(_CAN_BE_MET) == "proved" and hypotheses:
            self._for_some(_CAN_BE_MET, _CAN_BE_MET, "The hypotheses can be met")

    def state_what_does_not(self) -> None:
        steps = [f"step {position}" for position in range(1, len(listed(self.lemma.body.get("steps", []))) + 1)]
        for obligation in ["claim", "defined", *steps, _CAN_BE_MET]:
            verdict = self.verdict(obligation)
            if verdict == "unknown" and "refuted" not in self.export.spec.verdicts.values():  # or nothing rests on it
                self.export.leave_out(self.name(obligation), "the certificate leaves it undecided")
            elif verdict == "error":
                written = WrittenLemma(self.lemma)
                premises = [*written.hypotheses, *conjuncts(defined(*written.hypotheses))]
                words = "Nothing meets the hypotheses."
                self._for_all("hypotheses conflict", words, written, premises, FALSE, [obligation])
            elif verdict == "refuted" and obligation == "defined":
                self._for_some("undefined", obligation, "A formula is undefined where no hypothesis is false")
            elif verdict == "refuted":
                name = "counterexample" if obligation == "claim" else f"counterexample to {obligation}"
                words = f"The hypotheses hold, and {'the claim' if obligation == 'claim' else obligation} is false"
                self._for_some(name, obligation, words)

    def _for_all(
        self,
        name: str,
        words: str,
        written: WrittenLemma,
        premises: Sequence[Written],
        conclusion: Written,
        obligations: Sequence[str],
    ) -> None:
        name, statement = self.name(name), written.for_all(self.printer, premises, conclusion)
        script = partial(self._universal_proof, written, premises, conclusion, obligations)
        self.export.theorem(name, self.lemma.prefix + words, statement, script)

    def _universal_proof(
        self, written: WrittenLemma, premises: Sequence[Written], conclusion: Written, obligations: Sequence[str]
    ) -> str:
        proofs, sizes = self.export.proofs, list(map(natural, written.sizes))
        given = {f"given{k}": unknown for k, unknown in enumerate(written.unknowns)}
        values = {x: value for text, unknown in given.items() for x, value in kernel_values(unknown, text).items()}
        assumed = {f"assumed{k}": self.bridged(premise) for k, premise in enumerate(premises)}
        names, goal = [*sizes, *given, *(f"{n}'positive" for n in sizes), *assumed], self.bridged(conclusion)
        false = {lemma.facts[0]: lemma.applied() for lemma in map(self.failure, obligations)}
        true = {folded.term: folded.forward(name) for name, folded in assumed.items()}
        false[goal.term] = f"(fun holds : {printed(goal.term)} => denied {goal.backward('holds')})"
        opening = f"intros {' '.join(names)}. " if names else ""
        return (
            f"{opening}{posed(values)}\napply NNPP. intro denied.\n{absurdity(proofs, true, never_zero(false) | false)}"
        )

    def _for_some(self, name: str, obligation: str, words: str) -> None:
        """A witness picks the sizes that the lemma leaves open, so the theorem is at those."""
        witness = self.export.spec.records[self.lemma.prefix + obligation]["witness"]
        picked = {size: terms.const(length) for size, length in witness.get("sizes", {}).items()}
        lemma = unrolled_lemma(self.lemma.body, {**self.lemma.sizes, **picked})
        written, name = WrittenLemma(lemma), self.name(name)
        conditions = _met_by_a_witness(written, obligation)
        self.printer.suffix = self.suffix + _suffix(label(picked))
        statement = written.for_some(self.printer, conditions)

        def script() -> str:
            proofs, failure = self.export.proofs, lemma.found.obligations[obligation].failure
            goal, variables = self.bridged(joined("and", conditions)), list(Unknowns([failure]).binders())
            pattern = f"({' & '.join(variables)} & met)" if variables else "met"
            point = Point(proofs, point_reader(witness)(witness["point"]))
            opening = f"pose proof {point.exists(failure)} as {pattern}."
            unread = supplied([x for unknown in written.unknowns for x in unknowns(unknown.meaning)], variables)
            chosen = "".join(f"exists {as_function(unknown.meaning)}. " for unknown in written.unknowns)
            closing = absurdity(proofs, {failure: "met"}, never_zero([failure]) | {goal.term: "denied"})
            return f"{opening}\n{unread}\n{chosen}refine {goal.backward('_')}. apply NNPP. intro denied.\n{closing}"

        sizes = f", at {label(picked).removesuffix(': ').replace(':', ',')}" if picked else ""
        self.export.theorem(name, f"{self.lemma.prefix}{words}{sizes}.", statement, script)


def _suffix(label_of_sizes: str) -> str:
    """For names in Coq: "N = 3: " gives "_N_3"."""
    return "".join(f"_{word}" for word in re.findall(r"\w+", label_of_sizes))


def _met_by_a_witness(written: WrittenLemma, obligation: str) -> list[Written]:
    """They include that the formulas are defined, since Coq's x / 0 = 0 makes no counterexample."""
    hypotheses = written.hypotheses
    if obligation == "defined":
        not_false = [x if defined(x) is TRUE else apply("->", defined(x), x) for x in hypotheses]
        return [*not_false, apply("not", defined(*hypotheses, *written.steps, written.claim))]
    if obligation == _CAN_BE_MET:
        conditions = [*hypotheses, *conjuncts(defined(*hypotheses))]
    else:
        false = written.claim if obligation == "claim" else written.steps[int(obligation.split()[-1]) - 1]
        conditions = [*hypotheses, *conjuncts(defined(*hypotheses, false)), apply("not", false)]
    return conditions
