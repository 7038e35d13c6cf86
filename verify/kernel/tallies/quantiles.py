"""The family of bettors against quantiles. They are the bettors in clusters, on rows of two kinds.

    target      the row's p     a win       a loss              a true forecast has
    QUANTILE    the level       y < q       y > q               P(win) ≤ p and P(loss) ≤ 1 - p
    INTERVAL    its width       l < y < u   y < l or y > u      the same

A tie is neither a win nor a loss, so every bettor is charged its own worst there, as it is for a blank outcome.
"""

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import FalseRecord
from verify.kernel.exact.numbers import Rational
from verify.kernel.tallies.codes import Size
from verify.kernel.tallies.family import Family, Pattern
from verify.kernel.tallies.selections import ColumnKinds

QUANTILE, INTERVAL = 0, 1
_SHARES = {
    (QUANTILE, "everywhere", "shift"): 4, (QUANTILE, "rule", "shift"): 2,
    (INTERVAL, "everywhere", "shift"): 2, (INTERVAL, "everywhere", "taper"): 2,
    (INTERVAL, "rule", "shift"): 1, (INTERVAL, "rule", "taper"): 1,
}  # fmt: skip
# A cluster has a row for each level of each of its tasks, so the stakes that it allows may be of many sizes.
_EVEN_SIZES, _EVEN_SHARE = range(-56, 8), mpq(7, 8)


class QuantileFamily(Family):
    """Every bettor is one-sided. The sign 1 bets that quantiles are too high, or that intervals are too wide."""

    def __init__(self, levels: int, columns: ColumnKinds, side: int | None) -> None:
        """`side` is the only sign that may be bet on, if there is one. Intervals are then left alone."""
        self.columns, self.side = columns, side
        self.targets = [QUANTILE] if side or levels == 1 else [QUANTILE, INTERVAL]
        shares = {kind: share for kind, share in _SHARES.items() if kind[0] in self.targets}
        self._kinds = {kind: mpq(share, sum(shares.values())) for kind, share in shares.items()}

    def has(self, pattern: Pattern, is_clustered: bool) -> bool:
        """One task's levels share an outcome, so its rows are never taken one by one."""
        is_allowed = is_clustered and pattern.is_one_sided and self.side in (None, pattern.sign)
        return is_allowed and (pattern.target, pattern.selection.KIND, pattern.shape.name) in self._kinds

    def weight(self, pattern: Pattern, is_clustered: bool) -> Rational:
        if not self.has(pattern, is_clustered):
            raise FalseRecord("the bettor is not one of the family")
        share = self._kinds[pattern.target, pattern.selection.KIND, pattern.shape.name]
        return share * pattern.selection.weight(self.columns) / (1 if self.side else 2)

    @staticmethod
    def size_weight(size: Size) -> Rational:
        even = _EVEN_SHARE / len(_EVEN_SIZES) if size.position in _EVEN_SIZES else 0
        return even + (1 - _EVEN_SHARE) * size.weight

    def read_target(self, value: object) -> int:
        return fields.whole(value, QUANTILE, self.targets[-1])
