"""The kernel's claims about a comparison, in floats and with names."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from gmpy2 import mpq

from verify.kernel.referee import Record
from verify.kernel.verdict import Verdict
from verify.results.floats import as_float

SCORE_NAMES = {"brier": "Brier score", "log": "log score", "wis": "weighted interval score", "squared": "squared error"}


class Gap(NamedTuple):
    """The mean loss of `a` less that of `b`, and the interval for its expected value."""

    a: str
    b: str
    difference: float  # NaN if both losses are infinite
    low: float
    high: float
    better: str | None
    winners: dict[int, str | None]  # in each way of clustering that the pair uses

    def reversed(self) -> "Gap":
        return self._replace(a=self.b, b=self.a, difference=0 - self.difference, low=0 - self.high, high=0 - self.low)

    def to_json(self) -> dict[str, Any]:
        interval = [json_number(self.low), json_number(self.high)]
        difference = json_number(self.difference)
        return {"a": self.a, "b": self.b, "difference": difference, "interval": interval, "better": self.better}


@dataclass(frozen=True)
class Leaderboard:
    """That of all the common rows, or of one group's."""

    group: Record | None
    rows: int
    blank: int
    clusters: list[int]  # how many there are in each way, but for the rows one by one
    ranking: list[str]
    scores: dict[str, float]
    gaps: dict[tuple[str, str], Gap]

    def gap(self, a: str, b: str) -> Gap:
        return self.gaps[a, b] if (a, b) in self.gaps else self.gaps[b, a].reversed()

    def beaten_by(self, name: str) -> list[str]:
        """Those that this forecaster is shown to be better than."""
        return [other for other in self.ranking if other != name and self.gap(name, other).better == name]

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "blank": self.blank,
            "ranking": self.ranking,
            "scores": {name: json_number(score) for name, score in self.scores.items()},
            "pairs": [gap.to_json() for gap in self.gaps.values()],
        }


def leaderboards(verdict: Verdict) -> list[Leaderboard]:
    """That of all the rows comes first."""
    return [
        Leaderboard(
            group=claim["group"],
            rows=claim["rows"],
            blank=claim["blank"],
            clusters=list(claim["clusters"]),
            ranking=list(claim["ranking"]),
            scores=dict(zip(verdict.statement["given"], map(_float, claim["scores"]), strict=True)),
            gaps={(pair["a"], pair["b"]): _gap(pair) for pair in claim["pairs"]},
        )
        for claim in (verdict.claims["overall"], *verdict.claims["groups"])
    ]


def json_number(value: float) -> float | str | None:
    """JSON has no infinity, and no NaN."""
    return value if math.isfinite(value) else None if math.isnan(value) else str(value)


def outward(low: str, high: str) -> tuple[float, float]:
    """The narrowest interval of floats that holds an exact one."""
    below, above = _float(low), _float(high)
    return (
        below if below <= mpq(low) else math.nextafter(below, -math.inf),
        above if above >= mpq(high) else math.nextafter(above, math.inf),
    )


def _gap(claim: Record) -> Gap:
    low, high = outward(*claim["interval"]) if claim["interval"] else (-math.inf, math.inf)
    difference = math.nan if claim["difference"] is None else _float(claim["difference"])
    winners = {way["way"]: way["better"] for way in claim["ways"]}
    return Gap(claim["a"], claim["b"], difference, low, high, claim["better"], winners)


def _float(number: str) -> float:
    return float(number) if number.endswith("inf") else as_float(mpq(number))
