"""`verify.Forecaster`: certified forecasts one at a time, from Python values."""

import os
import secrets
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, cast

from verify.games.forecasting import wording as forecasting
from verify.games.forecasting.play import Play, draw
from verify.games.forecasting.round_writer import RoundWriter
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.betting.protocol import BetId, Facts, Foul, Outcome
from verify.kernel.errors import BadInput, quoted
from verify.kernel.forecasting.replay import RoundReplay
from verify.kernel.ranges import stated_range
from verify.kernel.verdict import Verdict
from verify.online.arguments import Arguments, named_features, read_id
from verify.online.logged_game import LoggedGame
from verify.online.settings import Outcomes, PlainSettings, RangeEnds, Settings, Statement
from verify.results.exact_forecast import ExactForecast
from verify.results.result import Result
from verify.results.verb_results import ForecasterResult
from verify.runs.python_wording import naming_keywords
from verify.runs.specs import SpecSource


def _statement(spec: ForecastingSpec, terms: Statement) -> Statement:
    """Pickles of release 0.2.0 refer to this function by its module and name."""
    return spec.statement(
        terms.get("outcomes"),
        terms.get("given", ()),
        terms.get("groups", ()),
        terms.get("max_open"),
        advised=terms.get("version") != 1,
        features=terms.get("features", ()),
        span=stated_range(terms),
    )


class Forecaster(LoggedGame):
    """Makes certified forecasts one at a time: whatever happens, the Sceptic wins nothing against them.

    Parameters
    ----------
    spec : path or dict, optional
        The Sceptic. By default it is the standard one.
    log : path, optional
        A file that gets each move before the call returns. One that exists is resumed, with the settings that are
        left out here. With none, the log is kept in memory.
    outcomes : sequence or int, default 2
        The names of the outcomes in order, or their number.
    range : pair of numbers, optional
        In place of `outcomes`: the outcome is a number in this range, and forecasts are of its mean.
    epsilon : float, str or Fraction, optional
        How far the Sceptic's capital may rise in all. By default it is the spec's, or 1e-9.
    given, groups, features : sequence of str, optional
        The names of the given forecasters, the group columns and the features. If they are left out, the first call
        of `forecast` fixes them.
    max_open : int, optional
        The most forecasts that may wait for their outcomes. The standard Sceptic needs no limit, and its regret
        bounds grow with the most that have waited together. For other Sceptics the default is 1.
    seed : int, optional
        For the draws of the randomized game. With none, they cannot be guessed.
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
    >>> with verify.Forecaster(log="rain.jsonl") as forecaster:
    ...     for said, rained in [(0.7, 1), (0.2, 0), (0.9, 1)]:
    ...         p = forecaster.forecast(said)
    ...         forecaster.observe(rained)
    >>> verify.check("rain.jsonl").claim
    'certified'
    """

    __module__ = "verify"  # so that a pickle has the public name

    @naming_keywords
    def __init__(
        self,
        spec: SpecSource | None = None,
        *,
        log: str | os.PathLike[str] | None = None,
        outcomes: Outcomes | None = None,
        range: RangeEnds | None = None,
        epsilon: str | float | Fraction | None = None,
        given: Sequence[str] | None = None,
        groups: Sequence[str] | None = None,
        features: Sequence[str] | None = None,
        max_open: int | None = None,
        seed: int | None = None,
        sync: bool = False,
    ) -> None:
        names = {"given": given, "groups": groups, "features": features}
        settings = Settings("Forecaster", _statement, spec, outcomes, epsilon, seed, range, max_open=max_open, **names)
        super().__init__(settings, log, sync)

    @naming_keywords
    def forecast(
        self,
        given: Any = None,
        *,
        inputs: Mapping[str, object] | None = None,
        groups: Mapping[str, object] | None = None,
        features: Mapping[str, object] | None = None,
        feature: Mapping[str, object] | None = None,
        id: BetId | None = None,
    ) -> ExactForecast | Any:
        """Make the next forecast.

        Parameters
        ----------
        given : float, sequence or dict, optional
            Someone else's forecast: the probability of the second outcome, one probability for each outcome, or with a
            range a mean. A dictionary holds several forecasters, and None sits one out.
        inputs : dict, optional
            The values of the inputs that the spec's Sceptic reads.
        groups : dict, optional
            The row's label in each group column.
        features, feature : dict, optional
            Numbers and labels for the standard Sceptic's learners, under either name. They are written to the log.
        id : int or str, optional
            The name by which to settle it. Asked again with an id that is waiting, it gives the same answer.

        Returns
        -------
        ExactForecast
            With a range it is a mean instead, whose exact value is its attribute `mean`.

        Raises
        ------
        BadInput
            If an argument cannot be used, or `max_open` forecasts are waiting. Nothing is played then.
        Refuted
            If the Sceptic breaks a rule.

        Examples
        --------
        >>> forecaster = verify.Forecaster()
        >>> p = forecaster.forecast(0.7, features={"age": 41}, id="loan 17")
        >>> 0 < p < 1, list(forecaster.waiting)
        (True, ['loan 17'])
        """
        if feature is not None and features is not None:
            raise BadInput("give features or feature, not both")
        known = named_features(features if feature is None else feature)
        with self._guard, self._alone():
            self._get_ready()
            named = self._arguments.named(given)

            def read(arguments: Arguments) -> Facts:
                shown = arguments.inputs(inputs), arguments.given(named), arguments.groups(groups)
                return Facts(*shown, None, arguments.features(known))

            facts = self._read_call(read, given=named, groups=groups or (), features=known)
            bet = self._new_id() if id is None else read_id(id)
            if bet not in self._ledger.waiting:
                self._begin_forecast(has_id=id is not None)
                facts = self._advised(facts)
                try:
                    self._play.forecast(bet, facts, partial(draw, self._stream()) if self._play.drawing else None)
                    self._ledger.note_forecast(bet)
                except Foul:
                    pass  # `_end_move` reports it
                self._end_move()
            elif self._ledger.waiting[bet].facts._replace(advice=None) != facts:
                raise BadInput(f"the forecast {quoted(bet)} is still waiting for its outcome, and had other arguments")
            return self._exact(bet)

    @naming_keywords
    def observe(self, outcome: object, *, id: BetId | None = None) -> None:
        """Settle a forecast that is waiting.

        Parameters
        ----------
        outcome : object
            An outcome's name, 0 or 1, or a number in the range. None cancels the forecast.
        id : int or str, optional
            Which forecast it is for. It is needed if several are waiting.

        Raises
        ------
        BadInput
            If it is no outcome, or no forecast is waiting for it.
        Refuted
            If the Sceptic breaks a rule.

        Examples
        --------
        >>> forecaster = verify.Forecaster(outcomes=["dry", "rain"])
        >>> monday, tuesday = forecaster.forecast(id="Mon"), forecaster.forecast(id="Tue")
        >>> forecaster.observe("rain", id="Tue")
        >>> list(forecaster.waiting)
        ['Mon']
        """
        with self._guard, self._alone():
            self._label(outcome, id)

    def result(self) -> ForecasterResult:
        """Give the verdict on the play so far.

        Returns
        -------
        ForecasterResult
        """
        return cast(ForecasterResult, super().result())

    def close(self) -> ForecasterResult:
        """Give the verdict, and make the log a certificate that is free for another writer. The play can go on.

        Returns
        -------
        ForecasterResult
        """
        return cast(ForecasterResult, super().close())

    def _advised(self, facts: Facts) -> Facts:
        return advising.advised(facts) if (advising := self._ledger.advising) else facts

    def _stream(self) -> object:
        """Reality must not be able to guess a draw, and a cancelled forecast has shown the one with its number."""
        if (seed := self._settings.seed) is None:
            return secrets.randbits(128)
        return f"{seed} {cancelled}" if (cancelled := self._play.referee.withdrawn) else seed

    @staticmethod
    def _restored_settings(plain: PlainSettings) -> Settings:
        return Settings.restored("Forecaster", _statement, plain)

    def _take_over(self) -> RoundWriter:
        replay = cast(RoundReplay, self._ledger.replay)
        self._play = Play(replay.referee, RoundWriter(self._log.append, replay.root))
        return self._play.log

    def _play_outcome(self, bet: BetId, y: Outcome | None) -> None:
        try:  # noqa: SIM105 (suppress is slow)
            self._play.observe(bet, y)
        except Foul:
            pass  # `_end_move` reports it

    def _describe(self, verdict: Verdict) -> Result:
        return ForecasterResult(verdict, forecasting.summary(verdict, "id"), **forecasting.figures(verdict, "id"))
