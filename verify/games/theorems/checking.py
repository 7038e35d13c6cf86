"""Checks a proof certificate, and whether it is about a given spec."""

from typing import cast

from verify.games.theorems.entries import theorem_of
from verify.games.theorems.spec import proof_body
from verify.games.theorems.wording import summary_of_all
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.theorems.replay import ProofReplay, by_spec, joined
from verify.results.result import Result
from verify.results.section import Section
from verify.runs.specs import Spec


def check(certificate: Certificate, spec: Spec | None, table: object, _epsilon: object) -> Result:
    if table is not None:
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
