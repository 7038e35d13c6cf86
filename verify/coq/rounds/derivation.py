"""One lemma about a state or a round, put together from the lemmas for the kernel's obligations."""

from collections.abc import Mapping
from copy import copy
from itertools import count

from verify.coq.folding import Folded
from verify.coq.formulas.context import supplied
from verify.coq.notation import name_of, natural, printed
from verify.coq.obligations import Established
from verify.coq.proof_file import Refuted
from verify.coq.rounds.claims import Claim
from verify.coq.rounds.ties import ScepticTies, Ties
from verify.coq.tableau import absurdity
from verify.kernel.forecasting.outcomes import HAPPENED, M
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.terms import ONE, TRUE, Term
from verify.kernel.rounds.induction import defined_throughout
from verify.kernel.rounds.program import N


class Derivation:
    """A script so far, and what it has shown of the kernel's terms. Promises that it needs become hypotheses."""

    def __init__(self, ties: Ties, established: Established, promises: Mapping[str, Claim]) -> None:
        self.ties, self.established, self.promises, self.kernel = ties, established, promises, ties.defined.kernel
        self.lines = [ties.prologue()]
        self._numbers = count()
        self.known: dict[Term, str] = {}
        self.needs: dict[str, str] = {}  # the name of a hypothesis, for each promise that must hold in this state
        self.at_hand = {*ties.values(ties.defined.fields), *ties.outcome_values}
        self.at_hand |= {f"{size}'positive" for size in ties.sizes}
        self.is_any = isinstance(ties, ScepticTies) and ties.is_any
        if self.is_any:  # so that no other index takes its name
            self.known[terms.eq(HAPPENED, HAPPENED)] = "eq_refl"

    def branch(self) -> "Derivation":
        """For one case. What it learns stays inside it."""
        inner = copy(self)
        inner.lines, inner.known, inner.at_hand = [], dict(self.known), set(self.at_hand)
        return inner

    @property
    def script(self) -> str:
        return "\n".join(filter(None, self.lines))

    def learn(self, condition: Folded, proof: str) -> None:
        self.known.setdefault(condition.term, condition.forward(proof))

    def learn_round_number(self, counted: str) -> None:
        self.known[terms.le(ONE, N)] = f"(proj1 (round_number _ _ {counted}))"
        self.known[terms.eq(terms.floor(N), N)] = f"(proj2 (round_number _ _ {counted}))"

    def need(self, promise: str) -> None:
        hypothesis = self.needs.setdefault(promise, f"promise{len(self.needs)}")
        self.learn(self.promises[promise].tied(), hypothesis)

    def conclude(self, goal: Folded, obligation: str, is_base: bool = False) -> None:
        """The base of an induction has no premises."""
        lemma = self.established.contradiction(obligation) if is_base else self.prepare(obligation)
        self._supply(lemma)
        self.lines.append(
            f"refine {goal.backward('_')}.\n{self._by_logic(goal.term, {lemma.facts[0]: lemma.applied()})}"
        )

    def conclude_by_logic(self, goal: Folded) -> None:
        self.lines.append(f"refine {goal.backward('_')}.\n{self._by_logic(goal.term, {})}")

    def show_by_logic(self, goal: Term) -> None:
        self._assert(goal, self._by_logic(goal, {}))

    def show_defined(self) -> None:
        """That the round's formulas are, at every outcome."""
        if isinstance(self.ties, ScepticTies):
            strategy = self.ties.defined.written.kernel.strategy
            goal = defined_throughout(leaves([strategy.gains, strategy.updates]))
        else:
            goal = defined_throughout(self.kernel.machine.ways[0].successor.values())
        if not self.is_any or goal is TRUE:
            self._show(goal, self.kernel.prefix + "defined")
        elif (everywhere := sums.bind("all", HAPPENED, goal)) not in self.known:
            lemma, w = self.prepare(self.kernel.prefix + "defined"), sums.index(M, 1)
            i, happened = natural(w), natural(HAPPENED)
            at_w = lemma.applied({happened: i, f"{happened}'inside": f"{i}'inside"})
            proof = self._by_logic(sums.at_index(goal, HAPPENED, w), {sums.at_index(lemma.facts[0], HAPPENED, w): at_w})
            self._assert(everywhere, f"intros {i} {i}'inside. {proof}")

    def _show(self, goal: Term, obligation: str) -> None:
        if goal is not TRUE and goal not in self.known:
            lemma = self.prepare(obligation)
            self._assert(goal, self._by_logic(goal, {lemma.facts[0]: lemma.applied()}))

    def _assert(self, goal: Term, script: str) -> None:
        self.known[goal] = name = f"shown{next(self._numbers)}"
        self.lines.append(f"assert ({name} : {printed(goal)}).\n{{ {script} }}")

    def prepare(self, name: str) -> Refuted:
        """The obligation's lemma, once all that its proof assumes is known."""
        lemma, record = self.established.contradiction(name), self.established.spec.records[name]
        premises = self.established.spec.obligations[name].in_form_of(record).premises
        self._supply(lemma)
        for other in record["assuming"]:
            premise = premises[other]
            if other in self.promises:
                self.need(other)
                if other in self.kernel.invariants and premise is not self.kernel.invariants[other]:
                    self._show_kept(other)
            elif any(use.claim == other for use in self.established.uses.made):
                used = self.established.premise(other, premise)
                self._supply(used)
                if premise not in self.known:
                    self._assert(premise, self._by_logic(premise, {used.facts[0]: used.applied()}))
            else:
                self._show(premise, other)
        return lemma

    def _show_kept(self, invariant: str) -> None:
        """That it holds after the round too, whichever way that goes."""
        for w, way in enumerate(self.kernel.machine.ways):
            after = sums.assigning(way.successor)(self.kernel.invariants[invariant])
            self._show(terms.or_(terms.not_(self.kernel.is_defined(w)), after), invariant)

    def _supply(self, lemma: Refuted) -> None:
        self.lines.append(supplied(lemma.facts, self.at_hand))
        self.at_hand |= {name_of(x) for x in sums.walk_inside(lemma.facts) if x.op in ("var", "entry")}

    def _by_logic(self, goal: Term, false: Mapping[Term, str]) -> str:
        proof = absurdity(self.ties.proofs, self.known, {goal: "denied", **false})
        return f"apply NNPP. intro denied.\n{proof}"
