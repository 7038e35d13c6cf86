"""Proofs, as `check` and the report meet them. `verify prove` makes them."""

from collections.abc import Iterable
from typing import cast

from verify.games.theorems.entries import theorem_of
from verify.games.theorems.model import SPEC_MODELS
from verify.games.theorems.spec import proof_body
from verify.games.theorems.wording import summary_of_all
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.referee import Statement
from verify.kernel.theorems.replay import ProofReplay, by_spec, joined
from verify.results.result import Result
from verify.results.section import Caveats, Section
from verify.runs.game import Game, Subject
from verify.runs.request import Request
from verify.runs.spec_model import SpecModel


class Theorems(Game):
    """Lemmas, and the obligations of other games' specs."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        return SPEC_MODELS

    def certify(self, request: Request) -> Result:
        raise BadInput(f"{request.spec.name}: kind: a lemma is not played; use verify prove")

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        spec = subject.spec
        if subject.table is not None:
            raise BadInput("it is about proofs, not about a table")
        stated = certificate.statement["specs"]
        chosen = [i for i, entry in enumerate(stated) if spec is None or entry["body"] == proof_body(spec)]
        if spec and not chosen:
            raise BadInput(f"it is not about {spec.name}")
        verdicts, proofs = by_spec(certificate.check()), cast(ProofReplay, certificate.replay).specs
        theorems = [theorem_of(verdicts[i], proofs[i], {}) for i in chosen]
        obligations = [entry | {"spec": theorem.name} for theorem in theorems for entry in theorem.obligations]
        verdict = joined([verdicts[i] for i in chosen])
        result = Result.of_check(verdict, summary_of_all(theorems), obligations=obligations)
        result.section = Section(theorems=theorems)
        return result

    def caveats(self, statement: Statement) -> Caveats:
        assumed = "Each spec's hypotheses. Grade kernel rests on the kernel alone, and grade smt also on z3."
        sizes, words = (
            "anything at sizes that are not listed, or in a limit",
            "that a spec's words say the same as its formulas",
        )
        return Caveats(assumed, [sizes, words])
