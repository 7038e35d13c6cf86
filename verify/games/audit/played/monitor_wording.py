"""The verdict of a Monitor, as figures and sentences. Its `result()`, `check` and the report all say these."""

from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from verify.games.audit.phrases import MISSED_END
from verify.games.audit.played import wording
from verify.kernel.ranges import stated_range
from verify.kernel.verdict import Verdict
from verify.results.wording import plural

_INDEPENDENT = "outcomes do not depend on each other, nor on whether and when their labels come"
_ALARMS_NAMED = 3


def _half_step(statement: Mapping[str, Any]) -> float:
    """The most that a probability of 0 may stand for."""
    return float(mpq(statement.get("rounded_to", "0")) / 2)


def assumption(statement: Mapping[str, Any]) -> str:
    """The null hypothesis."""
    sentences = [wording.assumption(statement)]
    if statement.get("independent"):
        sentences.append(f"It still is when its label comes: {_INDEPENDENT}.")
    half_step = _half_step(statement)
    if half_step and stated_range(statement):
        sentences.append(f"Rounding may have moved each forecast by {half_step:g}.")
    elif half_step:
        sentences.append(f"A probability of 0 stands for any up to {half_step:g}, and 1 likewise.")
    return " ".join(sentences)


def settings(statement: Mapping[str, Any]) -> dict[str, Any]:
    """The JSON keys of all that bears on the claim."""
    return wording.audit_settings(statement) | {
        "assumption": assumption(statement),
        "independent": statement.get("independent", False),
        "rounded_to": statement.get("rounded_to", "0"),
    }


def _betting_figures(verdict: Verdict) -> dict[str, Any]:
    """Those of the current run. A rounded 0 that turned out wrong has no part in them but by the bets on it."""
    claim = verdict.claims["forecasters"][0]
    counted = claim | {"impossible": []} if _half_step(verdict.statement) else claim
    return wording.forecaster_figures(counted, stated_range(verdict.statement))


def figures(verdict: Verdict) -> dict[str, Any]:
    """Those of the current run."""
    return _betting_figures(verdict) | {"impossible": verdict.claims["forecasters"][0]["impossible"]}


def runs(verdict: Verdict) -> dict[str, Any]:
    """The JSON keys on restarts."""
    earlier = verdict.claims["forecasters"][0].get("earlier_runs", [])
    run = len(earlier) + 1
    return {
        "run": run,
        "earlier_runs": [{"run": number, **claims} for number, claims in enumerate(earlier, 1)],
        "alpha_all_runs": str(min(run * mpq(verdict.statement["alpha"]), 1)),
    }


def summary(verdict: Verdict) -> str:
    statement, shown = verdict.statement, _betting_figures(verdict)
    assumed = []
    if statement.get("independent"):
        waiting, cancelled = shown.pop("open"), shown.pop("cancelled")  # they are not lost bets here
        assumed.append(f"It is assumed that {_INDEPENDENT}.")
        if waiting or cancelled:
            assumed.append(f"So the {waiting:,} that are waiting and the {cancelled:,} cancelled are left out.")
    missed = figures(verdict)["impossible"] if _half_step(statement) else []
    if missed and stated_range(statement):
        assumed.append(
            f"{MISSED_END}, first at id {missed[0]}; as the forecasts are rounded, it is taken to be up to "
            f"{_half_step(statement):g} from that end."
        )
    elif missed:
        assumed.append(
            f"Something with the probability 0 happened, first at id {missed[0]}; as the forecasts are rounded, that "
            f"0 is taken to be up to {_half_step(statement):g}."
        )
    found = wording.audit_summary(verdict, {statement["game"]["given"][0]: shown}, lambda bet: f"id {bet}")
    return " ".join([found, *assumed, *_restarts(runs(verdict))])


def _restarts(keys: Mapping[str, Any]) -> list[str]:
    if not keys["earlier_runs"]:
        return []
    alarms = [
        f"run {earlier['run']} at id {earlier['first_crossing']}"
        for earlier in keys["earlier_runs"]
        if earlier["first_crossing"] is not None
    ]
    latest = "most recently " * (len(alarms) > _ALARMS_NAMED) + "in " + ", ".join(alarms[-_ALARMS_NAMED:])
    return [
        f"That is for run {keys['run']}, since the last restart.",
        f"Earlier runs raised {plural(len(alarms), 'alarm')}, {latest}."
        if alarms
        else "No earlier run raised an alarm.",
        f"Each run is a test at that level, so over these {keys['run']} runs the chance of any false alarm is at most "
        f"{float(mpq(keys['alpha_all_runs'])):g}.",
    ]
