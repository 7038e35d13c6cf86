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
from verify.kernel.verdict import Verdict
from verify.online.arguments import Arguments, read_id
from verify.online.logged_game import LoggedGame
from verify.online.settings import Outcomes, PlainSettings, Settings, Statement
from verify.results.exact_forecast import ExactForecast
from verify.results.result import Result
from verify.runs.specs import SpecSource


def _statement(spec: ForecastingSpec, terms: Statement) -> Statement:
    """Pickles of release 0.2.0 refer to this function by its module and name."""
    return spec.statement(
        terms.get("outcomes"), terms.get("given", ()), terms.get("groups", ()), terms.get("max_open", 1)
    )


class Forecaster(LoggedGame):
    """Plays the spec's Sceptic, or the standard one. An existing `log` is resumed, with the settings left out here.

    `given` and `groups` name the forecasters and group columns; left out, the first call of `forecast` fixes
    them. Up to `max_open` forecasts (default 1) may wait for their outcomes; the regret bound grows by that factor.
    """

    __module__ = "verify"  # so that a pickle has the public name

    def __init__(
        self,
        spec: SpecSource | None = None,
        *,
        log: str | os.PathLike[str] | None = None,
        outcomes: Outcomes | None = None,
        epsilon: str | float | Fraction | None = None,
        given: Sequence[str] | None = None,
        groups: Sequence[str] | None = None,
        max_open: int | None = None,
        seed: int | None = None,
        sync: bool = False,
    ) -> None:
        settings = Settings(
            "Forecaster", _statement, spec, outcomes, epsilon, seed, given=given, groups=groups, max_open=max_open
        )
        super().__init__(settings, log, sync)

    def forecast(
        self,
        given: Any = None,
        *,
        inputs: Mapping[str, object] | None = None,
        groups: Mapping[str, object] | None = None,
        id: BetId | None = None,
    ) -> ExactForecast:
        """`given` is someone else's forecast, or a dictionary of several; None sits a forecaster out.

        A forecast is the probability of the second outcome, or a list with one probability per outcome.
        Asked again with an `id` that is waiting, it gives the same answer.
        """
        with self._guard, self._alone():
            self._get_ready()
            named = self._arguments.named(given)

            def read(arguments: Arguments) -> Facts:
                return Facts(arguments.inputs(inputs), arguments.given(named), arguments.groups(groups))

            facts = self._read_call(read, given=named, groups=groups or ())
            bet = self._new_id() if id is None else read_id(id)
            if bet not in self._ledger.waiting:
                self._begin_forecast(has_id=id is not None)
                try:
                    self._play.forecast(bet, facts, partial(draw, self._stream()) if self._play.drawing else None)
                    self._ledger.note_forecast(bet)
                except Foul:
                    pass  # `_end_move` reports it
                self._end_move()
            elif self._ledger.waiting[bet].facts != facts:
                raise BadInput(f"the forecast {quoted(bet)} is still waiting for its outcome, and had other arguments")
            return self._exact(bet)

    def observe(self, outcome: object, *, id: BetId | None = None) -> None:
        """The outcome, by name or as 0 or 1. None cancels the forecast. `id` says which, if several wait."""
        with self._guard, self._alone():
            self._label(outcome, id)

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
        return Result(verdict, forecasting.summary(verdict, "id"), **forecasting.figures(verdict, "id"))
