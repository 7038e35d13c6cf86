"""What the wrappers of classifiers share: the standard Sceptic, with a model's probabilities as the given forecast."""

from collections.abc import Sequence
from operator import eq
from typing import Any

from verify.kernel.betting.protocol import Facts
from verify.kernel.errors import BadInput
from verify.kernel.verdict import Verdict
from verify.online.forecaster import Forecaster
from verify.results.exact_forecast import ExactForecast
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

    def __init__(self, classes: Sequence[object], max_open: int) -> None:
        names = [cell_text(label).strip() for label in classes]
        super().__init__(outcomes=names, given=["model"], groups=[], max_open=max_open)

    def preview(self, said: Sequence[Said]) -> list[list[float]]:
        """What `forecast` would return now, for each row. Nothing is played."""
        given = list(map(_read, said))
        with self._guard, self._alone():
            self._catch_up()
            self._previewed = given
            forecasts = [self._play.preview(Facts((), (p and p.forecast,))) for p in given]
        return [list(map(float, ExactForecast(p, self.outcomes))) for p in forecasts]

    def learn(self, said: Sequence[Said], happened: Sequence[int]) -> None:
        """Rows are forecast `max_open` at a time before any of them is settled, just as they were previewed."""
        given, size = list(map(_read, said)), self._arguments.game.max_open
        with self._guard:
            if self._previewed is not None:
                self._not_as_served += len(given) - sum(map(eq, given[:size], self._previewed))
                self._previewed = None
            for start in range(0, len(given), size):
                bets = [self.forecast({"model": p}).id for p in given[start : start + size]]
                for bet, y in zip(bets, happened[start : start + size], strict=True):
                    self.observe(self.outcomes[y], id=bet)

    def _describe(self, verdict: Verdict) -> Result:
        result = super()._describe(verdict)
        result.keys["not_as_served"] = self._not_as_served
        if self._not_as_served:
            result.summary += (
                f" This does not cover what was served: for {plural(self._not_as_served, 'row')}, the probabilities "
                "played were not those predicted last. Wrap the whole pipeline, and learn from each prediction, of at "
                "most max_open rows, before the next."
            )
        return result

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"not_as_served": self._not_as_served}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._not_as_served = state["not_as_served"]
