"""Pictures of how often quantiles and intervals covered the outcome."""

from collections.abc import Iterator, Mapping, Sequence

from verify.games.audit.quantiles.bets import intervals_of
from verify.kernel.exact.numbers import Rational
from verify.kernel.tallies.records import LevelCount
from verify.results.pictures import Picture, Point, Series

_SHOWN = 6
_PROMISED = Series("what was promised", [(0, 0), (1, 1)], "bound")
_BY_LEVEL = (
    "Dots above the line are quantiles that were too high, and dots below it too low. Outcomes that equal a quantile "
    "are counted on whichever side brings its dot nearer the line."
)
_BY_WIDTH = (
    "Dots below the line are intervals that were too narrow. Dots above it were too wide, or had outcomes at their "
    "very ends, as counts often do."
)


def coverage_pictures(levels: Sequence[Rational], counts: Mapping[str, Sequence[LevelCount]]) -> list[Picture]:
    """From each model's counts by level."""
    pictures = []
    for title, caption, axes, points in (
        ("Coverage by level", _BY_LEVEL, ("the quantile's level", "share of outcomes below it"), _by_level),
        ("Coverage of the intervals", _BY_WIDTH, ("the interval's probability", "share inside it"), _by_width),
    ):
        if series := [Series(name, dots, "dots") for name, x in counts.items() if (dots := list(points(levels, x)))]:
            cut = f" The first {_SHOWN} forecasters are shown." if len(series) > _SHOWN else ""
            pictures.append(Picture(title, caption + cut, axes, [*series[:_SHOWN], _PROMISED]))
    return pictures


def _by_level(levels: Sequence[Rational], counts: Sequence[LevelCount]) -> Iterator[Point]:
    for level, (tasks, below, above) in zip(map(float, levels), counts, strict=True):
        if tasks:
            yield level, min(max(level, below / tasks), 1 - above / tasks)


def _by_width(levels: Sequence[Rational], counts: Sequence[LevelCount]) -> Iterator[Point]:
    for interval in intervals_of(levels):
        lower, upper = counts[interval.lower], counts[interval.upper]
        if lower.tasks and upper.tasks:
            yield float(interval.width), 1 - lower.below / lower.tasks - upper.above / upper.tasks
