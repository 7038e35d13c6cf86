"""Pictures of the continuous and the randomized game."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.kernel.betting.protocol import Forecast, Foul, OpenBet, Outcome
from verify.kernel.exact.numbers import GRID
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.kernel.forecasting.randomized import RandomizedReferee
from verify.kernel.forecasting.replay import RoundReplay
from verify.results.bands import Allowance
from verify.results.floats import as_float, log10
from verify.results.pictures import Picture, Series
from verify.results.reliability import Subject, reliability_diagram
from verify.results.row_counts import RowCounts, RowSample
from verify.results.sampling import Samples

_GIVEN_SHOWN = 2
_LATTICE = 20
_SIZE = 300
_BANDS = Allowance(level=0.05)
_CEILING = "the most allowed, 1 + ε"


class ForecastTrace:
    """Watches a referee as it plays or replays. Called when the game is over, it gives the pictures."""

    def __init__(self, source: RoundReplay | ContinuousReferee) -> None:
        self.referee = referee = source.referee if isinstance(source, RoundReplay) else source
        self.drawing = referee if isinstance(referee, RandomizedReferee) else None
        span = referee.game.range
        self.loss_unit = float(span.width) ** 2 if span else 1
        self.ours, self.given = (
            RowCounts(bool(span)),
            [RowCounts(bool(span)) for _ in referee.game.given[:_GIVEN_SHOWN]],
        )
        self.samples, self.rows = Samples(self._read), RowSample()
        self.last_bet: OpenBet | None = None
        self.peak = referee.max_capital
        referee.watch(self._settled)

    def _settled(self, bet: OpenBet, y: Outcome | None) -> None:
        if y is None or self.referee.foul:
            return
        self.last_bet = bet
        self.samples.tick()
        if self.drawing and (peak := self.referee.max_capital) > self.peak:  # the summary gives it
            self.peak = peak
            self.samples.mark("peak")
        if self.samples.count == self.rows.next:
            weight = self.rows.take()
            self.ours.add(bet.forecast, y, weight)
            for diagram, p in zip(self.given, bet.facts.given, strict=False):
                if p:
                    diagram.add(p, y, weight)

    def _read(self) -> list[Any]:
        """K, F, the regret against each given forecaster that is shown, and the last bet's id."""
        regrets = [float(rival.regret) * self.loss_unit for rival in self.referee.scores.rivals[:_GIVEN_SHOWN]]
        return [
            self.referee.capital,
            self.drawing.side_capital if self.drawing else 1,
            *regrets,
            self.last_bet and self.last_bet.id,
        ]

    def __call__(self) -> list[Picture]:
        if not self.last_bet:
            return []
        game = self.referee.game
        names, pictures = game.given[:_GIVEN_SHOWN], self._reliability()
        if names and not game.as_given:
            series = [self.samples.series(f"against {name}", 2 + i) for i, name in enumerate(names)]
            loss = "squared error" if game.range else "Brier loss"
            caption = f"The total {loss} of the new forecasts, less that of the given ones. Below 0, the new ones lead."
            pictures.append(
                Picture("The new forecasts against the given ones", caption, ("forecasts scored", "regret"), series)
            )
        pictures.append(self._capital())
        line_at = {count: reading[-1] for count, reading in self.samples.readings()}
        pictures = [replace(x, lines={one.name: line_at for one in x.series if one.name != _CEILING}) for x in pictures]
        if self.referee.size == 3 and isinstance(self.referee.sceptic, FormulaSceptic):
            pictures.append(self._triangle(self.last_bet))
        return pictures

    def _reliability(self) -> list[Picture]:
        game, word = self.referee.game, "played" if self.referee.foul else "certified"
        note = "the likeliest outcome of each row" if self.referee.size > 2 else ""
        subjects = [
            Subject(name if game.as_given else f"before: {name}", note, counts.pieces(), _BANDS, colour=1)
            for name, counts in zip(game.given, self.given, strict=False)
        ]
        if not game.as_given:
            title = f"after: {word}" if subjects else f"{word} forecasts"
            subjects.append(Subject(title, note, self.ours.pieces(), _BANDS))
        remark = f"Bands take the rows as separate events, and are no part of the verdict. {self.rows.remark}"
        return reliability_diagram(subjects, game.range, remark)

    def _capital(self) -> Picture:
        readings, limit = [(0, (1, 1)), *self.samples.readings()], 1 + self.referee.game.epsilon
        if not self.drawing:
            ceiling = Series(_CEILING, [(0, as_float(limit)), (self.samples.count, as_float(limit))], "bound")
            series = [Series("Sceptic's capital", [(n, as_float(x[0])) for n, x in readings]), ceiling]
            caption = (
                "The Sceptic bets against the forecasts. Its capital starts at 1, and can rise only by the slack ε."
            )
            return Picture("What the bets made", caption, ("forecasts scored", "capital"), series)
        values = [value for _, reading in readings for value in reading[:2]]
        is_wide = min(values) > 0 and max(values) > 1_000
        series = [
            Series(name, [(n, as_float(log10(x[i]) if is_wide else x[i])) for n, x in readings], style)
            for i, (name, style) in enumerate([("K, Sceptic's capital", "line"), ("F, from side bets", "bound")])
        ]
        caption = "K never passes (1 + ε)·F. Where the lines coincide, all that Sceptic won came from the draws."
        return Picture("K and F", caption, ("forecasts scored", "log₁₀ capital" if is_wide else "capital"), series)

    def _triangle(self, bet: OpenBet) -> Picture:
        safe, step = [], GRID // _LATTICE
        for i in range(_LATTICE + 1):
            for j in range(_LATTICE + 1 - i):
                p = (GRID - (i + j) * step, i * step, j * step)
                with suppress(Foul):
                    gains = self.referee.sceptic.gains(bet.placed, p)
                    safe += [(*_in_triangle(p), w) for w, gain in enumerate(gains) if gain <= 0]
        mixture = self.drawing.mixture if self.drawing else [(1, bet.forecast)]
        marks = [(*_in_triangle(p), 3 + 7 * math.sqrt(weight)) for weight, p in mixture]
        caption = (
            "Each dot marks a forecast at which that outcome gains the Sceptic nothing: these are the KKM sets. "
            "Rings mark what was played, larger for more weight in a mixture."
        )
        data = {"safe": safe, "marks": marks, "outcomes": self.referee.game.outcomes}
        return Picture("The last round's triangle of forecasts", caption, diagram="triangle", data=data)


def _in_triangle(p: Forecast) -> tuple[float, float]:
    _, right, top = (int(q // 1) / GRID for q in p)
    return round(_SIZE * (right + top / 2), 1), round(_SIZE * math.sqrt(3) / 2 * (1 - top), 1)
