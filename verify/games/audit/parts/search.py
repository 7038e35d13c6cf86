"""A witness for a large folder: its sample proposes patterns, and the tallies of all its rows choose their sizes."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, partial

import numpy

from verify.games.audit.bets import Bets, Forecaster
from verify.games.audit.parts.counting import Clustered, Selected
from verify.games.audit.parts.survey import Survey, all_rows
from verify.games.audit.parts.ways import FolderWays
from verify.games.audit.search.candidates import Candidates
from verify.games.audit.search.fits import Scored, levels, listed, log_of, shape_values, size_logs
from verify.games.audit.search.one_by_one import SHIFT, OneByOneModel
from verify.games.audit.search.witness import (
    DOUBT,
    Account,
    Search,
    Witness,
    could_show_a_gross_error,
    guessed_ways,
    weigh_doubts,
)
from verify.games.audit.ways import TableWay
from verify.kernel.errors import FalseRecord
from verify.kernel.tallies.capitals import InClusters, OneByOne
from verify.kernel.tallies.codes import GREATEST_SIZE, LEAST_SIZE, Size
from verify.kernel.tallies.counting import CellCount, CellTally
from verify.kernel.tallies.family import Pattern, Plain, Wave
from verify.kernel.tallies.records import Terms
from verify.kernel.tallies.selections import Everywhere

_TAPER, _LEAN = Plain("taper"), Plain("lean")
_SIZES = range(LEAST_SIZE, GREATEST_SIZE + 1)
_SIZES_BELOW, _SIZES_ABOVE = 6, 3
_MOST_LISTED = 40
_BROAD_SHAPES = 6
_PATTERNS_IN_CLUSTERS = 2  # from the whole tally, and as many from the sample; each costs the kernel a pass
_WORTH_A_PASS = 3  # in standard deviations


class FolderSearch:
    """About one forecaster. The survey's tallies must hold what is `wanted` before the witness is asked for."""

    def __init__(self, survey: Survey, position: int, terms: Terms) -> None:
        self._survey, self._position, self._terms = survey, position, terms
        self._scores, self._all_rows = survey.scores[position], all_rows(survey.sample.table, position)
        self._search = Search(sampled := Forecaster(survey.sample, position), terms)
        self.threshold = self._search.threshold
        ways = FolderWays(survey, sampled)
        self._assumed, self._guessed = ways.assumed(), list[TableWay]()
        in_sample = self._search.account(self._assumed[0])
        if survey.source.options.dependence == "guessed" and len(sampled.scored):
            guesses = guessed_ways(self._search, in_sample)
            self._guessed = ways.guessed([way.clustering for way in guesses if way.clustering])
        is_rounded = self._scores.half_step > ways.margins.everywhere
        self._widened = [x.widened(self._scores.half_step) for x in (*self._assumed, *self._guessed) if is_rounded]
        self._in_clusters = list(dict.fromkeys(self._patterns_in_clusters()))

    def wanted(self) -> Iterator[Selected | Clustered]:
        candidates = self._search.candidates
        yield from (Selected(self._position, target, Everywhere()) for target in candidates.bets)
        yield from (Selected(self._position, x.target, x.selection) for x in candidates.selections)
        for way in (*self._assumed, *self._guessed, *self._widened):
            if way.clustering:
                yield from (
                    Clustered.of(self._position, way.clustering.recipe, way.margins, x) for x in self._in_clusters
                )

    def witness(self) -> Witness:
        witness = Witness(self._position, list(map(self.account, self._assumed)))
        if witness.log >= self.threshold - DOUBT:
            weigh_doubts(witness, self, self._guessed, self._scores.half_step)
        elif (
            self._scores.bets > self._scores.rows
            and self.account(self._assumed[0], with_blanks=False).log >= self.threshold
        ):
            witness.undecided = {"reason": "assumptions", "blanks": True, "order": False}
        return witness

    def could_show_a_gross_error(self, witness: Witness) -> bool:
        return could_show_a_gross_error(self._search.forecaster, self._terms, witness)

    def _broad_patterns(self, target: int, tally: CellTally) -> list[Pattern]:
        """The best shapes on all the rows."""
        candidates = Candidates({target: _as_rows(target, tally, self._search.candidates.bets[target])})
        fit = OneByOneModel(candidates, self._assumed[0], self._terms.family, self.threshold).fit()
        return [x.pattern for x in fit.scored[:_BROAD_SHAPES]]

    def _patterns_in_clusters(self) -> Iterator[Pattern]:
        """They are chosen before the rows are read again. The first is listed however little it promises."""
        candidates, target = self._search.candidates, self._all_rows.target
        tally = self._survey.tallies.cells[self._all_rows]
        whole = _as_rows(target, tally, candidates.bets[target])
        broad = [
            Pattern(target, Everywhere(), shape, sign) for sign in (1, -1) for shape in (_level(whole, sign), _LEAN)
        ]
        broad += [x for x in self._broad_patterns(target, tally)[:1] if isinstance(x.shape, Wave)]
        selections = [(x, Everywhere(), sign) for x in candidates.bets if x != target for sign in (1, -1)]
        narrow = [
            Pattern(x, selection, _level(candidates.bets[x], sign), sign)
            for x, selection, sign in (*selections, *candidates.selections)
        ]
        narrow = [x if self._has(x) else Pattern(x.target, x.selection, SHIFT, x.sign) for x in narrow]
        for merits, least in (
            ({x: _merit(x, whole) for x in broad if self._has(x)}, 1),
            ({x: _merit(x, candidates.bets[x.target]) for x in narrow if self._has(x)}, 0),
        ):
            ranked = sorted(merits, key=lambda x: -merits[x])[:_PATTERNS_IN_CLUSTERS]
            yield from (x for rank, x in enumerate(ranked) if rank < least or merits[x] >= _WORTH_A_PASS)

    def _has(self, pattern: Pattern, is_clustered: bool = True) -> bool:
        return self._terms.family.has(pattern, is_clustered)

    def account(self, way: TableWay, with_blanks: bool = True) -> Account:
        scored = list(self._scored_in_clusters(way) if way.clustering else self._scored_one_by_one(way, with_blanks))
        candidates = self._search.candidates
        findings = [
            x
            for x in scored
            if x.log >= self.threshold
            and (candidates.is_finding(x.pattern) or (x.pattern.is_one_sided and x.pattern.selection == Everywhere()))
        ]
        return Account(way, [listed(scored, _MOST_LISTED, findings, None)])

    def _scored_one_by_one(self, way: TableWay, with_blanks: bool) -> Iterator[Scored]:
        candidates, cells = self._search.candidates, self._survey.tallies.cells
        patterns = [Pattern(x.target, x.selection, SHIFT, x.sign) for x in candidates.selections]
        for target in candidates.bets:
            tally = cells[Selected(self._position, target, Everywhere())]
            patterns += self._broad_patterns(target, tally if with_blanks else _without_blanks(tally))
            patterns += [Pattern(target, Everywhere(), SHIFT, sign) for sign in (1, -1)]
        for pattern in dict.fromkeys(x for x in patterns if self._has(x, is_clustered=False)):
            tally = cells[Selected(self._position, pattern.target, pattern.selection)]
            capitals = OneByOne(pattern, tally if with_blanks else _without_blanks(tally), way.margins)
            yield self._scored(pattern, capitals, _SIZES)

    def _scored_in_clusters(self, way: TableWay) -> Iterator[Scored]:
        assert way.clustering
        for pattern in self._in_clusters:
            key = Clustered.of(self._position, way.clustering.recipe, way.margins, pattern)
            capitals = InClusters(pattern, self._survey.tallies.sums[key].tally(way.lag), way.lag)
            safe = bisect_left(_SIZES, True, key=partial(_could_be_ruined, capitals))
            yield self._scored(pattern, capitals, _SIZES[:safe])

    def _scored(self, pattern: Pattern, capitals: OneByOne | InClusters, sizes: range) -> Scored:
        """The sizes near the best. A capital's log is concave in the size."""

        @cache
        def log_at(position: int) -> float:
            return float(capitals.log_capital(Size(position).value))

        # Where nothing can be gained, a size that loses little has far more weight than the least.
        best = bisect_left(sizes[:-1], True, key=lambda x: log_at(x + 1) < log_at(x) - DOUBT)
        positions = numpy.array(sizes[max(0, best - _SIZES_BELOW) : best + _SIZES_ABOVE + 1])
        prior = log_of(self._terms.family.weight(pattern, isinstance(capitals, InClusters))) + size_logs(positions)
        return Scored(pattern, positions, prior + numpy.array(list(map(log_at, positions.tolist()))))


def _could_be_ruined(capitals: InClusters, position: int) -> bool:
    try:
        capitals.log_capital(Size(position).value)
    except FalseRecord:
        return True
    return False


def _as_rows(target: int, tally: CellTally, like: Bets) -> Bets:
    """A row for each cell, at its mean probability, with partial wins rounded."""
    counts = [tally[place] for place in sorted(tally)]
    columns = ([x.said // x.trials, int(x.wins), int(x.losses), x.trials] for x in counts)
    units, wins, losses, trials = numpy.array(list(columns), numpy.int64).reshape(-1, 4).T
    return Bets(target, numpy.arange(len(counts)), units, wins, losses, trials, 1, like.columns)


def _without_blanks(tally: CellTally) -> CellTally:
    """Nearly: the blank rows of a cell are taken to have its mean probability."""
    scored = {place: int(x.wins + x.losses) for place, x in tally.items()}
    return {at: CellCount(n, tally[at].said * n // tally[at].trials, *tally[at][2:]) for at, n in scored.items() if n}


def _level(bets: Bets, sign: int) -> Plain:
    """The shape of a bet that all the forecasts err one way. Against a rare event, a shift risks far too much."""
    mean = float((bets.p * bets.count).sum() / max(bets.count.sum(), 1))
    return _TAPER if (mean if sign > 0 else 1 - mean) > 3 / 4 else SHIFT


def _merit(pattern: Pattern, bets: Bets) -> float:
    """By how many standard deviations it gains."""
    stakes = pattern.sign * shape_values(pattern.shape, pattern.sign, bets.cells) * levels(pattern.selection, bets)
    gain = (stakes * (bets.won * (1 - bets.p) - bets.lost * bets.p)).sum()
    return float(gain / math.sqrt((stakes**2 * bets.count * bets.p * (1 - bets.p)).sum() + 1e-9))
