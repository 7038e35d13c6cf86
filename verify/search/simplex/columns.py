"""Column generation: minimise the mixture's largest gain, asking the move near the LP's dual point.

A legal move gains at most 0 on average at that point, so its column always improves a positive value.
"""

import random
from collections import deque
from collections.abc import Iterator
from operator import mul

from verify.search.points import Point, nearest, power_of_ten_above
from verify.search.simplex.basis import Basis
from verify.search.simplex.oracle import COARSE_ALLOWED, Mixture, Oracle, mixture_of

_POOL = 8  # columns kept, per outcome
_CREDIT, _HIT, _MISS = 40, 10, 20  # for scattered forecasts; each search for a column adds 1
Column = list[int]


def by_columns(oracle: Oracle, start: Point) -> Mixture:
    """Row 0 says that the weights sum to 1; row w + 1, that the mean gain at w plus a surplus is the value."""
    size, pool = oracle.size, _Pool(oracle)
    first, basis, held = pool.ask(start), Basis(size + 1), {0: start}
    value_row = max(range(1, size + 1), key=lambda row: (first[row], row))
    basis.replace(0, first)
    basis.replace(value_row, basis.express([0] + [-1] * size))
    while (prices := basis.rows[value_row])[0] > COARSE_ALLOWED * basis.scale:
        oracle.step()
        point, dearest = None, max(prices[1:])
        if dearest > 0:
            surplus = prices.index(dearest, 1)
            expressed = [row[surplus] for row in basis.rows]
        else:
            column, point = pool.improving(prices, basis, held)
            expressed = basis.express(column)
            if expressed[value_row] <= 0:
                continue
        leaving = basis.leaving(expressed, keep=value_row)
        basis.replace(leaving, expressed)
        held.pop(leaving, None)
        if point:
            held[leaving] = point
    return mixture_of([basis.rows[row][0] for row in held], list(held.values()))


class _Pool:
    """The columns seen lately, and the search for a new one."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle, self.largest = oracle, 0
        self.columns = deque[tuple[Column, Point]](maxlen=_POOL * oracle.size)
        self.chance, self.credit = random.Random(0), _CREDIT

    def ask(self, point: Point) -> Column:
        self.columns.append((column := [1, *self.oracle.coarse_gains(point)], point))
        self.largest = max(self.largest, *map(abs, column))
        return column

    def improving(self, prices: list[int], basis: Basis, held: dict[int, Point]) -> tuple[Column, Point]:
        """A column with at least half the merit of the dual point's, which is the value."""
        merits = [sum(map(mul, prices, column)) for column, _ in self.columns]
        if 2 * max(merits) >= prices[0]:
            return self.columns[merits.index(max(merits))]
        total = power_of_ten_above(4 * self.oracle.size * self.largest * basis.scale // prices[0])
        for aim in self._aims([-price for price in prices[1:]], basis, held, total):
            if 2 * sum(map(mul, prices, self.ask(nearest(aim, total)))) >= prices[0]:
                break
        return self.columns[-1]

    def _aims(self, dual: list[int], basis: Basis, held: dict[int, Point], total: int) -> Iterator[list[int]]:
        """Dual points alone creep toward a value of 0, and swing from side to side on the way.

        Against an erratic move, scattered forecasts soon take the value below 0; they are tried while they pay.
        Against an orderly one, it is better to stop halfway from the mixture's mean.
        """
        self.credit += 1
        if self.credit > 0:
            self.credit += _HIT
            yield [weight * (1 + int(self.chance.random() * 100)) ** 3 for weight in dual]
            self.credit -= _HIT + _MISS
        weights = [basis.rows[row][0] * total // point.total for row, point in held.items()]
        by_outcome = zip(*(point.counts for point in held.values()), strict=True)
        yield [weight * total + sum(map(mul, weights, counts)) for weight, counts in zip(dual, by_outcome, strict=True)]
        yield dual
