"""From one model's quantiles to a witness: the bettors to list in each way, and why the audit may be undecided."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from statistics import NormalDist

import numpy
from gmpy2 import mpq

from verify.games.audit.bets import Bets, Floats, Wholes
from verify.games.audit.quantiles.bets import AuditedQuantiles, QuantileForecaster
from verify.games.audit.quantiles.findings import is_separable
from verify.games.audit.quantiles.ways import assumed_ways, guessed_ways, overlapping_ways
from verify.games.audit.search.candidates import Candidate, Candidates
from verify.games.audit.search.fits import Curve, Fit, levels, log_of, size_values
from verify.games.audit.search.in_clusters import ClusterModel, first_forecasts
from verify.games.audit.search.rules import RuleSearch
from verify.games.audit.search.splits import splits_of
from verify.games.audit.search.witness import DOUBT, Search, Witness
from verify.games.audit.ways import TableWay
from verify.kernel.exact.numbers import GRID
from verify.kernel.referee import Record
from verify.kernel.tallies.codes import GREATEST_SIZE, LEAST_SIZE, Size
from verify.kernel.tallies.family import Pattern, Plain
from verify.kernel.tallies.quantiles import INTERVAL, QUANTILE, QuantileFamily
from verify.kernel.tallies.records import Terms, read_terms
from verify.kernel.tallies.rows import FORECAST
from verify.kernel.tallies.selections import Everywhere, Rule, Selection, Threshold

_SHAPES = Plain("shift"), Plain("taper")
_WORTH_FITTING = 1  # in nats, beyond what the description costs
_MULTIPLES = numpy.geomspace(1, 100, 200)  # of the data at hand
_SIZE_LOGS: Floats = numpy.array(
    [log_of(QuantileFamily.size_weight(Size(position))) for position in range(LEAST_SIZE, GREATEST_SIZE + 1)]
)
# One cluster can multiply a bet on a tail many times over, so with few clusters these may beat any other.
_TAILS = [
    Candidate(QUANTILE, Rule((Threshold(FORECAST, mpq(2, 10), holds_above=False),)), 1),
    Candidate(QUANTILE, Rule((Threshold(FORECAST, mpq(9, 10), holds_above=True),)), -1),
    Candidate(INTERVAL, Rule((Threshold(FORECAST, mpq(9, 10), holds_above=True),)), -1),
]


class QuantileModel(ClusterModel):
    """The bettors against quantiles, in one way."""

    def _prior(self, pattern: Pattern, positions: Wholes) -> Floats:
        return log_of(self._family.weight(pattern, is_clustered=True)) + _SIZE_LOGS[positions - LEAST_SIZE]

    def curve(self, fits: Sequence[Fit]) -> Curve:
        """At the steps where a view may end."""
        steps, logs = super().curve(fits)
        ends = steps if self._way.steps is None else numpy.unique(self._way.steps)
        return Curve(ends, logs[ends])

    def multiple_needed(self) -> float:
        """How many times the data would bring the bets to the threshold, at the rate seen so far."""
        logs = []
        for pattern, (gains, risks) in self._by_pattern.items():
            positions = self._sizes(gains, risks)
            growth = numpy.log1p(numpy.outer(size_values(positions), gains)).sum(axis=1) / self._way.lag
            logs.append(numpy.outer(growth, _MULTIPLES) + self._prior(pattern, positions)[:, None])
        enough = _MULTIPLES[numpy.logaddexp.reduce(numpy.concatenate(logs)) >= self._threshold]
        return float(enough[0]) if len(enough) else math.inf


class QuantileSearch(Search):
    """Fits one model's candidates in any way."""

    def __init__(self, forecaster: QuantileForecaster, terms: Terms, candidates: Candidates | None = None) -> None:
        super().__init__(forecaster, terms, candidates or _candidates(forecaster, terms))

    def model(self, way: TableWay) -> QuantileModel:
        found = self.candidates.findings
        selected = [*sorted(found.difference(self.candidates.selections), key=str), *self.candidates.selections]
        patterns = (Pattern(x.target, x.selection, shape, x.sign) for x, shape in product(selected, _SHAPES))
        return QuantileModel(self.candidates, way, self.terms.family, self.threshold, patterns)


def targets_of(terms: Terms) -> list[int]:
    assert isinstance(terms.family, QuantileFamily)
    return terms.family.targets


def _candidates(forecaster: QuantileForecaster, terms: Terms) -> Candidates:
    found, family = Candidates({target: forecaster.bets(target) for target in targets_of(terms)}), terms.family
    for (target, bets), sign in product(found.bets.items(), [family.side] if family.side else [1, -1]):
        found.findings |= {Candidate(target, x, sign) for x in (*_plain(bets, sign), *_rules(bets, sign, terms))}
        found.selections += [Candidate(target, rule, sign) for rule in first_forecasts(bets.columns)]
    return found


def _plain(bets: Bets, sign: int) -> list[Selection]:
    """The selections that are always tried."""
    tails = [x.selection for x in _TAILS if (x.target, x.sign) == (bets.target, sign)]
    return [Everywhere(), *(x for x in tails if 0 < levels(x, bets).sum() < len(bets))]


def _rules(bets: Bets, sign: int, terms: Terms) -> Iterator[Selection]:
    """A task's rows err together, so each counts for only a part of an independent one."""
    if not (len(bets) and (splits := splits_of(bets, reads_forecast=True))):
        return
    said = numpy.unique(bets.p)
    covariances = numpy.minimum.outer(said, said) - numpy.outer(said, said)
    share = covariances.trace() / covariances.sum() if covariances.any() else 1
    errors = bets.won - bets.p if sign > 0 else bets.lost - (1 - bets.p)
    for rule in RuleSearch(splits, terms.family.columns, share * errors, share * bets.p * (1 - bets.p)).rules():
        if isinstance(rule.selection, Rule) and rule.merit >= _WORTH_FITTING and is_separable(rule.selection):
            yield rule.selection


def witnesses_for(forecaster_at: Callable[[int], QuantileForecaster], terms: Terms) -> list[Witness]:
    """One for each model."""
    witnesses = [_witness_for(forecaster_at(position), terms) for position in range(len(terms.forecasters))]
    threshold = log_of(len(witnesses) / terms.alpha)
    if all(x.log < threshold and bias_multiple(forecaster_at(x.position), terms, x) > 1 for x in witnesses):
        for witness in witnesses:
            witness.undecided = witness.undecided or {"reason": "too few"}
    return witnesses


def _witness_for(forecaster: QuantileForecaster, terms: Terms) -> Witness:
    search, audited = QuantileSearch(forecaster, terms), forecaster.audited
    witness = Witness(forecaster.position, list(map(search.account, assumed_ways(audited))))
    passes_as_named = witness.log >= search.threshold - DOUBT
    assumed = len(witness.accounts)
    witness.accounts += map(search.account, overlapping_ways(audited))
    if witness.log >= search.threshold - DOUBT:
        witness.accounts += map(search.account, guessed_ways(forecaster, targets_of(terms)))
    weakest = min(witness.accounts, key=lambda account: account.log)
    if not passes_as_named:
        witness.undecided = _other_reading(forecaster, terms)
    elif weakest in witness.accounts[assumed:] and weakest.log < search.threshold + DOUBT:
        witness.undecided = {"reason": "dependence", "way": witness.accounts.index(weakest)}
    return witness


def _other_reading(forecaster: QuantileForecaster, terms: Terms) -> Record | None:
    """Whether an assumption that the user has not made would give evidence."""
    audited = forecaster.audited
    has_blanks = len(forecaster.rows) > len(forecaster.scored)
    has_dates = audited.table.time_column is not None and not audited.is_ordered
    for without_blanks, as_if_ordered in ((True, False), (False, True), (True, True)):
        if (has_blanks or not without_blanks) and (has_dates or not as_if_ordered):
            other = AuditedQuantiles(audited.read, audited.settings, as_if_ordered=True) if as_if_ordered else audited
            read = QuantileForecaster(other, forecaster.position, without_blanks=without_blanks)
            ways = [*overlapping_ways(other), *reversed(assumed_ways(other))]  # the likeliest to fail come first
            if QuantileSearch(read, read_terms(other.statement())).passes(ways):
                return {"reason": "assumptions", "blanks": without_blanks, "order": as_if_ordered}
    return None


def seen_multiple(forecaster: QuantileForecaster, terms: Terms, witness: Witness) -> float:
    """How many times the data would give evidence, if the errors went on as they have."""
    return _multiple(forecaster, terms, witness, list(map(forecaster.bets, targets_of(terms))))


def bias_multiple(forecaster: QuantileForecaster, terms: Terms, witness: Witness) -> float:
    """The same for normal quantiles that are one standard deviation off, if chance added nothing to their errors."""
    bets, normal = forecaster.bets(QUANTILE), NormalDist()
    said, places = numpy.unique(bets.p, return_inverse=True)
    known, multiples = GRID * ~forecaster.is_blank[bets.rows], []
    for bias in (-1, 1):
        below = numpy.array([normal.cdf(normal.inv_cdf(p) + bias) if 0 < p < 1 else p for p in said.tolist()])
        wins = (known * below[places]).astype(numpy.int64)
        multiples.append(
            _multiple(forecaster, terms, witness, [replace(bets, wins=wins, losses=known - wins, unit=GRID)])
        )
    return min(multiples)


def _multiple(forecaster: QuantileForecaster, terms: Terms, witness: Witness, bets: Sequence[Bets]) -> float:
    """Rules that were searched for would not go on as they have, so they are left out."""
    plain = {Candidate(x.target, rows, sign) for x, sign in product(bets, (1, -1)) for rows in _plain(x, sign)}
    search = QuantileSearch(forecaster, terms, Candidates({x.target: x for x in bets}, [], plain))
    return max(search.model(account.way).multiple_needed() for account in witness.accounts)
