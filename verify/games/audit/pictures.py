"""Pictures of audits and comparisons."""

from collections.abc import Callable
from functools import partial

from verify.kernel.audit.comparison import ComparisonReplay
from verify.kernel.audit.referee import AuditReferee
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.betting.protocol import OpenBet, Outcome
from verify.results.floats import log10
from verify.results.pictures import Picture, Series
from verify.results.reliability import Reliability, RowSample, reliability_diagram
from verify.results.sampling import Samples

_CAPITALS_SHOWN, _RELIABILITY_SHOWN = 6, 3


class _OneAudit:
    """Watches the audit of one forecaster."""

    def __init__(self, name: str, referee: AuditReferee) -> None:
        self.name, self.referee, self.reliability = name, referee, Reliability()
        self.samples, self.rows = Samples(self._read), RowSample()
        referee.watch(self._settled)

    def _settled(self, bet: OpenBet, y: Outcome | None) -> None:
        if y is not None:
            self.samples.tick()
            if self.samples.count == self.rows.next:
                self.reliability.add(bet.forecast, y, self.rows.take())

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
    """Watches a comparison. Called when that is over, it gives the picture."""

    def __init__(self, replay: ComparisonReplay) -> None:
        self.names, self.samples = replay.names, Samples(lambda: list(map(float, replay.interval())))
        replay.watch(self.samples.tick)

    def __call__(self) -> list[Picture]:
        lines = [("the difference", 1, "line"), ("the interval's low end", 0, "bound"), ("its high end", 2, "bound")]
        series = [self.samples.series(*line) for line in lines]
        series = [x._replace(points=x.points[len(x.points) // 20 :]) for x in series]  # early intervals dwarf the rest
        caption = f"The Brier score of {self.names[0]} less that of {self.names[1]}. Below 0, the first is ahead."
        return [Picture("The difference so far", caption, ("rows", "difference"), series)]


def _audit(replay: AuditReplay) -> Callable[[], list[Picture]]:
    return partial(_audit_pictures, list(map(_OneAudit, replay.game.given, replay.referees)))


TRACES: dict[str, Callable[..., object]] = {"audit": _audit, "compare": ComparisonTrace}
