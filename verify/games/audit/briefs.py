"""An audit's answer in two plain sentences. All kinds of audit share it."""

from collections.abc import Iterator, Mapping
from typing import Any

from gmpy2 import mpq

from verify.games.audit import report_tables
from verify.games.audit.pictures import EVIDENCE, UNDECIDED, word_for
from verify.games.audit.report_tables import Audited, direction_of, rows_of, shown_values
from verify.games.audit.wording import TOP, way_figures
from verify.kernel.referee import Record
from verify.kernel.verdict import Verdict
from verify.results.brief import Brief, Origin
from verify.results.floats import log10
from verify.results.means import amount
from verify.results.pictures import Badge
from verify.results.wording import listed, percent, plural

_LONGEST_RULE, _MOST_WAYS = 70, 3
_RELATED = "allowing that related rows may err together"
_VERDICTS = {
    "evidence": Badge("Evidence of a fault", "bad"),
    "no-evidence": Badge("No evidence of a fault", "neutral"),
    "unknown": Badge("These data cannot say", "neutral"),
    "refuted": Badge("The test itself is at fault", "bad"),
}


def audit_brief(verdict: Verdict, figures: Mapping[str, Any], origin: Origin) -> Brief:
    """`figures` are the result's keys."""
    claims = zip(figures["forecasters"].items(), verdict.claims["forecasters"], strict=True)
    audited = [Audited(name, word_for(claim, verdict), found, claim) for (name, found), claim in claims]
    audited.sort(key=lambda x: (x.word != EVIDENCE, -float(x.figures["log10_e_max"]), x.word != UNDECIDED))
    is_live = figures["lag"] is None
    unit = "task" if "levels" in figures else "scored forecast" if is_live else "row"
    rows = [x.figures["rows"] for x in audited]
    answer = {"evidence": _evidence, "no-evidence": _no_evidence, "unknown": _unknown, "refuted": _foul}[verdict.word]
    title = origin.title("Audit of", list(figures["forecasters"]))
    return Brief(
        "Audit of a log of live forecasts" if is_live else title,
        ["up to " * (min(rows) < max(rows)) + plural(max(rows), unit), *origin.facts()],
        _VERDICTS[verdict.word],
        answer(audited, figures),
        [] if verdict.word == "refuted" else list(_conditions(verdict, audited, figures)),
        [] if verdict.word == "refuted" else report_tables.tables(audited, figures),
        report_tables.glossary(figures),
    )


def _whose(named: list[Audited], everyone: list[Audited]) -> str:
    if len(named) == len(everyone) > 3:
        return f"the forecasts of all {len(named)} forecasters"
    if len(named) > 3:
        return f"the forecasts of {len(named)} of the {len(everyone)} forecasters"
    return "the forecasts" if len(everyone) == 1 else f"the forecasts of {listed([x.name for x in named])}"


def _held_dependent(audited: list[Audited]) -> list[str]:
    ways = [way for x in audited for way in x.figures.get("clusters", []) if way.get("by") != "task"]
    return list(dict.fromkeys(way["description"] for way in ways))


def _allowing(audited: list[Audited], figures: Mapping[str, Any]) -> str:
    """The condition on which the answer most depends."""
    if _held_dependent(audited):
        return _RELATED
    if figures["lag"] is None:
        return "taking the outcomes as unrelated" if figures.get("independent") else "given what was logged before each"
    is_batched = any(x.claim["times"] < x.claim["rows"] for x in audited if "ways" not in x.claim)
    if is_batched or figures["lag"] > 1:
        return _RELATED
    return f"taking each {'task' if 'levels' in figures else 'row'} as a separate event"


def _evidence(audited: list[Audited], figures: Mapping[str, Any]) -> tuple[str, str]:
    faulty, worst = [x for x in audited if x.word == EVIDENCE], audited[0]
    whose = _whose(faulty, audited)
    opening = f"{whose[0].upper()}{whose[1:]} missed what happened by more than chance explains"
    opening += f", {_allowing(faulty, figures)}."
    if worst.figures["log10_e_max"] == "inf":
        times = "at least " * ("open" in worst.figures) + plural(len(worst.figures["impossible"]), "time")
        who = "They" if len(faulty) == 1 else f"For one, {worst.name}"
        return opening, f"{who} ruled out something that then happened, {times}."
    if findings := worst.figures.get("findings"):
        return opening, _clearest_fault(findings[0], worst.name if len(faulty) > 1 else None, figures)
    if figures["lag"] is None:
        return opening, f"The alarm was raised at the forecast with id {worst.figures['first_crossing']}."
    evidence = "The evidence" if len(faulty) == 1 else f"The evidence against {worst.name}"
    when = f" was there by {time}" if (time := worst.figures.get("first_crossing_time")) else " came early"
    if _has_faded(worst, figures):
        return opening, f"{evidence}{when}, and later rows did not keep it up, so the fault may have passed."
    return opening, f"{evidence} is not tied here to any one part of the rows."


def _log10_threshold(figures: Mapping[str, Any]) -> float:
    return log10(len(figures["forecasters"]) / mpq(figures["alpha"]))


def _has_faded(audited: Audited, figures: Mapping[str, Any]) -> bool:
    """Whether the evidence is that of a peak, and all the rows together would give none."""
    return audited.word == EVIDENCE and float(audited.figures["log10_e"]) < _log10_threshold(figures)


def _clearest_fault(finding: Mapping[str, Any], name: str | None, figures: Mapping[str, Any]) -> str:
    subject = "the predicted ranges" if "intervals" in finding else "the forecasts"
    if (outcome := finding.get("outcome")) is not None and figures.get("outcomes") != ["0", "1"]:
        subject = "the chances given to " + ("the likeliest outcome" if outcome == TOP else f"“{outcome}”")
    subject += f" by {name}" if name else ""
    rule = rows_of(finding)
    where = "overall" if rule is None else f"where {rule}" if len(rule) <= _LONGEST_RULE else "in part of the rows"
    sentence = f"Most clearly, {subject} are {direction_of(finding)} {where}"
    if "said" not in finding:
        return f"{sentence}."
    said, happened = shown_values(finding, figures)
    if "levels" in figures:
        place = "inside" if "intervals" in finding else "below"
        return f"{sentence}: {said} of outcomes should have fallen {place} them, and {happened} did."
    if "range" in figures:
        return f"{sentence}: they average {said}, and the outcomes {happened}."
    return f"{sentence}: they average {said}, and it happened {happened} of the time."


def _no_evidence(audited: list[Audited], figures: Mapping[str, Any]) -> tuple[str, str]:
    whose = "the forecasts" if len(audited) == 1 else f"the forecasts of any of the {len(audited)} forecasters"
    fault = f"too {figures['side']}" if figures.get("side") else "wrong"
    opening = f"This audit found no evidence that {whose} are {fault}, {_allowing(audited, figures)}."
    if not (errors := [x.figures["hidden_error"] for x in audited if "hidden_error" in x.figures]) or figures.get(
        "side"
    ):
        return opening, "That does not show that they are right: an error could have gone unseen."
    size = amount(max(errors), 3) if "range" in figures else f"{100 * max(errors):.3g} percentage points"
    return opening, (
        f"That does not show that they are right: an average error of up to {size} could have gone unseen, and a "
        "larger one in part of the rows."
    )


def _unknown(audited: list[Audited], figures: Mapping[str, Any]) -> tuple[str, str]:
    undecided = [x for x in audited if x.word == UNDECIDED]
    first = min(undecided, key=lambda x: (x.claim.get("undecided") is None, not x.claim["rows"]))
    opening = f"These data cannot say whether {_whose(undecided, audited)} are right."
    return opening, _why_undecided(first.claim, "They" if len(undecided) == 1 else f"Those of {first.name}")


def _why_undecided(claim: Record, subject: str) -> str:
    why = claim.get("undecided")
    if isinstance(why, str):  # of an audit by rows, which words its own doubt and then a remedy
        return why.partition(". ")[0].replace("it could be beaten", f"{subject} would look wrong").rstrip(".") + "."
    why = why if isinstance(why, dict) else {}
    if why.get("reason") == "dependence":
        weakest = min(claim["ways"], key=lambda way: mpq(way["log10_e_max"]))
        rows = "some rows" if weakest["clusters"] is None else way_figures(weakest)["description"]
        return (
            f"{subject} would look wrong if each row were a separate event, but some seem to err together ({rows}), "
            "and then chance could explain the gap."
        )
    if why.get("reason") == "rounding":
        return f"{subject} would look wrong if their values were exact, but rounding alone could explain the gap."
    if why.get("reason") == "assumptions":
        needs = ["rows with no outcome are left out"] * bool(why.get("blanks"))
        needs += ["the order of the rows is taken for the order in which they were forecast"] * bool(why.get("order"))
        return f"{subject} look wrong only if {' and '.join(needs) or 'more is assumed'}, which may not be fair."
    if not claim["rows"]:
        return "No row has both a forecast and an outcome."
    if any(way["lag"] > 1 for way in claim.get("ways", ())):
        return "The forecasts overlap in time, which leaves too few separate events for even a large error to show."
    if len(claim.get("ways", ())) > 1 or claim["times"] < claim["rows"]:
        return "The rows make up so few separate events that even a large error would not have shown."
    return f"With only {plural(claim['rows'], 'outcome')}, even a large error would not have shown."


def _foul(audited: list[Audited], figures: Mapping[str, Any]) -> tuple[str, str]:
    return (
        "The betting rule that was to test the forecasts broke the rules of the test.",
        "This says nothing of the forecasts.",
    )


def _conditions(verdict: Verdict, audited: list[Audited], figures: Mapping[str, Any]) -> Iterator[str]:
    risk = percent(float(mpq(figures["alpha"])), is_round=True)
    whom = "right forecasts" if len(audited) == 1 else "any forecaster that is right"
    yield f"This test finds fault with {whom} at most {risk} of the time, if it was planned in advance."
    if side := figures.get("side"):
        yield f"It looked only for forecasts that are too {side}."
    if held := _held_dependent(audited):
        yield f"Taken as related: {'; '.join(held[:_MOST_WAYS])}{'; and more' * (len(held) > _MOST_WAYS)}."
    if faded := [x.name for x in audited if _has_faded(x, figures)]:
        yield f"The evidence against {listed(faded, most=3)} is that of a peak: by the last row, it had fallen back."
    alone = [float(mpq(x.claim["ways"][0]["log10_e_max"])) for x in audited if "ways" in x.claim]
    if verdict.word == "no-evidence" and alone and max(alone) >= _log10_threshold(figures):
        yield "If each row were a separate event, there would be evidence of a fault."
    if verdict.statement.get("settings", verdict.statement.get("layout", {})).get("blank_outcomes") == "ignore":
        yield "Rows with no outcome were left out, as if that had nothing to do with what happened."
    if skipped := figures.get("skipped"):
        yield f"It leaves out {plural(len(skipped), 'row')} that could not be read."
    if unscored := sum(x.figures.get("open", 0) + x.figures.get("cancelled", 0) for x in audited):
        yield f"It has no outcome for {plural(unscored, 'more forecast')}."
    if earlier := figures.get("earlier_runs"):
        alarms = sum(run["first_crossing"] is not None for run in earlier)
        runs = plural(len(earlier), "earlier run")
        yield f"This is only since the last restart: {runs} raised {plural(alarms, 'alarm')}."
