"""How a report opens, for a reader who knows none of its terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verify.results.pictures import Badge, Picture
from verify.results.wording import listed


class Origin(NamedTuple):
    """The data that a result is about, as far as they are known."""

    file: str | None = None
    outcome: str | None = None
    where: str | None = None

    @classmethod
    def of(cls, file: str | None, options: object) -> "Origin":
        """`options` are those with which the table was read. The kernel does not read them, so they may be anything."""
        given = options if isinstance(options, Mapping) else {}
        return cls(file, *(text if isinstance(text := given.get(key), str) else None for key in ("outcome", "where")))

    def title(self, subject: str, forecasters: Sequence[str]) -> str:
        """Such as "Audit of elo in games.csv"."""
        who = listed(forecasters) if len(forecasters) <= 2 else f"{len(forecasters):,} forecasters"
        title = f"{subject} {who}".strip()
        return f"{title} in {self.file}" if self.file else f"{title}, against {self.outcome}" if self.outcome else title

    def facts(self) -> list[str]:
        facts = [f"outcome: {self.outcome}"] if self.outcome else []
        return [*facts, f"only rows where {self.where}"] if self.where else facts


@dataclass(frozen=True)
class Brief:
    """The answer, and the tables that come before any picture."""

    title: str
    facts: Sequence[str]  # a few words each, on the data
    verdict: Badge
    answer: tuple[str, str]
    conditions: Sequence[str] = ()  # plain sentences, without which the answer could mislead
    tables: Sequence[Picture] = ()
    glossary: Sequence[tuple[str, str]] = ()
