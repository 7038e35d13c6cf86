"""Compares two forecasters' Brier scores from sums, so that the order of the rows plays no part.

Each way of clustering the rows gives an interval, by Hoeffding's lemma as in `comparison`. The widest is claimed, so it
holds if any one of the ways is right. A blank outcome counts, at each end, as the one that is worst for that end.

With a lag H, the mean of H products, each over every H-th time, has mean at most 1. By Jensen's inequality it is at
least one product whose squared ranges count H times over.
"""

from typing import Any, NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.audit.comparison import error_bound
from verify.kernel.audit.replay import MAX_LAG, read_alpha
from verify.kernel.betting.game import read_outcomes
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.referee import Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

MAX_WAYS = 100
_MAX_TRIALS = 2**63
_UNIT = GRID**2
_BY_TIME = {"by": "time"}


class Totals(NamedTuple):
    """Sums over the trials that have an outcome, and over those that are blank."""

    scored: int
    losses: list[Rational]
    blank: int
    blank_least: Rational  # of the first forecaster's loss less the second's
    blank_most: Rational


class Way(NamedTuple):
    """A way of clustering the trials."""

    recipe: Record | None  # None: one by one. The kernel claims nothing about it, nor about its description.
    description: str
    clusters: int
    squared_ranges: Rational


class SummedComparison:
    """The referee of a comparison. It reads the totals, and then a record for each way of clustering."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        self.statement = fields.table(statement, ["kind", "alpha", "outcomes", "given", "lag", "blank_outcomes"])
        self.alpha, self.names = read_alpha(statement["alpha"]), fields.names(statement["given"], 2, 2)
        self._largest_loss = 1 if len(read_outcomes(statement["outcomes"])) == 2 else 2
        self._counts_blanks = fields.choice(statement["blank_outcomes"], ["worst", "ignore"]) == "worst"
        with at("lag"):
            self._lag = fields.whole(statement["lag"], 1, MAX_LAG)
        self._totals: Totals | None = None
        self._ways: list[Way] = []

    def read(self, record: Record) -> None:
        if self._totals is None:
            self._totals = totals = self._read_totals(record)
            squared_ranges = _sum(record["squared_ranges"], _UNIT**2)
            self._ways.append(Way(None, "rows one by one", totals.scored + totals.blank, squared_ranges))
            return
        fields.table(record, ["clusters", "description", "count", "squared_ranges"])
        one_by_one, squared_ranges = self._ways[0], _sum(record["squared_ranges"], _UNIT**2)
        if len(self._ways) > MAX_WAYS:
            raise BadInput(f"it is past the limit of {MAX_WAYS} ways of clustering")
        if squared_ranges < one_by_one.squared_ranges:
            raise FalseRecord("clusters cannot have smaller squared ranges than their rows")
        count = fields.whole(record["count"], 1, one_by_one.clusters)
        recipe, description = fields.mapping(record["clusters"]), fields.text(record["description"])
        self._ways.append(Way(recipe, description, count, squared_ranges * (self._lag if recipe == _BY_TIME else 1)))

    def _read_totals(self, record: Record) -> Totals:
        fields.table(record, ["scored", "losses", "blank", "blank_difference", "squared_ranges"])
        scored = fields.whole(record["scored"], 1, _MAX_TRIALS)
        blank = fields.whole(record["blank"], 0, _MAX_TRIALS if self._counts_blanks else 0)
        losses = [_sum(loss, _UNIT) for loss in fields.sequence(record["losses"], 2, 2)]
        least, most = (fields.number(end) / _UNIT for end in fields.sequence(record["blank_difference"], 2, 2))
        largest = self._largest_loss
        if max(losses) > largest * scored or not -largest * blank <= least <= most <= largest * blank:
            raise FalseRecord("no forecasts could have these losses")
        return Totals(scored, losses, blank, least, most)

    def close(self) -> Verdict:
        if (totals := self._totals) is None:
            raise BadInput("it has no totals")
        if self._lag > 1 and all(way.recipe != _BY_TIME for way in self._ways):
            raise FalseRecord("a lag needs the clusters by time")
        widest = max(self._ways, key=lambda way: way.squared_ranges)
        claims = {
            "verdict": "compared",
            "rows": totals.scored,
            "blank": totals.blank,
            "briers": [str(loss / totals.scored) for loss in totals.losses],
            "difference": str((totals.losses[0] - totals.losses[1]) / totals.scored),
            "ways": [
                {"clusters": x.recipe, "description": x.description, "count": x.clusters} | self._interval(totals, x)
                for x in self._ways
            ],
        }
        return pronounce(self.statement, claims | self._interval(totals, widest))

    def _interval(self, totals: Totals, way: Way) -> dict[str, Any]:
        """For the mean over all trials, the blank ones too. It is widened to hold the mean that was seen."""
        seen, trials = totals.losses[0] - totals.losses[1], totals.scored + totals.blank
        radius = error_bound(way.squared_ranges / 4, self.alpha)
        low = min((seen + totals.blank_least - radius) / trials, seen / totals.scored)
        high = max((seen + totals.blank_most + radius) / trials, seen / totals.scored)
        better = self.names[0] if high < 0 else self.names[1] if low > 0 else None
        return {"interval": [str(low), str(high)], "better": better}


def _sum(value: object, unit: int) -> Rational:
    if (total := fields.number(value)) < 0:
        raise FalseRecord("a sum of squares cannot be below 0")
    return mpq(total, unit)
