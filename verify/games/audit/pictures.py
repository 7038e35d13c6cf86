"""The pictures of an audit that need no table, and what all its pictures share."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel.exact.numbers import GRID
from verify.kernel.ranges import stated_range
from verify.kernel.referee import Record, Statement
from verify.kernel.tallies.counting import CellTally
from verify.kernel.tallies.family import TOP_LABEL
from verify.kernel.verdict import Verdict
from verify.results import scales
from verify.results.bands import Allowance, Totals
from verify.results.floats import log10
from verify.results.pictures import Picture, Point, Series
from verify.results.reliability import Subject, reliability_diagram
from verify.results.scales import Scale

MOST_PANELS, MOST_CURVES = 12, 6
EVIDENCE, NO_EVIDENCE, UNDECIDED = "evidence of a fault", "no evidence", "cannot say"
NO_BANDS = "Bands are left out where they would have to allow for more than these totals show."
_HIDDEN = "A fault that keeps to one group or period may not show here."


class Standing(NamedTuple):
    """What the audit found of one forecaster, which its pictures must agree with."""

    position: int
    name: str
    word: str
    allowance: Allowance
    is_dependent: bool  # some of its rows were held dependent


def word_for(claim: Record, verdict: Verdict) -> str:
    if claim["first_crossing"] is not None and verdict.word == "evidence":
        return EVIDENCE
    has_a_reason = any(other.get("undecided") is not None for other in verdict.claims["forecasters"])
    is_too_short = verdict.word == "unknown" and not has_a_reason
    return UNDECIDED if claim.get("undecided") is not None or is_too_short or not claim["rows"] else NO_EVIDENCE


def level_for_each(verdict: Verdict) -> float:
    return float(mpq(verdict.statement["alpha"]) / len(verdict.claims["forecasters"]))


def standings(verdict: Verdict) -> list[Standing]:
    """Of an audit by tallies. Those that fared worst come first."""
    found, claims = [], verdict.claims["forecasters"]
    for position, (name, claim) in enumerate(zip(verdict.statement["given"], claims, strict=True)):
        word, ways = word_for(claim, verdict), claim["ways"]
        margin, end_margin = (max(float(mpq(way[key])) for way in ways) for key in ("margin", "end_margin"))
        allowance = Allowance(level_for_each(verdict), margin, end_margin, may_miss=word == EVIDENCE)
        found.append(Standing(position, name, word, allowance, any(way["clusters"] is not None for way in ways)))

    def strength(standing: Standing) -> tuple[bool, float, float]:
        claim = claims[standing.position]
        if claim["is_refuted"]:
            return True, math.inf, 0
        peak = max(0.0, float(mpq(claim["log10_e_max"])))
        return standing.word == EVIDENCE, peak, float(mpq(claim["ways"][0]["log10_e_max"]))

    return sorted(found, key=strength, reverse=True)


def panel_title(name: str, target: int, outcomes: Sequence[str]) -> str:
    if len(outcomes) == 2:
        return name
    return f"{'its likeliest outcome' if target == TOP_LABEL else outcomes[target]}, by {name}"


def diagram(subjects: Sequence[Subject], statement: Statement, remark: str = "") -> list[Picture]:
    """Of those that fared worst."""
    subjects = [subject for subject in subjects if subject.pieces]
    remarks = [_HIDDEN, remark]
    if len(subjects) > MOST_PANELS:
        remarks.append(f"The {MOST_PANELS} with the most evidence against them are drawn.")
    if any(subject.allowance is None for subject in subjects[:MOST_PANELS]):
        remarks.append(NO_BANDS)
    return reliability_diagram(subjects[:MOST_PANELS], stated_range(statement), " ".join(filter(None, remarks)))


def from_tallies(verdict: Verdict, tallies: Mapping[int, Mapping[int, CellTally]]) -> list[Picture]:
    """From tallies of all the rows, by forecaster and target. They do not show clusters, or the spread of a mean."""
    subjects, statement = [], verdict.statement
    for standing in standings(verdict):
        allowance = None if standing.is_dependent or stated_range(statement) else standing.allowance
        for target, tally in sorted(tallies.get(standing.position, {}).items()):
            title = panel_title(standing.name, target, statement["outcomes"])
            subjects.append(Subject(title, standing.word, _pieces(tally), allowance))
    return diagram(subjects, statement)


def _pieces(tally: CellTally) -> list[Totals]:
    return [
        Totals(scored, scored * count.said / count.trials / GRID, float(count.wins), scored)
        for _, count in sorted(tally.items())
        if (scored := float(count.wins + count.losses))
    ]


class EvidenceCurve(NamedTuple):
    """The log₁₀ of one forecaster's evidence."""

    name: str
    points: Sequence[Point]
    crossing: Point | None  # where the text says that it had passed the threshold


def evidence_picture(
    curves: Sequence[EvidenceCurve], verdict: Verdict, what: str, axis: str, scale: Scale | None = None
) -> list[Picture]:
    """The strongest come first. `what` is a sentence on what a curve is."""
    if not (shown := curves[:MOST_CURVES]):
        return []
    height = log10(len(verdict.claims["forecasters"]) / mpq(verdict.statement["alpha"]))
    start, end = min(curve.points[0][0] for curve in shown), max(curve.points[-1][0] for curve in shown)
    series = [Series(curve.name, curve.points) for curve in shown]
    series.append(Series("the threshold of evidence", [(start, height), (end, height)], "bound"))
    series += [Series("", [x.crossing], "mark", colour=i) for i, x in enumerate(shown) if x.crossing]
    caption = f"The audit bets against the forecasts at their own odds, starting with 1. {what} "
    caption += "Right forecasts seldom let it reach the dashed threshold, even once."
    caption += " A ring marks where it is known to have passed." * any(curve.crossing for curve in shown)
    caption += f" The {len(shown)} highest of {len(curves)} are drawn." * (len(curves) > len(shown))
    heights = scales.powers_of_ten([0, *(y for one in series for _, y in one.points)])
    return [Picture("How the evidence grew", caption, (axis, "what the bets made"), series, scales=(scale, heights))]
