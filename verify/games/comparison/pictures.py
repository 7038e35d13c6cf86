"""The pictures of a comparison."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.games.comparison import wording
from verify.games.comparison.boards import SCORE_NAMES, Gap, Leaderboard
from verify.kernel.audit.comparison import ComparisonReplay
from verify.kernel.referee import Statement
from verify.results import scales
from verify.results.pictures import Badge, Band, Bar, Cell, Column, Grid, Picture, Series
from verify.results.sampling import Samples
from verify.results.scales import Scale
from verify.results.wording import listed

if TYPE_CHECKING:
    from verify.games.comparison.contest import Contest

_POINTS = 400
_HIDDEN_START = 20  # the first twentieth swings so widely that it would dwarf the rest
_COLUMNS_DRAWN, _GROUPS_DRAWN, _SCORES_DRAWN = 3, 30, 3


def leaderboard_pictures(statement: Statement, boards: Sequence[Leaderboard]) -> list[Picture]:
    """All that can be drawn from a certificate of sums."""
    overall, *groups = boards
    at_once = f"All the intervals in this report hold at once, with {wording.confidence_of(statement)} confidence."
    pictures = [_leaderboard(overall, SCORE_NAMES[statement["score"]], at_once)]
    by_column: dict[str, list[Leaderboard]] = {}
    for board in groups:
        by_column.setdefault((board.group or {})["column"], []).append(board)
    return pictures + [_side_by_side(*item, overall, at_once) for item in list(by_column.items())[:_COLUMNS_DRAWN]]


def _scale_for(gaps: Iterable[Gap]) -> Scale:
    return scales.linear([0, *(x for gap in gaps for x in (gap.low, gap.difference, gap.high))])


def _bar(gap: Gap, scale: Scale) -> Bar | str:
    if not math.isfinite(gap.high - gap.low + gap.difference):
        return ""
    return Bar(scale.place(gap.difference), scale.place(gap.low), scale.place(gap.high), scale.place(0))


def _leaderboard(board: Leaderboard, score: str, at_once: str) -> Picture:
    leader, *others = board.ranking
    gaps = {name: board.gap(name, leader) for name in others}
    scale = _scale_for(gaps.values())
    columns = [
        Column("", "number"),
        Column("Forecaster"),
        Column("Score", "number"),
        Column("Gap to the leader", "bar", scale),
    ]
    columns += [Column("Interval", "number extra"), Column("Worse than the leader?", "text extra")]
    columns.append(Column("Shown better than", "number extra"))
    rows: list[list[Cell]] = []
    for place, name in enumerate(board.ranking, 1):
        cells: list[Cell] = ["", "", ""]
        if gap := gaps.get(name):
            answer = (
                Badge("yes", "bad") if gap.better == leader else Badge("no" if gap.better else "cannot say", "neutral")
            )
            cells = [_bar(gap, scale), wording.interval_text(gap), answer]
        beaten = f"{len(board.beaten_by(name))} of {len(others)}"
        rows.append([str(place), name, wording.number(board.scores[name]), *cells, beaten])
    caption = (
        f"The score is the {score}, and lower is better. A dot is the gap that was seen, and its band is the interval "
        f"for the expected gap. Only a band that clears the upright line at 0 shows that the leader is better. "
        f"{at_once}"
    )
    return Picture("The leaderboard", caption, grid=Grid(columns, rows))


def _side_by_side(column: str, boards: Sequence[Leaderboard], overall: Leaderboard, at_once: str) -> Picture:
    """If there are many groups: those that decide something, and the largest."""
    by_interest = sorted(boards, key=lambda x: (not any(gap.better for gap in x.gaps.values()), -x.rows))
    kept = set(map(id, by_interest[:_GROUPS_DRAWN]))
    shown = [board for board in boards if id(board) in kept]
    first, second, *_ = names = overall.ranking[:_SCORES_DRAWN]
    scale = _scale_for(board.gap(second, first) for board in shown)
    columns = [Column(column), Column("Rows", "number extra"), *(Column(name, "number extra") for name in names)]
    columns += [Column(f"{second} less {first}", "bar", scale), Column("Shown here")]
    rows: list[list[Cell]] = []
    for board in shown:
        winner = next((name for name in board.ranking if board.beaten_by(name)), None)
        found = f"{winner} beats {listed(board.beaten_by(winner), most=2)}" if winner else "cannot say"
        scores = [wording.number(board.scores[name]) for name in names]
        rows.append(
            [(board.group or {})["label"], f"{board.rows:,}", *scores, _bar(board.gap(second, first), scale), found]
        )
    caption = (
        f"The scores of the first {len(names)} overall, in each group. A band wholly to the right of the line shows "
        f"that {first} is better there, and one to the left that {second} is. {at_once}"
    )
    caption += f" Of {len(boards):,} groups, {len(shown)} are shown." * (len(shown) < len(boards))
    return Picture(f"Side by side, by {column}", caption, grid=Grid(columns, rows))


def running_difference(contest: "Contest", board: Leaderboard, unit: float) -> list[Picture]:
    """Of two forecasters, down the table's order of play. The interval is for all the rows, so it stands at the end."""
    import numpy  # a report from a certificate does without it

    from verify.runs.time_axis import time_axis

    gap, axis = board.gap(*contest.names), time_axis(contest.table)
    if math.isinf(gap.low):
        return []
    entries = numpy.flatnonzero(~contest.is_blank)
    points, count, total = [], 0.0, 0.0
    for part in numpy.array_split(entries, min(_POINTS, len(entries))):
        count += float(contest.trials[part].sum())
        total += float((numpy.subtract(*contest.scored(part).losses) * contest.trials[part]).sum())
        points.append((float(axis.moments[contest.rows[part[-1]]]) if axis else count, unit * total / count))
    end = points[-1][0]
    interval = Series(
        "at the end, with its interval", [(end, gap.difference)], "dots", [Band(end, gap.low, gap.high)], 0
    )
    picture = _so_far(contest.names, SCORE_NAMES[contest.score], [Series("the difference", points), interval])
    return [replace(picture, axes=(axis.label, picture.axes[1]), scales=(axis.scale, None)) if axis else picture]


def _so_far(names: Sequence[str], score: str, series: Sequence[Series]) -> Picture:
    shown = [x._replace(points=x.points[len(x.points) // _HIDDEN_START :]) for x in series]
    shown.append(Series("no difference", [(shown[0].points[end][0], 0) for end in (0, -1) if shown[0].points], "bound"))
    caption = (
        f"The mean {score} of {names[0]} less that of {names[1]}, over the rows so far. Below 0, the first is ahead. "
        "Only the interval shows whether a lead is more than chance."
    )
    return Picture("The difference so far", caption, ("rows", "difference"), shown)


class RowTrace:
    """Watches a comparison that holds its rows. Called when that is over, it gives the picture."""

    def __init__(self, replay: ComparisonReplay) -> None:
        self.names, self.samples = replay.names, Samples(lambda: list(map(float, replay.interval())))
        replay.watch(self.samples.tick)

    def __call__(self) -> list[Picture]:
        lines = [("the difference", 1, "line"), ("the interval's low end", 0, "bound"), ("its high end", 2, "bound")]
        return [_so_far(self.names, "Brier score", [self.samples.series(*line) for line in lines])]
