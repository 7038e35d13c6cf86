"""Pictures of audits and comparisons."""

from collections.abc import Callable
from functools import partial

from verify.kernel.audit.referee import AuditReferee
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.betting.protocol import OpenBet, Outcome
from verify.kernel.ranges import Range
from verify.results.floats import log10
from verify.results.pictures import Picture, Series
from verify.results.reliability import Reliability, RowSample, reliability_diagram
from verify.results.sampling import Samples

_CAPITALS_SHOWN, _RELIABILITY_SHOWN = 6, 3


class _OneAudit:
    """Watches the audit of one forecaster."""

    def __init__(self, name: str, referee: AuditReferee, span: Range | None) -> None:
        self.name, self.referee, self.reliability = name, referee, Reliability(span)
        self.samples, self.rows = Samples(self._read), RowSample()
        referee.watch(self._settled)

    def _settled(self, bet: OpenBet, y: Outcome | None) -> None:
        if y is not None:
            self.samples.tick()
            if self.samples.count == self.rows.next:
                self.reliability.add(bet.forecast, y, self.rows.take())

    def _read(self) -> list[float]:
        return [log10(self.referee.assured_capital())]


def _audit_pictures(audits: list[_OneAudit], is_mean: bool) -> list[Picture]:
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
        reliability_diagram([x.reliability.series(x.name) for x in shown[:_RELIABILITY_SHOWN]], is_mean),
    ]


def audit_trace(replay: AuditReplay) -> Callable[[], list[Picture]]:
    span = replay.game.range
    audits = [_OneAudit(name, x, span) for name, x in zip(replay.game.given, replay.referees, strict=True)]
    return partial(_audit_pictures, audits, bool(span))
