"""The evidence of an audit by tallies, as it stood at each time.

In each way the peak so far counts, and of the ways the least. So a curve never falls, and ends at the reported figure.
"""

import math
from collections.abc import Sequence

import numpy
from gmpy2 import mpq

from verify.games.audit.bets import AuditedTable, Floats, Wholes
from verify.games.audit.pictures import EvidenceCurve, evidence_picture, standings
from verify.games.audit.search.witness import Account, Witness
from verify.kernel.referee import Record
from verify.kernel.verdict import Verdict
from verify.results.floats import log10
from verify.results.pictures import Picture
from verify.runs.time_axis import TimeAxis

_POINTS = 200
_JUST_UNDER = 0.99
_WHAT = "The curve is the most that those bets had made by each time, with all the audit's allowances."


def evidence_in_time(
    audited: AuditedTable, witnesses: Sequence[Witness], verdict: Verdict, axis: TimeAxis
) -> list[Picture]:
    """A forecaster has no curve if it is refuted outright, or if some way gives a figure only at the end."""
    threshold, curves, left_out = log10(len(witnesses) / audited.settings.alpha), [], 0
    for standing in standings(verdict):
        claim, accounts = verdict.claims["forecasters"][standing.position], witnesses[standing.position].accounts
        if claim["is_refuted"] or any(account.curve is None for account in accounts):
            left_out += claim["first_crossing"] is not None
        elif mpq(claim["log10_e_max"]) > 0:
            curves.append(_curve(standing.name, accounts, claim, threshold, audited.view.lines, axis))
    what = _WHAT + f" It cannot be drawn for {left_out} of those with evidence against them." * bool(left_out)
    return evidence_picture(curves, verdict, what, axis.label, axis.scale)


def _curve(
    name: str, accounts: Sequence[Account], claim: Record, threshold: float, lines: Wholes, axis: TimeAxis
) -> EvidenceCurve:
    """The search's floats give its shape. The kernel's claims decide where it passes the threshold, and its end."""
    last, peak = len(lines) - 1, float(mpq(claim["log10_e_max"]))
    crossing = last + 1 if claim["first_crossing"] is None else int((lines == claim["first_crossing"]).argmax())
    by_time = axis.moments.searchsorted(numpy.linspace(axis.moments[0], axis.moments[-1], _POINTS), side="right") - 1
    rows = numpy.unique(numpy.clip([*by_time, crossing - 1, crossing, last], 0, last))
    logs = numpy.min([_peaks_so_far(account, rows) for account in accounts], axis=0).clip(0, peak)
    logs = numpy.where(rows < crossing, numpy.minimum(logs, _JUST_UNDER * threshold), numpy.maximum(logs, threshold))
    logs[-1] = peak
    points = list(zip(axis.moments[rows].tolist(), logs.tolist(), strict=True))
    passed = points[int(rows.searchsorted(crossing))] if crossing <= last else None
    return EvidenceCurve(name, [(float(axis.moments[0]), 0.0), *points], passed)


def _peaks_so_far(account: Account, rows: Wholes) -> Floats:
    """In log₁₀, after each of these rows."""
    assert account.curve is not None and account.way.steps is not None
    reached = account.way.steps[rows]
    peaks = numpy.fmax.accumulate(numpy.append(0.0, account.curve.logs))
    logs = peaks[account.curve.steps.searchsorted(reached, side="right")].clip(max=account.log)
    for fit in account.fits:
        is_held = reached >= (account.way.steps[-1] if fit.until is None else fit.until)
        logs = numpy.where(is_held, numpy.maximum(logs, fit.log), logs)
    return numpy.asarray(logs / math.log(10))
