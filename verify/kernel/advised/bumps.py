"""Accounts that test calibration: at each peak, one stakes a quarter of a triangular bump up, and one down."""

from typing import TypeAlias

from verify.kernel.advised.slots import MONEY, Slots
from verify.kernel.exact.numbers import GRID, Rational, Scaled

CELLS = 8
WIDTH = GRID // CELLS
STAKE_DIVISOR = 4 * WIDTH  # a bump's height is WIDTH at its peak, where it stakes a quarter
_GAIN_DIVISOR = STAKE_DIVISOR * GRID
_RATE_BITS = 60  # a shift is quicker than a division

Bumps: TypeAlias = list[Slots]  # peaking at 0, 1/CELLS, ..., 1. Each has the accounts [up, down]
BumpBet: TypeAlias = tuple[Slots, list[int], int]  # a peak, the money taken from it, and its height at the forecast


def new_bumps(share: Rational, slots: int) -> Bumps:
    each = int(share * MONEY / (2 * (CELLS + 1)))
    return [Slots([each, each], slots) for _ in range(CELLS + 1)]


def net_money(active: list[Bumps], cell: int) -> tuple[int, int]:
    """What stakes up less what stakes down, at the peaks on either side of a cell."""
    lower = upper = 0
    for peaks in active:
        up, down = peaks[cell].wealth
        lower += up - down
        up, down = peaks[cell + 1].wealth
        upper += up - down
    return lower, upper


def bump_stake(active: list[Bumps], probability: Scaled) -> Scaled:
    """In units of money, rounded down. The probability is below 1."""
    cell, height = divmod(probability, WIDTH)
    lower, upper = net_money(active, cell)
    return (lower * WIDTH + (upper - lower) * height) // STAKE_DIVISOR


def place_bumps(active: list[Bumps], probability: int) -> list[BumpBet]:
    cell, height = divmod(probability, WIDTH)
    bets: list[BumpBet] = []
    for peaks in active:
        lower, upper = peaks[cell], peaks[cell + 1]
        bets.append((lower, lower.take(), WIDTH - height))
        bets.append((upper, upper.take(), height))
    return bets


def settle_bumps(bets: list[BumpBet], miss: int) -> None:
    """`miss` is y - p at the outcome that they bet on. The rate of gain is rounded down, and money up."""
    miss_rate = (miss << 2 * _RATE_BITS) // _GAIN_DIVISOR
    for peak, (up, down), height in bets:
        rate = height * miss_rate >> _RATE_BITS
        peak.repay([up - (-up * rate >> _RATE_BITS), down - (down * rate >> _RATE_BITS)])
