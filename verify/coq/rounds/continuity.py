"""Lower semicontinuity: continuity itself if the move has no branch on p, and else the kernel's condition."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from verify.coq.errors import Unsupported
from verify.coq.folding import Folded
from verify.coq.formulas.context import kernel_values
from verify.coq.notation import Unknowns, name_of, natural, printed
from verify.coq.rounds.claims import About, Claim
from verify.coq.rounds.definitions import OF_ROUND
from verify.coq.rounds.derivation import Derivation
from verify.coq.rounds.induction import Horizons
from verify.coq.rounds.ties import Change, ScepticTies
from verify.coq.substitution import in_range
from verify.coq.tableau import absurdity
from verify.kernel.forecasting.obligations import SEMICONTINUOUS
from verify.kernel.forecasting.outcomes import HAPPENED, M
from verify.kernel.forecasting.semicontinuity import drops, may_jump
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.conditions import on_simplex
from verify.kernel.formulas.terms import BINDERS, Term, vector
from verify.kernel.proof.axioms import selection
from verify.kernel.rounds import program

_SELECTIONS = {"abs": "absolute", "min": "lesser", "max": "greater"}


def export_continuity(horizons: Horizons, ties: ScepticTies) -> None:
    defined, strategy = ties.defined, ties.defined.written.kernel.strategy
    export, obligation = defined.export, defined.kernel.prefix + SEMICONTINUOUS
    verdict = export.spec.verdicts[obligation]
    if verdict != "proved":
        why = "a jump in the move is not exported" if verdict == "refuted" else "the certificate leaves it undecided"
        export.leave_out(defined.name("semicontinuous"), why)
        return
    if not may_jump(strategy.gains, list(map(program.name_of, strategy.p))):
        claim = _continuous(ties, obligation)
        script = partial(horizons.script, claim, partial(_show_continuous, horizons, ties))
    elif ties.is_named and not ties.sizes:
        claim = _no_drop(ties, obligation)
        script = partial(horizons.script, claim)
    else:
        export.leave_out(defined.name("semicontinuous"), "it is proved only because no round can be played")
        return
    horizons.theorem(claim, script)


def _continuous(ties: ScepticTies, obligation: str) -> Claim:
    defined, p = ties.defined, ties.defined.fields[ties.defined.written.p]
    inputs = " ".join(f"({defined.fields[x].stated()})" for x in defined.written.choices[:-1])
    moved = f"({defined.constructors['round'].name} {inputs} (near k'))"
    gain, where = partial(defined.gain.call.stated, outcome="w'"), defined.move_is_defined
    tends = defined.at_each_outcome(f"Un_cv (fun k' => near k' w') ({p.stated()} w')")
    body = f"forall near : nat -> nat -> R, {tends} ->\n  "
    body += defined.at_each_outcome(where.call.stated(outcome="w'")) + " ->\n  " if where else ""
    body += defined.at_each_outcome(f"Un_cv (fun k' => {gain(round=moved)}) ({gain()})")
    words = "if forecasts tend to p, and the move is defined at p, then each gain tends to the gain at p"
    call = defined.define("is_continuous", OF_ROUND, "Prop", body)
    return Claim(obligation, "continuous", words, About.ROUND, call, partial(ties.of, defined.gain))


def _show_continuous(horizons: Horizons, ties: ScepticTies, derivation: Derivation) -> None:
    ties.proofs.require("Limits")
    where = ties.move_is_defined()
    derivation.lines.append(f"intros near tends {'is_defined ' if where else ''}some happened.")
    known = {x.term: x.forward("is_defined") for x in where}
    if ties.is_any:
        derivation.lines.append("rename some into i1_M, happened into i1_M'inside.")
        w = sums.index(M, 1)
        derivation.lines.append(
            _gain_tends(
                ties, ties.way_at(w), known | {terms.eq(w, w): "eq_refl"} | {terms.eq(HAPPENED, HAPPENED): "eq_refl"}
            )
        )
    else:
        derivation.lines.append("clear outcome. rename some into outcome.")
        derivation.lines.append(horizons.by_outcome([_gain_tends(ties, way, known) for way in ties.ways]))


def _gain_tends(ties: ScepticTies, way: Change, known: Mapping[Term, str]) -> str:
    defined, p = ties.defined, ties.defined.written.p
    gain, inputs = ties.of(defined.gain, way), " ".join(defined.fields[x]() for x in defined.written.choices[:-1])
    moved = {"round": f"{defined.constructors['round']()} {inputs} (near k')"} | kernel_values(p, "(near k')")
    lets = "".join(f"let {name} := {value} in " for name, value in moved.items())
    forecast = defined.written.kernel.strategy.p
    varying = partial(sums.dependents_inside, names=list(map(program.name_of, forecast)))
    limits = _Limits(ties, lets, [name_of(x) for x in forecast], varying)
    sides = f"(fun k' => {lets}{printed(gain.term)}) (fun k' => {lets}{gain.text}) {printed(gain.term)} {gain.text}"
    return (
        f"refine (same_limit {sides} (fun k' => {lets}eq_sym {gain.equation}) (eq_sym {gain.equation}) _).\n"
        f"{limits.script(gain.term, known)}"
    )


class _Limits:
    """Proves that a term at the forecasts `near k'`, which `lets` puts in, tends to the term at p."""

    def __init__(
        self, ties: ScepticTies, lets: str, forecast: list[str], varying: Callable[[list[Term]], set[Term]]
    ) -> None:
        self.proofs, self.lets, self.forecast, self.varying = ties.proofs, lets, forecast, varying

    def script(self, term: Term, known: Mapping[Term, str]) -> str:
        """`known` has proofs of conditions from which it follows that the term is defined."""
        value = printed(term)
        return f"change (Un_cv (fun k' : nat => {self.lets}{value}) {value}). {self._by_its_parts(term, known)}"

    def _by_its_parts(self, term: Term, known: Mapping[Term, str]) -> str:
        if term not in self.varying([term]):
            return f"exact (constant_limit {printed(term)})."
        if term.op == "var":
            return f"apply (tends {self.forecast.index(name_of(term))}%nat). lia."
        if term.op == "entry":
            return f"exact (tends _ {in_range(term.value.indices[0])})."
        if term.op in BINDERS:
            return self._of_binder(term, known)
        if call := selection(term):
            return self._by(f"{_SELECTIONS[call.function]}_limit", call.arguments, known)
        if term.op == "ite":
            test, then, otherwise = term.args
            if test in self.varying([test]):
                raise Unsupported("the move branches on the forecast")
            name, denied = f"test{len(known)}", terms.not_(test)
            proof = f"(NNPP _ {name})" if test.op == "not" else name
            cases = [self.script(then, {**known, test: name}), self.script(otherwise, {**known, denied: proof})]
            head = f"refine (ite_limit {self._sequences([then, otherwise])} _ _ _); intro {name}."
            return "\n".join([head, *(f"{{ {case} }}" for case in cases)])
        if term.op == "add" and len(term.args) > 2:
            return self._of_total(term.args, known)
        script, domain = self._by(f"{term.op}_limit", term.args, known), terms.domain(term)
        if term.op not in ("div", "log", "sqrt"):
            return script
        return f"{script}\napply NNPP. intro denied.\n{absurdity(self.proofs, known, {domain: 'denied'})}"

    def _sequences(self, parts: Sequence[Term]) -> str:
        return " ".join(f"({f} := fun k' : nat => {self.lets}{printed(x)})" for f, x in zip("fg", parts, strict=False))

    def _by(self, lemma: str, parts: Sequence[Term], known: Mapping[Term, str]) -> str:
        return "\n".join(
            [f"apply ({lemma} {self._sequences(parts)}).", *(f"{{ {self.script(x, known)} }}" for x in parts)]
        )

    def _of_total(self, parts: Sequence[Term], known: Mapping[Term, str]) -> str:
        """Coq groups it to the left."""
        heads = (f"apply (add_limit (g := fun k' : nat => {self.lets}{printed(x)}))." for x in reversed(parts[1:]))
        return "\n".join([*heads, *(f"{{ {self.script(x, known)} }}" for x in parts)])

    def _of_binder(self, term: Term, known: Mapping[Term, str]) -> str:
        name = term.value.index.value.size
        i, size = sums.unused_index(name, sums.free_indices(term, *known)), natural(sums.size(name))
        body, positive = sums.body_at(term, i), f" {size}'positive" if term.op == "max" else ""
        functions = f"(fun k' {natural(i)} : nat => {self.lets}{printed(body)}) (fun {natural(i)} => {printed(body)})"
        inner = self.script(body, {**known, terms.eq(i, i): "eq_refl"})
        return (
            f"apply ({term.op}_limit {size} {functions}{positive}). intros {natural(i)} {natural(i)}'inside.\n{inner}"
        )


def _no_drop(ties: ScepticTies, obligation: str) -> Claim:
    """It is stated in the kernel's terms, since no formula as written has the limits from another piece."""
    defined, kernel = ties.defined, ties.defined.written.kernel
    q = vector("q#", len(kernel.strategy.p))
    falls = drops(kernel.strategy.gains, kernel.strategy.p, q)
    condition = terms.not_(terms.and_(on_simplex(q), kernel.dynamics.move_defined, falls))
    values, read = ties.values(defined.fields), Unknowns([condition]).binders()
    if read.keys().isdisjoint(field.name for field in defined.fields.values()):  # or a `let` would hide a user's name
        values = {x: text.replace(f"{defined.module}.", "") for x, text in values.items()}
    others = [name for name in read if name not in values]
    lets = "".join(f"let {name} := {values[name]} in\n  " for name in read if name in values)
    call = defined.define(
        "has_no_drop", OF_ROUND, "Prop", f"{lets}forall {' '.join(others)} : R,\n  {printed(condition)}"
    )
    words = (
        "no forecast q takes branches whose formula is, at a p in the closure of q's piece, undefined or below"
        " the move. This is the kernel's condition. That it gives lower semicontinuity is not proved here"
    )
    return Claim(
        obligation, "no_drop", words, About.ROUND, call, lambda _: Folded(printed(condition), condition), others
    )
