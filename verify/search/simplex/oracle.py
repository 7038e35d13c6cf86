"""The move under study, as whole numbers in proportion to the slack."""

from collections.abc import Callable, Sequence
from operator import mul
from typing import TypeAlias

from gmpy2 import mpq

from verify.kernel.errors import Undecided
from verify.kernel.exact.numbers import Rational, Scaled
from verify.search.points import Point

ALLOWED = 2**20  # the slack, in the units of `Oracle.gains`
_COARSE_BITS = 16
COARSE_ALLOWED = ALLOWED >> _COARSE_BITS
MAX_STEPS = 60_000


Mixture: TypeAlias = list[tuple[Rational, Point]]


class Defended(Exception):
    """One forecast is enough. Whichever search meets such a point ends there."""

    def __init__(self, point: Point) -> None:
        super().__init__()
        self.point = point


class Oracle:
    """Gives a move's gains at any forecast, and counts a search's steps."""

    def __init__(
        self, size: int, move: Callable[[Point], Sequence[Scaled]], slack: Rational, diameter: Rational | None = None
    ) -> None:
        """The slack is positive, and in the units of the move's gains."""
        self.size, self.move, self.diameter = size, move, diameter
        self.minus_unit = mpq(slack) / -ALLOWED
        self.steps = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            relax = "a larger slack" if self.diameter is None else "a larger diameter, or none, or a larger slack"
            raise Undecided(f"no forecast was found within {MAX_STEPS:,} steps; allow {relax}")

    def gains(self, point: Point) -> list[int]:
        """Rounded up, so whatever keeps these within ALLOWED keeps the true ones within the slack."""
        self.step()
        gains = [-int(gain // self.minus_unit) for gain in self.move(point)]
        if max(gains) <= ALLOWED:
            raise Defended(point)
        return gains

    def coarse_gains(self, point: Point) -> list[int]:
        """Shorter, for pivoting. The slack is COARSE_ALLOWED."""
        return [-(-gain >> _COARSE_BITS) for gain in self.gains(point)]

    def is_narrow(self, points: Sequence[Point]) -> bool:
        return self.diameter is None or all(
            one.is_near(other, self.diameter) for i, one in enumerate(points) for other in points[:i]
        )


def is_within_slack(weights: Sequence[int], coarse_gains: Sequence[Sequence[int]]) -> bool:
    limit = COARSE_ALLOWED * sum(weights)
    return all(sum(map(mul, weights, column)) <= limit for column in zip(*coarse_gains, strict=True))


def mixture_of(weights: Sequence[int], points: Sequence[Point]) -> Mixture:
    total = sum(weights)
    return [(mpq(weight, total), point) for weight, point in zip(weights, points, strict=True) if weight]
