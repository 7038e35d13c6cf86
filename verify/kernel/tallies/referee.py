"""The referee of an audit by tallies.

    For each forecaster:
        a record gives its score, and the ways in which its rows may depend on each other
        for each way, a record lists bettors with their tallies; more may do so for the rows up to some time

In one way, the listed bettors' weighted capitals add up to a lower bound on an e-value. The least over the ways is an
e-value if any one way is right. Where the rows are in order of time, the sum at any time gives a p-value (Ville).
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.referee import AskSolver, Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.tallies import records
from verify.kernel.tallies.capitals import InClusters, OneByOne, log_above, log_below, log_of_sum
from verify.kernel.tallies.records import MAX_BETTORS, MAX_IMPOSSIBLE, MAX_TRIALS, Listing, Way
from verify.kernel.tallies.selections import Everywhere, Selection
from verify.kernel.verdict import Verdict

_MAX_WAYS, _MAX_VIEWS = 32, 8
_PLACES = 10**9  # of a claimed logarithm


class Hypothesis(NamedTuple):
    """That among the selected rows, no forecast of the target errs in the direction of the sign."""

    target: int
    selection: Selection
    sign: int


@dataclass(frozen=True)
class View:
    """What one way's bettors had made at one time, as natural logs of their weighted capitals."""

    is_final: bool
    position: int  # of its last row, in the order of play
    line: int  # of that row
    total: Rational
    against: dict[Hypothesis, Rational]


def _scores(record: Record) -> dict[str, Any]:
    trials = fields.whole(record["trials"], 0, MAX_TRIALS)
    loss = records.read_whole(record["loss"], 0, 3 * trials * GRID**2)
    impossible = [fields.whole(x, 0, MAX_TRIALS) for x in fields.sequence(record["impossible"], 0, MAX_IMPOSSIBLE)]
    return {"trials": trials, "brier": str(mpq(loss, trials * GRID**2)) if trials else None, "impossible": impossible}


def _quantile_scores(record: Record, levels: int) -> dict[str, Any]:
    counts = records.read_level_counts(record["by_level"], levels, record["rows"])
    return {"by_level": list(map(list, counts)), "brier": None, "impossible": []}


class _Audit:
    """The evidence so far against one forecaster."""

    def __init__(self, record: Record, statement: Statement) -> None:
        is_of_quantiles = statement["kind"] == "quantiles"
        scores = ["by_level"] if is_of_quantiles else ["trials", "loss", "impossible"]
        fields.table(
            record, ["forecaster", "rows", "times", *scores, "ways", "undecided"], [] if is_of_quantiles else ["cells"]
        )
        records.read_cell_tally(record.get("cells", []), Everywhere())  # only a picture uses them
        self.rows, self.times = (fields.whole(record[x], 0, MAX_TRIALS) for x in ("rows", "times"))
        self.scores = _quantile_scores(record, len(statement["levels"])) if is_of_quantiles else _scores(record)
        self.impossible: list[int] = self.scores["impossible"]
        self.ways = list(map(records.read_way, fields.sequence(record["ways"], 1, _MAX_WAYS)))
        self.views: list[list[View]] = [[] for _ in self.ways]
        self.is_undecided = record["undecided"] is not None  # to say less is always safe, so any reason will do
        self.undecided = records.read_remark(record["undecided"])

    @property
    def is_refuted(self) -> bool:
        """Whether something happened that had probability 0, which is evidence whatever depends on what."""
        return bool(self.impossible) and not any(any(way.margins) for way in self.ways)

    def finals(self) -> list[Rational]:
        if any(sum(view.is_final for view in views) != 1 for views in self.views):
            raise BadInput("each way needs one record of all its rows")
        return [view.total for views in self.views for view in views if view.is_final]

    def peaks(self) -> list[Rational]:
        return [max(view.total for view in views) for views in self.views]

    def first_crossing(self, threshold: Rational) -> int | None:
        """The line by which every way has passed the threshold, in the views that are listed."""
        if self.is_refuted:
            return self.impossible[0]
        passed = [[(view.position, view.line) for view in views if view.total >= threshold] for views in self.views]
        return max(map(min, passed))[1] if all(passed) else None

    def findings(self, threshold: Rational) -> dict[Hypothesis, Rational]:
        """The hypotheses that are rejected in every way. They share one prior, so all are rejected at once."""
        by_way: list[dict[Hypothesis, Rational]] = []
        for views in self.views:
            listed = {hypothesis for view in views for hypothesis in view.against}
            by_way.append({x: max(view.against[x] for view in views if x in view.against) for x in listed})
        first = dict.fromkeys(hypothesis for view in self.views[0] for hypothesis in view.against)
        least = {x: min(way[x] for way in by_way) for x in first if all(x in way for way in by_way)}
        return {hypothesis: log for hypothesis, log in least.items() if log >= threshold}


class TallyReferee:
    """Weighs each listed bettor by its description, and adds up. It holds no learner, and reads no rows."""

    def __init__(self, statement: Statement, _ask_solver: AskSolver | None = None) -> None:
        self.statement, self.terms = statement, records.read_terms(statement)
        self._threshold = log_above(len(self.terms.forecasters) / self.terms.alpha)
        self._audits: list[_Audit] = []
        self._observers: list[Callable[[Record], None]] = []
        self._spellings: dict[Selection, Any] = {}

    def watch(self, observer: Callable[[Record], None]) -> None:
        """Show it each record that is accepted from now on."""
        self._observers.append(observer)

    def read(self, record: Record) -> None:
        self._read(record)
        for observer in self._observers:
            observer(record)

    def _read(self, record: Record) -> None:
        if "forecaster" in record:
            if type(record["forecaster"]) is not int or record["forecaster"] != len(self._audits):
                raise BadInput("the forecasters must come in their order")
            fields.whole(record["forecaster"], 0, len(self.terms.forecasters) - 1)
            self._audits.append(_Audit(record, self.statement))
            return
        fields.table(record, ["way", "until", "position", "line", "tallies"])
        if not self._audits:
            raise BadInput("a forecaster's record must come first")
        audit = self._audits[-1]
        number = fields.whole(record["way"], 0, len(audit.ways) - 1)
        if len(audit.views[number]) >= _MAX_VIEWS:
            raise BadInput(f"a way is past the limit of {_MAX_VIEWS} records")
        audit.views[number].append(self._view(record, audit.ways[number]))

    def _view(self, record: Record, way: Way) -> View:
        if record["until"] is not None:
            fields.whole(record["until"], 0, MAX_TRIALS)
            if not (self.terms.is_ordered and way.is_in_order and way.lag == 1):
                raise FalseRecord("a capital counts before the end only where its bets follow one another in time")
        family = self.terms.family
        listed: set[object] = set()
        logs: list[Rational] = []
        against: dict[Hypothesis, list[Rational]] = defaultdict(list)
        for (pattern, sizes), capitals in self._listings(record["tallies"], way):
            weight = family.weight(pattern, way.is_clustered)
            for size in sizes:
                if (bettor := (pattern.target, pattern.selection.code, pattern.shape, pattern.sign, size)) in listed:
                    raise FalseRecord("a bettor is listed twice")
                if len(listed) >= MAX_BETTORS:
                    raise BadInput(f"a record is past the limit of {MAX_BETTORS:,} bettors")
                listed.add(bettor)
                logs.append(log_below(weight * family.size_weight(size)) + capitals.log_capital(size.value))
                if pattern.is_one_sided:
                    against[Hypothesis(pattern.target, pattern.selection, pattern.sign)].append(logs[-1])
        if not logs:
            raise BadInput("a record must list a bettor")
        position, line = (fields.whole(record[key], 0, MAX_TRIALS) for key in ("position", "line"))
        sums = {hypothesis: log_of_sum(terms) for hypothesis, terms in against.items()}
        return View(record["until"] is None, position, line, log_of_sum(logs), sums)

    def _listings(self, tallies: object, way: Way) -> Iterator[tuple[Listing, OneByOne | InClusters]]:
        """A tally of cells serves any pattern on its rows. A tally of clusters is one pattern's."""
        for value in fields.sequence(tallies):
            counts = ["gains", "worst"] if way.is_clustered else ["cells"]
            entry = fields.table(value, ["target", "selection", "bettors", *counts])
            target, selection = records.read_rows_bet_on(entry, self.terms.family)
            self._spellings.setdefault(selection, entry["selection"])
            bettors = fields.sequence(entry["bettors"], 1, 1 if way.is_clustered else MAX_BETTORS)
            listings = [records.read_listing(listed, target, selection) for listed in bettors]
            if way.is_clustered:
                clusters = records.read_cluster_tally(entry["gains"], entry["worst"], way.lag)
                yield listings[0], InClusters(listings[0].pattern, clusters, way.lag)
            else:
                cells = records.read_cell_tally(entry["cells"], selection)
                yield from ((listing, OneByOne(listing.pattern, cells, way.margins)) for listing in listings)

    def close(self) -> Verdict:
        if len(self._audits) < len(self.terms.forecasters):
            raise BadInput("a forecaster has no records")
        claims = list(map(self._claims, self._audits))
        if any(claim["first_crossing"] is not None for claim in claims):
            word = "evidence"
        else:
            word = "unknown" if any(audit.is_undecided for audit in self._audits) else "no-evidence"
        return pronounce(self.statement, {"verdict": word, "forecasters": claims})

    def _claims(self, audit: _Audit) -> dict[str, Any]:
        finals, peaks = audit.finals(), audit.peaks()
        findings = sorted(audit.findings(self._threshold).items(), key=lambda pair: -pair[1])
        return {
            "rows": audit.rows,
            "times": audit.times,
            **audit.scores,
            "is_refuted": audit.is_refuted,
            "log10_e": _log10(min(finals)),
            "log10_e_max": _log10(min(peaks)),
            "first_crossing": audit.first_crossing(self._threshold),
            "undecided": audit.undecided,
            "ways": _by_way(audit.ways, finals, peaks),
            "findings": [
                {"target": x.target, "selection": self._spellings[x.selection], "sign": x.sign, "log10_e": _log10(log)}
                for x, log in findings
            ],
        }


def _by_way(ways: Sequence[Way], finals: Sequence[Rational], peaks: Sequence[Rational]) -> list[dict[str, Any]]:
    return [
        {
            "clusters": way.recipe,
            "lag": way.lag,
            "margin": str(mpq(way.margins.everywhere, GRID)),
            "end_margin": str(mpq(way.margins.at_ends, GRID)),
            "log10_e": _log10(final),
            "log10_e_max": _log10(peak),
        }
        for way, final, peak in zip(ways, finals, peaks, strict=True)
    ]


def _log10(log: Rational) -> str:
    """From a natural log, rounded down to nine places."""
    ten = log_above(mpq(10)) if log > 0 else log_below(mpq(10))
    return str(mpq(log / ten * _PLACES // 1, _PLACES))
