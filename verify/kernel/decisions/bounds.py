"""Bounds on regret, from the sums of a play. docs/decisions.md derives them.

The loss is convex, so our regret to a rival is at most the sum of slope * (our position - the rival's). The middle
position splits that sum in two. The referee's test bounds our part, and Sceptic's accounts bound the rival's.
"""

from collections import Counter

from gmpy2 import mpq

from verify.kernel.decisions.inputs import SIDE
from verify.kernel.decisions.losses import UNIT
from verify.kernel.decisions.sceptic import MIDDLE, Account, Ladder, Move
from verify.kernel.exact.numbers import Rational

_ROUNDING = UNIT + 1  # the most that rounding the slope, and then the losses, can hide in one round


class RegretBounds:
    """The sums that the bounds need beyond Sceptic's own, in units of slope times position."""

    def __init__(self) -> None:
        self._ours = 0  # bounds our part, but for Sceptic's gains
        self._slopes = 0
        self._sizes = Counter[int]()  # of the slopes, by the finest level that was open

    def add(self, move: Move, slope: int) -> None:
        self._ours += slope * (move.target - MIDDLE) + _ROUNDING
        self._slopes += slope
        self._sizes[move.finest] += abs(slope)

    def to_constants(self) -> Rational:
        return mpq(self._ours + MIDDLE * abs(self._slopes))

    def to_rule(self, account: Account) -> Rational:
        """The rule's feature was rounded, by less than 1/SIDE."""
        return self._ours + mpq((self._sizes.total() - account.total) * UNIT, SIDE)

    def to_lipschitz_rules(self, ladder: Ladder, constant: Rational) -> Rational:
        """Such a rule is its interpolation on the coarsest grid, a correction on each finer one, and a remainder.

        The corrections may stop at any level, so the least of those bounds holds.
        """
        interpolated, bounds, dimension = mpq(0), [], len(ladder.numeric)
        # A vertex of weight w is within 1 - w cells of the point's place, which is within 1/SIDE of the point.
        distances = [mpq(dimension, (dimension + 1) << depth) + mpq(1, SIDE) for depth in range(len(ladder.levels))]
        errors = [min(constant * distance, 1) if dimension else 0 for distance in distances]
        for depth, level in enumerate(ladder.levels):
            largest_coefficient = min(constant / 2**depth, 1) if depth else mpq(1, 2)
            interpolated += largest_coefficient * mpq(sum(abs(x.total) for x in level.accounts.values()), SIDE)
            remainder = sum(size * errors[min(finest, depth)] for finest, size in self._sizes.items())
            bounds.append(interpolated + remainder)
        return self._ours + UNIT * min(bounds)
