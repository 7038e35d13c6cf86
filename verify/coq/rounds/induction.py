"""The theorems over all horizons: one induction over a play's rounds, from the lemmas about a single round."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from verify.coq.folding import Folded
from verify.coq.formulas.context import posed
from verify.coq.notation import name_of, natural, number
from verify.coq.obligations import Established
from verify.coq.rounds.claims import TWO_VALUES, About, Claim
from verify.coq.rounds.definitions import Call, ScepticDefinitions
from verify.coq.rounds.derivation import Derivation
from verify.coq.rounds.ties import ARGUMENTS, Change, ScepticTies, Ties
from verify.kernel.forecasting.outcomes import HAPPENED, P, Y
from verify.kernel.forecasting.plays import scaled_mean
from verify.kernel.formulas import terms
from verify.kernel.formulas.conditions import within
from verify.kernel.formulas.terms import ZERO

_PLAY = ("given", "horizon", "now")


class Lemma(NamedTuple):
    """It takes its binders under their own names, and then the promises that it needs in the state `now`."""

    head: str
    needs: Sequence[str]

    def applied(self, proof_of: Callable[[str], str]) -> str:
        return f"({' '.join([self.head, *map(proof_of, self.needs)])})"


class Horizons:
    """States and proves the claims of one Sceptic or algorithm, at one choice of its listed sizes."""

    def __init__(self, ties: Ties, established: Established, promises: Sequence[Claim]) -> None:
        self.ties, self.defined, self.proofs, self.established = ties, ties.defined, ties.proofs, established
        self.promises = {claim.obligation: claim for claim in promises}
        self.sceptic = ties.defined if isinstance(ties.defined, ScepticDefinitions) else None
        self._made: dict[object, Lemma] = {}

    def theorem(self, claim: Claim, script: Callable[[], str]) -> None:
        name, words = self.defined.name(f"{claim.name}_always"), f"For {claim.about.value}: {claim.words}"
        self.defined.export.theorem(name, self.defined.kernel.prefix + words, self.statement(claim), script)
        if self.defined.export.theorems[-1].why_not:  # its lemmas have been taken out of the file
            self._made.clear()

    def play_of(self, claim: Claim) -> Call:
        return self.sceptic.defended_play if self.sceptic and claim.about is About.DEFENDED_STATE else self.defined.play

    def variables(self, claim: Claim) -> list[str]:
        if claim.about in (About.SIZES, About.PARAMETERS):
            return ["given"]
        return [*_PLAY, *(x for x in claim.call.arguments if x not in _PLAY)]

    def hypotheses(self, claim: Claim) -> dict[str, Call]:
        """By their names in a proof. Those on the sizes alone are apart."""
        found = {} if claim.about is About.SIZES else {"admitted": self.defined.admissible}
        if claim.about not in (About.SIZES, About.PARAMETERS):
            found["played"] = self.play_of(claim)
        if claim.about is About.ROUND:
            found["is_allowed"] = self.defined.allowed.call
        if self.sceptic and "outcome" in claim.call.arguments:
            found["happened"] = self.sceptic.in_range.call
        return found

    def statement(self, claim: Claim) -> str:
        lines = self.defined.positive_sizes if claim.about is About.SIZES else []
        lines += [call.stated() for call in [*self.hypotheses(claim).values(), claim.call]]
        return f"forall {self.defined.binders(self.variables(claim))},\n  {' -> '.join(lines)}"

    def script(self, claim: Claim, finish: Callable[[Derivation], None] | None = None) -> str:
        """`finish` ends the proof in another way than by the claim's own obligation."""
        sizes = [f"{size}'positive" for size in self.ties.sizes] if claim.about is About.SIZES else []
        opening = f"intros {' '.join([*self.variables(claim), *sizes, *self.hypotheses(claim)])}."
        if claim.obligation in self.promises:
            return f"{opening} exact ({self._holds(claim.obligation)} given horizon now admitted played)."
        derivation = self._start(self.variables(claim), self.hypotheses(claim))
        two_values = {name_of(x): name for name, x in TWO_VALUES.items() if name in claim.call.arguments}
        derivation.lines.append(posed(two_values))
        derivation.lines.append(f"intros {' '.join(claim.quantified)}." if claim.quantified else "")
        derivation.at_hand |= {*two_values, *claim.quantified}
        (finish or (lambda x: self._conclude(x, claim)))(derivation)
        needed = (f"pose proof {self._now(x, False)} as {name}." for x, name in derivation.needs.items())
        return "\n".join([opening, *needed, derivation.script])

    def _conclude(self, derivation: Derivation, claim: Claim) -> None:
        if claim.about is About.ROUND and self.defined.is_always_defined and "lower" not in claim.call.arguments:
            derivation.show_defined()
        goal = claim.tied(self.ties.ways[0]) if claim.about is About.ROUND else claim.tied()
        if claim.about is About.PARAMETERS:
            derivation.conclude(goal, claim.obligation, is_base=True)
        elif claim.name == "defined" and self.defined.is_always_defined:
            derivation.conclude_by_logic(goal)
        elif "lower" in claim.call.arguments:
            self._conclude_on_a_range(derivation, goal, claim.obligation)
        else:
            derivation.conclude(goal, claim.obligation)

    def _conclude_on_a_range(self, derivation: Derivation, goal: Folded, obligation: str) -> None:
        """The kernel's round has an outcome, on which legality does not depend. The forecast itself serves."""
        assert self.sceptic and self.sceptic.range
        derivation.lines[0] = f"pose (outcome := {self.sceptic.fields[self.sceptic.written.p]()})."
        in_range = within({P: self.sceptic.range})
        derivation.show_by_logic(in_range)
        derivation.known[within({Y: self.sceptic.range})] = derivation.known[in_range]
        mean = scaled_mean(self.sceptic.written.kernel.strategy.move)
        if mean.op != "const":
            derivation.known[terms.or_(terms.le(mean, ZERO), terms.lt(ZERO, mean))] = "(Rle_or_lt _ 0)"
        derivation.conclude(goal, obligation)

    def _start(self, variables: Sequence[str], hypotheses: Mapping[str, object]) -> Derivation:
        """Any of `now`, `round` and `outcome` that is not among the variables gets some value."""
        ties, defined = self.ties, self.defined
        derivation, missing = Derivation(ties, self.established, self.promises), []
        for name, kind in ties.binders(x for x in ARGUMENTS if x not in variables).items():
            value = "constructor; intros; exact 0" if name in defined.constructors else "exact 0" if kind == "R" else ""
            missing.append(f"assert ({name} : {kind}) by ({value})." if value else f"pose ({name} := O).")
        derivation.lines.insert(0, " ".join(missing))
        if "admitted" in hypotheses:
            parts = " & ".join([*(f"{size}'positive" for size in ties.sizes), "assumed"])
            derivation.lines.append(f"pose proof admitted as {f'({parts})' if ties.sizes else parts}.")
            derivation.learn(ties.of(defined.assumed), "assumed")
        if derivation.is_any:
            proof = "happened" if "outcome" in variables else "n_M'positive"
            derivation.lines.append(
                f"assert ({natural(HAPPENED)}'inside : ({natural(HAPPENED)} < n_M)%nat) by exact {proof}."
            )
        if "played" in hypotheses:
            derivation.learn_round_number(f"({self._counts()} given horizon now played)")
        if "is_allowed" in hypotheses:
            derivation.learn(ties.of(defined.allowed), "is_allowed")
        if "happened" in hypotheses and self.sceptic and self.sceptic.range:
            derivation.learn(ties.of(self.sceptic.in_range, ties.ways[0]), "happened")
        return derivation

    def _counts(self) -> str:
        n = self.defined.fields[self.defined.written.n]
        statement = f"{self.defined.play()} -> {n()} = INR horizon + 1"
        script = f"apply (counts_rounds _ _ _ (fun now => {n()})); reflexivity."
        return self.proofs.lemma(statement, script, self.ties.binders(_PLAY))

    def _loosened(self) -> str:
        """A defended play is a play."""
        assert self.sceptic
        statement = f"{self.sceptic.defended_play()} -> {self.defined.play()}"
        return self.proofs.lemma(statement, "apply stricter_play. now intros ? ? [].", self.ties.binders(_PLAY))

    def _is_kept(self) -> str:
        """In a defended play the capital is at most 1 + epsilon."""
        assert self.sceptic
        capital, bound = self.sceptic.fields[self.sceptic.written.capital](), f"1 + {number(self.sceptic.epsilon)}"
        cut = "apply cut_at_most; [lra |]. " if self.sceptic.written.kernel.strategy.cuts_capital else ""
        happened = "(proj1 (proj2 playable))" if not self.sceptic.is_always_defined else "(proj2 playable)"
        below = f"(proj2 (defended _ {happened}))" if self.sceptic.is_pure else "defended"
        script = (
            f"intros [| ? ? ? _ [playable defended]].\n- apply (Rle_trans _ 1); [apply Rle_refl | lra].\n"
            f"- apply (Rle_trans _ ({bound})); [| lra]. {cut}exact {below}."
        )
        statement = f"{self.sceptic.defended_play()} -> {capital} <= {number(1 + self.sceptic.epsilon)}"
        return self.proofs.lemma(statement, script, self.ties.binders(_PLAY))

    def _now(self, promise: str, is_defended: bool) -> str:
        """A proof that it holds in the state `now`, from `played`."""
        is_looser = is_defended and self.promises[promise].about is not About.DEFENDED_STATE
        played = f"({self._loosened()} given horizon now played)" if is_looser else "played"
        return f"({self._holds(promise)} given horizon now admitted {played})"

    def _is_outright(self, promise: str) -> bool:
        return bool(self.established.spec.records.get(promise, {}).get("outright"))

    def _holds(self, promise: str) -> str:
        """The lemma that it holds at every horizon."""
        if promise not in self._made:
            claim = self.promises[promise]
            is_defended = claim.about is About.DEFENDED_STATE
            if self._is_outright(promise):
                proof = self._in_a_state(claim).applied(lambda other: self._now(other, is_defended))
                script = f"exact {proof}."
            else:
                script = self._induction(claim)
            binders = self.ties.binders(_PLAY) | {
                "admitted": self.defined.admissible(),
                "played": self.play_of(claim)(),
            }
            self._made[promise] = Lemma(self.proofs.lemma(claim.call(), script, binders), [])
        return self._made[promise].head

    def _induction(self, claim: Claim) -> str:
        """Together with the promises of its kind that its proof assumes, and theirs in turn."""
        kernel, group, is_defended = self.defined.kernel, [claim.obligation], claim.about is About.DEFENDED_STATE
        kind = kernel.invariants if claim.obligation in kernel.invariants else kernel.guarantees
        for promise in group:
            needs = self._kept(promise).needs
            group += [x for x in needs if x in kind and x not in group and not self._is_outright(x)]
        before = {promise: f"before{k}" for k, promise in enumerate(group)}
        together = " /\\ ".join([*(self.promises[x].call() for x in group), "True"])
        opens = "".join(f"(conj ({self._opens(x)} given admitted) " for x in group)
        keeps = "".join(
            f"(conj {self._kept(x).applied(lambda other: before.get(other) or self._now(other, is_defended))} "
            for x in group
        )
        choice, closing = "[round outcome]" if self.sceptic else "round", "I" + ")" * len(group)
        return (
            f"enough ({together}) as [holds _] by exact holds. revert horizon now played.\n"
            f"apply (every_horizon _ _ _ (fun now => {together})).\n- exact {opens}{closing}.\n"
            f"- intros horizon now {choice} played ({' & '.join(before.values())} & _) playable.\n"
            f"  exact {keeps}{closing}."
        )

    def _opens(self, promise: str) -> str:
        if ("opens", promise) not in self._made:
            claim, binders = self.promises[promise], self.ties.binders(["given"])
            derivation = self._start(["given"], {"admitted": None})
            derivation.conclude(claim.tied(self.ties.opening()), promise, is_base=True)
            statement, binders["admitted"] = claim.call(now=self.defined.opening()), self.defined.admissible()
            self._made["opens", promise] = Lemma(self.proofs.lemma(statement, derivation.script, binders), [])
        return self._made["opens", promise].head

    def _begin_in_a_play(self, claim: Claim, variables: Sequence[str], hypotheses: Sequence[str]) -> Derivation:
        derivation = self._start(variables, dict.fromkeys(["admitted", "played", *hypotheses]))
        if self.sceptic and claim.about is About.DEFENDED_STATE:
            derivation.known[self.defined.kernel.is_kept] = "kept"
            derivation.lines.append(f"pose proof ({self._is_kept()} given horizon now played) as kept.")
            derivation.lines.append(f"apply {self._loosened()} in played.")
        return derivation

    def _lemma(self, claim: Claim, statement: str, derivation: Derivation, more: Mapping[str, str]) -> Lemma:
        binders = self.ties.binders(_PLAY) | {"admitted": self.defined.admissible(), "played": self.play_of(claim)()}
        binders |= more
        needed = {name: self.promises[promise].call() for promise, name in derivation.needs.items()}
        name = self.proofs.lemma(statement, derivation.script, binders | needed)
        return Lemma(" ".join([name, *binders]), list(derivation.needs))

    def _in_a_state(self, claim: Claim) -> Lemma:
        derivation = self._begin_in_a_play(claim, _PLAY, [])
        derivation.conclude(claim.tied(), claim.obligation)
        return self._lemma(claim, claim.call(), derivation, {})

    def _kept(self, promise: str) -> Lemma:
        """A round keeps it."""
        if ("kept", promise) not in self._made:
            claim, defined = self.promises[promise], self.defined
            variables = ["horizon", *defined.of_outcome]
            derivation = self._begin_in_a_play(claim, variables, ["is_allowed", "happened"])
            rule, parts = defined.can_play(), ["is_allowed", *(["happened"] if self.sceptic else [])]
            parts += [] if defined.is_always_defined else ["is_defined"]
            pattern = f"({' & '.join(parts)})" if parts[1:] else parts[0]
            if self.sceptic and claim.about is About.DEFENDED_STATE:
                rule, pattern = f"{rule} /\\ {self.sceptic.is_defended()}", f"[{pattern} defended]"
            derivation.lines.insert(0, f"pose proof playable as {pattern}.")
            derivation.need(promise)
            if defined.is_always_defined:
                derivation.show_defined()
            derivation.prepare(promise)
            derivation.lines.append(self.by_outcome([self._kept_one_way(derivation, claim, x) for x in self.ties.ways]))
            more = self.ties.binders(defined.of_outcome[2:]) | {"playable": rule}
            self._made["kept", promise] = self._lemma(claim, claim.call(now=defined.next()), derivation, more)
        return self._made["kept", promise]

    def _kept_one_way(self, so_far: Derivation, claim: Claim, way: Change) -> str:
        derivation, ties = so_far.branch(), self.ties
        if parts := ties.is_defined(way):
            derivation.learn(ties.folding.and_(*parts), "is_defined")
        if isinstance(ties, ScepticTies) and claim.about is About.DEFENDED_STATE:
            derivation.learn(ties.is_defended(way), "defended")
        derivation.conclude(claim.tied(ties.after(way)), claim.obligation)
        return derivation.script

    def by_outcome(self, scripts: Sequence[str]) -> str:
        if not (isinstance(self.ties, ScepticTies) and self.ties.is_named):
            return scripts[0]
        cases = (
            f"destruct outcome as [| outcome].\n{{ pose (outcome := {w}%nat). {x} }}" for w, x in enumerate(scripts)
        )
        return "\n".join([*cases, "exfalso. clear - happened. lia."])
