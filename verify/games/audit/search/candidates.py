"""Which targets and which selections of rows are worth fitting bettors to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy

from verify.games.audit.bets import Bets, Floats, Forecaster
from verify.games.audit.formulas import TableFormulas
from verify.games.audit.search.fits import levels, log_of, sums_by
from verify.games.audit.search.rules import gain, rules_for
from verify.games.audit.search.splits import shortest_decimal, splits_of
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.family import TOP_LABEL, Family, Pattern
from verify.kernel.tallies.rows import FORECAST
from verify.kernel.tallies.selections import LABEL_LEVELS, EachLabel, Linear, Rule, Selection, Threshold

_CLASSES_TRIED = 4
_WORTH_FITTING = 1  # in nats, beyond what the description costs


class Candidate(NamedTuple):
    """Rows on which one target's forecasts seem to err with this sign."""

    target: int
    selection: Selection
    sign: int


@dataclass
class Candidates:
    """The targets' rows, the selections to bet on, and those that would be worth telling as findings."""

    bets: dict[int, Bets]
    selections: list[Candidate] = field(default_factory=list)
    findings: set[Candidate] = field(default_factory=set)

    def is_finding(self, pattern: Pattern) -> bool:
        return pattern.is_one_sided and (pattern.target, pattern.selection, pattern.sign) in self.findings


def candidates_for(forecaster: Forecaster, family: Family) -> Candidates:
    found = Candidates({target: forecaster.bets(target) for target in _targets(forecaster)})
    for target, bets in found.bets.items():
        reads_forecast = TableFormulas(forecaster).probability(target) is not None
        signs = [family.side] if family.side else [1, -1]
        for rule, sign in rules_for(bets, splits_of(bets, reads_forecast), family.columns, signs):
            if rule.merit < _WORTH_FITTING:
                continue
            found.findings.add(candidate := Candidate(target, rule.selection, sign))
            if isinstance(rule.selection, Rule) and candidate not in found.selections:
                found.selections.append(candidate)
        if not family.side and len(bets) and (bets.columns or bets.is_mean):
            found.selections += _two_sided(bets, [x for x in found.selections if x.target == target], family)
    return found


def _targets(forecaster: Forecaster) -> list[int]:
    """The top label, and the classes whose errors follow a shift or a slope most."""
    if forecaster.is_binary:
        return [1]
    p, happened = forecaster.forecasts.floats, forecaster.audited.view.outcomes.positions[forecaster.scored]
    if p.shape[1] <= _CLASSES_TRIED:
        return [TOP_LABEL, *range(p.shape[1])]
    p = p[forecaster.scored]
    given, merits = p[numpy.arange(len(p)), happened], numpy.zeros(p.shape[1])
    for weights, of_happened in ((p, numpy.ones(len(p))), (p * p, given)):
        errors = sums_by(happened, of_happened, p.shape[1]) - weights.sum(axis=0)
        merits = numpy.maximum(merits, gain(numpy.abs(errors), (weights * (1 - p)).sum(axis=0) + numpy.abs(errors) / 4))
    return [TOP_LABEL, *sorted(numpy.argsort(-merits, kind="stable")[:_CLASSES_TRIED].tolist())]


def _two_sided(bets: Bets, rules: Sequence[Candidate], family: Family) -> list[Candidate]:
    """Selections that bet both ways. They add to the evidence, and are no findings."""
    errors, variances = bets.won * (1 - bets.p) - bets.lost * bets.p, bets.variances
    contrasts = [replace(x.selection, is_contrast=True) for x in rules if isinstance(x.selection, Rule)]
    contrasts += _about_the_middle(bets) if bets.is_mean else []
    by_label = [_each_label(bets, column, errors, variances) for column in family.columns.labels]
    found = []
    rivals: list[Sequence[Selection]] = [contrasts, list(_linear(bets, errors, variances)), *([x] for x in by_label)]
    for choices in rivals:
        best, best_merit = None, float(_WORTH_FITTING)
        for selection in choices:
            level = levels(selection, bets)
            along = float(errors @ level)
            merit = along**2 / (2 * float(variances @ level**2) + 1e-12) + log_of(selection.weight(family.columns))
            if merit > best_merit:
                best, best_merit = Candidate(bets.target, selection, 1 if along > 0 else -1), merit
        found += [best] if best else []
    return found


def _about_the_middle(bets: Bets) -> list[Rule]:
    """For means that are too bold or too timid. No shape turns round where they do."""
    quantiles = numpy.quantile(bets.p, [0.25, 0.35, 0.45, 0.55, 0.65, 0.75]).tolist()
    middles = dict.fromkeys(shortest_decimal(quantiles[i], quantiles[-1 - i]) for i in range(3))
    on_grid = [x for x in middles if x is not None and GRID % x.denominator == 0]
    return [Rule((Threshold(FORECAST, x, holds_above=True),), is_contrast=True) for x in on_grid]


def _linear(bets: Bets, errors: Floats, variances: Floats) -> Iterator[Linear]:
    """Centres and steps for the number that the errors follow most closely."""
    best, best_merit = None, 0.0
    for position in (i for i, column in enumerate(bets.columns) if column.kind in ("number", "time")):
        numbers = bets.numbers(position)
        is_known = numpy.abs(numbers) < 1e100
        if is_known.sum() < 2:
            continue
        low, middle, high = numpy.quantile(numbers[is_known], [0.01, 0.5, 0.99]).tolist()
        centred = numpy.where(is_known, numpy.clip(numbers, low, high) - middle, 0)
        merit = float(errors @ centred) ** 2 / (variances @ centred**2 + 1e-300)
        if merit > best_merit and high - low > 1e-100:
            best, best_merit = (position, low, middle, high), merit
    if best:
        position, low, middle, high = best
        spread, exponent = (high - low) / 4, math.floor(math.log2((high - low) / 16))
        near = [
            (middle + spread * (shift - 0.3), middle + spread * (shift + 0.3)) for shift in (-2, -1, -0.5, 0, 0.5, 1, 2)
        ]
        near.append((middle - spread / 20, middle + spread / 20))
        for centre in dict.fromkeys(shortest_decimal(*ends) for ends in near):
            if centre is not None:
                yield from (Linear(position, centre, exponent + more) for more in (0, 1))


def _each_label(bets: Bets, column: int, errors: Floats, variances: Floats) -> EachLabel:
    """The levels that gain most, at the best of a few sizes."""
    codes, labels = bets.labelled(column)
    along, spread = (sums_by(codes, x, len(labels))[:, None] for x in (errors, variances))
    level = numpy.arange(-3, 4)
    priors = numpy.array([log_of(LABEL_LEVELS[abs(x)]) for x in level.tolist()])
    stakes = (size * level / EachLabel.UNIT for size in 2.0 ** numpy.arange(-6, 2, 0.5))
    merits = max((along * x - spread * x**2 / 2 + priors for x in stakes), key=lambda x: x.max(axis=1).sum())
    return EachLabel(column, tuple(sorted(zip(labels, level[merits.argmax(axis=1)].tolist(), strict=True))))
