"""Rows as the kernel counts them, and what is granted to forecasts that were rounded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from verify.kernel.exact.numbers import GRID

FORECAST = -1  # in place of a column's position: the probability itself


class Labels(NamedTuple):
    """A column of categories. A row's is `names[code]`."""

    codes: Sequence[int]
    names: Sequence[str]


Column: TypeAlias = Sequence[float] | Labels  # a missing number is NaN


@dataclass(frozen=True)
class Rows:
    """Forecasts of one event that happens or not, in ascending order of probability.

    A blank outcome is neither a win nor a loss, so every bettor is charged its own worst there.
    """

    p: Sequence[int]  # in units of 1/GRID
    wins: Sequence[int]  # in units of 1/unit, as are the losses
    losses: Sequence[int]
    column: Callable[[int], Column]  # by its position in the statement
    trials: Sequence[int] | None = None  # None: one in each row
    unit: int = 1  # or GRID, where there are partial wins


class Margins(NamedTuple):
    """How far the probability that was meant may be from the one that was read, in units of 1/GRID."""

    everywhere: int
    at_ends: int  # where 0 or 1 was read

    def around(self, p: int) -> int:
        """Reading may have moved any value by one unit, but for 0 and 1."""
        return self.everywhere + 1 if 0 < p < GRID else max(self.everywhere, self.at_ends)
