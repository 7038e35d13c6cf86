"""The pictures of a comparison."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gmpy2 import mpq

from verify.kernel.audit.comparison import ComparisonReplay
from verify.kernel.verdict import Verdict
from verify.results.pictures import Picture, Series
from verify.results.sampling import Samples

if TYPE_CHECKING:
    from verify.games.comparison.sums import CommonRows

_POINTS = 400
_HIDDEN_START = 20  # the first twentieth swings so widely that it would dwarf the rest


def _meaning(names: Sequence[str]) -> str:
    return f"The Brier score of {names[0]} less that of {names[1]}. Below 0, the first is ahead."


def _so_far(names: Sequence[str], series: Sequence[Series], more: str = "") -> Picture:
    shown = [x._replace(points=x.points[len(x.points) // _HIDDEN_START :]) for x in series]
    return Picture("The difference so far", _meaning(names) + more, ("rows", "difference"), shown)


def intervals_by_way(verdict: Verdict) -> Picture:
    """All that can be drawn from a certificate of sums."""
    ways, difference = verdict.claims["ways"], float(mpq(verdict.claims["difference"]))
    series = [
        Series(way["description"], [(float(mpq(end)), number) for end in way["interval"]])
        for number, way in enumerate(ways, 1)
    ]
    series.append(Series("the difference", [(difference, 0), (difference, len(ways) + 1)], "bound"))
    caption = f"{_meaning(verdict.statement['given'])} The widest interval is the one that is claimed."
    return Picture("The interval in each way of clustering", caption, ("difference", "way"), series)


def running_difference(rows: "CommonRows", verdict: Verdict) -> Picture:
    """In floats, down the table's order of play."""
    counts, totals = rows.weights().cumsum(), (rows.differences() * rows.weights()).cumsum()
    from_the_end = range(len(counts) - 1, -1, -(1 + len(counts) // _POINTS))
    points = [(float(counts[i]), float(totals[i] / counts[i])) for i in reversed(from_the_end)]
    series = [Series("the difference", points)]
    for name, end in zip(("the interval's low end", "its high end"), verdict.claims["interval"], strict=True):
        series.append(Series(name, [(count, float(mpq(end))) for count, _ in points], "bound"))
    return _so_far(verdict.statement["given"], series, " The interval is for all the rows.")


class RowTrace:
    """Watches a comparison that holds its rows. Called when that is over, it gives the picture."""

    def __init__(self, replay: ComparisonReplay) -> None:
        self.names, self.samples = replay.names, Samples(lambda: list(map(float, replay.interval())))
        replay.watch(self.samples.tick)

    def __call__(self) -> list[Picture]:
        lines = [("the difference", 1, "line"), ("the interval's low end", 0, "bound"), ("its high end", 2, "bound")]
        return [_so_far(self.names, [self.samples.series(*line) for line in lines])]
