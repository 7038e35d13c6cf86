"""The mean forecast and mean outcome of parts of a table, and how much their rows are worth if they cluster."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from verify.games.audit.bets import Bets, Floats, Mask, Wholes
from verify.games.audit.search.fits import sums_by
from verify.games.audit.search.witness import Witness
from verify.results.bands import Estimate, Totals

_FEWEST_CLUSTERS = 3  # so few say nothing of their own variance


class Clusters(NamedTuple):
    """One way in which rows were held dependent."""

    ids: Wholes  # for each row, in order of play
    lag: int


def clusters_in(witness: Witness) -> list[Clusters]:
    ways = (account.way for account in witness.accounts)
    return list({id(way.clustering): Clusters(way.clustering.ids, way.lag) for way in ways if way.clustering}.values())


class ScoredBets(NamedTuple):
    """Bets that have an outcome, in ascending order of their forecasts. Arrays hold each one's sum over its trials."""

    rows: Wholes
    trials: Floats
    said: Floats
    happened: Floats
    is_mean: bool

    @classmethod
    def of(cls, bets: Bets) -> "ScoredBets":
        every = cls(bets.rows, bets.count, bets.p * bets.count, bets.won, bets.is_mean)
        return every if bets.is_scored.all() else every.where(bets.is_scored)

    def where(self, kept: Mask) -> "ScoredBets":
        return ScoredBets(self.rows[kept], self.trials[kept], self.said[kept], self.happened[kept], self.is_mean)

    def totals(self, keys: Wholes) -> dict[int, Totals]:
        """For each key that occurs, in ascending order."""
        trials, said, happened = (sums_by(keys, values).tolist() for values in (self.trials, self.said, self.happened))
        squares = sums_by(keys, (self.happened - self.said) ** 2).tolist() if self.is_mean else [None] * len(trials)
        return {key: Totals(n, said[key], happened[key], n, squares[key]) for key, n in enumerate(trials) if n}

    def estimates(self, keys: Wholes, ways: Sequence[Clusters]) -> dict[int, Estimate]:
        """Each is worth the least that any way leaves it."""
        found = {key: Estimate.of_independent(totals) for key, totals in self.totals(keys).items()}
        for way in ways if found else ():
            worths = self._worths(keys, way)
            found = {key: x._replace(worth=min(x.worth, worths[key])) for key, x in found.items()}
        return found

    def _worths(self, keys: Wholes, way: Clusters) -> list[float]:
        """By the variance between clusters. Overlap multiplies it by the lag at most. Few leave it vague."""
        width, errors = int(way.ids.max()) + 1, self.happened - self.said
        pairs = keys.astype(numpy.int64) * width + way.ids[self.rows]
        if pairs.max() < 4 * len(pairs):
            key_of = numpy.arange(pairs.max() + 1) // width
        else:
            occurring, pairs = numpy.unique(pairs, return_inverse=True)
            key_of = occurring // width
        sizes, trials = sums_by(pairs, self.trials), numpy.maximum(sums_by(keys, self.trials), 1e-300)
        centred = sums_by(pairs, errors) - sizes * (sums_by(keys, errors) / trials)[key_of]
        count, rate = sums_by(key_of, numpy.sign(sizes)) / way.lag, sums_by(keys, self.happened) / trials
        with numpy.errstate(all="ignore"):
            variance = sums_by(key_of, centred**2) * way.lag * count / (count - _FEWEST_CLUSTERS) / trials**2
            worths = numpy.where((variance > 0) & (rate > 0) & (rate < 1), rate * (1 - rate) / variance, numpy.inf)
        return list(numpy.where(count > _FEWEST_CLUSTERS, worths, count).clip(min=1).tolist())
