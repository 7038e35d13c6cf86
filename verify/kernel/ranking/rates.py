"""The bettors behind a comparison's intervals: one for each rate λ, with a prior weight that is fixed in advance.

A cluster's difference in score, X, has the expected value μ. Its forecasts alone confine it to a range of length r,
within ±c. The bettor multiplies its capital by exp(λ·(X - μ) - penalty), whose mean is at most 1:

- If λ·c is at most 3/4, the penalty is at least λX - log(1 + λX), by Fan's inequality. It follows the X that was seen.
- Otherwise the penalty is λ²r²/8, by Hoeffding's lemma.

The choice is made before the cluster's outcomes, so no scale is read off the table.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.errors import FalseRecord
from verify.kernel.exact.numbers import Rational
from verify.kernel.tallies.capitals import log_above, log_of_sum

MAX_STEP = 400
MOST_AT_RISK = mpq(3, 4)
FLOAT_ERROR = mpq(1, 2**26)  # as a share of a sum: ten times what floats can lose over the longest table
# The steps of the rates that share most of the prior, for rows one by one. Clusters call for lower rates too.
LIKELY_STEPS = {"brier": (-3, 2), "log": (-6, -1), "squared": (-2, 11), "wis": (-28, 8)}
_LOWER_IN_CLUSTERS = 8


def size_at(step: int) -> Rational:
    """Rates and bounds lie on one ladder: 1, 3/2, 2, 3, 4, 6, ... from step 0 up, and likewise down."""
    return (2 + step % 2) * mpq(2) ** (step // 2 - 1)


def share_of(rank: int) -> Rational:
    """Falling shares, whose sum over the ranks 0, 1, 2, ... telescopes to 1."""
    return mpq(4, (rank + 4) * (rank + 5))


class Band(NamedTuple):
    """Sums of squares over the clusters whose bound c is below the size at `step`, and not in a lower band."""

    step: int
    gains: Rational  # of the differences that favour the bettor
    losses: Rational  # of those that go against it
    ranges: Rational

    def reversed(self) -> "Band":
        """As the bettor on the other side sees it."""
        return self._replace(gains=self.losses, losses=self.gains)


class Prices(NamedTuple):
    """The penalty for one unit of each of a band's sums."""

    gains: Rational
    losses: Rational
    ranges: Rational


@lru_cache(maxsize=2**14)
def prices(rate_step: int, band_step: int) -> Prices:
    rate = size_at(rate_step)
    if (risk := rate * size_at(band_step)) > MOST_AT_RISK:
        return Prices(mpq(0), mpq(0), rate**2 / 8)
    # At least (-risk - log(1 - risk)) / risk², whose series is 1/2 + risk/3 + risk²/4 + risk³/5 + ...
    curvature = mpq(1, 2) + risk / 3 + risk**2 / (4 * (1 - risk))
    return Prices(rate**2 / 2, rate**2 * curvature, mpq(0))


class Bettors(NamedTuple):
    """Those against one end of one interval, in one way of clustering.

    With a lag H, every H-th time has a capital of its own. Their geometric mean is what the sums give, and by
    Hölder's and Ville's inequalities it ever reaches e/level with chance at most `level`.
    """

    score: str
    is_clustered: bool
    lag: int
    level: Rational  # the chance that this end may be wrong

    def weight(self, step: int) -> Rational:
        first, last = LIKELY_STEPS[self.score]
        first -= _LOWER_IN_CLUSTERS * self.is_clustered
        if step < first:
            return mpq(3, 20) * share_of(first - 1 - step)
        if step > last:
            return mpq(1, 10) * share_of(step - last - 1)
        return mpq(3, 4) / (last - first + 1)

    @lru_cache(maxsize=2**12)  # noqa: B019 (the cache is bounded)
    def log_threshold(self, step: int) -> Rational:
        """The log of the capital with which this bettor would reject on its own."""
        return log_above(1 / (self.level * self.weight(step))) + (self.lag > 1)

    def require_rejection(self, margin: Rational, steps: range, bands: Sequence[Band]) -> None:
        """These bettors must rule out that the total difference beat its expected value by the margin, or by more."""
        if bands and size_at(steps[-1]) * size_at(bands[0].step) > MOST_AT_RISK:
            raise FalseRecord("a rate is too high for the lowest band, which may hold clusters of any smaller bound")
        shares = []
        for step in steps:
            penalty = mpq(0)
            for band in bands:
                price = prices(step, band.step)
                penalty += price.gains * band.gains + price.losses * band.losses + price.ranges * band.ranges
            log_capital = (size_at(step) * margin - penalty * (1 + FLOAT_ERROR)) / self.lag
            shares.append(log_capital - self.log_threshold(step))
        if log_of_sum(shares) < 0:
            raise FalseRecord("its bettors do not rule out that margin")
