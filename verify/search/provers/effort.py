"""How hard a search may try, and the two ways in which it stops early."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from verify.kernel.errors import Undecided
from verify.kernel.proof.obligations import Point

Step: TypeAlias = dict[str, Any]
Part: TypeAlias = dict[str, Any]


class Found(Exception):
    """A point that meets the condition under search."""

    def __init__(self, point: Point) -> None:
        super().__init__()
        self.point = point


@dataclass(frozen=True)
class Effort:
    """The time that a search has, and where it reports the points that it comes across."""

    deadline: float  # on the monotonic clock
    is_thorough: bool  # whether to try the methods that take seconds
    consider: Callable[[Point], None]  # raises Found if the point meets the condition
    poll: Callable[[], None] = lambda: None  # lets a solver that runs alongside end the search

    def left(self) -> float:
        return self.deadline - time.monotonic()

    def check(self) -> None:
        self.poll()
        if self.left() < 0:
            raise Undecided("the time ran out")

    def share(self, fraction: float) -> "Effort":
        return replace(self, deadline=time.monotonic() + self.left() * fraction)
