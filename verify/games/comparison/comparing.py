"""Makes a comparison's records, and works out what would decide a pair that they leave open."""

from collections.abc import Iterator

from verify.games.comparison.boards import Gap
from verify.games.comparison.clustering import clusterings_of, pairs_by_way
from verify.games.comparison.contest import Contest
from verify.games.comparison.margins import least_margin
from verify.games.comparison.records import board_sums, pair_record, scored_boards, statement_of
from verify.games.comparison.sums import pair_sums, total_losses
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranking.referee import RankingReferee
from verify.kernel.referee import Record

_GROWTH, _MOST_GROWTH = 1.05, 1_000


class Comparing:
    """One comparison of a contest, as it is made."""

    def __init__(self, contest: Contest, alpha: Rational, lag: int) -> None:
        self.contest, self._clusterings = contest, clusterings_of(contest, lag)
        self.referee = RankingReferee(statement_of(contest, alpha, lag, self._clusterings))

    def records(self) -> Iterator[Record]:
        terms = self.referee.terms
        for board in scored_boards(self.contest):
            needs = pairs_by_way(self.contest, board.entries, self._clusterings, terms.pairs, terms.lag)
            sums = board_sums(self.contest, board, self._clusterings, needs)
            bettors = [terms.bettors(way, board.group is not None) for way in range(len(terms.ways))]
            yield sums.totals
            yield from (pair_record(sums, pair, bettors) for pair in terms.pairs)

    def growth_needed(self, gap: Gap) -> float | None:
        """How many times as many rows, all like those with an outcome, would decide it. None: over a thousand."""
        contest, growth = self.contest, 1.0
        pair = contest.names.index(gap.a), contest.names.index(gap.b)
        entries = next(contest.boards()).entries
        entries = entries[~contest.is_blank[entries]]
        losses = total_losses(contest, entries)
        seen = losses[pair[0]] - losses[pair[1]]
        for way in gap.winners:
            ids = self._clusterings[way - 1].ids if way else None
            bands = pair_sums(contest, entries, ids, [pair])[pair].bands()
            bettors = self.referee.terms.bettors(way, is_in_group=False)
            while growth <= _MOST_GROWTH:
                grown = bands._replace(squares=bands.squares * growth)
                if least_margin(grown, bettors, is_above=seen < 0).size < abs(seen) * growth:
                    break
                growth *= _GROWTH
        return growth if growth <= _MOST_GROWTH else None
