"""Pictures of an audit that is played row by row."""

from dataclasses import replace

from gmpy2 import mpq

from verify.games.audit import pictures
from verify.games.audit.pictures import EVIDENCE, EvidenceCurve, Standing
from verify.kernel.audit.referee import AuditReferee
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.betting.protocol import BetId, OpenBet, Outcome
from verify.kernel.ranges import stated_range
from verify.kernel.tallies.family import TOP_LABEL
from verify.kernel.verdict import Verdict
from verify.results.bands import Allowance
from verify.results.floats import log10
from verify.results.pictures import Picture
from verify.results.reliability import Subject
from verify.results.row_counts import RowCounts, RowSample
from verify.results.sampling import Samples

_PEAK, _CROSSING = "peak", "crossing"


class _OneAudit:
    """Watches the audit of one forecaster. Of a Monitor, it keeps the last run, as the verdict does."""

    def __init__(self, referee: AuditReferee, is_mean: bool) -> None:
        self.referee, self._is_mean = referee, is_mean
        self._begin()
        referee.watch(self._settled)

    def _begin(self) -> None:
        self.counts, self.samples, self.rows = RowCounts(self._is_mean), Samples(self._read), RowSample()
        self.scores, self._peak = self.referee.scores, self.referee.max_capital
        self._last: BetId | None = None

    def _settled(self, bet: OpenBet, y: Outcome | None) -> None:
        referee, samples = self.referee, self.samples
        if referee.scores is not self.scores:  # a restart
            self._begin()
            samples = self.samples
        self._last = bet.id
        if y is not None and self.scores.rows > samples.count:  # else it was forecast in an earlier run
            samples.tick()
            if samples.count == self.rows.next:
                self.counts.add(bet.forecast, y, self.rows.take())
        if referee.max_capital > self._peak:
            self._peak = referee.max_capital
            samples.mark(_PEAK)
            if self._peak >= referee.threshold and not samples.marked(_CROSSING):
                samples.mark(_CROSSING)

    def _read(self) -> tuple[object, BetId | None]:
        return self.referee.assured_capital(), self._last

    def curve(self, name: str) -> EvidenceCurve:
        crossing = self.samples.marked(_CROSSING)
        points = [(0, 0.0), *((count, log10(capital)) for count, (capital, _) in self.samples.readings())]
        return EvidenceCurve(name, points, (crossing[0], log10(crossing[1][0])) if crossing else None)


def standings(verdict: Verdict, replay: AuditReplay) -> list[Standing]:
    """Those that fared worst come first."""
    statement, found = verdict.statement, []
    for position, (name, claim) in enumerate(zip(replay.game.given, verdict.claims["forecasters"], strict=True)):
        word = pictures.word_for(claim, verdict)
        if "layout" in statement:
            margin = float(mpq(statement["layout"]["margins"][position][1]))
        else:
            span = stated_range(statement)
            margin = float(mpq(statement.get("rounded_to", "0")) / 2 / (span.width if span else 1))
        allowance = Allowance(pictures.level_for_each(verdict), margin, may_miss=word == EVIDENCE)
        is_batched = claim["times"] < claim["rows"] or (statement["lag"] or 1) > 1
        found.append(Standing(position, name, word, allowance, is_batched or claim.get("undecided") is not None))
    return sorted(found, key=lambda x: (x.word != EVIDENCE, -replay.referees[x.position].max_capital))


class AuditTrace:
    """Watches the audits of all the forecasters."""

    def __init__(self, replay: AuditReplay) -> None:
        self._replay = replay
        self._audits = [_OneAudit(referee, bool(replay.game.range)) for referee in replay.referees]

    def __call__(self) -> list[Picture]:
        return [*self.reliability(), *self.evidence()]

    def _drawn(self, verdict: Verdict) -> list[tuple[Standing, _OneAudit]]:
        audits = [(standing, self._audits[standing.position]) for standing in standings(verdict, self._replay)]
        scored = [(x, audit) for x, audit in audits if audit.samples.count and audit.scores is audit.referee.scores]
        return [] if verdict.word == "refuted" else scored

    def reliability(self) -> list[Picture]:
        drawn = self._drawn(verdict := self._replay.close())
        subjects = [
            Subject(
                pictures.panel_title(standing.name, TOP_LABEL, self._replay.game.outcomes),
                standing.word,
                audit.counts.pieces(),
                None if standing.is_dependent else standing.allowance,
            )
            for standing, audit in drawn
        ]
        return pictures.diagram(subjects, verdict.statement, max((x.rows.remark for _, x in drawn), default=""))

    def evidence(self) -> list[Picture]:
        """The capital is not the evidence where the verdict is withheld, or where the impossible happened."""
        verdict, curves, lines = self._replay.close(), [], {}
        for standing, audit in self._drawn(verdict):
            claim = verdict.claims["forecasters"][standing.position]
            is_rounded = mpq(verdict.statement.get("rounded_to", "0")) > 0
            is_refuted = claim.get("is_refuted", bool(claim["impossible"]) and not is_rounded)
            if claim.get("undecided") is None and not is_refuted:
                curves.append(audit.curve(standing.name))
                lines[standing.name] = {count: line for count, (_, line) in audit.samples.readings()}
        found = pictures.evidence_picture(
            curves, verdict, "The curve is what they had at each point.", "forecasts scored"
        )
        return [replace(picture, lines=lines) for picture in found]
