"""Optimal strategies of a zero-sum game."""

from collections.abc import Sequence

from verify.kernel.exact.numbers import Rational
from verify.search import lp

_SMALL = 150  # entries


def optimal_strategies(loss: Sequence[Sequence[Rational]]) -> tuple[list[Rational], list[Rational]]:
    """The row player's, who minimises, and the column player's.

    With all losses positive, the row strategy is in proportion to the x of largest sum with xᵀ·loss <= 1.
    """
    low, high = min(map(min, loss)), max(map(max, loss))
    shift = (high - low or 1) - low
    rows = [{i: value + shift for i, value in enumerate(column)} for column in zip(*loss, strict=True)]
    solution = lp.solve(lp.Program([1] * len(loss), rows, [high + shift] * len(rows)), small=_SMALL)
    row_total, column_total = sum(solution.x), sum(solution.duals)
    return [x / row_total for x in solution.x], [y / column_total for y in solution.duals]
