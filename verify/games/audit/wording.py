"""The verdict of an audit by tallies, as figures and as sentences fit to print."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from gmpy2 import mpq

from verify.games.audit.formulas import StatedFormulas
from verify.games.audit.phrases import (
    MISSED_END,
    cannot_be_right,
    could_hide,
    evidence_cells,
    p_text,
    table_of_means,
    what_is_forecast,
)
from verify.kernel.errors import BadInput
from verify.kernel.ranges import stated_range
from verify.kernel.referee import Record, Statement
from verify.kernel.tallies.family import TOP_LABEL
from verify.kernel.tallies.records import read_terms
from verify.kernel.tallies.selections import Rule, Selection, read_selection
from verify.kernel.verdict import Verdict
from verify.results.means import figures_in_units, range_figures, told_apart
from verify.results.wording import plural
from verify.tables.dependence import described, remedy

Figures: TypeAlias = dict[str, Any]
Describer: TypeAlias = Callable[[int, Selection], Figures | None]  # from a finding's target and selection
TOP = "the top label"
_MOST_FINDINGS, _COLUMNS_NAMED = 6, 8
_EXACT_LOG10 = 1_000


def forecaster_figures(verdict: Verdict, position: int, describe: Describer | None = None) -> Figures:
    """The JSON keys of one forecaster. With `describe`, the table adds to each finding."""
    claim = verdict.claims["forecasters"][position]
    final, peak = float(mpq(claim["log10_e"])), max(0.0, float(mpq(claim["log10_e_max"])))
    figures = {
        "rows": claim["rows"],
        "times": claim["times"],
        "brier": claim["brier"] and float(mpq(claim["brier"])),
        "capital": _capital(final),
        "log10_e": "inf" if claim["is_refuted"] else final,
        "log10_e_max": "inf" if claim["is_refuted"] else peak,
        "p_value": 0.0 if claim["is_refuted"] else p_value(peak),
        "first_crossing": claim["first_crossing"],
        "impossible": claim["impossible"],
        "clusters": [way_figures(way) for way in claim["ways"] if way["clusters"] is not None],
        "findings": list(_findings(verdict.statement, claim, describe))[:_MOST_FINDINGS],
    }
    figures = figures_in_units(figures, stated_range(verdict.statement))
    return figures | (
        {"trials": claim["trials"]} if verdict.statement["settings"].get("count") and "trials" in claim else {}
    )


def _capital(log10: float) -> str | None:
    """The e-value, rounded down."""
    if abs(log10) > _EXACT_LOG10:
        return None
    exponent = math.floor(log10)
    return str(mpq(int(10 ** (log10 - exponent + 9) * (1 - 1e-12))) * mpq(10) ** (exponent - 9))


def p_value(log10: float) -> float:
    return max(10**-log10, 5e-324)


def way_figures(way: Record) -> Figures:
    sentence = _described(way["clusters"]) + (f", over {way['lag']} times" if way["lag"] > 1 else "")
    recipe = way["clusters"] if isinstance(way["clusters"], dict) else {}
    return {**recipe, "lag": way["lag"], "description": sentence, "log10_e": float(mpq(way["log10_e"]))}


def _described(recipe: Any) -> str:
    """The kernel does not read a recipe, so a stranger's may be anything."""
    if recipe == {"by": "place"}:  # only a large folder has these
        return "rows at the same place in different files"
    try:
        return described(recipe)
    except (BadInput, LookupError, TypeError, ValueError):
        raise BadInput("it names clusters of a kind that is not known") from None


def _findings(statement: Statement, claim: Record, describe: Describer | None) -> Iterator[Figures]:
    kinds, columns = read_terms(statement).family.columns, statement["columns"]
    span = stated_range(statement)
    for finding in claim["findings"]:
        target, selection = finding["target"], read_selection(finding["selection"], kinds)
        read = [x.column for x in selection.conditions if x.column >= 0] if isinstance(selection, Rule) else []
        if any(columns[column]["kind"] == "place" for column in read):  # no formula says which forecasts came first
            continue
        rows: Figures | None
        rows = (
            describe(target, selection) if describe else {"rule": StatedFormulas(columns, span).rule(selection, target)}
        )
        # One that held for a while may have turned round since.
        if rows and finding["sign"] * (rows.get("happened", 0) - rows.get("said", 0)) >= 0:
            figures = {
                "outcome": TOP if target == TOP_LABEL else statement["outcomes"][target],
                "direction": "too low" if finding["sign"] > 0 else "too high",
                "p_value": p_value(float(mpq(finding["log10_e"]))),
                **rows,
            }
            yield figures_in_units(figures, span)


def finding_sentence(finding: Mapping[str, Any], outcomes: Sequence[str]) -> str:
    subject, is_mean = "The forecasts", "outcome" not in finding
    if not is_mean and list(outcomes) != ["0", "1"]:
        subject += f" of {TOP if finding['outcome'] == TOP else repr(finding['outcome'])}"
    where = "overall" if finding["rule"] == "True" else f"where {finding['rule']}"
    sentence = f"{subject} are {finding['direction']} {where} ({p_text(finding['p_value'])})"
    if "rows" not in finding:
        return f"{sentence}."
    if is_mean:
        forecast, outcome = told_apart(finding["said"], finding["happened"])
        return f"{sentence}: in {plural(finding['rows'], 'row')} they average {forecast}, and the outcomes {outcome}."
    return (
        f"{sentence}: in {plural(finding['rows'], 'row')} they average {_percent(finding['said'])}, and the outcome "
        f"came {_percent(finding['happened'])} of the time."
    )


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 or not share else f"{100 * share:.2g}%"


def assumption(verdict: Verdict) -> str:
    """The null hypothesis, in plain words."""
    statement, settings = verdict.statement, verdict.statement["settings"]
    ways = [way for claim in verdict.claims["forecasters"] for way in claim["ways"]]
    known = [column["name"] for column in statement["columns"] if column["kind"] in ("number", "label")]
    bound = {None: "", "low": "at least ", "high": "at most "}[statement["side"]]
    order = (
        f"the rows before it by {settings.get('time')}" if statement["ordered"] else "the rows before it in some order"
    )
    listed = ", ".join(known) if len(known) <= _COLUMNS_NAMED else f"the {len(known)} features and groups"
    given = f"{listed} and {order}" if known else order
    span = stated_range(statement)
    sentences = [f"Each forecast is {bound}{what_is_forecast(span)}, given {given}."]
    if held := dict.fromkeys(way_figures(way)["description"] for way in ways if way["clusters"] is not None):
        sentences.append(f"These may depend on each other: {'; '.join(held)}.")
    else:
        sentences.append("No rows were held dependent on each other.")
    if settings.get("blank_outcomes") == "ignore":
        sentences.append("Whether an outcome is blank does not depend on it.")
    unit, end = (span.width, "at an end of the range") if span else (1, "of 0 or 1")
    if margin := max(mpq(way["margin"]) for way in ways):
        sentences.append(f"Rounding may have moved each forecast by {float(margin * unit):g}.")
    elif margin := max(mpq(way["end_margin"]) for way in ways):
        sentences.append(f"A forecast {end} may have been rounded, by {float(margin * unit):g}.")
    return " ".join(sentences)


def settings_figures(verdict: Verdict) -> Figures:
    statement = verdict.statement
    lag = max(way["lag"] for claim in verdict.claims["forecasters"] for way in claim["ways"])
    chosen = {key: statement[key] for key in ("alpha", "side", "outcomes")}
    span = stated_range(statement)
    return {"assumption": assumption(verdict), "lag": lag, **figures_in_units(chosen, span), **range_figures(span)}


def summary(verdict: Verdict, forecasters: Mapping[str, Figures]) -> str:
    """The answer, then what it assumes."""
    claims = dict(zip(forecasters, verdict.claims["forecasters"], strict=True))
    level = f"level {level_text(verdict.statement['alpha'])}"
    level += f", shared among {len(claims)} forecasters" if len(claims) > 1 else ""
    ranked = sorted(claims, key=lambda name: -float(forecasters[name]["log10_e_max"]))
    if verdict.word == "evidence":
        name, *others = (name for name in ranked if claims[name]["first_crossing"] is not None)
        sentences = [*_evidence(name, forecasters[name], verdict.statement), f"The test is at {level}."]
        sentences += [f"There is evidence against {', '.join(others)} too."] if others else []
    elif verdict.word == "unknown":
        name = next(name for name in ranked if claims[name]["undecided"] is not None)
        sentences = [_undecided(name, claims[name], verdict.statement, level)]
    else:
        name = ranked[0]
        sentences = list(_no_evidence(name, forecasters, level))
    if (verdict.word, len(claims[name]["ways"])) != ("evidence", 1) and (
        aside := _if_independent(claims[name], verdict)
    ):
        sentences.append(aside)
    return " ".join([*sentences, f"What was tested: {assumption(verdict)}"])


def level_text(alpha: str) -> str:
    text = f"{float(mpq(alpha)):.15g}"
    return text if mpq(text) == mpq(alpha) else str(alpha)


def factor_text(log10: float) -> str:
    return f"{10**log10:,.{max(0, 2 - int(log10))}f}" if log10 < 6 else f"10^{log10:.1f}"


def _evidence(name: str, figures: Figures, statement: Statement) -> Iterator[str]:
    time = figures.get("first_crossing_time")
    place = f"line {figures['first_crossing']}" + (f" ({time})" if time else "")
    if figures["log10_e"] == "inf":
        count = plural(len(figures["impossible"]), "time")
        yield cannot_be_right(name, count, place, is_mean="range" in statement)
    else:
        passed = f", and had passed the threshold by {place}" if statement["ordered"] else ""
        factor = f"{factor_text(figures['log10_e_max'])} ({p_text(figures['p_value'])})"
        yield f"{name} can be beaten: fair bets against it multiplied their money by {factor}{passed}."
    yield from (finding_sentence(finding, statement["outcomes"]) for finding in figures["findings"][:1])


def _no_evidence(name: str, forecasters: Mapping[str, Figures], level: str) -> Iterator[str]:
    figures, is_alone = forecasters[name], len(forecasters) == 1
    peak = figures["log10_e_max"]
    made = f"multiplied their money by no more than {factor_text(peak)}" if peak else "made nothing"
    rows, whom = plural(figures["rows"], "row"), "it" if is_alone else name
    yield (
        f"No evidence against {name if is_alone else 'any forecaster'} at {level}: over {rows}, the best fair bets "
        f"that were found against {whom} {made}."
    )
    if figures["impossible"] and "mean_squared_error" in figures:
        yield (
            f"{MISSED_END} {plural(len(figures['impossible']), 'time')}; that forecast may be rounded, and "
            "--rounded-to 0 takes it as exact."
        )
    elif figures["impossible"]:
        yield (
            f"An outcome that was given 0 happened {plural(len(figures['impossible']), 'time')}; that 0 may be "
            "rounded, and --rounded-to 0 takes it as exact."
        )
    if "hidden_error" in figures:
        yield could_hide(figures)


def _undecided(name: str, claim: Record, statement: Statement, level: str) -> str:
    why = claim["undecided"] if isinstance(claim["undecided"], dict) else {}
    opening = f"These data cannot say, at {level}"
    if why.get("reason") == "dependence":
        rows = _described(why.get("clusters"))
        return (
            f"{opening}: {name} could be beaten if the rows were independent, but {rows} seem to depend on each other, "
            f"and the evidence does not survive that. {remedy(why['clusters'])}"
        )
    if why.get("reason") == "rounding":
        return (
            f"{opening}: {name} could be beaten if its values were exact, but rounding alone could explain that. Give "
            "its values with more digits, or use --rounded-to 0 if they are exact."
        )
    if why.get("reason") == "assumptions":
        return f"{opening}: {name} could be beaten only {' and '.join(unmade_assumptions(why, statement))}."
    if not claim["rows"]:
        return f"{opening}: no row has both a forecast and an outcome."
    if len(claim["ways"]) == 1:
        return f"{opening}: with {plural(claim['rows'], 'row')}, not even a gross error could have shown."
    sentence = f"{opening}: the rows fall into so few clusters that not even a gross error could have shown."
    if statement["settings"].get("time"):
        sentence += " If rows that share a time are independent, use --same-time independent."
    return sentence


def unmade_assumptions(why: Record, statement: Statement) -> Iterator[str]:
    if why.get("blanks"):
        advice = "if being blank does not depend on the outcome, use --blank-outcomes ignore"
        yield f"by leaving out the blank outcomes ({advice})"
    if why.get("order") and why.get("leak"):
        yield f"by taking the order of the rows for time, though {why['leak']} (--dependence named overrules this)"
    elif why.get("order"):
        column = statement["settings"].get("time")
        yield f"by taking the rows in order of {column} (if that is when each forecast was made, use --time {column})"


def _if_independent(claim: Record, verdict: Verdict) -> str:
    """What holding rows dependent has cost, where that is worth telling."""
    alone, least = (float(mpq(x["log10_e_max"])) for x in (claim["ways"][0], claim))
    is_told = isinstance(claim["undecided"], dict) and claim["undecided"].get("reason") in ("dependence", "rounding")
    if (is_told and verdict.word == "unknown") or claim["is_refuted"] or alone <= max(least, 0) + 0.05:
        return ""
    return (
        f"If all the rows were independent, the bets would have made {factor_text(alone)} ({p_text(p_value(alone))})."
    )


def details(forecasters: Mapping[str, Figures], outcomes: Sequence[str]) -> list[str]:
    """Every finding, and a table of the scores."""
    width, keys = max(map(len, forecasters)), ("brier", "log_loss", "mcb", "dsc", "unc")
    lines = [
        f"- {name}: {finding_sentence(x, outcomes)}" for name, found in forecasters.items() for x in found["findings"]
    ]
    lines = ["Findings:", *lines] if len(lines) > 1 else []  # the summary gives the first
    if any("mean_squared_error" in x for x in forecasters.values()):
        return [*lines, *table_of_means(forecasters)]
    digits = max(10, *(len(f" {x['rows']:,}") for x in forecasters.values()))
    lines.append(
        f"  {'':{width}}{'rows':>{digits}}     Brier  log loss       mcb       dsc       unc  log10 e  p-value"
    )
    for name, x in forecasters.items():
        scores = "".join(f"{'-' if x.get(key) is None else format(float(x[key]), '.5f'):>10}" for key in keys)
        lines.append(f"  {name:{width}}{x['rows']:>{digits},}{scores}{evidence_cells(x)}")
    return lines
