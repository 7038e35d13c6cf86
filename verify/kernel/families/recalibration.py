"""A recalibration of a forecast, z -> a·z + b on the logit scale, learned by online Newton steps in integers.

It only chooses what an account bets on. Any probability would make a fair bet, so no claim rests on it.
"""

from functools import cache

import gmpy2

from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.exact.numbers import GRID, Scaled

_BITS = 32
_ONE = 1 << _BITS
_KNOT_BITS = _BITS - 10
_KNOT_MASK = (1 << _KNOT_BITS) - 1
_LEAST = GRID // 10**6  # a forecast of 0 or 1 still needs a logit
_MOST = GRID - _LEAST
_MAX_LOGIT = 20 * _ONE
_ROUND_DOWN = gmpy2.context(precision=64, round=gmpy2.RoundDown)
_mul, _div, _log, _exp = _ROUND_DOWN.mul, _ROUND_DOWN.div, _ROUND_DOWN.log, _ROUND_DOWN.exp
_floor = _ROUND_DOWN.floor  # math.floor would round again, to the precision of the caller's context


def logit(probability: Scaled) -> int:
    p = _LEAST if probability < _LEAST else _MOST if probability > _MOST else probability // 1
    return int(_floor(_mul(_log(_div(p, GRID - p)), _ONE)))


@cache  # logits are clipped, so there are about 20,000 of these at most
def _knot(index: int) -> int:
    odds = int(_floor(_mul(_exp(_div(-index << _KNOT_BITS, _ONE)), GRID)))
    return GRID * GRID // (GRID + odds)


def logistic(z: int) -> int:
    """Linear between knots 1/1024 apart."""
    size = abs(z)
    index = size >> _KNOT_BITS
    below = _knot(index)
    likelier = below + ((_knot(index + 1) - below) * (size & _KNOT_MASK) >> _KNOT_BITS)
    return likelier if z >= 0 else GRID - likelier


@in_snapshots
class Recalibration:
    """The slope a and the shift b, with the curvature h of the loss so far."""

    __slots__ = ("a", "b", "h_aa", "h_ab", "h_bb")

    def __init__(self, slope_prior: int, shift_prior: int) -> None:
        self.a, self.b = _ONE, 0
        self.h_aa, self.h_ab, self.h_bb = slope_prior * _ONE, 0, shift_prior * _ONE

    def apply(self, z: int) -> int:
        z = (self.a * z >> _BITS) + self.b
        return _MAX_LOGIT if z > _MAX_LOGIT else -_MAX_LOGIT if z < -_MAX_LOGIT else z

    def learn(self, z: int, said: int, happened: Scaled) -> None:
        """One step, after the logit z was recalibrated to the probability `said`."""
        q, error = said * _ONE // GRID, int((happened - said) * _ONE // GRID)
        # The squared error in the curvature keeps a confident miss from causing a huge step.
        curvature = (q * (_ONE - q) + error * error) >> (_BITS + 1)
        self.h_aa = h_aa = self.h_aa + (curvature * z * z >> 2 * _BITS) + 1
        self.h_ab = h_ab = self.h_ab + (curvature * z >> _BITS)
        self.h_bb = h_bb = self.h_bb + curvature + 1  # the ones outweigh the rounding: determinant > 0
        determinant = h_aa * h_bb - h_ab * h_ab
        self.a += error * (h_bb * z - h_ab * _ONE) // determinant
        self.b += error * (h_aa * _ONE - h_ab * z) // determinant
