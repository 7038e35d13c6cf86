"""What the wrappers of classifiers share: the standard Sceptic, with a model's probabilities as the given forecast."""

from collections.abc import Sequence

from verify.exact_forecast import ExactForecast
from verify.kernel.errors import BadInput
from verify.kernel.protocol import Facts
from verify.online.forecaster import Forecaster
from verify.tables import cell_text

_PLACES = 15
Said = Sequence[float] | None  # one probability for each class, or nothing from a model that has yet to learn


def _as_decimals(said: Said) -> object:
    """Floats seldom sum to exactly 1, and rescaling them would make slow fractions."""
    if said is None:
        return None
    if not (abs(sum(said) - 1) <= 0.02 and min(said) >= 0):
        raise BadInput(f"the model's probabilities {list(said)} are not a distribution over its classes")
    counts = [round(p / sum(said) * 10**_PLACES) for p in said]
    counts[counts.index(max(counts))] += 10**_PLACES - sum(counts)
    return [f"{count // 10**_PLACES}.{count % 10**_PLACES:0{_PLACES}}" for count in counts]


class Defence(Forecaster):
    def __init__(self, classes: Sequence[object], max_open: int) -> None:
        super().__init__(outcomes=list(map(cell_text, classes)), given=["model"], groups=[], max_open=max_open)

    def preview(self, said: Said) -> list[float]:
        """What `forecast` would return now. Nothing changes."""
        with self._guard:
            self._catch_up()
            p = self._play.rehearse(Facts((), (self._arguments.forecast(_as_decimals(said)),)))
            return list(map(float, ExactForecast(p, self.outcomes)))

    def learn(self, said: Sequence[Said], happened: Sequence[int]) -> None:
        """Rows are forecast `max_open` at a time before any of them is settled, just as they were previewed."""
        given, size = list(map(_as_decimals, said)), self._arguments.game.max_open
        with self._guard:
            for start in range(0, len(given), size):
                bets = [self.forecast(p).id for p in given[start : start + size]]
                for bet, y in zip(bets, happened[start : start + size], strict=True):
                    self.observe(self.outcomes[y], id=bet)
