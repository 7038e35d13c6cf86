"""What an action costs, and how that cost slopes. Every loss here is a convex function of action less outcome."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranges import read_range
from verify.kernel.referee import Statement

UNIT: int = 10**12  # positions and slopes are whole numbers of 1/UNIT
SQUARE = "square"
MAX_ACTIONS = 100


class Mixture(NamedTuple):
    """Two neighbours among the listed actions, one of which is drawn."""

    lower: int  # its place in the list; the other is the next
    upper_chance: Rational


class Loss:
    """The loss of each action at each outcome.

    A position says where an action lies, from 0 at the least to UNIT at the greatest. If the actions are listed, one
    between two of them stands for the mixture of those two that has it as its mean, so the loss is still convex.
    """

    def __init__(self, statement: Statement) -> None:
        with at("range"):
            self.low, self.high = read_range(statement["range"])
        self._is_square = statement["loss"] == SQUARE
        with at("loss"):
            costs = [mpq(1), mpq(1)] if self._is_square else _read_costs(statement["loss"])
        self._per_unit_under, self._per_unit_over = costs
        with at("actions"):
            self.listed = [] if statement["actions"] is None else _read_actions(statement["actions"])
        self.least, greatest = (self.listed[0], self.listed[-1]) if self.listed else (self.low, self.high)
        self._step = (greatest - self.least) / UNIT
        furthest = max(greatest - self.low, self.high - self.least)
        steepest = 2 * furthest if self._is_square else max(self._per_unit_under, self._per_unit_over)
        self._slope_step = steepest / UNIT
        self.scale: Rational = self._step * self._slope_step  # the loss that 1 of slope times 1 of position stands for

    def action(self, position: int) -> Rational:
        return self.least + position * self._step

    def position(self, action: Rational) -> int:
        """Rounded down, and moved into the range of the actions."""
        return min(max(int((action - self.least) // self._step), 0), UNIT)

    def mixture(self, action: Rational) -> Mixture:
        lower = min(bisect_right(self.listed, action), len(self.listed) - 1) - 1
        return Mixture(lower, (action - self.listed[lower]) / (self.listed[lower + 1] - self.listed[lower]))

    def _pure(self, action: Rational, y: Rational) -> Rational:
        excess = action - y
        if self._is_square:
            return excess * excess
        return excess * self._per_unit_over if excess > 0 else -excess * self._per_unit_under

    def expected(self, action: Rational, y: Rational) -> Rational:
        """The loss, averaged over the draw if there is one."""
        if not self.listed:
            return self._pure(action, y)
        lower, chance = self.mixture(action)
        return (1 - chance) * self._pure(self.listed[lower], y) + chance * self._pure(self.listed[lower + 1], y)

    def slope(self, position: int, y: Rational) -> int:
        """A subgradient in the action, from -UNIT to UNIT and rounded toward 0. It never rises with y."""
        action = self.action(position)
        if self.listed:
            lower = self.mixture(action).lower
            left, right = self.listed[lower : lower + 2]
            exact = (self._pure(right, y) - self._pure(left, y)) / (right - left)
        elif self._is_square:
            exact = 2 * (action - y)
        else:
            exact = self._per_unit_over if action > y else -self._per_unit_under if action < y else mpq(0)
        # No rival lies beyond an end, so there a slope that points outward counts as 0.
        if (position == 0 and exact > 0) or (position == UNIT and exact < 0):
            return 0
        return int(exact / self._slope_step)

    def best_constants(self, counts: Mapping[Rational, int]) -> list[Rational]:
        """One or two actions, of which one has the least total loss on these outcomes (to within a position)."""
        rows = sum(counts.values())
        if self._is_square:
            total = sum((y - self.least) // self._step * count for y, count in counts.items())
            best = self.least + mpq(total, rows) * self._step
        else:
            wanted = rows * self._per_unit_under / (self._per_unit_under + self._per_unit_over)
            for best in sorted(counts):
                if (wanted := wanted - counts[best]) <= 0:
                    break
        if not self.listed:
            return [best]
        lower = self.mixture(max(best, self.least)).lower
        return self.listed[lower : lower + 2]


def _read_costs(value: object) -> list[Rational]:
    """Of a loss that is linear on each side: the cost of each unit by which the action is too low, and too high."""
    entry = fields.table(value, ["under", "over"])
    costs = [fields.number(entry["under"]), fields.number(entry["over"])]
    if min(costs) <= 0:
        raise BadInput("an action that is too low and one that is too high must each cost more than 0")
    return costs


def _read_actions(value: object) -> list[Rational]:
    actions = list(map(fields.number, fields.sequence(value, 2, MAX_ACTIONS)))
    if any(left >= right for left, right in pairwise(actions)):
        raise BadInput("each must be above the one before it")
    return actions
