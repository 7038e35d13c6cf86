"""Pictures of audits and comparisons."""

from functools import partial
from typing import Any

from verify.results.floats import log10
from verify.results.pictures import Picture, Series
from verify.results.reliability import Reliability, reliability_diagram
from verify.results.sampling import Samples, Settlements

_CAPITALS_SHOWN, _RELIABILITY_SHOWN = 6, 3


class _OneAudit:
    def __init__(self, name: str, referee: Any) -> None:
        self.name, self.referee, self.reliability = name, referee, Reliability()
        self.samples = Settlements(referee, referee.bets, self._read, lambda bet: [bet[1]], [self.reliability])

    def _read(self) -> list[float]:
        return [log10(self.referee.assured_capital())]


def _audit_pictures(audits: list[_OneAudit]) -> list[Picture]:
    shown = sorted((x for x in audits if x.samples.count), key=lambda x: -log10(x.referee.max_capital))[
        :_CAPITALS_SHOWN
    ]
    if not shown:
        return []
    height, rows = log10(shown[0].referee.threshold), max(x.samples.count for x in shown)
    series = [Series(x.name, [(0, 0), *x.samples.series("", 0).points]) for x in shown]
    series.append(Series("the threshold of evidence", [(0, height), (rows, height)], "bound"))
    caption = "Each step up of 1 is ten times the money. True forecasts seldom let it reach the threshold, even once."
    caption += f" The {len(shown)} highest of {len(audits)} are drawn." * (len(audits) > len(shown))
    return [
        Picture("What the bets made", caption, ("forecasts scored", "log₁₀ capital"), series),
        reliability_diagram([x.reliability.series(x.name) for x in shown[:_RELIABILITY_SHOWN]]),
    ]


class ComparisonTrace:
    def __init__(self, replay: Any) -> None:
        self.names, self.samples = replay.names, Samples(lambda: list(map(float, replay.interval())))
        self.samples.tick_after(replay, "read")

    def __call__(self) -> list[Picture]:
        lines = [("the difference", 1, "line"), ("the interval's low end", 0, "bound"), ("its high end", 2, "bound")]
        series = [self.samples.series(*line) for line in lines]
        series = [x._replace(points=x.points[len(x.points) // 20 :]) for x in series]  # early intervals dwarf the rest
        caption = f"The Brier score of {self.names[0]} less that of {self.names[1]}. Below 0, the first is ahead."
        return [Picture("The difference so far", caption, ("rows", "difference"), series)]


def _audit(replay: Any) -> Any:
    return partial(_audit_pictures, list(map(_OneAudit, replay.game.given, replay.referees)))


TRACES = {"audit": _audit, "compare": ComparisonTrace}
