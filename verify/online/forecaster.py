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
    """Plays the spec's Sceptic, or the standard one. An existing `log` is resumed, with the settings left out here.

    `given`, `groups` and `features` name the forecasters, group columns and features; left out, the first call of
    `forecast` fixes them. With the standard Sceptic any number of forecasts may wait for their outcomes, and the
    regret bounds grow with the most that have waited together. `max_open` sets a limit; for other Sceptics it is 1.

    With `range=(low, high)` the outcome is a number in that range, and forecasts are of its mean.
    """

    __module__ = "verify"  # so that a pickle has the public name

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
        """`given` is someone else's forecast, or a dictionary of several; None sits a forecaster out.

        A forecast is the probability of the second outcome, or a list with one probability per outcome. With a
        range it is a mean, and the answer is an ExactMean.
        `features`, or `feature` as in `certify`, has numbers and labels for the standard Sceptic's learners.
        Asked again with an `id` that is waiting, it gives the same answer.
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

    def observe(self, outcome: object, *, id: BetId | None = None) -> None:
        """The outcome, by name, as 0 or 1, or as a number in the range. None cancels. `id` says which forecast."""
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
