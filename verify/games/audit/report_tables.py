"""The tables of an audit's report: its findings, and its forecasters."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from verify.games.audit.pictures import EVIDENCE, NO_EVIDENCE
from verify.games.audit.wording import TOP, Figures
from verify.kernel.referee import Record
from verify.results.means import amount, told_apart
from verify.results.pictures import Badge, Cell, Column, Grid, Picture
from verify.results.wording import percent

_MOST_FINDINGS = 20
_INTERVALS_SHOWN = ("0.5", "0.8", "0.95", "0.9")
_SCORES = {
    "brier": ("Brier score", "The mean squared gap between the forecast and the outcome. Lower is better."),
    "log_loss": ("Log loss", "A score that punishes confident mistakes hard. Lower is better."),
    "mean_squared_error": ("Squared error", "The mean squared gap between the forecast and the outcome."),
    "wis": ("Interval score", "The weighted interval score, in the outcome's units. Lower is better."),
}
_TERMS = [
    ("Fair bets", "Bets at the forecasts' own odds. If the forecasts are right, no way of betting expects to gain."),
    ("e-value", "What the bets made of a stake of 1. The betting rule is called the Sceptic."),
    (
        "p-value",
        "At most the chance that right forecasts would give evidence as strong. It is 1 over the e-value's peak.",
    ),
    ("Level", "The accepted risk of a false alarm. The threshold of evidence is the number of forecasters over it."),
]


class Audited(NamedTuple):
    """One forecaster."""

    name: str
    word: str
    figures: Figures
    claim: Record


def tables(audited: Sequence[Audited], figures: Mapping[str, Any]) -> list[Picture]:
    return [*_findings(audited, figures), *_ruled_out(audited), _forecasters(audited, figures)]


def glossary(figures: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [*_TERMS, *(_SCORES[key] for key in _scores_in(figures))]


def rows_of(finding: Mapping[str, Any]) -> str | None:
    """The condition that its rows meet. None: all of them."""
    if "rule" in finding:
        return None if finding["rule"] == "True" else str(finding["rule"])
    values = " to ".join(dict.fromkeys(amount(end, 3) for end in finding["p_range"]))
    group = [f"{column} is {label}" for column, label in (finding["group"] or {}).items()]
    return f"{' and '.join([f'the forecast is {values}', *group])}, from {' to '.join(map(str, finding['period']))}"


def direction_of(finding: Mapping[str, Any]) -> str:
    return str(finding.get("direction") or ("too low" if finding["happened"] > finding["said"] else "too high"))


def shown_values(finding: Mapping[str, Any], figures: Mapping[str, Any]) -> tuple[str, str]:
    """What was forecast, and what happened."""
    said, happened = finding["said"], finding["happened"]
    return told_apart(said, happened) if "range" in figures else (percent(said), percent(happened))


def _p_value(value: float) -> str:
    return "below 0.000001" if value < 1e-6 else f"{value:.{1 - math.floor(math.log10(value))}f}" if value < 1 else "1"


def _fault(finding: Mapping[str, Any], figures: Mapping[str, Any]) -> str:
    subject = ""
    if chosen := finding.get("levels") or finding.get("intervals"):
        extent = " to ".join(dict.fromkeys(percent(x, is_round=True) for x in (chosen[0], chosen[-1])))
        subject = f"{extent} {'quantiles' if 'levels' in finding else 'intervals'}: "
    elif "outcome" in finding and figures.get("outcomes") != ["0", "1"]:
        subject = f"{'likeliest outcome' if finding['outcome'] == TOP else finding['outcome']}: "
    return subject + direction_of(finding)


def _findings(audited: Sequence[Audited], figures: Mapping[str, Any]) -> list[Picture]:
    """Where there are too many, each forecaster's strongest are kept."""
    every = [(rank, x.name, found) for x in audited for rank, found in enumerate(x.figures.get("findings", []))]
    if not every:
        return []
    kept = set(sorted(range(len(every)), key=lambda i: every[i][0])[:_MOST_FINDINGS])
    has_names, has_rows, is_tested = len(audited) > 1, "rows" in every[0][2], "p_value" in every[0][2]
    columns = [Column("Forecaster")] * has_names + [Column("Fault"), Column("Where", "rule")]
    headings = ("Tasks", "Promised", "Seen") if "levels" in figures else ("Rows", "Forecast", "Outcome")
    columns += [Column(heading, "number") for heading in headings * has_rows + ("p-value",) * is_tested]
    rows = []
    for _, name, finding in (entry for i, entry in enumerate(every) if i in kept):
        row = [name] * has_names + [_fault(finding, figures), rows_of(finding) or "all rows"]
        row += [f"{finding['rows']:,}", *shown_values(finding, figures)] if has_rows else []
        rows.append([*row, _p_value(finding["p_value"])] if is_tested else row)
    caption = (
        "Each line passed the test by itself, with allowance for the search that found it. Their rows may overlap."
        if is_tested
        else "These rows were picked afterwards, as those that missed most. No line is a test of its own."
    )
    caption += f" Of {len(every):,} findings, {len(rows)} are shown." * (len(rows) < len(every))
    return [Picture("Findings", caption, grid=Grid(columns, rows, is_stacked=True))]


def _ruled_out(audited: Sequence[Audited]) -> list[Picture]:
    """With one forecaster, the answer has said it."""
    rows = [[x.name, f"{len(x.figures['impossible']):,}"] for x in audited if x.figures["log10_e_max"] == "inf"]
    caption = "A forecast that rules an outcome out is shown wrong by a single such outcome."
    grid = Grid([Column("Forecaster"), Column("Times that it happened")], rows)
    return [Picture("Ruled out, and yet it happened", caption, grid=grid)] if rows and len(audited) > 1 else []


def _scores_in(figures: Mapping[str, Any]) -> list[str]:
    return [key for key in _SCORES if any(x.get(key) is not None for x in figures["forecasters"].values())]


def _forecasters(audited: Sequence[Audited], figures: Mapping[str, Any]) -> Picture:
    scores = _scores_in(figures)
    stated = dict.fromkeys(width for x in audited for width in x.figures.get("coverage", {}))
    widths = sorted([width for width in _INTERVALS_SHOWN if width in stated][:3] or list(stated)[:3], key=float)
    columns = [
        Column("Forecaster"),
        Column("Result"),
        Column("Tasks" if "levels" in figures else "Rows", "number extra"),
    ]
    columns += [Column(_SCORES[key][0], "number extra" if i else "number") for i, key in enumerate(scores)]
    columns += [Column(f"Inside its {percent(float(x), is_round=True)} range", "number extra") for x in widths]
    rows: list[list[Cell]] = []
    for name, word, found, _ in audited:
        shares = found.get("coverage", {})
        rows.append([name, Badge(word, "bad" if word == EVIDENCE else "neutral"), f"{found['rows']:,}"])
        rows[-1] += [_score(found.get(key)) for key in scores]
        rows[-1] += [percent(shares[width]) if width in shares else "" for width in widths]
        rows[-1].append(_p_value(found["p_value"]))
    caption = f"Evidence needs a p-value of at most {float(mpq(figures['alpha']) / len(audited)):.2g}."
    caption += " Lower scores are better." * bool(scores)
    if any(x.word == NO_EVIDENCE for x in audited):
        caption += " “No evidence” does not mean that the forecasts are right, or useful."
    if len({x.figures["rows"] for x in audited}) > 1:
        caption += " The forecasters cover different rows, so their scores cannot be ranked."
    grid = Grid([*columns, Column("p-value", "number extra")], rows)
    return Picture("Result for each forecaster" if len(audited) > 1 else "Scores", caption, grid=grid)


def _score(value: float | str | None) -> str:
    return "" if value is None else "infinite" if isinstance(value, str) else amount(value, 4)
