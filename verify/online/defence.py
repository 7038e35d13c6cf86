"""What the wrappers of classifiers share: the standard Sceptic, with a model's probabilities as the given forecast."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import takewhile
from operator import eq
from typing import Any

from verify.games.forecasting.play import Play
from verify.games.forecasting.round_writer import RoundWriter
from verify.kernel.betting.protocol import Facts, Forecast
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID
from verify.kernel.verdict import Verdict
from verify.online.forecaster import Forecaster
from verify.results.result import Result
from verify.results.wording import plural
from verify.tables import cell_text
from verify.tables.forecast_reader import ForecastReader, Reading

_READER = ForecastReader()
Said = Sequence[float] | None  # one probability for each class, or nothing from a model that has yet to learn


def _read(said: Said) -> Reading | None:
    if said is None or not sum(said) > 0:  # an untrained model may say nothing, or NaN
        return None
    try:
        return _READER.of_model(said)
    except BadInput:
        raise BadInput(f"the model's probabilities {list(said)} are not a distribution over its classes") from None


class Defence(Forecaster):
    """A Forecaster that can also say what it would forecast, and play many rows at once."""

    _previewed: list[Reading | None] | None = None
    _not_as_served = 0

    def __init__(self, classes: Sequence[object], max_open: int | None) -> None:
        names = [cell_text(label).strip() for label in classes]
        super().__init__(outcomes=names, given=["model"], groups=[], max_open=max_open)

    def preview(self, said: Sequence[Said]) -> list[list[float]]:
        """What `forecast` would return now, for each row in turn. Nothing is played."""
        given = list(map(_read, said))
        with self._guard, self._alone():
            self._catch_up()
            self._previewed = given
            rounds = [self._advised(Facts((), (p and p.forecast,))) for p in given]
            is_growing = self.max_open is None and len(rounds) > 1
            forecasts = self._rehearse(rounds) if is_growing else list(map(self._play.preview, rounds))
        return [[float(q / GRID) for q in p] for p in forecasts]

    def learn(self, said: Sequence[Said], happened: Sequence[int]) -> None:
        """Rows that were previewed together are all forecast before any of them is settled."""
        given = list(map(_read, said))
        with self._guard:
            previewed, self._previewed = self._previewed, None
            is_as_previewed = list(map(eq, given[: self.max_open], previewed or ()))
            if self.max_open is None:  # a forecast then depends on the rows before it
                is_as_previewed = list(takewhile(bool, is_as_previewed))
            if previewed is not None:
                self._not_as_served += len(given) - sum(is_as_previewed)
            start, end = 0, self.max_open or len(is_as_previewed) or 1
            while start < len(given):
                bets = [self.forecast({"model": p}).id for p in given[start:end]]
                for bet, y in zip(bets, happened[start:end], strict=True):
                    self.observe(self.outcomes[y], id=bet)
                start, end = end, end + (self.max_open or 1)

    def _rehearse(self, rounds: Sequence[Facts]) -> list[Forecast]:
        """Open the bets on a copy of the position: one that finds no free slot meets a Sceptic with other money."""
        referee = self._play.referee
        position = referee.snapshot()
        self._is_current = False
        referee.restore(deepcopy(position))
        play = Play(referee, RoundWriter(lambda _: None))
        forecasts = [play.forecast(f"rehearsal {row}", facts) for row, facts in enumerate(rounds)]
        referee.restore(position)
        self._is_current = True
        return forecasts

    def _describe(self, verdict: Verdict) -> Result:
        result = super()._describe(verdict)
        result.keys["not_as_served"] = self._not_as_served
        if self._not_as_served:
            result.summary += (
                f" This does not cover what was served: for {plural(self._not_as_served, 'row')}, the probabilities "
                "played were not those predicted last. Wrap the whole pipeline, and learn from each prediction before "
                "the next: the same rows in the same order, and at most max_open of them if that is set."
            )
        return result

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"not_as_served": self._not_as_served}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._not_as_served = state["not_as_served"]
