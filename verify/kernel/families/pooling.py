"""The accounts that pool given forecasts with the best constant, for two outcomes.

An account for g would like to multiply its money by e(y) = exp(2·((p - y)² - (g - y)²)), which by Hoeffding's
lemma has mean at most 1. So the fair bet with the stake e(1) - e(0) returns at least that at both outcomes.
"""

from typing import TypeAlias

import gmpy2

from verify.kernel.betting.protocol import not_a_distribution
from verify.kernel.exact.numbers import GRID, Scaled

_ROUND_DOWN = gmpy2.context(precision=80, round=gmpy2.RoundDown)
_SCALE = GRID * 2**10

Factors: TypeAlias = tuple[int, int]  # one for each outcome


def _exp_of_loss(miss: Scaled, sign: int) -> int:
    exponent = _ROUND_DOWN.div(2 * sign * (miss // 1) ** 2, GRID * GRID)
    return int(_ROUND_DOWN.floor(_ROUND_DOWN.mul(_ROUND_DOWN.exp(exponent), _SCALE)))


def factors(probability: Scaled, sign: int) -> Factors:
    """exp(±2·loss) at the outcomes 0 and 1, as whole multiples of 1/_SCALE."""
    if not 0 <= probability <= GRID:  # before its exponential can fill the memory
        raise not_a_distribution()
    return _exp_of_loss(probability, sign), _exp_of_loss(GRID - probability, sign)


def pooling_stake(ours: Factors, theirs: Factors) -> int:
    """In units of 1/GRID."""
    return (ours[1] * theirs[1] - ours[0] * theirs[0]) * GRID // (_SCALE * _SCALE)
