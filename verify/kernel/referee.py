"""The shape that every game's referee has, as a certificate's reader sees it."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

from verify.kernel.verdict import Verdict

Statement: TypeAlias = dict[str, Any]  # the terms of a game, as the first line of a certificate has them
Record: TypeAlias = dict[str, Any]  # one later line
AskSolver: TypeAlias = Callable[[str], str]  # runs a solver on SMT-LIB text, and says "sat", "unsat" or "unknown"


class Referee(Protocol):
    """Tests each record against a game's rules, and alone says what the records establish."""

    @property
    def statement(self) -> Statement: ...

    def read(self, record: Record) -> None:
        """Raises FalseRecord if it breaks a rule, and BadInput if it is malformed."""

    def close(self) -> Verdict:
        """The verdict on the records so far."""


RefereeClass: TypeAlias = Callable[[Statement, AskSolver | None], Referee]
