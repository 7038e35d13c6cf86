"""The verdict of an audit by rows, as figures and as sentences fit to print."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gmpy2 import mpq

from verify.games.audit.phrases import (
    MISSED_END,
    cannot_be_right,
    could_hide,
    evidence_cells,
    p_text,
    table_of_means,
    what_is_forecast,
)
from verify.kernel.exact.numbers import Rational
from verify.kernel.ranges import Range, stated_range
from verify.kernel.verdict import Verdict
from verify.results.means import amount, figures_in_units, range_figures, told_apart
from verify.results.wording import plural

_LOGGED = "all the forecasts and outcomes that were logged before it"
_EXACT_EXPONENT = 4_000
_FOULS = {
    "illegal": "its bet has an expected gain above 0",
    "debt": "its bet could take its capital below 0; stake a share of `capital`",
    "undefined": "its {formula} is undefined",
    "invariant": "its invariant {formula!r} is false",
}


def _log10(capital: Sequence[str]) -> float | str:
    mantissa, exponent = map(int, capital)
    shift = mantissa.bit_length() - 1
    return math.log10(mantissa / 2**shift) + (exponent + shift) * math.log10(2) if mantissa > 0 else "-inf"


def forecaster_figures(claim: Mapping[str, Any], span: Range | None = None) -> dict[str, Any]:
    is_refuted = claim.get("is_refuted", bool(claim["impossible"]))  # a 0 that was rounded refutes nothing
    final, peak = ("inf", "inf") if is_refuted else (_log10(claim["capital"]), _log10(claim["max_capital"]))
    mantissa, exponent = map(int, claim["capital"])
    figures = {
        "rows": claim["rows"],
        "times": claim["times"],
        "brier": claim["brier"] and float(mpq(claim["brier"])),
        "capital": str(mantissa * mpq(2) ** exponent) if abs(exponent) < _EXACT_EXPONENT else None,
        "log10_e": final,
        "log10_e_max": peak,
        "p_value": 0.0 if isinstance(peak, str) else max(10**-peak, 5e-324),
        "first_crossing": claim["first_crossing"],
        "impossible": claim["impossible"],
        **{key: claim[key] for key in ("open", "cancelled") if key in claim},
    }
    return figures_in_units(figures, span)


def figures_by_forecaster(verdict: Verdict) -> dict[str, Any]:
    names, span = verdict.statement["game"]["given"], stated_range(verdict.statement)
    return {name: forecaster_figures(x, span) for name, x in zip(names, verdict.claims["forecasters"], strict=True)}


def assumption(statement: Mapping[str, Any], ordering: str = "in the order of the certificate") -> str:
    """The null hypothesis. Whatever the Sceptic may read is part of it."""
    game, lag = statement["game"], statement["lag"]
    known = {None: _LOGGED, 1: "all earlier rows"}.get(lag, f"all rows at least {lag} times earlier")
    if game["groups"]:
        known += f", and its groups ({', '.join(game['groups'])})"
    if inputs := game["sceptic"].get("inputs"):
        known += f", and its inputs ({', '.join(inputs)})"
    order = "" if lag is None else f", taking the rows {ordering}"
    return f"Each forecast is {what_is_forecast(stated_range(statement))} given {known}{order}.{_allowances(statement)}"


def _allowances(statement: Mapping[str, Any]) -> str:
    if "layout" not in statement:
        return ""
    layout, sentences = statement["layout"], ""
    margin = max(mpq(at_zero) for _, at_zero in layout["margins"])
    if margin and (span := stated_range(statement)):
        sentences += f" A forecast at an end of the range may have been rounded, by {amount(margin * span.width)}."
    elif margin:
        sentences += f" A rounded probability of 0 stands for any up to {float(margin):g}, and 1 likewise."
    if layout["blank_outcomes"] == "ignore":
        sentences += " Whether an outcome is blank does not depend on it."
    return sentences


def audit_settings(statement: Mapping[str, Any], *ordering: str) -> dict[str, Any]:
    """The JSON keys of all that bears on an audit's claim."""
    terms = {"alpha": statement["alpha"], "lag": statement["lag"], "outcomes": statement["game"]["outcomes"]}
    span = stated_range(statement)
    return {"assumption": assumption(statement, *ordering), **figures_in_units(terms, span), **range_figures(span)}


def _decimal(value: Rational) -> str:
    text = f"{float(value):.15g}"
    return text if mpq(text) == value else str(value)


def _factor(log10: float) -> str:
    return f"{10**log10:,.{max(0, 2 - int(log10))}f}" if log10 < 6 else f"10^{log10:.1f}"


def finding_sentence(finding: Mapping[str, Any], outcomes: Sequence[str], is_mean: bool = False) -> str:
    low, high = finding["p_range"]
    group = "".join(f" with {name} = {value}" for name, value in (finding["group"] or {}).items())
    if is_mean:
        forecast, outcome = told_apart(finding["said"], finding["happened"])
        return (
            f"In the {plural(finding['rows'], 'row')}{group} from {' to '.join(map(str, finding['period']))} where it "
            f"said {amount(low)} to {amount(high)}, its forecasts average {forecast}, and the outcomes {outcome}."
        )
    what = "it" if outcomes == ["0", "1"] else repr(finding["outcome"])
    said = f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}"
    return (
        f"In the {plural(finding['rows'], 'row')}{group} from {' to '.join(map(str, finding['period']))} where it said "
        f"{said}, it gave {what} {finding['said']:.1%} on average, and {what} happened {finding['happened']:.1%} "
        "of the time."
    )


def _evidence(name: str, figures: Mapping[str, Any], outcomes: Sequence[str], place: Callable[[Any], str]) -> str:
    is_mean = "mean_squared_error" in figures
    if figures["log10_e_max"] == "inf":
        times = "at least " * ("open" in figures) + plural(len(figures["impossible"]), "time")
        sentence = cannot_be_right(name, times, place(figures["impossible"][0]), is_mean)
    else:
        sentence = (
            f"{name} can be beaten: fair bets against it multiplied their money by {_factor(figures['log10_e_max'])} "
            f"({p_text(figures['p_value'])}), and first passed the threshold at {place(figures['first_crossing'])}."
        )
    return " ".join([sentence, *(finding_sentence(x, outcomes, is_mean) for x in figures.get("findings", [])[:1])])


def audit_summary(verdict: Verdict, forecasters: Mapping[str, Any], place: Callable[[Any], str]) -> str:
    count = len(forecasters)
    level = f"level {_decimal(mpq(verdict.statement['alpha']))}" + (f", shared among {count} forecasters" * (count > 1))
    if verdict.word == "refuted":
        foul = next(claim["foul"] for claim in verdict.claims["forecasters"] if claim["foul"])
        return (
            f"The Sceptic cannot audit: at {place(foul['id'])}, {_FOULS[foul['kind']].format(**foul)}. This says "
            "nothing of the forecasts."
        )
    ranked = sorted(forecasters, key=lambda name: -float(forecasters[name]["log10_e_max"]))
    name, figures = ranked[0], forecasters[ranked[0]]
    if verdict.word == "evidence":
        others = [other for other in ranked[1:] if forecasters[other]["first_crossing"] is not None]
        also = f" There is evidence against {', '.join(others)} too." * bool(others)
        outcomes = verdict.statement["game"]["outcomes"]
        return f"{_evidence(name, figures, outcomes, place)}{also} The test is at {level}.{_lag(verdict)}"
    for other, claim in zip(verdict.statement["game"]["given"], verdict.claims["forecasters"], strict=True):
        if claim.get("undecided") is not None:
            return f"These data cannot say of {other}, at {level}: {claim['undecided']}"
    if verdict.word == "unknown" and verdict.statement["lag"] is None:
        return f"These data cannot say yet: evidence at {level} needs more than {plural(figures['times'], 'row')}."
    if verdict.word == "unknown":
        batches = max(x["times"] for x in forecasters.values())
        if verdict.statement.get("layout", {}).get("by_event"):
            events = plural(batches, "event")
            return f"These data cannot say: the rows have only {events}, too few for evidence at {level}."
        times = plural(batches, "distinct time")
        return (
            f"These data cannot say: the rows have only {times}, too few for evidence at {level}. "
            f"If rows that share a time are independent, use --same-time independent.{_rounded_zeros(figures, place)}"
        )
    sentence = (
        f"No evidence against {name if count == 1 else 'any forecaster'} at {level}: over "
        f"{plural(figures['rows'], 'row')}, fair bets "
        f"against {'it' if count == 1 else name} never multiplied their money by more than "
        f"{_factor(figures['log10_e_max'])}."
    )
    if figures.get("open") or figures.get("cancelled"):
        sentence += (
            f" Another {figures['open']:,} are waiting and {figures['cancelled']:,} were cancelled. Each counts as a "
            "lost bet, which can hide an error."
        )
    if "hidden_error" in figures:
        sentence += f" {could_hide(figures)}"
    return sentence + _rounded_zeros(figures, place) + _lag(verdict)


def _rounded_zeros(figures: Mapping[str, Any], place: Callable[[Any], str]) -> str:
    if not figures["impossible"]:
        return ""
    what = MISSED_END if "mean_squared_error" in figures else "Something with the probability 0 happened"
    return (
        f" {what} at {place(figures['impossible'][0])}, but the forecasts look rounded; if they are exact, use "
        "--rounded-to 0."
    )


def _lag(verdict: Verdict) -> str:
    lag = verdict.statement["lag"]
    return f" With a lag of {lag}, each bet has 1/{lag} of the weight." if lag and lag > 1 else ""


def table_of(forecasters: Mapping[str, Any]) -> list[str]:
    if any("mean_squared_error" in x for x in forecasters.values()):
        return table_of_means(forecasters)
    width = max(map(len, forecasters))
    lines = [f"  {'':{width}}      rows     Brier       mcb       dsc       unc  log10 e  p-value"]
    for name, x in forecasters.items():
        scores = "".join(
            f"{'-' if x[key] is None else format(x[key], '.5f'):>10}" for key in ("brier", "mcb", "dsc", "unc")
        )
        lines.append(f"  {name:{width}}{x['rows']:>10,}{scores}{evidence_cells(x)}")
    return lines
