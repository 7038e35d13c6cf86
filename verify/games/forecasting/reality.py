"""Reality's side of a forecasting game: a table, chance, or an adversary."""

import random
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import repeat
from typing import Any, TextIO

from gmpy2 import mpq

from verify.games.forecasting.order_of_play import OrderOfPlay, Precautions
from verify.games.forecasting.play import Play
from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_ROWS, BetId, Facts, Forecast
from verify.kernel.errors import BadInput, Undecided, at, quoted
from verify.kernel.exact.numbers import Rational, scaled_text, to_grid
from verify.kernel.forecasting.randomized import Mixture
from verify.kernel.ranges import Range
from verify.results.means import exact_text, mean_of
from verify.results.wording import readings
from verify.runs.table_notes import table_figures, table_notes
from verify.system.progress import with_progress
from verify.tables import PlayedForecasts, Table, write_forecasts, write_simulated

_INPUT_STEPS = 1_000


def _placed(error: BadInput | Undecided, place: str) -> Exception:
    return type(error)(f"{place}: {error}")


def _keeper(forecasts: PlayedForecasts, game: Play) -> Callable[[Forecast | None], None]:
    if not game.drawing:
        return forecasts.append
    forecasts.mixtures = cells = list[str]()
    span = game.referee.game.range

    def spelled(p: Forecast) -> str:
        return str(mean_of(p, span)) if span else f"({' '.join(map(scaled_text, p))})"

    def keep(p: Forecast | None) -> None:
        forecasts.append(p)
        points = (f"{weight} at {spelled(q)}" for weight, q in game.mixture)
        cells.append(" + ".join(points) if p else "")

    return keep


def _least_likely(p: Forecast, mixture: Mixture) -> int:
    """Of a mixture, Reality sees the weights and never the draw."""
    if len(mixture) > 1:
        p = tuple([sum([weight * q[w] for weight, q in mixture]) for w in range(len(p))])
    return p.index(min(p))


class TableReality:
    row_word = "line"

    def __init__(self, table: Table, order: OrderOfPlay | None = None) -> None:
        """With no `order`, the rows are played in the table's own."""
        self.order = order or OrderOfPlay(table, Precautions())
        self.table, self.rounds, self.forecasts = self.order.table, table.size, PlayedForecasts()
        self.range = table.options.outcome_range

    def play(self, game: Play) -> None:
        """All rows of a batch, or of an event, are forecast before any of their outcomes is shown."""
        forecast, observe, keep = game.forecast, game.observe, _keeper(self.forecasts, game)
        as_given = game.referee.game.as_given
        advice = None
        if game.referee.game.is_advised:
            from verify.games.forecasting.advising import advice_for  # other Sceptics are spared the import of NumPy

            advice = advice_for(self.order)
        line: BetId = 0
        try:
            for batch, shown in with_progress(self.order.steps(advice), self.table.batch_count, "batches"):
                for line, facts, _ in batch:
                    keep(None if as_given and not facts.given[0] else forecast(line, facts))
                for line, facts, y in shown:
                    if not as_given or facts.given[0]:
                        observe(line, y)
        except (BadInput, Undecided) as error:
            raise _placed(error, f"{self.table.name}, line {line}") from None

    def write(self, file: TextIO) -> None:
        write_forecasts(file, self.table, self.forecasts)

    def figures(self) -> dict[str, Any]:
        return table_figures(self.table)

    def readings(self) -> list[str]:
        return [*self.order.sentences(), *readings(self.table)]

    def notes(self) -> list[str]:
        return table_notes(self.table)


class SimulatedReality:
    """`random` draws outcomes uniformly. `adversary` picks the outcome that the forecast made least likely."""

    row_word = "round"

    def __init__(
        self,
        kind: str,
        rounds: int,
        seed: int,
        inputs: Mapping[str, tuple[Rational, Rational]],
        categorical: Collection[str] = (),
        span: Range | None = None,
    ) -> None:
        """With a range, `happened` counts steps along it, and the adversary picks the end that is further away."""
        if kind not in ("random", "adversary"):
            raise BadInput(f"--reality: {quoted(kind)} is neither random nor adversary")
        with at("--rounds"):
            self.rounds = fields.whole(rounds, 1, MAX_ROWS)
        self.kind, self.seed, self.inputs, self.range = kind, seed, inputs, span
        self.steps = [int(high) if name in categorical else _INPUT_STEPS for name, (_, high) in inputs.items()]
        self.forecasts, self.happened = PlayedForecasts(), array("H")
        self.outcomes: tuple[str, ...] = ()

    def _facts(self) -> Iterator[Facts]:
        """Inputs spread evenly over their ranges. The same ones at every call."""
        if not self.inputs:
            return repeat(Facts())
        choose = random.Random(f"inputs {self.seed}").choice
        grids = [
            [to_grid(low + (high - low) * step / (steps or 1)) for step in range(steps + 1)]
            for (low, high), steps in zip(self.inputs.values(), self.steps, strict=True)
        ]
        return (Facts(tuple(map(choose, grids))) for _ in repeat(None))

    def play(self, game: Play) -> None:
        forecast, observe = game.forecast, game.observe
        keep, note = _keeper(self.forecasts, game), self.happened.append
        self.outcomes = game.referee.game.outcomes
        draw, size, is_random = random.Random(self.seed).random, len(self.outcomes), self.kind == "random"
        rounds, n = with_progress(range(1, self.rounds + 1), self.rounds, "rounds"), 0
        shown, steps = self._facts(), _INPUT_STEPS if self.range else 1
        values = steps + 1 if self.range else size
        if game.referee.game.is_advised:
            from verify.games.forecasting.advising import advice_from_outcomes

            shown = (Facts(advice=advice) for advice in advice_from_outcomes(size, self.happened, steps))
        try:
            for n, facts in zip(rounds, shown, strict=False):
                p = forecast(n, facts)
                y = int(draw() * values) if is_random else _least_likely(p, game.mixture) * steps
                keep(p)
                note(y)
                observe(n, mpq(y, steps) if y % steps else y // steps)
        except (BadInput, Undecided) as error:
            raise _placed(error, f"round {n}") from None

    def write(self, file: TextIO) -> None:
        rows = zip((facts.inputs for facts in self._facts()), self.happened, strict=False)
        span, values = self.range, range(_INPUT_STEPS + 1)
        names = [exact_text(span.value_at(mpq(step, _INPUT_STEPS))) for step in values] if span else ()
        write_simulated(file, span or self.outcomes, tuple(self.inputs), rows, self.forecasts, names)

    def figures(self) -> dict[str, Any]:
        return {"reality": self.kind, "seed": self.seed}

    def readings(self) -> list[str]:
        return []

    def notes(self) -> list[str]:
        if self.kind == "random":
            return [f"Outcomes were drawn uniformly at random, with seed {self.seed}."]
        if self.range:
            return ["Each outcome was the end of the range that was further from the forecast."]
        return ["Each outcome was the one that the forecast made least likely."]
