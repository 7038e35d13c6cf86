"""The conditions that a rule may put on one column, and how much of the errors each of them holds."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy
from gmpy2 import mpq
from numpy.typing import NDArray

from verify.games.audit.bets import Bets, Floats, Mask
from verify.games.audit.search.fits import log_of
from verify.kernel.exact.numbers import Rational
from verify.kernel.tallies.rows import FORECAST
from verify.kernel.tallies.selections import MAX_HASH_BITS, Category, Condition, Threshold, label_hash, nearest_float

Bins: TypeAlias = NDArray[numpy.integer]
_TAILS = 2.0 ** -numpy.arange(7.5, 14, 0.5)
_QUANTILES = numpy.concatenate([[0], _TAILS[::-1], numpy.arange(1, 128) / 128, 1 - _TAILS, [1]])
_LARGEST, _SMALLEST, _MOST_DIGITS = 1e290, 1e-290, 13


class Splits(ABC):
    """A column's rows in bins, such that each condition holds on whole bins. Conditions come in opposite pairs."""

    def __init__(self, conditions: Sequence[Condition], bins: Bins, bin_count: int) -> None:
        """The second half of `conditions` are the opposites of the first."""
        self.conditions, self.bins, self.bin_count = conditions, bins, bin_count
        self.priors: Floats = numpy.array([log_of(condition.weight) for condition in conditions])

    @abstractmethod
    def held(self, by_bin: Floats) -> Floats:
        """From a sum in each bin, the sum where each condition holds."""

    @abstractmethod
    def holds(self, number: int) -> Mask:
        """The rows where the condition with this number holds."""


class NumberSplits(Splits):
    """Short decimals between the quantiles. The last bin is for missing numbers."""

    def __init__(self, column: int, numbers: Floats) -> None:
        ascending = numbers if column == FORECAST else numpy.sort(numbers[~numpy.isnan(numbers)])
        marks = ascending[(_QUANTILES * (len(ascending) - 1)).astype(int)] if len(ascending) else ascending
        between = (shortest_decimal(low, high) for low, high in pairwise(sorted(set(marks.tolist()))))
        values = [x for x in between if x is not None and not (column == FORECAST and x.denominator > 10**17)]
        edges = numpy.array(list(map(nearest_float, values)))
        bins = numpy.where(numpy.isnan(numbers), len(values) + 1, edges.searchsorted(numbers, side="right"))
        conditions = [Threshold(column, value, holds_above) for holds_above in (False, True) for value in values]
        super().__init__(conditions, bins, len(values) + 2)

    def held(self, by_bin: Floats) -> Floats:
        below = numpy.cumsum(by_bin[:-1])
        return numpy.concatenate([below[:-1], below[-1] - below[:-1]])

    def holds(self, number: int) -> Mask:
        is_above, edge = divmod(number, self.bin_count - 2)
        return (self.bins > edge) & (self.bins < self.bin_count - 1) if is_above else self.bins <= edge


class LabelSplits(Splits):
    """Each label, and all but that label."""

    def __init__(self, column: int, codes: Bins, labels: Sequence[str]) -> None:
        bits = _telling_bits(labels)
        conditions = [Category(column, label, bits[label], is_equal) for is_equal in (True, False) for label in labels]
        super().__init__(conditions, codes, len(labels))

    def held(self, by_bin: Floats) -> Floats:
        return numpy.concatenate([by_bin, by_bin.sum() - by_bin])

    def holds(self, number: int) -> Mask:
        is_other, code = divmod(number, self.bin_count)
        return numpy.not_equal(self.bins, code) if is_other else numpy.equal(self.bins, code)


def splits_of(bets: Bets, reads_forecast: bool) -> list[Splits]:
    found: list[Splits] = [NumberSplits(FORECAST, bets.p)] if reads_forecast else []
    for position, column in enumerate(bets.columns):
        if column.kind == "label":
            found.append(LabelSplits(position, *bets.labelled(position)))
        elif column.kind != "place":
            found.append(NumberSplits(position, bets.numbers(position)))
    return [splits for splits in found if splits.conditions]


def shortest_decimal(low: float, high: float) -> Rational | None:
    """One that is above `low` and at most `high`. None if it would need too many digits."""
    if low < 0 <= high:
        return mpq(0)
    if not _SMALLEST < max(-low, high) < _LARGEST:
        return None
    magnitude = math.floor(math.log10(max(-low, high)))
    for exponent in range(magnitude, magnitude - _MOST_DIGITS, -1):
        digits = math.floor(high / 10.0**exponent + 1e-9)
        if low < float(f"{digits}e{exponent}") <= high:
            return digits * mpq(10) ** exponent
    return None


def _telling_bits(labels: Sequence[str]) -> dict[str, int]:
    """For each label, the fewest bits of its hash that no other shares."""
    bits = dict.fromkeys(labels, 1)
    for (first, one), (second, other) in pairwise(sorted((label_hash(x, MAX_HASH_BITS), x) for x in labels)):
        needed = min(MAX_HASH_BITS, MAX_HASH_BITS - (first ^ second).bit_length() + 1)
        bits[one], bits[other] = max(bits[one], needed), max(bits[other], needed)
    return bits
