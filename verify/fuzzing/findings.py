"""A failure, as a small spec and table that the ordinary commands replay."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

ANY_SLACK = "1e300"  # an epsilon with which every forecast is played


@dataclass
class Finding:
    cause: str
    spec: dict[str, Any]
    rows: list[dict[str, str]] = field(default_factory=list)
    command: Sequence[str] = ("certify",)  # the verb, then any options to follow the spec


class Failure(Exception):
    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.cause)
        self.finding = finding


class Case:
    """What has been played so far, ready to become a finding at any point."""

    def __init__(self, spec: Mapping[str, Any], command: Sequence[str] = ("certify",)) -> None:
        self.spec, self.command = dict(spec), command
        self.rows: list[dict[str, str]] = []

    def require(self, holds: object, cause: str) -> None:
        if not holds:
            # The rows are a play, in its true order, so a replay must guess nothing about them.
            is_forecasting = self.rows and self.spec.get("kind") in ("continuous", "randomized", "decision")
            command = (*self.command, "--dependence", "named") if is_forecasting else self.command
            raise Failure(Finding(cause, self.spec, self.rows, command))

    @contextmanager
    def blaming(self, who: str) -> Iterator[None]:
        """Any exception inside is a finding."""
        try:
            yield
        except Failure:
            raise
        except (Exception, SystemExit) as error:
            self.require(False, f"{who} raised {type(error).__name__}: {error}")

    def add_row(
        self, outcome: int | None, p: Sequence[object] = (), inputs: Mapping[str, object] | None = None
    ) -> None:
        """A round of a forecasting game. The spec's [data] is kept in step with the columns."""
        names = self.spec.get("outcomes") or ["0", "1"]
        forecast = {f"forecast {w}": str(x) for w, x in enumerate(p) if w or len(p) > 2}
        row = {name: str(x) for name, x in (inputs or {}).items()} | forecast
        self.rows.append(row | {"what happened": "" if outcome is None else names[outcome]})
        self.spec["data"] = {"outcome": "what happened", "time": "none"} | (
            {"forecast": ",".join(forecast)} if p else {}
        )
