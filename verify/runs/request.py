"""What `certify` was asked to do."""

from dataclasses import dataclass
from typing import Any

from verify.kernel.errors import BadInput
from verify.runs.output import Folder
from verify.runs.specs import Spec


@dataclass(frozen=True)
class Request:
    spec: Spec
    table: Any
    options: dict[str, Any]  # the table options
    epsilon: str | None
    as_given: bool
    rounds: int | None
    reality: str | None
    seed: int
    out: Folder
    report: bool

    def refuse_all_but(self, *allowed: str) -> None:
        """An option that a kind ignored would look as if it had been obeyed."""
        given = {"table": self.table, "epsilon": self.epsilon, "as_given": self.as_given or None}
        for name, value in (given | {"rounds": self.rounds, "reality": self.reality} | self.options).items():
            if value is not None and name not in allowed:
                what = "a table" if name == "table" else f"--{name.replace('_', '-')}"
                raise BadInput(f"{self.spec.name}: {what} has no meaning for the kind {self.spec.kind!r}")


def require_seconds(timeout: float) -> None:
    if not 0 < timeout < float("inf"):
        raise BadInput("--timeout: give a number of seconds above 0")
