"""Proofs, as `check` and the report meet them. `verify prove` makes them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from verify.games.theorems.best.bracket import Bracket, brackets_among
from verify.games.theorems.best.goal import Goal
from verify.games.theorems.entries import theorem_of
from verify.games.theorems.invariants.added import added_to, sentences_on, with_found_marked
from verify.games.theorems.model import SPEC_MODELS
from verify.games.theorems.spec import proof_body
from verify.games.theorems.used_lemmas import is_same_body
from verify.games.theorems.wording import summary_of_all
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at
from verify.kernel.referee import Record, Statement
from verify.kernel.theorems.replay import ProofReplay, by_spec, joined
from verify.kernel.verdict import Verdict
from verify.results.result import Result
from verify.results.section import Caveats, Section, Theorem
from verify.runs.game import Game, Subject
from verify.runs.request import Request
from verify.runs.spec_model import SpecModel
from verify.runs.specs import Spec


class Theorems(Game):
    """Lemmas, algorithms, and the obligations of other games' specs."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        return SPEC_MODELS

    def certify(self, request: Request) -> Result:
        subject = "an algorithm" if request.spec.kind == "algorithm" else "a lemma"
        raise BadInput(f"{request.spec.name}: kind: {subject} is not played; use verify prove")

    def require_usable(self, spec: Spec) -> None:
        if "best" in spec.body:
            with at(spec.name):
                Goal.of(spec.body)

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        spec = subject.spec
        if subject.table is not None:
            raise BadInput("it is about proofs, not about a table")
        body = proof_body(spec) if spec else None
        records: list[dict[str, Record]] = [{} for _ in certificate.statement["specs"]]

        def keep(record: Record) -> None:
            records[record["spec"]][record["obligation"]] = record

        verdicts, proofs = by_spec(certificate.check(keep)), cast(ProofReplay, certificate.replay).specs
        theorems = [theorem_of(verdict, proofs[i], records[i], {}) for i, verdict in enumerate(verdicts)]
        brackets, alone = _chosen(theorems, body)
        if spec and not (brackets or alone):
            raise BadInput(f"it is not about {spec.name}")
        found = list(dict.fromkeys(text for i in alone for text in added_to(body, theorems[i]))) if body else []
        theorems = [with_found_marked(theorem, found) for theorem in theorems]
        sentences = [summary_of_all([theorems[i] for i in alone]), *sentences_on(found)] if alone else []
        result = _checked(verdicts, brackets, alone, " ".join([*sentences, *(x.summary() for x in brackets)]))
        shown = [theorems[i] for i in sorted(alone + [i for bracket in brackets for i in bracket.positions])]
        result.keys["obligations"] = [entry | {"spec": x.name} for x in shown for entry in x.obligations]
        if found:
            result.keys["invariants"] = found
        if len(brackets) == 1:
            result.keys["best"] = brackets[0].values()
        result.section = Section(theorems=shown)
        return result

    def caveats(self, statement: Statement) -> Caveats:
        assumed = "Each spec's hypotheses. Grade kernel rests on the kernel alone, and grade smt also on z3."
        sizes, words = (
            "anything at sizes that a spec neither lists nor leaves open, or in a limit",
            "that a spec's words say the same as its formulas",
        )
        return Caveats(assumed, [sizes, words])


class _Chosen(NamedTuple):
    """Some of a certificate's specs: those that make up brackets, and the positions of those that stand alone."""

    brackets: list[Bracket]
    alone: list[int]


def _chosen(theorems: Sequence[Theorem], body: Statement | None) -> _Chosen:
    """Those that are about this spec; with none, all."""
    if body is not None and "best" not in body:
        return _Chosen([], [i for i, x in enumerate(theorems) if is_same_body(dict(x.body), body) or added_to(body, x)])
    brackets = brackets_among(theorems)
    if body is not None:
        return _Chosen([bracket for bracket in brackets if bracket.is_about(Goal.of(body), body)], [])
    bracketed = {i for bracket in brackets for i in bracket.positions}
    return _Chosen(brackets, [i for i in range(len(theorems)) if i not in bracketed])


def _checked(verdicts: Sequence[Verdict], brackets: Sequence[Bracket], alone: list[int], summary: str) -> Result:
    """The lemmas of one bracket count as one spec, with the verdict of the end that decides it."""
    deciding = [bracket.decisive.position for bracket in brackets if bracket.decisive]
    counted = [verdicts[i] for i in alone + deciding]
    if len(deciding) < len(brackets) and all(verdict.word != "refuted" for verdict in counted):
        return Result("unknown", f"The certificate is well formed. {summary}", claim="unknown")
    return Result.of_check(joined(counted), summary)
