"""The verdict of an audit of quantiles, as figures and as sentences fit to print."""

from collections.abc import Iterator, Mapping, Sequence

from gmpy2 import mpq

from verify.games.audit import wording
from verify.games.audit.phrases import evidence_cells, p_text
from verify.games.audit.quantiles.bets import QuantileForecaster, intervals_of
from verify.games.audit.quantiles.findings import findings_of
from verify.games.audit.wording import Figures
from verify.games.quantile_scores import coverage, mean_interval_score
from verify.kernel.referee import Record, Statement
from verify.kernel.tallies.records import read_levels
from verify.kernel.verdict import Verdict
from verify.results.wording import plural
from verify.tables.dependence import remedy

_COLUMNS_NAMED, _INTERVALS_SHOWN = 8, ("0.5", "0.8", "0.9", "0.95")


def forecaster_figures(verdict: Verdict, position: int, forecaster: QuantileForecaster | None = None) -> Figures:
    """The JSON keys of one model. With the forecaster, the table adds its scores, and describes each finding."""
    figures = wording.forecaster_figures(verdict, position, describe=lambda *_: None)
    figures["findings"] = findings_of(verdict, position, forecaster)
    if forecaster is None:
        return figures
    forecasts = forecaster.audited.levels, forecaster.quantiles, forecaster.observed
    return figures | {"wis": mean_interval_score(*forecasts), "coverage": coverage(*forecasts)}


def settings_figures(verdict: Verdict) -> Figures:
    statement = verdict.statement
    lag = max(way["lag"] for claim in verdict.claims["forecasters"] for way in claim["ways"])
    chosen = {"alpha": statement["alpha"], "side": statement["side"], "lag": lag}
    return {"assumption": assumption(verdict), **chosen, "levels": list(map(float, read_levels(statement)))}


def assumption(verdict: Verdict) -> str:
    """The null hypothesis, in plain words."""
    statement, settings = verdict.statement, verdict.statement["settings"]
    known = [column["name"] for column in statement["columns"] if column["kind"] in ("number", "label")]
    order = "the tasks before it " + (f"by {settings.get('time')}" if statement["ordered"] else "in some order")
    listed = ", ".join(known) if len(known) <= _COLUMNS_NAMED else f"the {len(known)} features and groups"
    below, above = "below its quantile at level L with chance at most L", "with chance at most 1 - L"
    claim = {None: f"{below}, and above it {above}", "high": below, "low": f"above its quantile at level L {above}"}
    sentences = [f"Each outcome falls {claim[statement['side']]}, given {f'{listed} and ' if known else ''}{order}."]
    ways = [way for forecaster in verdict.claims["forecasters"] for way in forecaster["ways"]]
    sentences.append(f"These may depend on each other: {'; '.join(dict.fromkeys(map(_held, ways)))}.")
    if settings.get("blank_outcomes") == "ignore":
        sentences.append("Whether an outcome is blank does not depend on it.")
    return " ".join(sentences)


def _held(way: Record) -> str:
    return str(wording.way_figures(way)["description"])


def summary(verdict: Verdict, forecasters: Mapping[str, Figures]) -> str:
    """The answer, what would decide if there is none, and what it assumes."""
    statement, claims = verdict.statement, dict(zip(forecasters, verdict.claims["forecasters"], strict=True))
    level = f"level {wording.level_text(statement['alpha'])}"
    level += f", shared among {len(claims)} forecasters" if len(claims) > 1 else ""
    ranked = sorted(claims, key=lambda name: (-forecasters[name]["log10_e_max"], -_as_independent(claims[name])))
    if verdict.word == "evidence":
        name, *others = (name for name in ranked if claims[name]["first_crossing"] is not None)
        figures = forecasters[name]
        factor = f"{wording.factor_text(figures['log10_e_max'])} ({p_text(figures['p_value'])})"
        sentences = [f"{name} can be beaten: fair bets against its quantiles multiplied their money by {factor}."]
        sentences += [*(finding_sentence(x, statement) for x in figures["findings"][:1]), f"The test is at {level}."]
        sentences += [f"There is evidence against {', '.join(others)} too."] if others else []
    elif verdict.word == "unknown":
        name = next(name for name in ranked if claims[name]["undecided"] is not None)
        unit = forecasters[name].get("more_needed", {}).get("unit", "time")
        sentences = [f"These data cannot say, at {level}: {_undecided(name, claims[name], statement, unit)}"]
    else:
        name, peak = ranked[0], forecasters[ranked[0]]["log10_e_max"]
        whom, against = (name, "it") if len(claims) == 1 else ("any forecaster", name)
        made = f"multiplied their money by no more than {wording.factor_text(peak)}" if peak else "made nothing"
        sentences = [
            f"No evidence against {whom} at {level}: over {plural(claims[name]['rows'], 'task')}, the best fair bets "
            f"that were found against {against} {made}. That does not make it right."
        ]
    if verdict.word != "evidence":
        sentences += _what_would_decide(forecasters)
    if (alone := _as_independent(claims[name])) > forecasters[name]["log10_e_max"] + 0.05:
        sentences.append(f"If all the tasks were independent, the bets would have made {wording.factor_text(alone)}.")
    return " ".join([*sentences, f"What was tested: {assumption(verdict)}"])


def _as_independent(claim: Record) -> float:
    return float(mpq(claim["ways"][0]["log10_e_max"]))


def _undecided(name: str, claim: Record, statement: Statement, unit: str) -> str:
    why, ways = claim["undecided"] if isinstance(claim["undecided"], dict) else {}, claim["ways"]
    if why.get("reason") == "dependence" and type(why.get("way")) is int and 0 <= why["way"] < len(ways):
        way = ways[why["way"]]
        return f"{name} could be beaten if less were held dependent, but {_dependence(way, statement)}"
    if why.get("reason") == "assumptions":
        return f"{name} could be beaten only {' and '.join(wording.unmade_assumptions(why, statement))}."
    if not claim["rows"]:
        return "no task has both a quantile and an outcome."
    if len(ways) == 1:
        return f"with {plural(claim['rows'], 'task')}, not even a large bias could have shown."
    if (lag := max(way["lag"] for way in ways)) > 1 and statement["settings"].get("time"):
        return (
            f"forecasts fewer than {lag} {unit}s apart overlap, so {plural(claim['times'], unit)} are too few for "
            "even a large bias to have shown."
        )
    return "the tasks fall into so few clusters that not even a large bias could have shown."


def _dependence(way: Record, statement: Statement) -> str:
    rows = _held(way)  # which refuses a recipe that is not known
    if way["clusters"]["by"] not in ("time", "steps"):
        return f"{rows} seem to depend on each other, and the evidence does not survive that. {remedy(way['clusters'])}"
    column = way["clusters"].get("column") or statement["settings"].get("time")
    if (lag := way["lag"]) > 1:
        shown, options = f"forecasts fewer than {lag} values of {column} apart overlap", f"--time {column} --lag {lag}"
    else:
        shown, options = f"forecasts that share their {column} may err together", f"--time {column}"
    return (
        f"{shown}, and the evidence does not survive that. Confirm it with {options}, or overrule it with "
        "--dependence named."
    )


def _what_would_decide(forecasters: Mapping[str, Figures]) -> Iterator[str]:
    needs = {name: x["more_needed"] for name, x in forecasters.items() if x.get("more_needed")}
    for key, sentence in (
        ("as_seen", "At the rate seen so far, about {more} would give evidence against {name}."),
        ("for_a_bias", "A bias of one standard deviation would need {more}, at the least."),
    ):
        if counts := {name: need[key] for name, need in needs.items() if need[key]}:
            name = min(counts, key=counts.__getitem__)
            yield sentence.format(name=name, more=plural(counts[name], f"more {needs[name]['unit']}"))


def finding_sentence(finding: Figures, statement: Statement) -> str:
    stated = read_levels(statement)
    if "levels" in finding:
        subject = f"The {_span(finding['levels'], len(stated))}quantiles"
        place = "below them" if finding["direction"] == "too high" else "at or below them"
    else:
        subject = f"The {_span(finding['intervals'], len(intervals_of(stated)))}intervals"
        place = "strictly inside them" if finding["direction"] == "too wide" else "inside them"
    where = "overall" if finding["rule"] == "True" else f"where {finding['rule']}"
    sentence = f"{subject} are {finding['direction']} {where} ({p_text(finding['p_value'])})"
    if "rows" not in finding:
        return f"{sentence}."
    return (
        f"{sentence}: in {plural(finding['rows'], 'task')}, the outcome fell {place} {finding['happened']:.1%} of the "
        f"time, where they promise {finding['said']:.1%}."
    )


def _span(chosen: Sequence[float], count: int) -> str:
    """Nothing, where there are several and all are meant."""
    if not chosen or len(chosen) == count > 1:
        return ""
    return " to ".join(dict.fromkeys(f"{100 * x:.10g}%" for x in (chosen[0], chosen[-1]))) + " "


def details(forecasters: Mapping[str, Figures], statement: Statement) -> list[str]:
    """Every finding, and a table of the scores."""
    lines = [
        f"- {name}: {finding_sentence(x, statement)}" for name, found in forecasters.items() for x in found["findings"]
    ]
    lines = ["Findings:", *lines] if len(lines) > 1 else []  # the summary gives the first
    widths = list(dict.fromkeys(key for x in forecasters.values() for key in x["coverage"]))
    widths = [x for x in _INTERVALS_SHOWN if x in widths] or widths[: len(_INTERVALS_SHOWN)]
    titles, width = "".join(f"{f'in {100 * float(x):g}%':>9}" for x in widths), max(map(len, forecasters))
    lines.append(f"  {'':{width}}{'tasks':>10}{'WIS':>12}{titles}  log10 e  p-value")
    for name, x in forecasters.items():
        score = "-" if x["wis"] is None else f"{x['wis']:.6g}"
        shares = "".join(f"{format(x['coverage'][key], '.1%') if key in x['coverage'] else '-':>9}" for key in widths)
        lines.append(f"  {name:{width}}{x['rows']:>10,}{score:>12}{shares}{evidence_cells(x)}")
    return lines
