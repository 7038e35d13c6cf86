"""The best bettors where rows come in clusters. A bettor's size is limited by the cluster in which it risks most."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, cast

import numpy
from gmpy2 import mpq

from verify.games.audit.bets import Floats, KnownColumn, Wholes
from verify.games.audit.search.candidates import Candidates
from verify.games.audit.search.fits import (
    Curve,
    Fit,
    Scored,
    levels,
    listed,
    log_of,
    shape_values,
    size_logs,
    size_values,
    sums_by,
)
from verify.games.audit.ways import TableWay
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.codes import GREATEST_SIZE, LEAST_SIZE
from verify.kernel.tallies.family import Family, Pattern, Plain, Wave
from verify.kernel.tallies.selections import Everywhere, Rule, Threshold

_SHIFT, _TAPER, _LEAN = map(Plain, ("shift", "taper", "lean"))
_ALL_SIZES = numpy.arange(LEAST_SIZE, GREATEST_SIZE + 1)
_SIZES_BELOW, _SIZES_ABOVE = 8, 3
_FIRST_FORECASTS = (1, 2, 5, 10)
_MOST_PATTERNS, _ROWS_TALLIED = 4, 400_000  # each pattern costs the kernel a pass over the rows
_MOST_LISTED = 30
_SAFE = 1 - 1e-9  # of the capital, for one cluster to risk


class _Gains(NamedTuple):
    """One pattern's gain and risk in each cluster, at size 1."""

    gains: Floats
    risks: Floats


def patterns_to_try(candidates: Candidates, family: Family, hint: Fit | None) -> Iterator[Pattern]:
    """A few plain shapes on all the rows, and on the selections. `hint` is the fit of the rows taken one by one."""
    for target, bets in candidates.bets.items():
        errors = bets.won * (1 - bets.p) - bets.lost * bets.p
        sign = family.side or (1 if errors.sum() >= 0 else -1)
        yield from (Pattern(target, Everywhere(), shape, sign) for shape in (_SHIFT, _TAPER))
        yield Pattern(target, Everywhere(), _LEAN, 1 if errors @ (bets.p - 0.5) >= 0 else -1)
        yield from (Pattern(target, rule, _SHIFT, sign) for rule in first_forecasts(bets.columns))
    for target, selection, sign in candidates.selections:
        yield from (Pattern(target, selection, shape, sign) for shape in (_SHIFT, _TAPER))
    if hint and isinstance(hint.scored[0].pattern.shape, Wave):
        yield hint.scored[0].pattern


def first_forecasts(columns: Sequence[KnownColumn]) -> Iterator[Rule]:
    """Rules that keep to each event's first few forecasts."""
    places = [i for i, column in enumerate(columns) if column.kind == "place"]
    for column, count in product(places, _FIRST_FORECASTS):
        yield Rule((Threshold(column, mpq(count), holds_above=False),))


class ClusterModel:
    """The bettors of some patterns, in one way that has clusters."""

    def __init__(
        self, candidates: Candidates, way: TableWay, family: Family, threshold: float, patterns: Iterable[Pattern]
    ) -> None:
        self._candidates, self._way, self._family, self._threshold = candidates, way, family, threshold
        if way.clustering is None:
            self._ids = numpy.arange(max(int(bets.rows.max(initial=0)) for bets in candidates.bets.values()) + 1)
        else:
            self._ids = way.clustering.ids
        # Rows that are taken one by one may share a step.
        self._steps = numpy.arange(int(self._ids.max(initial=0)) + 1)
        if way.clustering is None and way.steps is not None:
            self._steps = way.steps[: len(self._ids)]
        self._by_pattern = {x: self._gains(x) for x in dict.fromkeys(patterns) if family.has(x, is_clustered=True)}

    def _gains(self, pattern: Pattern) -> _Gains:
        bets, margins = self._candidates.bets[pattern.target], self._way.margins
        stakes = pattern.sign * shape_values(pattern.shape, pattern.sign, bets.cells)
        if not isinstance(pattern.selection, Everywhere):
            stakes *= levels(pattern.selection, bets) / pattern.selection.UNIT
        is_up, sizes, at_ends = stakes > 0, numpy.abs(stakes), (bets.units == 0) | (bets.units == GRID)
        prices = numpy.where(is_up, bets.units, GRID - bets.units) + margins.around(1)
        prices[at_ends] += margins.around(0) - margins.around(1)
        risks = sizes * bets.count * numpy.minimum(prices / GRID, 1)
        ids, count = self._ids[bets.rows], int(self._ids.max(initial=0)) + 1
        risk = sums_by(ids, risks, count)
        return _Gains(sums_by(ids, sizes * numpy.where(is_up, bets.won, bets.lost), count) - risk, risk)

    def _sizes(self, gains: Floats, risks: Floats) -> Wholes:
        """Those that no cluster could ruin, near the one that would have made most."""
        safe = _ALL_SIZES[size_values(_ALL_SIZES) * risks.max(initial=0) < _SAFE]
        sizes, spread = size_values(safe), float(gains @ gains)

        def is_too_large(i: int) -> bool:
            return bool(numpy.sum(gains / (1 + sizes[i] * gains)) < 0)

        # Where no size gains, one that loses little but has a fair prior is best.
        harmless = int(sizes.searchsorted(1 / 4 / math.sqrt(spread) if spread else 1 / 4))
        nearest = min(bisect_left(range(len(safe)), True, min(harmless, len(safe)), key=is_too_large), len(safe) - 1)
        return cast(Wholes, safe[max(0, nearest - _SIZES_BELOW) : nearest + _SIZES_ABOVE + 1])

    def _prior(self, pattern: Pattern, positions: Wholes) -> Floats:
        return log_of(self._family.weight(pattern, is_clustered=True)) + size_logs(positions)

    def _scored(self, pattern: Pattern, until: int | None) -> Scored:
        count = None if until is None else int(self._steps.searchsorted(until, side="right"))
        gains, risks = (x[:count] for x in self._by_pattern[pattern])
        positions, lag = self._sizes(gains, risks), self._way.lag
        by_phase = numpy.pad(gains, (0, -len(gains) % lag)).reshape(-1, lag)
        products = [numpy.log1p(size * by_phase).sum(axis=0) for size in size_values(positions)]
        logs = numpy.logaddexp.reduce(numpy.array(products).reshape(-1, lag), axis=1) - math.log(lag)
        return Scored(pattern, positions, logs + self._prior(pattern, positions))

    def fit(self, until: int | None = None) -> Fit:
        scored = sorted((self._scored(pattern, until) for pattern in self._by_pattern), key=lambda x: -x.log)
        findings: dict[object, Scored] = {}
        for x in scored:
            if self._candidates.is_finding(x.pattern) and x.log >= self._threshold:
                findings.setdefault((x.pattern.target, x.pattern.selection, x.pattern.sign), x)
        how_many = min(_MOST_PATTERNS, 1 + _ROWS_TALLIED // max(len(self._ids), 1))
        return listed(scored[:how_many], _MOST_LISTED, list(findings.values()), until)

    def curve(self, fits: Sequence[Fit]) -> Curve:
        total = numpy.full(int(self._ids.max(initial=0)) + 1, -numpy.inf)
        listed_patterns = {x.pattern for fit in fits for x in fit.scored}
        for pattern, (gains, risks) in self._by_pattern.items():
            if isinstance(pattern.selection, Everywhere) or pattern in listed_patterns:
                positions, worst_so_far = self._followed_sizes(gains, risks), numpy.maximum.accumulate(risks)
                for size, prior in zip(size_values(positions), self._prior(pattern, positions), strict=True):
                    safe = int(worst_so_far.searchsorted(_SAFE / size))  # it is followed until a cluster could ruin it
                    logs = numpy.cumsum(numpy.log1p(size * gains[:safe])) + prior + math.log(2)
                    total[:safe] = numpy.logaddexp(total[:safe], logs)
        ends_step = numpy.append(numpy.diff(self._steps) > 0, True)
        return Curve(self._steps[ends_step], total[ends_step])

    def _followed_sizes(self, gains: Floats, risks: Floats) -> Wholes:
        """Every other one, so each stands for two. Larger sizes than the best at the end may have done well early."""
        best = self._sizes(gains, risks)
        return numpy.arange(best[0], max(best[-1], 0) + 1, 2)
