"""One spec's part of an export: a file of statements, and a file of proofs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.notation import comment
from verify.coq.proof_file import ProofFile
from verify.kernel.proof.obligations import Obligation
from verify.kernel.referee import Record, Statement


class StatedSpec(NamedTuple):
    """A spec of a certificate that the kernel has replayed."""

    name: str
    about: Mapping[str, str]
    body: Statement
    obligations: Mapping[str, Obligation]
    verdicts: Mapping[str, str]  # by obligation
    records: Mapping[str, Record]  # by obligation: the evidence that counts


class Theorem(NamedTuple):
    name: str  # in Coq
    why_not: str | None = None  # if it is unsupported


@dataclass
class SpecExport:
    spec: StatedSpec
    module: str  # the start of both files' names
    statement_modules: dict[str, None] = field(default_factory=lambda: {"Formulas": None})  # of the library
    statements: list[str] = field(default_factory=list)  # commands: definitions, and the theorems' statements
    proofs: ProofFile = field(default_factory=ProofFile)
    theorems: list[Theorem] = field(default_factory=list)

    @property
    def statements_module(self) -> str:
        return f"{self.module}_statements"

    @property
    def proofs_module(self) -> str:
        return f"{self.module}_proofs"

    def theorem(self, name: str, words: str, statement: str, script: Callable[[], str]) -> None:
        """State it as the definition `name`, and prove it as `name_holds`. The script may raise Unsupported."""
        self.statements.append(f"{comment(words)}\nDefinition {name} : Prop :=\n  {statement}.")
        try:
            with self.proofs.whole_or_not_at_all():
                stated = f"{self.statements_module}.{name}"
                self.proofs.commands.append(f"Theorem {name}_holds : {stated}.\nProof.\n{script()}\nQed.")
            self.theorems.append(Theorem(name))
        except Unsupported as error:
            self.statements.append(comment(f"{name} is stated only, and has no proof here: {error}."))
            self.leave_out(name, str(error))

    def leave_out(self, name: str, why: str) -> None:
        self.theorems.append(Theorem(name, why))

    def files(self) -> dict[str, str]:
        """The text of each module. The proofs do not import the statements' names, so no user's name can hide ours."""
        about = [self.spec.name, *(self.spec.about[key] for key in ("title", "source") if key in self.spec.about)]
        statements = [comment("\n   ".join(about)), imports(self.statement_modules), *self.statements]
        opening = f"From Verify Require {self.statements_module}.\n{imports(self.proofs.modules)}"
        return {
            self.statements_module: "\n\n".join(statements) + "\n",
            self.proofs_module: "\n\n".join([opening, *self.proofs.commands]) + "\n",
        }


def imports(modules: Mapping[str, None]) -> str:
    return f"From Verify Require Import {' '.join(modules)}.\nOpen Scope R_scope."
