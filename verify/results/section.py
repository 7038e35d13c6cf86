"""What a report says of one result, beyond its JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verify.results.pictures import Picture


@dataclass(frozen=True)
class Theorem:
    """One spec of a proof certificate, with the kernel's word on it."""

    name: str
    about: Mapping[str, str]
    body: Mapping[str, Any]
    verdict: str
    obligations: list[dict[str, Any]]

    @property
    def expects_refutation(self) -> bool:
        return self.about.get("expect") == "refuted"


@dataclass
class Section:
    about: Mapping[str, str] = field(default_factory=dict)
    statement: Mapping[str, Any] = field(default_factory=dict)  # empty if there is no certificate
    pictures: Sequence[Picture] = ()
    theorems: Sequence[Theorem] = ()
    certificate: str | None = None
