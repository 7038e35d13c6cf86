"""`verify.Monitor`: an audit of someone's forecasts as they come."""

import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

from verify.games.audit.played import monitor_wording
from verify.games.audit.played.records import audit_statement
from verify.games.forecasting.round_writer import RoundWriter
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.audit.monitoring import MonitorReferee
from verify.kernel.audit.replay import AuditReplay, read_alpha
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Outcome
from verify.kernel.certificate import VERSION, read_record
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.ranges import read_range
from verify.kernel.verdict import Verdict
from verify.online.arguments import Arguments, read_id
from verify.online.logged_game import LoggedGame
from verify.online.settings import UNSTATED, Outcomes, PlainSettings, RangeEnds, Settings, Statement
from verify.online.settled_ids import digest
from verify.results.keys import Finding
from verify.results.verb_results import MonitorResult
from verify.runs.python_wording import naming_keywords
from verify.runs.specs import SpecSource
from verify.tables import cell_text

_NAME = "forecast"
_MAX_OPEN = 100_000
_ABSENT: Any = object()
Columns = Mapping[str, object] | None


def _statement(spec: ForecastingSpec, terms: Statement) -> Statement:
    """Pickles of release 0.2.0 refer to this function by its module and name."""
    alpha, max_open = terms.get("alpha", "1/20"), terms.get("max_open", _MAX_OPEN)
    outcomes, groups, version = terms.get("outcomes"), terms.get("groups", ()), terms.get("version", VERSION)
    stated = {key: terms[key] for key, default in UNSTATED.items() if terms.get(key, default) != default}
    span = read_range(terms["range"]) if "range" in terms else None
    return audit_statement(spec, outcomes, [_NAME], groups, alpha, None, max_open, version=version, span=span) | stated


class Monitor(LoggedGame):
    """Audits someone's forecasts as they come.

    However often you look, true forecasts give evidence with chance at most `alpha`, in each run: `restart` begins
    another.

    Parameters
    ----------
    spec : path or dict, optional
        The Sceptic. By default it is the standard one.
    log : path, optional
        A file that gets each move before the call returns. One that exists is resumed, with the settings that are
        left out here. With none, the log is kept in memory.
    alpha : float, str or Fraction, default 0.05
        The most chance of a false alarm.
    outcomes : sequence or int, default 2
        The names of the outcomes in order, or their number.
    range : pair of numbers, optional
        In place of `outcomes`: the outcome is a number in this range, and forecasts are of its mean.
    groups : sequence of str, optional
        The names of the group columns. If they are left out, the first forecast fixes them.
    max_open : int, default 100,000
        The most forecasts that may wait for their outcomes.
    independent : bool, default False
        True states that outcomes do not depend on each other, nor their delay on them. Late and lost labels then
        cost no power. If it is not so, true forecasts give evidence.
    rounded_to : float, str or Fraction, optional
        With 0.01, a forecast of 0 stands for any up to 0.005, and 1 likewise. With a range it is in the outcome's
        units, and is allowed for in every forecast.
    sync : bool, default False
        Whether each call waits until its move is on the disk.

    Raises
    ------
    BadInput
        If the spec or a setting cannot be used.
    LogError
        If the log cannot be resumed or written.

    Examples
    --------
    >>> monitor = verify.Monitor()
    >>> for happened in numpy.random.default_rng(0).random(200) < 0.5:
    ...     monitor.observe(0.9, happened)
    >>> monitor.has_evidence, monitor.findings()[0]["direction"]
    (True, 'too high')
    """

    __module__ = "verify"  # so that a pickle has the public name

    @naming_keywords
    def __init__(
        self,
        spec: SpecSource | None = None,
        *,
        log: str | os.PathLike[str] | None = None,
        alpha: str | float | Fraction | None = None,
        outcomes: Outcomes | None = None,
        range: RangeEnds | None = None,
        groups: Sequence[str] | None = None,
        max_open: int | None = None,
        independent: bool | None = None,
        rounded_to: str | float | Fraction | None = None,
        sync: bool = False,
    ) -> None:
        level = None if alpha is None else str(read_alpha(cell_text(alpha)))
        with at("rounded_to"):  # the referee tests its size, against a range that may be the log's or the spec's
            step = None if rounded_to is None else str(fields.number(cell_text(rounded_to)))
        if independent not in (None, False, True):
            raise BadInput(f"independent: expected True or False, found {quoted(independent)}")
        settings = Settings(
            "Monitor",
            _statement,
            spec,
            outcomes,
            range=range,
            alpha=level,
            groups=groups,
            max_open=max_open,
            independent=None if independent is None else bool(independent),
            rounded_to=step,
        )
        super().__init__(settings, log, sync)

    @property
    def has_evidence(self) -> bool:
        """Once true, it stays true until `restart()`, unless the Sceptic is refuted."""
        with self._guard:
            if not self._in_call.locked():  # a signal handler is told how things stand
                with self._in_call:
                    self._catch_up()
            return self._replay.has_evidence

    @naming_keywords
    def forecast(
        self, forecast: Any, *, inputs: Columns = None, groups: Columns = None, id: BetId | None = None
    ) -> BetId:
        """Bet on a forecast whose outcome will come later. One that is repeated with its id changes nothing.

        Parameters
        ----------
        forecast : float, sequence or dict
            The probability of the second outcome, one probability for each outcome, or with a range a mean.
        inputs : dict, optional
            The values of the inputs that the spec's Sceptic reads.
        groups : dict, optional
            The row's label in each group column.
        id : int or str, optional
            The name by which to settle it. By default the forecasts are numbered.

        Returns
        -------
        int or str
            Its id.

        Raises
        ------
        BadInput
            If an argument cannot be used, or the id has a different forecast already.

        Examples
        --------
        >>> monitor = verify.Monitor()
        >>> monitor.forecast(0.7, id="loan 17")
        'loan 17'
        >>> monitor.observe(1, id="loan 17")
        """
        return self._bet(forecast, _ABSENT, inputs, groups, id)

    @naming_keywords
    def observe(
        self,
        *values: Any,
        forecast: Any = _ABSENT,
        outcome: object = _ABSENT,
        inputs: Columns = None,
        groups: Columns = None,
        id: BetId | None = None,
    ) -> None:
        """Give a forecast and its outcome; or the outcome alone, of a forecast that is waiting.

        Give both together only if every forecast gets its outcome, and was made after the outcome before it was known.
        Otherwise call `forecast` when each is made.

        Parameters
        ----------
        *values
            The forecast and the outcome, or the outcome alone. An outcome of None cancels the forecast.
        forecast, outcome : optional
            The same, by name.
        inputs : dict, optional
            The values of the inputs that the spec's Sceptic reads.
        groups : dict, optional
            The row's label in each group column.
        id : int or str, optional
            Which forecast it is. A row that is delivered twice with its id counts once.

        Raises
        ------
        BadInput
            If an argument cannot be used, or no forecast is waiting for a lone outcome.

        Examples
        --------
        >>> monitor = verify.Monitor()
        >>> monitor.observe(0.7, 1, groups={"site": "Leeds"})
        >>> monitor.result().rows
        1
        """
        if forecast is not _ABSENT:
            values = (forecast, outcome) if outcome is not _ABSENT and not values else ()
        elif outcome is not _ABSENT:
            values = (*values, outcome)
        if len(values) == 2:
            self._bet(values[0], values[1], inputs, groups, id)
        elif len(values) == 1 and not (inputs or groups):
            with self._guard, self._alone():
                self._label(values[0], id)
        else:
            raise BadInput("give a forecast and its outcome; or an outcome alone, with no inputs or groups")

    def findings(self) -> list[Finding]:
        """Give certified rules that say where the current run's forecasts are too low or too high.

        Returns
        -------
        list of dict
            Strongest first. Each has a `rule` over `p` and the groups, the `period` in which it holds, a `direction`,
            and a `p_value` that is valid however often you look.
        """
        from verify.online.findings import findings_of  # only this call needs NumPy

        with self._guard, self._alone(), self._log_in_hand(), self._log.reader() as file:
            statement, lines = self._ledger.certificate.statement, file.read(self._log.length).splitlines()
        return findings_of(statement, map(read_record, lines[1:]))

    def restart(self) -> None:
        """Begin a new run with no evidence and nothing learned, as after fixing a model. Alarms stay on record.

        Each run is a test at `alpha`, so k runs on true forecasts raise any alarm with chance at most k times that.
        Forecasts that are waiting still take their labels, which count in no run. With no forecast since the last
        restart, nothing changes.

        Raises
        ------
        BadInput
            If the log is in format 1, which has no restarts.

        Examples
        --------
        >>> monitor = verify.Monitor()
        >>> monitor.observe(0, 1)  # what it ruled out has happened
        >>> monitor.restart()
        >>> monitor.has_evidence, monitor.result().run
        (False, 2)
        """
        with self._guard, self._alone():
            self._get_ready()
            if not self._replay.may_restart:
                raise BadInput(
                    "this log is in format 1, which has no restarts; it is intact and can go on. To start afresh, "
                    "close it and make a Monitor with a new log"
                )
            if self._referee.has_forecasts:
                self._begin_move()
                self._referee.restart(run := self._referee.run + 1)
                self._log.append(f'{{"restart":{run}}}\n')
                self._end_move()

    def result(self) -> MonitorResult:
        """Give the verdict on the play so far.

        Returns
        -------
        MonitorResult
        """
        return cast(MonitorResult, super().result())

    def close(self) -> MonitorResult:
        """Give the verdict, and make the log a certificate that is free for another writer. The play can go on.

        Returns
        -------
        MonitorResult
        """
        return cast(MonitorResult, super().close())

    def _bet(self, forecast: object, outcome: object, inputs: Columns, groups: Columns, id: BetId | None) -> BetId:
        def read(arguments: Arguments) -> tuple[Facts, Forecast, Outcome | None]:
            if (p := arguments.forecast(forecast)) is None:
                raise BadInput(f"{quoted(forecast)} is not a forecast: there is nothing to bet against")
            y = None if outcome is _ABSENT else arguments.outcome(outcome)
            return Facts(arguments.inputs(inputs), (), arguments.groups(groups)), p, y

        with self._guard, self._alone():
            self._get_ready()
            facts, p, y = self._read_call(read, groups=groups or ())
            bet = self._new_id() if id is None else read_id(id)
            if id is not None and self._is_repeated(bet, facts, p):
                if outcome is not _ABSENT:
                    self._label(outcome, bet)
                return bet
            self._referee.require_safe(facts, p)
            self._begin_forecast(has_id=id is not None)
            self._referee.open(bet, facts, p)
            self._writer.opened(bet, facts, p)
            if not self._referee.foul:
                self._ledger.note_forecast(bet)
                if outcome is not _ABSENT:
                    self._play_outcome(bet, y)
            self._end_move()
            return bet

    def _is_taken(self, bet: BetId) -> bool:
        return bet in self._ledger.waiting or self._ledger.settled.find(bet) is not None

    def _is_repeated(self, bet: BetId, facts: Facts, p: Forecast) -> bool:
        """An id is for one event, for good: an outcome that counted twice would make evidence."""
        if waiting := self._ledger.waiting.get(bet):
            is_same = (waiting.facts, waiting.forecast) == (facts, p)
        elif earlier := self._ledger.settled.find(bet):
            is_same = earlier.forecast == self._mark(p)
        else:
            return False
        if not is_same:
            raise BadInput(f"the id {quoted(bet)} already has a different forecast; give each event an id of its own")
        return True

    @staticmethod
    def _mark(p: Forecast) -> int:
        return digest(p)

    @staticmethod
    def _restored_settings(plain: PlainSettings) -> Settings:
        return Settings.restored("Monitor", _statement, plain)

    def _take_over(self) -> RoundWriter:
        self._replay = cast(AuditReplay, self._ledger.replay)
        self._referee = cast(MonitorReferee, self._replay.referee)
        return RoundWriter(self._log.append)

    def _play_outcome(self, bet: BetId, y: Outcome | None) -> None:
        self._referee.settle(bet, y)
        self._writer.settled(bet, y)

    def _describe(self, verdict: Verdict) -> MonitorResult:
        figures = monitor_wording.figures(verdict)
        keys = monitor_wording.settings(verdict.statement) | monitor_wording.runs(verdict)
        forecasters = {self._arguments.game.given[0]: figures}
        return MonitorResult(
            verdict, monitor_wording.summary(verdict), False, **keys, forecasters=forecasters, **figures
        )
