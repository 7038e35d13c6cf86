"""The statement of a comparison, and how it shares out the chance of an error."""

from itertools import combinations
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.audit.replay import MAX_LAG, read_alpha
from verify.kernel.betting.game import read_outcomes
from verify.kernel.betting.protocol import MAX_FORECASTERS
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranking.rates import LIKELY_STEPS, Bettors, share_of
from verify.kernel.referee import Record, Statement

MAX_WAYS = 100
MAX_INTERVALS = 50_000
BY_TIME = {"by": "time"}


class Way(NamedTuple):
    """A way of clustering the rows."""

    recipe: Record | None  # None: one by one. The kernel claims nothing about it, nor about its description.
    description: str
    is_guess: bool  # then a pair need not use it


class ComparisonTerms:
    """What is compared, by which score, and at what level."""

    def __init__(self, statement: Statement) -> None:
        keys = ["kind", "alpha", "score", "outcomes", "range", "given", "groups", "ways", "lag", "blank_outcomes"]
        fields.table(statement, keys)
        self.alpha = read_alpha(statement["alpha"])
        self.names = fields.names(statement["given"], 2, MAX_FORECASTERS)
        self.pairs = list(combinations(range(len(self.names)), 2))
        self.score = fields.choice(statement["score"], LIKELY_STEPS)
        self.counts_blanks = fields.choice(statement["blank_outcomes"], ["worst", "ignore"]) == "worst"
        self.groups = fields.whole(statement["groups"], 0, MAX_INTERVALS)
        if len(self.pairs) * (1 + self.groups) > MAX_INTERVALS:
            raise BadInput(
                f"{len(self.pairs):,} pairs in {self.groups:,} groups are past the limit of {MAX_INTERVALS:,} intervals"
            )
        with at("lag"):
            self.lag = fields.whole(statement["lag"], 1, MAX_LAG)
        self.ways = [Way(None, "rows one by one", False), *map(_way, fields.sequence(statement["ways"], 0, MAX_WAYS))]
        if self.lag > 1 and not any(way.recipe == BY_TIME and not way.is_guess for way in self.ways):
            raise FalseRecord("a lag needs the clusters by time")
        if (statement["outcomes"] is None) == (self.score in ("brier", "log")):
            raise BadInput("the Brier and log scores have outcomes, and no other score has")
        if (statement["range"] is None) == (self.score == "squared"):
            raise BadInput("the squared error has a range, and no other score has")
        self.largest_loss = 1 if self.score == "squared" else None
        if statement["outcomes"] is not None:
            outcomes = len(read_outcomes(statement["outcomes"]))
            self.largest_loss = min(outcomes - 1, 2) if self.score == "brier" else None
        self.unit: Rational = mpq(1)  # of the sums, in the outcome's own terms
        if statement["range"] is not None:
            low, high = fields.interval(statement["range"])
            if low == high:
                raise BadInput("the range has no length")
            self.unit = (high - low) ** 2

    def bettors(self, way: int, is_in_group: bool) -> Bettors:
        """Both ends of all pairs share alpha evenly. With groups, all the rows have half of it.

        Outcomes may decide how many groups there come to be. So the groups have falling shares of the other half in
        the order in which they appear, and each is charged the least of those.
        """
        share = share_of(self.groups - 1) / 2 if is_in_group else mpq(1, 2 if self.groups else 1)
        lag = self.lag if self.ways[way].recipe == BY_TIME else 1
        return Bettors(self.score, way > 0, lag, self.alpha * share / (2 * len(self.pairs)))


def _way(value: object) -> Way:
    way = fields.table(value, ["clusters", "description", "guessed"])
    return Way(fields.mapping(way["clusters"]), fields.text(way["description"]), fields.flag(way["guessed"]))
