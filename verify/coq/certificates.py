"""Turns what a certificate establishes into Coq modules."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.general_theorems import GENERAL_THEOREMS, is_about_a_game
from verify.coq.lemmas import export_lemma
from verify.coq.rounds import export_algorithm, export_sceptic
from verify.coq.spec_export import SpecExport, StatedSpec
from verify.coq.targets import export_target
from verify.kernel.certificate import Certificate
from verify.kernel.referee import Record, Statement
from verify.kernel.theorems.replay import ProofReplay

_EXPORTERS: dict[str, Callable[[SpecExport], None]] = {
    "lemma": export_lemma,
    "algorithm": export_algorithm,
    "continuous": export_sceptic,
    "randomized": export_sceptic,
    "approach": export_target,
    "regret": export_target,
}
_LONGEST_NAME = 60
_NOT_PROOFS = "only proofs are exported, and not a play's rounds or a table's figures"


class Listed(NamedTuple):
    """One theorem of an export."""

    name: str
    spec: str | None  # None for a theorem of the library
    stated_in: str | None = None  # a module
    proved_in: str | None = None
    why_not: str | None = None  # if it is unsupported


class Export(NamedTuple):
    modules: dict[str, str]  # those of the specs
    theorems: list[Listed]

    def proofs(self) -> dict[str, list[str]]:
        """The names of the proofs, by module."""
        found: dict[str, list[str]] = {}
        for theorem in self.theorems:
            if theorem.proved_in:
                found.setdefault(theorem.proved_in, []).append(
                    f"{theorem.name}_holds" if theorem.spec else theorem.name
                )
        return found


def exported(certificate: Certificate) -> Export:
    """The kernel replays the certificate first, and raises BadInput if it is not valid."""
    if not isinstance(certificate.replay, ProofReplay):
        certificate.check()
        own = Listed("certificate", certificate.statement["kind"], why_not=_NOT_PROOFS)
        return Export({}, [own, *_general([certificate.statement])])
    specs, found = list(stated_specs(certificate, certificate.replay)), Export({}, [])
    for spec, module in zip(specs, _module_names(specs), strict=True):
        export = _spec_export(spec, module)
        found.modules.update(export.files() if export.statements else {})
        for name, why_not in export.theorems:
            stated_in = export.statements_module if export.statements else None
            found.theorems.append(
                Listed(name, spec.name, stated_in, None if why_not else export.proofs_module, why_not)
            )
    found.theorems.extend(_general([spec.body for spec in specs]))
    return found


def stated_specs(certificate: Certificate, replay: ProofReplay) -> Iterator[StatedSpec]:
    records: list[dict[str, Record]] = [{} for _ in replay.specs]

    def keep(record: Record) -> None:
        if "witness" not in records[record["spec"]].get(record["obligation"], ()):  # a witness has the last word
            records[record["spec"]][record["obligation"]] = record

    verdict = certificate.check(keep)
    for position, (stated, claims) in enumerate(zip(verdict.statement["specs"], verdict.claims["specs"], strict=True)):
        verdicts = {entry["name"]: entry["verdict"] for entry in claims["obligations"]}
        obligations = replay.specs[position].obligations
        yield StatedSpec(stated["name"], stated["about"], stated["body"], obligations, verdicts, records[position])


def _spec_export(spec: StatedSpec, module: str) -> SpecExport:
    export = SpecExport(spec, module)
    try:
        _EXPORTERS[spec.body["kind"]](export)
    except Unsupported as error:
        export.leave_out("spec", str(error))
    if not export.theorems:
        export.leave_out("spec", "the certificate establishes nothing of it")
    return export


def _module_names(specs: Sequence[StatedSpec]) -> list[str]:
    """Different even where file names ignore case."""
    names, counts = [], dict[str, int]()
    for spec in specs:
        words = re.findall("[a-z0-9]+", Path(spec.name.replace(".toml", "")).name.lower())
        stem = "_".join(words)[:_LONGEST_NAME]
        stem = stem.capitalize() if stem[:1].isalpha() else f"Spec_{stem}"
        counts[stem] = counts.get(stem, 0) + 1
        names.append(stem if counts[stem] == 1 else f"{stem}__{counts[stem]}")
    return names


def _general(statements: Sequence[Statement]) -> list[Listed]:
    if not any(map(is_about_a_game, statements)):
        return []
    return [Listed(name, None, module, module) for module, names in GENERAL_THEOREMS.items() for name in names]
