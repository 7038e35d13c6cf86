"""The pictures of a comparison."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from verify.games.comparison import wording
from verify.games.comparison.boards import SCORE_NAMES, Leaderboard
from verify.kernel.audit.comparison import ComparisonReplay
from verify.kernel.referee import Statement
from verify.results.pictures import Picture, Series
from verify.results.sampling import Samples

if TYPE_CHECKING:
    from verify.games.comparison.contest import Contest

_POINTS = 400
_HIDDEN_START = 20  # the first twentieth swings so widely that it would dwarf the rest
_GROUPS_DRAWN = 20


class Bar(NamedTuple):
    """An interval and the gap that was seen, as shares of the picture's width."""

    low: float
    seen: float
    high: float


class Standing(NamedTuple):
    """One forecaster's line in a leaderboard."""

    name: str
    score: str
    interval: str
    bar: Bar | None  # None for the leader, and for an unbounded interval
    beaten: int


def leaderboard_pictures(statement: Statement, boards: Sequence[Leaderboard]) -> list[Picture]:
    """All that can be drawn from a certificate of sums."""
    caption = (
        f"Each forecaster's {SCORE_NAMES[statement['score']]}, and the interval for its expected gap to the leader. "
        "A bar that clears the upright line at 0 shows that the leader is better. All the intervals hold at once, with "
        f"{wording.confidence_of(statement)} confidence."
    )
    return [_leaderboard(board, caption) for board in boards[: 1 + _GROUPS_DRAWN]]


def _leaderboard(board: Leaderboard, caption: str) -> Picture:
    leader, *others = board.ranking
    gaps = {name: board.gap(name, leader) for name in others}
    bounded = {name: gap for name, gap in gaps.items() if math.isfinite(gap.high - gap.low)}
    left = min([0, *(gap.low for gap in bounded.values())])
    width = max([0, *(gap.high for gap in bounded.values())]) - left or 1
    bars = {
        name: Bar(*((x - left) / width for x in (gap.low, gap.difference, gap.high))) for name, gap in bounded.items()
    }
    standings = [
        Standing(
            name,
            wording.number(board.scores[name]),
            wording.interval_text(gaps[name]) if name in gaps else "",
            bars.get(name),
            len(board.beaten_by(name)),
        )
        for name in board.ranking
    ]
    title = f"The leaderboard where {wording.group_name(board)}" if board.group else "The leaderboard"
    return Picture(title, caption, diagram="leaderboard", data={"standings": standings, "zero": -left / width})


def running_difference(contest: "Contest", board: Leaderboard, unit: float) -> list[Picture]:
    """Of two forecasters, down the table's order of play."""
    import numpy  # a report from a certificate does without it

    gap = board.gap(*contest.names)
    if math.isinf(gap.low):
        return []
    entries = numpy.flatnonzero(~contest.is_blank)
    points, count, total = [], 0.0, 0.0
    for part in numpy.array_split(entries, min(_POINTS, len(entries))):
        count += float(contest.trials[part].sum())
        total += float((numpy.subtract(*contest.scored(part).losses) * contest.trials[part]).sum())
        points.append((count, unit * total / count))
    series = [Series("the difference", points)]
    for name, end in (("the interval's low end", gap.low), ("its high end", gap.high)):
        series.append(Series(name, [(count, end) for count, _ in points], "bound"))
    return [_so_far(contest.names, SCORE_NAMES[contest.score], series, " The interval is for all the rows.")]


def _so_far(names: Sequence[str], score: str, series: Sequence[Series], more: str = "") -> Picture:
    shown = [x._replace(points=x.points[len(x.points) // _HIDDEN_START :]) for x in series]
    caption = f"The {score} of {names[0]} less that of {names[1]}. Below 0, the first is ahead.{more}"
    return Picture("The difference so far", caption, ("rows", "difference"), shown)


class RowTrace:
    """Watches a comparison that holds its rows. Called when that is over, it gives the picture."""

    def __init__(self, replay: ComparisonReplay) -> None:
        self.names, self.samples = replay.names, Samples(lambda: list(map(float, replay.interval())))
        replay.watch(self.samples.tick)

    def __call__(self) -> list[Picture]:
        lines = [("the difference", 1, "line"), ("the interval's low end", 0, "bound"), ("its high end", 2, "bound")]
        return [_so_far(self.names, "Brier score", [self.samples.series(*line) for line in lines])]
