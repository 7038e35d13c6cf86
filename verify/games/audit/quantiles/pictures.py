"""Pictures of how often quantiles and intervals covered the outcome."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy

from verify.games.audit.averages import Clusters, ScoredBets
from verify.games.audit.group_tables import group_table, labels_named
from verify.games.audit.pictures import MOST_PANELS, NO_BANDS, Standing, standings
from verify.games.audit.quantiles.bets import QuantileForecaster, in_units, intervals_of
from verify.games.audit.table_pictures import MOST_GROUP_COLUMNS
from verify.games.audit.wording import Figures
from verify.kernel.exact.numbers import Rational
from verify.kernel.tallies.quantiles import INTERVAL, QUANTILE
from verify.kernel.tallies.records import LevelCount, read_levels
from verify.kernel.verdict import Verdict
from verify.results import scales
from verify.results.bands import Estimate
from verify.results.pictures import Panel, Picture, Series
from verify.results.reliability import DASHED
from verify.results.wording import percent, plural

_MOST_DOTS = 50
_USUAL_WIDTH = 0.9
_PROMISED = Series("what was promised", [(0, 0), (1, 1)], "bound")
_BY_LEVEL = (
    "A quantile at 90% promises that 90% of outcomes fall below it. Dots above the dashed line are quantiles that were "
    "too high, and dots below it too low. A tie counts on whichever side brings its dot nearer the line."
)
_BY_WIDTH = (
    "Dots below the dashed line are ranges that were too narrow. Dots above it were too wide, or had outcomes at their "
    "very ends, as counts often do."
)
_BANDS = "The band on a dot shows roughly how far chance could have moved it, allowing for tasks that err together."


@dataclass(frozen=True)
class Tasks:
    """A table of quantiles, which only the run itself has."""

    forecaster_at: Callable[[int], QuantileForecaster]
    clusters_at: Callable[[int], Sequence[Clusters]]
    figures: Mapping[str, Figures]  # by model

    def bets(self, position: int, target: int) -> tuple[ScoredBets, numpy.typing.NDArray[numpy.int64]]:
        """With each one's probability, in units. An interval holds its ends."""
        forecaster = self.forecaster_at(position)
        bets = forecaster.bets(target)
        is_scored = ~forecaster.is_blank[bets.rows]
        happened = bets.won if target == QUANTILE else 1 - bets.lost
        return ScoredBets(bets.rows, bets.count, bets.p, happened, False).where(is_scored), bets.units[is_scored]

    def worths(self, position: int, target: int) -> dict[int, float]:
        """By probability, in units."""
        bets, units = self.bets(position, target)
        stated, keys = numpy.unique(units, return_inverse=True)
        return {int(stated[key]): x.worth for key, x in bets.estimates(keys, self.clusters_at(position)).items()}

    def groups(self, worst: Standing) -> Iterator[Picture]:
        """By one interval: that which is nearest to 90%."""
        audited = self.forecaster_at(worst.position).audited
        if not (audited.intervals and audited.table.options.group):
            return
        width = min((x.width for x in audited.intervals), key=lambda width: abs(width - _USUAL_WIDTH))
        bets, units = self.bets(worst.position, INTERVAL)
        bets = bets.where(units == in_units(width))
        subject = f"{worst.name}: how often its {percent(float(width), is_round=True)} range held the outcome"
        columns = list(zip(audited.table.options.group, audited.view.groups, strict=True))[:MOST_GROUP_COLUMNS]
        for column, (codes, labels) in columns:
            found = bets.estimates(codes[bets.rows].astype(numpy.int64), self.clusters_at(worst.position))
            named = labels_named(self.figures[worst.name]["findings"], column)
            by_label = {labels[key]: estimate for key, estimate in found.items()}
            yield from group_table(column, subject, by_label, worst.allowance, None, named, ("Promised", "Seen"))


def coverage_pictures(verdict: Verdict, tasks: Tasks | None) -> list[Picture]:
    """From each model's counts by level. The table adds the bands and the groups."""
    ranked, levels, pictures = standings(verdict), read_levels(verdict.statement), []
    for title, caption, axes, target, shares in (
        ("Coverage by level", _BY_LEVEL, ("the quantile's level", "outcomes below it"), QUANTILE, _by_level),
        ("Coverage of the ranges", _BY_WIDTH, ("the range's probability", "outcomes inside it"), INTERVAL, _by_width),
    ):
        panels = []
        for standing in ranked[:MOST_PANELS]:
            counts = [LevelCount(*x) for x in verdict.claims["forecasters"][standing.position]["by_level"]]
            if found := list(shares(levels, counts)):
                worths = tasks.worths(standing.position, target) if tasks else {}
                panels.append(_panel(standing, found[:: len(found) // _MOST_DOTS + 1], worths))
        bands = [band for panel in panels for band in panel.series[0].bands]
        caption += f" {_BANDS if tasks else NO_BANDS}" + DASHED * any(band.reach is not None for band in bands)
        caption += f" The {MOST_PANELS} with the most evidence against them are drawn." * (len(ranked) > MOST_PANELS)
        if panels:
            pictures.append(Picture(title, caption, axes, scales=(scales.shares(),) * 2, panels=panels))
    return [*pictures, *(tasks.groups(ranked[0]) if tasks else ())]


def _panel(standing: Standing, shares: Sequence[tuple[Rational, int, float]], worths: Mapping[int, float]) -> Panel:
    bands = [
        standing.allowance.band(Estimate(count, float(said), seen, worths[in_units(said)]), len(shares))
        for said, count, seen in shares
        if in_units(said) in worths
    ]
    dots = Series(standing.name, [(float(said), seen) for said, _, seen in shares], "dots", bands)
    note = f"{standing.word} · {plural(max(count for _, count, _ in shares), 'task')}"
    return Panel(standing.name, [dots, _PROMISED], note)


def _by_level(levels: Sequence[Rational], counts: Sequence[LevelCount]) -> Iterator[tuple[Rational, int, float]]:
    """Each level, its tasks, and the share of outcomes below it."""
    for level, (tasks, below, above) in zip(levels, counts, strict=True):
        if tasks:
            yield level, tasks, min(max(float(level), below / tasks), 1 - above / tasks)


def _by_width(levels: Sequence[Rational], counts: Sequence[LevelCount]) -> Iterator[tuple[Rational, int, float]]:
    for interval in intervals_of(levels):
        lower, upper = counts[interval.lower], counts[interval.upper]
        if lower.tasks and upper.tasks:
            inside = 1 - lower.below / lower.tasks - upper.above / upper.tasks
            yield interval.width, min(lower.tasks, upper.tasks), max(0.0, inside)
