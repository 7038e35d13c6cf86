"""Narrow cells of probability. A bettor treats all the forecasts in one cell alike."""

from bisect import bisect_right
from functools import cache
from itertools import pairwise

import gmpy2

from verify.kernel.exact.numbers import GRID

SHAPE_UNIT = 1_024  # a shape's value in a cell is a whole multiple of 1/SHAPE_UNIT
_DOWN = gmpy2.context(precision=80, round=gmpy2.RoundDown)


def _edges() -> list[int]:
    """Cells are 1/64 wide in the middle, and four to an octave within 1/16 of either end. 0 and 1 have their own."""
    near_zero = {quarters * GRID >> shift for shift in range(6, 64) for quarters in range(4, 8)}
    lower_half = {0, 1, *near_zero, *(step * GRID // 64 for step in range(4, 33))}
    return sorted({*lower_half, *(GRID + 1 - edge for edge in lower_half if 2 * edge < GRID)})


# Cell c holds the probabilities from EDGES[c] up to, and not including, EDGES[c + 1], in units of 1/GRID.
EDGES = _edges()
MIDDLES = [(low + high - 1) // 2 for low, high in pairwise(EDGES)]
CELLS = len(MIDDLES)


def cell_of(p: int) -> int:
    return bisect_right(EDGES, p) - 1


@cache
def logit(cell: int) -> int:
    """That of the cell's middle, kept one unit from 0 and 1, and rounded down."""
    p = min(max(MIDDLES[cell], 1), GRID - 1)
    return int(_DOWN.floor(_DOWN.mul(_DOWN.log(_DOWN.div(p, GRID - p)), SHAPE_UNIT)))
