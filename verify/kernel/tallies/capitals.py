"""Lower bounds on the natural log of a bettor's capital, from its tally. All rounding is against the evidence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import gmpy2
from gmpy2 import mpq

from verify.kernel.errors import FalseRecord
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.tallies.cells import EDGES
from verify.kernel.tallies.counting import CellCount, ClusterTally, Place
from verify.kernel.tallies.family import Pattern
from verify.kernel.tallies.rows import Margins

_UP, _DOWN = (gmpy2.context(precision=96, round=way) for way in (gmpy2.RoundUp, gmpy2.RoundDown))
_NEGLIGIBLE = -200  # a term this far below the largest, in its log, is left out of a sum


def log_below(value: Rational) -> Rational:
    return mpq(_DOWN.log(_DOWN.div(value.numerator, value.denominator)))


def log_above(value: Rational) -> Rational:
    return mpq(_UP.log(_UP.div(value.numerator, value.denominator)))


def log_of_sum(logs: Iterable[Rational]) -> Rational:
    """Of one or more terms, given by their logs."""
    top = max(logs := list(logs))
    total = gmpy2.mpfr(0)
    for gap in (log - top for log in logs):
        if gap > _NEGLIGIBLE:
            total = _DOWN.add(total, _DOWN.exp(_DOWN.div(gap.numerator, gap.denominator)))
    return top + mpq(_DOWN.log(total))


class OneByOne:
    """The capitals of one pattern's bettors, on rows that are taken one by one.

    A row multiplies the capital by r**y / (1 + (r - 1)·p), where log r is the stake. By Jensen's inequality, n trials
    with the mean probability p and k wins multiply it by at least r**k / (1 + (r - 1)·p)**n.
    """

    def __init__(self, pattern: Pattern, tally: Mapping[Place, CellCount], margins: Margins) -> None:
        self._unit, self._staked_on_wins = pattern.unit, mpq(0)
        self._cells: list[tuple[int, int, int, int]] = []  # the stake, trials, and the sums of p and of 1 - p
        for (level, cell), count in tally.items():
            stake, whole = pattern.stake(cell) * level, count.trials * GRID
            margin = count.trials * margins.around(EDGES[cell])
            if stake > 0:
                said, wins = min(count.said + margin, whole), count.wins
            else:
                said, wins = max(count.said - margin, 0), count.trials - count.losses
            self._staked_on_wins += stake * wins
            self._cells.append((stake, count.trials, said, whole - said))

    def log_capital(self, size: Rational) -> Rational:
        step, paid = size / self._unit, gmpy2.mpfr(0)
        top, bottom, odds_at = step.numerator, step.denominator, dict[int, object]()
        for stake, trials, said, unsaid in self._cells:
            if stake not in odds_at:
                odds_at[stake] = _UP.exp(_UP.div(stake * top, bottom))
            price = _UP.div(_UP.add(_UP.mul(odds_at[stake], said), unsaid), said + unsaid)
            paid = _UP.add(paid, _UP.mul(_UP.log(price), trials))
        return step * self._staked_on_wins - mpq(paid)


class InClusters:
    """The capitals of one pattern's bettors, on rows in clusters.

    A cluster with the gain x multiplies the capital by 1 + size·x. Its log is concave, so it lies above its chord
    between the least and the greatest of the gains that are counted together. With a lag H, the capital is the mean
    of H products, each over every H-th cluster.
    """

    def __init__(self, pattern: Pattern, tally: ClusterTally, lag: int) -> None:
        self._unit, self._tally, self._lag = pattern.unit * GRID, tally, lag

    def log_capital(self, size: Rational) -> Rational:
        step = size / self._unit
        if step * self._tally.worst >= 1:
            raise FalseRecord("a cluster could have ruined the bettor")
        logs: dict[int, Rational] = defaultdict(mpq)
        for phase, clusters, total, least, most in self._tally.gains:
            at_most = mpq(total - clusters * least, most - least or 1)  # the chord's weight on that end
            at_least = clusters - at_most
            chord = at_least * log_below(1 + step * least) + at_most * log_below(1 + step * most)
            logs[phase] += _shortened(chord)
        idle = self._lag - len(logs)  # the products with no bets, each of which is 1
        terms = [*logs.values(), log_below(mpq(idle))] if idle else logs.values()
        return log_of_sum(terms) - log_above(mpq(self._lag))


def _shortened(log: Rational) -> Rational:
    """Rounded down, so that a long sum keeps a short denominator."""
    return mpq(log * 2**64 // 1, 2**64)
