"""Checks a proof certificate, and whether it is about a given spec."""

from typing import Any, cast

from verify.commands.proof_entries import entries
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.proof.replay import ProofReplay, worst
from verify.proof_spec import proof_body
from verify.reporting.section import Section
from verify.reporting.wording import plural
from verify.result import Result
from verify.spec_files import Spec


def check(certificate: Certificate, spec: Spec | None, table: object, _epsilon: object) -> Result:
    if table is not None:
        raise BadInput("it is about proofs, not about a table")
    stated = certificate.statement["specs"]
    chosen = [i for i, entry in enumerate(stated) if spec is None or entry["body"] == proof_body(spec)]
    if spec and not chosen:
        raise BadInput(f"it is not about {spec.name}")
    witnesses: list[dict[str, Any]] = [{} for _ in stated]

    def keep(record: dict[str, Any]) -> None:
        if "witness" in record:
            witnesses[record["spec"]][record["obligation"]] = record

    certificate.check(keep)
    proofs = cast(ProofReplay, certificate.replay).specs
    theorems = [stated[i] | {"obligations": entries(proofs[i], stated[i]["body"], witnesses[i], {})} for i in chosen]
    obligations = [entry | {"spec": theorem["name"]} for theorem in theorems for entry in theorem["obligations"]]
    words = [entry["verdict"] for entry in obligations]
    counts = ", ".join(f"{words.count(word)} {word}" for word in dict.fromkeys(words))
    summary = f"The certificate is valid. Of its {plural(len(words), 'obligation')}: {counts}."
    result = Result("valid", summary, claim=worst(words), obligations=obligations)
    result.section = Section(theorems=theorems)
    return result
