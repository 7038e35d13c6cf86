"""The kernel's rejected hypotheses as findings: named, placed, and without those that another one explains."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy
from gmpy2 import mpq

from verify.games.audit.bets import Bets, Mask
from verify.games.audit.formulas import StatedFormulas, TableFormulas
from verify.games.audit.quantiles.bets import QuantileForecaster, in_units, intervals_of
from verify.games.audit.search.fits import levels
from verify.games.audit.wording import Figures, p_value
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.tallies.quantiles import INTERVAL, QUANTILE
from verify.kernel.tallies.records import read_levels, read_terms
from verify.kernel.tallies.rows import FORECAST
from verify.kernel.tallies.selections import Category, Everywhere, Rule, Selection, Threshold, read_selection
from verify.kernel.verdict import Verdict
from verify.tables.conditions import column_formula

_DIRECTIONS = {
    (QUANTILE, 1): "too high",
    (QUANTILE, -1): "too low",
    (INTERVAL, 1): "too wide",
    (INTERVAL, -1): "too narrow",
}
_MOST_FINDINGS = 6
_MATERIAL = 1 / 3  # of an error that is shown: less than this elsewhere is no sign of the same fault


@dataclass(frozen=True, eq=False)
class Finding:
    """A hypothesis that was rejected in every way."""

    target: int
    selection: Selection
    sign: int
    log10_e: float

    @property
    def on_tasks(self) -> Selection:
        """Its conditions, but for those on the level."""
        if not isinstance(self.selection, Rule):
            return self.selection
        conditions = tuple(x for x in self.selection.conditions if x.column != FORECAST)
        return replace(self.selection, conditions=conditions) if conditions else Everywhere()

    @property
    def on_levels(self) -> list[Threshold]:
        conditions = self.selection.conditions if isinstance(self.selection, Rule) else ()
        return [x for x in conditions if isinstance(x, Threshold) and x.column == FORECAST]

    def holds_at(self, probability: Rational) -> bool:
        return all((in_units(probability) >= x.value * GRID) == x.holds_above for x in self.on_levels)


def is_separable(rule: Rule) -> bool:
    """Whether it keeps to the same levels in each of its tasks, so that a finding can give the two apart."""
    return not rule.is_exclusive or all(x.column != FORECAST for x in rule.conditions)


def findings_of(verdict: Verdict, position: int, forecaster: QuantileForecaster | None) -> list[Figures]:
    """With the forecaster, the table adds to each finding, and shows which of them others explain."""
    statement, found = verdict.statement, list(_rejected(verdict, position))
    said = {QUANTILE: (stated := read_levels(statement)), INTERVAL: [x.width for x in intervals_of(stated)]}

    def named(finding: Finding) -> Figures:
        return {
            "direction": _DIRECTIONS[finding.target, finding.sign],
            "p_value": p_value(finding.log10_e),
            "rule": StatedFormulas(statement["columns"]).rule(finding.on_tasks, finding.target),
            "levels" if finding.target == QUANTILE else "intervals": [
                float(x) for x in said[finding.target] if finding.holds_at(x)
            ],
        }

    if forecaster is None:
        return list(map(named, found[:_MOST_FINDINGS]))
    # One that held for a while may have turned round since.
    shown = [x for x in (_Shown(finding, forecaster) for finding in found) if x.rows.any() and x.error(x.rows) > 0]
    for explains in (_Shown.causes, _Shown.locates_better):
        for finding in reversed(shown.copy()):
            if any(other is not finding and explains(other, finding) for other in shown):
                shown.remove(finding)
    return [named(x.finding) | x.figures() for x in shown[:_MOST_FINDINGS]]


def _rejected(verdict: Verdict, position: int) -> Iterator[Finding]:
    """The strongest first."""
    kinds, columns = read_terms(verdict.statement).family.columns, verdict.statement["columns"]
    for entry in verdict.claims["forecasters"][position]["findings"]:
        selection = read_selection(entry["selection"], kinds)
        read = [x.column for x in selection.conditions] if isinstance(selection, Rule) else []
        if isinstance(selection, Rule) and not is_separable(selection):
            continue
        if all(x == FORECAST or columns[x]["kind"] != "place" for x in read):  # no formula says which came first
            yield Finding(entry["target"], selection, entry["sign"], float(mpq(entry["log10_e"])))


class _LevelFormulas(TableFormulas):
    """Where --level names a column, a rule can read it. An interval's rows are those of its two ends."""

    def __init__(self, forecaster: QuantileForecaster) -> None:
        super().__init__(forecaster)
        self._level = forecaster.audited.table.options.level

    def probability(self, target: int) -> str:
        level = column_formula(str(self._level))
        return level if target == QUANTILE else f"abs(2 * {level} - 1)"


@dataclass(frozen=True, eq=False)
class _Shown:
    """A finding with its rows."""

    finding: Finding
    forecaster: QuantileForecaster

    @property
    def bets(self) -> Bets:
        return self.forecaster.bets(self.finding.target)

    @cached_property
    def rows(self) -> Mask:
        return cast(Mask, (levels(self.finding.selection, self.bets) > 0) & ~self.forecaster.is_blank[self.bets.rows])

    @cached_property
    def tasks(self) -> Mask:
        return numpy.bincount(self.bets.rows[self.rows], minlength=len(self.forecaster.observed)) > 0

    def error(self, rows: Mask) -> float:
        """By how much the log odds of the event that it bets on passed those that were promised."""
        promised, came = self.bets.p[rows].sum(), self.bets.won[rows].sum()
        if self.finding.sign < 0:
            promised, came = rows.sum() - promised, self.bets.lost[rows].sum()
        # One more of each outcome keeps the odds finite.
        return math.log((came + 1) / (rows.sum() - came + 1)) - math.log((promised + 1) / (rows.sum() - promised + 1))

    def causes(self, other: "_Shown") -> bool:
        """Whether one is about quantiles and one about intervals, and this one accounts for the other."""
        if self.finding.target == other.finding.target or 2 * (self.tasks & other.tasks).sum() < other.tasks.sum():
            return False
        bias, spread = (self, other) if self.finding.target == QUANTILE else (other, self)
        return _explanation(bias, spread) is self

    def locates_better(self, other: "_Shown") -> bool:
        """Whether both are one fault, and this one's rows are nearer to those that have it."""
        if (self.finding.target, self.finding.sign) != (other.finding.target, other.finding.sign):
            return False
        if not (other.rows & ~self.rows).any():
            rest = self.rows & ~other.rows
            return not rest.any() or self.error(rest) >= _MATERIAL * self.error(other.rows)
        return self.error(other.rows & ~self.rows) < _MATERIAL * self.error(self.rows & other.rows)

    def figures(self) -> Figures:
        audited, chosen, finding = self.forecaster.audited, self.bets.where(self.rows), self.finding
        view, rule, is_long = audited.view, finding.on_tasks, audited.table.options.level is not None
        conditions = rule.conditions if isinstance(rule, Rule) and not rule.is_exclusive else ()
        group = {audited.columns[x.column].name: x.label for x in conditions if isinstance(x, Category) and x.is_equal}
        return {
            "rule": _LevelFormulas(self.forecaster).rule(finding.selection if is_long else rule, finding.target),
            "group": group or None,
            "period": [view.time_label(x) or f"line {view.lines[x]}" for x in (chosen.rows.min(), chosen.rows.max())],
            "rows": int(self.tasks.sum()),
            "said": float(chosen.p.mean()),
            "happened": float(chosen.won.mean() if finding.sign > 0 else 1 - chosen.lost.mean()),
        }


def _explanation(bias: _Shown, spread: _Shown) -> _Shown | None:
    """Which of the two accounts for the other.

    Biased quantiles make intervals miss, but at one end only. Narrow or wide intervals put their ends too high and
    too low, but by about as much.
    """
    forecaster = bias.forecaster
    stated, counts = forecaster.audited.levels, forecaster.by_level(bias.tasks & spread.tasks)
    lower_error = upper_error = 0.0  # how much more often than it should the outcome fell outside that end
    chance = 0.0  # about two standard deviations of either
    for low, high, _ in (x for x in forecaster.audited.intervals if spread.finding.holds_at(x.width)):
        lower, upper = counts[low], counts[high]
        chance += 2 * math.sqrt(lower.tasks * float(stated[low] * (1 - stated[low])))
        is_narrow = spread.finding.sign < 0  # a tie counts against the finding
        lower_error += (lower.below if is_narrow else lower.tasks - lower.above) - lower.tasks * float(stated[low])
        upper_error += (upper.above if is_narrow else upper.tasks - upper.below) - upper.tasks * float(1 - stated[high])
    lesser, greater = sorted(-spread.finding.sign * x for x in (lower_error, upper_error))
    if lesser >= _MATERIAL * greater > 0:
        return spread
    if lesser <= chance:
        return bias
    return spread if bias.finding.on_levels else None
