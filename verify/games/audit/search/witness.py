"""From one forecaster to a witness: the ways, the bettors to list in each, and why the audit may be undecided."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy

from verify.games.audit.bets import AuditedTable, Bets, Forecaster
from verify.games.audit.search.candidates import Candidate, Candidates, candidates_for
from verify.games.audit.search.fits import Curve, Fit, Model, levels, log_of, shape_values, size_values
from verify.games.audit.search.in_clusters import ClusterModel, patterns_to_try
from verify.games.audit.search.one_by_one import OneByOneModel
from verify.games.audit.spelling import spelled_tallies
from verify.games.audit.ways import TableWay, assumed_ways, half_step
from verify.kernel.referee import Record
from verify.kernel.tallies.records import Terms, read_terms
from verify.tables.dependence import guessed_clusterings

DOUBT = 0.05  # in nats: how far these floats may be from the kernel's bound
_CROSSING_MARGINS = (0, 0.15, 0.5, 1.5)
_PEAKS_TRIED, _NEARLY = 8, 0.4
_ENOUGH_TRIALS = 200  # taken one by one, the worst outcomes of so many are always evidence


@dataclass
class Account:
    """One way, with the fits that its records list: of all the rows first."""

    way: TableWay
    fits: list[Fit]
    curve: Curve | None = None  # where its steps follow in time

    @property
    def log(self) -> float:
        return max(fit.log for fit in self.fits)

    def findings(self, threshold: float) -> set[Candidate]:
        """Those that pass, in some fit, with the bettors that are listed."""
        passed = set()
        for fit in self.fits:
            logs: dict[Candidate, float] = defaultdict(lambda: -math.inf)
            for x in (x for x in fit.scored if x.pattern.is_one_sided):
                key = Candidate(x.pattern.target, x.pattern.selection, x.pattern.sign)
                logs[key] = float(numpy.logaddexp(logs[key], x.log))
            passed |= {key for key, log in logs.items() if log >= threshold}
        return passed


@dataclass
class Witness:
    """What the search proposes about one forecaster."""

    position: int
    accounts: list[Account] = field(default_factory=list)
    undecided: Record | None = None  # why a lack of evidence says nothing

    @property
    def log(self) -> float:
        return min(account.log for account in self.accounts)

    def records(self) -> Iterator[Record]:
        """With the counts left out."""
        ways = [account.way.spelled() for account in self.accounts]
        yield {"forecaster": self.position, "ways": ways, "undecided": self.undecided}
        for number, account in enumerate(self.accounts):
            for fit in account.fits:
                tallies = spelled_tallies(fit.listings(), account.way.has_gains)
                yield {"way": number, "until": fit.until, "tallies": tallies}


class Search:
    """Fits one forecaster's candidates in any way."""

    def __init__(self, forecaster: Forecaster, terms: Terms, candidates: Candidates | None = None) -> None:
        self.forecaster, self.terms = forecaster, terms
        self.threshold = log_of(len(terms.forecasters) / terms.alpha)
        self.candidates = candidates or candidates_for(forecaster, terms.family)
        self._hint: Fit | None = None

    def model(self, way: TableWay) -> Model:
        family = self.terms.family
        if not way.is_linear and (way.clustering is None or self._hint is None):
            return OneByOneModel(self.candidates, way, family, self.threshold)
        patterns = patterns_to_try(self.candidates, family, self._hint)
        return ClusterModel(self.candidates, way, family, self.threshold, patterns)

    def account(self, way: TableWay) -> Account:
        """The way that takes the rows one by one must come first."""
        model = self.model(way)
        account = Account(way, [model.fit()])
        self._hint = self._hint or account.fits[0]
        if self.terms.is_ordered and way.steps is not None and len(self.forecaster.rows):
            self._add_earlier_fits(account, model)
        return account

    def _add_earlier_fits(self, account: Account, model: Model) -> None:
        """At the capital's peak, and where it first passed the threshold."""
        account.curve = steps, logs = model.curve(account.fits)
        top, peak = int(logs.argmax()), account.fits[0]
        # The curve is rough, so where its top is just short of the threshold, the next highest steps are fitted too.
        for step in numpy.argsort(-logs, kind="stable")[:_PEAKS_TRIED].tolist():
            if step < len(logs) - 1 and logs[step] > max(logs[-1] - _NEARLY, -1):
                peak = max(peak, model.fit(int(steps[step])), key=lambda fit: fit.log)
            if not self.threshold - _NEARLY < peak.log < self.threshold + DOUBT:
                break
        if peak.until is not None and peak.log > 0:
            account.fits.append(peak)
        if account.log < self.threshold:
            return
        for margin in _CROSSING_MARGINS:
            first = int((logs >= self.threshold + margin).argmax())
            if logs[first] < self.threshold + margin or first >= top:
                return
            if (crossing := model.fit(int(steps[first]))).log >= self.threshold + DOUBT:
                account.fits.append(crossing)
                return

    def passes(self, ways: Sequence[TableWay]) -> bool:
        return all(self.account(way).log >= self.threshold for way in ways)


def witnesses_for(forecaster_at: Callable[[int], Forecaster], terms: Terms) -> list[Witness]:
    """One for each forecaster."""
    witnesses = [_witness_for(forecaster_at(position), terms) for position in range(len(terms.forecasters))]
    if not any(x.undecided or could_show_a_gross_error(forecaster_at(x.position), terms, x) for x in witnesses):
        for witness in witnesses:
            witness.undecided = {"reason": "too few"}
    return witnesses


def _witness_for(forecaster: Forecaster, terms: Terms) -> Witness:
    search = Search(forecaster, terms)
    witness = Witness(forecaster.position, list(map(search.account, assumed_ways(forecaster))))
    if witness.log >= search.threshold - DOUBT:
        _add_doubts(witness, search)
    else:
        witness.undecided = _other_reading(forecaster, terms)
    return witness


def _add_doubts(witness: Witness, search: Search) -> None:
    """Evidence must survive the dependence that the table shows, and the rounding of its forecasts."""
    forecaster, one_by_one = search.forecaster, witness.accounts[0]
    guessed = guessed_ways(search, one_by_one) if forecaster.audited.table.options.dependence == "guessed" else []
    weigh_doubts(witness, search, guessed, half_step(forecaster))


class Accountant(Protocol):
    """Whatever fits bettors in any way."""

    threshold: float

    def account(self, way: TableWay) -> Account: ...


def weigh_doubts(witness: Witness, search: Accountant, guessed: Sequence[TableWay], margin: int) -> None:
    """Adds the guessed ways, and those that are widened by the margin of rounding where that matters."""
    assumed = list(witness.accounts)
    witness.accounts += map(search.account, guessed)
    weakest = min(witness.accounts, key=lambda account: account.log)
    if weakest not in assumed and weakest.log < search.threshold + DOUBT:
        witness.undecided = {"reason": "dependence", "clusters": weakest.way.spelled()["clusters"]}
    elif margin > assumed[0].way.margins.everywhere:
        found = set.intersection(*(account.findings(search.threshold) for account in witness.accounts))
        widened = [search.account(account.way.widened(margin)) for account in witness.accounts]
        weakest = min(widened, key=lambda account: account.log)
        if weakest.log < search.threshold + DOUBT:
            witness.accounts.append(weakest)
            witness.undecided = {"reason": "rounding"}
        else:  # listing a way in which a finding fails takes that finding away
            witness.accounts += [x for x in widened if not found <= x.findings(search.threshold + DOUBT)]


def guessed_ways(search: Search, one_by_one: Account) -> list[TableWay]:
    """Dependence is sought in what the best bettor does not explain."""
    pattern, positions, _ = max(one_by_one.fits, key=lambda fit: fit.log).scored[0]
    bets, audited = search.candidates.bets[pattern.target], search.forecaster.audited
    stakes = pattern.sign * shape_values(pattern.shape, pattern.sign, bets.cells)
    stakes *= levels(pattern.selection, bets) / pattern.selection.UNIT
    if bets.is_mean:  # the size of a stake does not tell that of the error
        errors = bets.won * (1 - bets.p) - bets.lost * bets.p
        fitted = bets.p + stakes * float(numpy.sum(errors * stakes) / (numpy.sum(stakes**2) + 1e-300))
    else:
        odds = numpy.exp(numpy.clip(size_values(positions[:1]) * stakes, -50, 50))
        fitted = bets.p * odds / (1 - bets.p + bets.p * odds)
    where = numpy.empty(len(audited.view.lines), numpy.int64)
    where[bets.rows] = numpy.arange(len(bets))
    rows = search.forecaster.scored
    happened, fitted, stakes = (x[where[rows]] for x in (bets.won / bets.count, fitted, stakes))
    position, lag = search.forecaster.position, audited.settings.lag
    guesses = guessed_clusterings(audited.table, position, pattern.target, rows, happened, fitted, stakes, lag)
    return list(map(one_by_one.way.clustered, guesses))


def _other_reading(forecaster: Forecaster, terms: Terms) -> Record | None:
    """Whether an assumption that the user has not made would give evidence."""
    audited = forecaster.audited
    has_blanks = len(forecaster.rows) > len(forecaster.scored)
    has_dates = audited.table.time_column is not None and not audited.is_ordered
    for without_blanks, as_if_ordered in ((True, False), (False, True), (True, True)):
        if (has_blanks or not without_blanks) and (has_dates or not as_if_ordered):
            other = AuditedTable(audited.table, audited.settings, as_if_ordered=True) if as_if_ordered else audited
            read = Forecaster(other, forecaster.position, without_blanks=without_blanks)
            if Search(read, read_terms(other.statement())).passes(assumed_ways(read)):
                return {"reason": "assumptions", "blanks": without_blanks, "order": as_if_ordered, "leak": audited.leak}
    return None


def could_show_a_gross_error(forecaster: Forecaster, terms: Terms, witness: Witness) -> bool:
    """Whether some outcomes would have given evidence: all wins, all losses, or the less likely ones."""
    if witness.log >= log_of(len(terms.forecasters) / terms.alpha):
        return True
    ways = [account.way for account in witness.accounts]
    bets = forecaster.bets(witness.accounts[0].fits[0].scored[0].pattern.target)
    if len(ways) == 1 and bets.count @ bets.is_scored >= _ENOUGH_TRIALS:
        return True
    for wins in (numpy.ones(len(bets), bool), numpy.zeros(len(bets), bool), bets.p < 0.5):
        search = Search(forecaster, terms._replace(is_ordered=False), Candidates({bets.target: _with(bets, wins)}))
        if search.passes(ways):
            return True
    return False


def _with(bets: Bets, is_won: numpy.typing.NDArray[numpy.bool_]) -> Bets:
    scored = bets.wins + bets.losses
    return replace(bets, wins=scored * is_won, losses=scored * ~is_won)
