"""`verify.Monitor`: an audit of someone's forecasts as they come."""

import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, overload

from verify.audit_records import audit_statement
from verify.forecasting_spec import ForecastingSpec
from verify.kernel.audit.replay import read_alpha
from verify.kernel.errors import BadInput, quoted
from verify.kernel.protocol import BetId, Facts, Forecast, Outcome
from verify.kernel.verdict import Verdict
from verify.online.arguments import read_id
from verify.online.logged_game import LoggedGame
from verify.online.settings import Settings, Statement
from verify.reporting import audits
from verify.result import Result
from verify.spec_files import SpecSource
from verify.tables import cell_text

_NAME = "forecast"
_MAX_OPEN = 100_000
_ABSENT: Any = object()
Columns = Mapping[str, object] | None


def _statement(spec: ForecastingSpec, terms: Statement) -> Statement:
    alpha, max_open = terms.get("alpha", "1/20"), terms.get("max_open", _MAX_OPEN)
    return audit_statement(spec, terms.get("outcomes"), [_NAME], terms.get("groups", ()), alpha, None, max_open)


class Monitor(LoggedGame):
    """Bets with the spec's Sceptic, or the standard one. An existing `log` is resumed, with the settings left out here.

    However often you look, true forecasts give `evidence` with chance at most `alpha` (default 0.05).
    """

    def __init__(
        self,
        spec: SpecSource | None = None,
        *,
        log: str | os.PathLike[str] | None = None,
        alpha: str | float | Fraction | None = None,
        outcomes: Sequence[object] | None = None,
        groups: Sequence[str] | None = None,
        max_open: int | None = None,
        sync: bool = False,
    ) -> None:
        level = None if alpha is None else str(read_alpha(cell_text(alpha)))
        super().__init__(Settings(_statement, spec, outcomes, alpha=level, groups=groups, max_open=max_open), log, sync)

    @property
    def has_evidence(self) -> bool:
        """Once true, it stays true."""
        with self._guard:
            self._catch_up()
            return self._ledger.referee.first_crossing is not None and not self._ledger.referee.foul

    def forecast(
        self, forecast: Any, *, inputs: Columns = None, groups: Columns = None, id: BetId | None = None
    ) -> BetId:
        """Bet on a forecast whose outcome will come later. Returns its id. A repeated one changes nothing."""
        return self._bet(forecast, _ABSENT, inputs, groups, id)

    @overload
    def observe(self, outcome: object, *, id: BetId | None = None) -> None: ...

    @overload
    def observe(
        self, forecast: Any, outcome: object, *, inputs: Columns = None, groups: Columns = None, id: BetId | None = None
    ) -> None: ...

    def observe(  # type: ignore[misc]
        self,
        forecast: Any = _ABSENT,
        outcome: object = _ABSENT,
        *,
        inputs: Columns = None,
        groups: Columns = None,
        id: BetId | None = None,
    ) -> None:
        """A forecast and its outcome; or the outcome alone, of a forecast that is waiting. None cancels it."""
        if forecast is not _ABSENT and outcome is not _ABSENT:
            self._bet(forecast, outcome, inputs, groups, id)
        elif (forecast is _ABSENT and outcome is _ABSENT) or inputs or groups:
            raise BadInput("give a forecast and its outcome; or an outcome alone, with no inputs or groups")
        else:
            self._label(forecast if outcome is _ABSENT else outcome, id)

    def _bet(self, forecast: object, outcome: object, inputs: Columns, groups: Columns, id: BetId | None) -> BetId:
        with self._guard:
            self._get_ready()
            if not self._ledger.opened:
                self._fix_names(groups=list(groups or ()))
            read = self._arguments
            facts, p = Facts(read.inputs(inputs), (), read.groups(groups)), read.forecast(forecast)
            if p is None:
                raise BadInput(f"{quoted(forecast)} is not a forecast: there is nothing to bet against")
            y = None if outcome is _ABSENT else read.outcome(outcome)
            bet = self._unused_id() if id is None else read_id(id)
            if id is not None and self._is_repeated(bet, facts, p):
                if outcome is not _ABSENT:
                    self._label(outcome, bet)
                return bet
            self._begin_forecast()
            self._ledger.referee.open(bet, facts, p)
            self._writer.opened(bet, facts, p)
            if not self._ledger.referee.foul:
                self._ledger.note_forecast(bet, facts, p)
                if outcome is not _ABSENT:
                    self._play_outcome(bet, y)
                    self._ledger.note_outcome(bet, y)
            self._end_move()
            return bet

    def _unused_id(self) -> int:
        bet = self._ledger.opened + 1
        while bet in self._ledger.waiting or self._recall(bet):
            bet += 1
        return bet

    def _is_repeated(self, bet: BetId, facts: Facts, p: Forecast) -> bool:
        """An id is for one event, for good: an outcome that counted twice would make evidence."""
        if bet in self._ledger.waiting:
            is_same = self._ledger.waiting[bet][:2] == (facts, p)
        elif note := self._recall(bet):
            is_same = note[1] == self._mark(p)
        else:
            return False
        if not is_same:
            raise BadInput(f"the id {quoted(bet)} already has a different forecast; give each event an id of its own")
        return True

    @staticmethod
    def _mark(p: Forecast) -> str:
        return ",".join(map(str, p[1:]))

    def _take_over(self) -> None:
        """The bets follow from the records, so there is no solver to start."""

    def _play_outcome(self, bet: BetId, y: Outcome | None) -> None:
        self._ledger.referee.settle(bet, y)
        self._writer.settled(bet, y)

    def _describe(self, verdict: Verdict) -> Result:
        figures = audits.forecaster_figures(verdict.claims["forecasters"][0])
        name, game = self._arguments.game.given[0], self._arguments.game
        summary = audits.audit_summary(verdict, {name: figures}, lambda bet: f"id {bet}")
        keys = {"assumption": audits.assumption("", None, bool(game.groups)), "alpha": verdict.statement["alpha"]}
        return Result(
            verdict.word, summary, False, **keys, forecasters={name: figures}, **figures, open=len(self._ledger.waiting)
        )
