"""Ranks forecasters from sums, with intervals that hold for all pairs, groups and times at once.

Each way of clustering the rows gives a pair an interval. The claimed one holds them all, so it is valid if any one of
the ways is right. A blank outcome counts, at each end, as the one that is worst for that end.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranking.rates import FLOAT_ERROR, MAX_STEP, Band, Bettors
from verify.kernel.ranking.terms import ComparisonTerms
from verify.kernel.referee import Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

MAX_BANDS, MAX_RATES = 16, 16
INFINITE = "inf"
_MAX_TRIALS = 2**63


class Ends(NamedTuple):
    """The two ends of an interval."""

    low: Rational
    high: Rational


@dataclass
class _Board:
    """The leaderboard of all the rows, or of one group's."""

    group: Record | None
    scored: int
    blank: int
    losses: list[Rational | None]  # each forecaster's total. None: infinite
    clusters: list[int]
    pairs: list[dict[str, Any]] = field(default_factory=list)


class RankingReferee:
    """The referee of a comparison. For all the rows, and then each group, it reads the totals and then every pair."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        self.statement, self.terms = statement, ComparisonTerms(statement)
        self._boards: list[_Board] = []
        self._groups_seen: set[tuple[str, str]] = set()

    def read(self, record: Record) -> None:
        if self._is_complete() or not self._boards:
            self._boards.append(self._read_board(record))
        else:
            self._boards[-1].pairs.append(self._read_pair(self._boards[-1], record))

    def close(self) -> Verdict:
        if not self._is_complete():
            raise BadInput("it lacks the totals, or a pair")
        overall, *groups = map(self._claims_of, self._boards)
        return pronounce(self.statement, {"verdict": "compared", "overall": overall, "groups": groups})

    def _is_complete(self) -> bool:
        return bool(self._boards) and len(self._boards[-1].pairs) == len(self.terms.pairs)

    def _read_board(self, record: Record) -> _Board:
        fields.table(record, ["group", "scored", "blank", "losses", "clusters"])
        terms, size = self.terms, len(self.terms.names)
        if self._boards:
            group = fields.table(record["group"], ["column", "label"])
            self._groups_seen.add((fields.text(group["column"]), fields.text(group["label"])))
            if not len(self._boards) == len(self._groups_seen) <= terms.groups:
                raise FalseRecord("a group occurs twice, or is one more than the statement has paid for")
        elif record["group"] is not None:
            raise BadInput("the totals of all the rows come first")
        scored = fields.whole(record["scored"], 1, _MAX_TRIALS)
        blank = fields.whole(record["blank"], 0, _MAX_TRIALS if terms.counts_blanks else 0)
        losses = [
            None if loss == INFINITE and terms.score == "log" else _not_negative(loss)
            for loss in fields.sequence(record["losses"], size, size)
        ]
        if terms.largest_loss and any(loss and loss > terms.largest_loss * scored for loss in losses):
            raise FalseRecord("no forecasts could have these losses")
        counts = fields.sequence(record["clusters"], len(terms.ways) - 1, len(terms.ways) - 1)
        return _Board(record["group"], scored, blank, losses, [fields.whole(x, 1, scored + blank) for x in counts])

    def _read_pair(self, board: _Board, record: Record) -> dict[str, Any]:
        pair = self.terms.pairs[len(board.pairs)]
        (a, b), (first, second) = (self.terms.names[i] for i in pair), (board.losses[i] for i in pair)
        claim: dict[str, Any] = {"a": a, "b": b, "interval": None, "better": None, "ways": []}
        if first is None or second is None:
            claim["difference"] = None if first is second else INFINITE if first is None else f"-{INFINITE}"
        else:
            claim["difference"] = str((first - second) / board.scored * self.terms.unit)
        if self.terms.score == "log" and list(record) == ["unbounded"] and fields.flag(record["unbounded"]):
            return claim
        if first is None or second is None:
            raise FalseRecord("a pair with an infinite loss has no bounded interval")

        intervals = self._intervals(board, record, first, second)
        widest = Ends(min(x.low for x in intervals.values()), max(x.high for x in intervals.values()))
        claim["interval"] = [str(end * self.terms.unit) for end in widest]
        claim["ways"] = [{"way": way, "better": _better(ends, a, b)} for way, ends in intervals.items()]
        return claim | {"better": _better(widest, a, b)}

    def _intervals(self, board: _Board, record: Record, first: Rational, second: Rational) -> dict[int, Ends]:
        """By way, for the mean over all trials, the blank ones too. Each is widened to hold the mean that was seen."""
        fields.table(record, ["possible", "blank", "ways"])
        possible, blank = (
            self._ends(record["possible"], board.scored + board.blank),
            self._ends(record["blank"], board.blank),
        )
        seen, trials = first - second, board.scored + board.blank
        slack = FLOAT_ERROR * (first + second + possible.high - possible.low)
        ways = self.terms.ways
        intervals = {}
        for way, sums in enumerate(fields.sequence(record["ways"], len(ways), len(ways))):
            if sums is None and ways[way].is_guess:
                continue
            fields.table(sums, ["bands", "below", "above"])
            bands, bettors = _bands(sums["bands"]), self.terms.bettors(way, board.group is not None)
            below = _margin(sums["below"], bettors, bands)
            above = _margin(sums["above"], bettors, [band.reversed() for band in bands])
            low = max(seen + blank.low - below - slack, possible.low) / trials
            high = min(seen + blank.high + above + slack, possible.high) / trials
            intervals[way] = Ends(min(low, seen / board.scored), max(high, seen / board.scored))
        return intervals

    def _ends(self, value: object, trials: int) -> Ends:
        """The least and the greatest total difference that outcomes could give to so many trials."""
        ends = Ends(*map(fields.number, fields.sequence(value, 2, 2)))
        size, largest = max(-ends.low, ends.high), self.terms.largest_loss
        if not ends.low <= 0 <= ends.high or (size and not trials) or (largest and size > largest * trials):
            raise FalseRecord("no forecasts could have these bounds on their difference")
        return ends

    def _claims_of(self, board: _Board) -> dict[str, Any]:
        losses = dict(zip(self.terms.names, board.losses, strict=True))
        return {
            "group": board.group,
            "rows": board.scored,
            "blank": board.blank,
            "clusters": board.clusters,
            "ranking": sorted(losses, key=lambda name: (losses[name] is None, losses[name] or 0)),
            "scores": [INFINITE if x is None else str(x / board.scored * self.terms.unit) for x in board.losses],
            "pairs": board.pairs,
        }


def _better(interval: Ends, a: str, b: str) -> str | None:
    return a if interval.high < 0 else b if interval.low > 0 else None


def _bands(value: object) -> list[Band]:
    """Each is written as its step, and the squares of the positive differences, the negative ones and the ranges."""
    rows = (fields.sequence(row, 4, 4) for row in fields.sequence(value, 0, MAX_BANDS))
    bands = [Band(_step(step), *map(_not_negative, squares)) for step, *squares in rows]
    if any(lower.step >= higher.step for lower, higher in pairwise(bands)):
        raise BadInput("the bands' steps must rise")
    return bands


def _margin(value: object, bettors: Bettors, bands: list[Band]) -> Rational:
    """How far the total difference may lie to one side of its expected value."""
    witness = fields.table(value, ["margin", "rates"])
    first, last = map(_step, fields.sequence(witness["rates"], 2, 2))
    fields.whole(last - first + 1, 1, MAX_RATES)
    margin = _not_negative(witness["margin"])
    bettors.require_rejection(margin, range(first, last + 1), bands)
    return margin


def _step(value: object) -> int:
    return fields.whole(value, -MAX_STEP, MAX_STEP)


def _not_negative(value: object) -> Rational:
    if (number := fields.number(value)) < 0:
        raise FalseRecord("a loss, a margin or a sum of squares cannot be below 0")
    return mpq(number)
