"""Listens to a referee, and keeps little however long it plays.

The kernel has no hooks, so a listener stands in for one method of one referee. It passes on every call unchanged.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from verify.kernel.betting.protocol import BetId, Forecast, Outcome
from verify.results.pictures import Series
from verify.results.reliability import Reliability

_KEPT = 400
_ALL_COUNTED = 20_000


class Samples:
    """Evenly spaced readings of a play of any length, and the last one."""

    def __init__(self, read: Callable[[], Sequence[Any]]) -> None:
        self.read, self.count, self.step = read, 0, 1
        self.kept: list[tuple[int, Sequence[Any]]] = []

    def tick(self) -> None:
        self.count += 1
        if not self.count % self.step:
            self.kept.append((self.count, self.read()))
            if len(self.kept) == _KEPT:
                self.kept, self.step = self.kept[1::2], 2 * self.step

    def tick_after(self, referee: Any, method: str) -> None:
        """After each call of it, unless it answers False."""
        step = getattr(referee, method)

        def heard(move: Any) -> Any:
            if (answer := step(move)) is not False:
                self.tick()
            return answer

        setattr(referee, method, heard)

    def readings(self) -> list[tuple[int, Sequence[Any]]]:
        return self.kept + ([(self.count, self.read())] if self.count % self.step else [])

    def series(self, name: str, position: int, style: str = "line") -> Series:
        return Series(name, [(count, reading[position]) for count, reading in self.readings()], style)


class _Draws:
    """Which rows a reliability diagram counts: all at first, then a thinning sample. Gaps are random, as data cycle."""

    def __init__(self) -> None:
        self.last, self.next, self.chance = 0, 1, random.Random(0)

    def take(self) -> int:
        """How many rows the one at `next` stands for."""
        weight, self.last = self.next - self.last, self.next
        self.next += 1 + self.chance.randint(0, 2 * (self.next // _ALL_COUNTED))
        return weight


class Settlements(Samples):
    """A tick for each bet that is scored. `forecasts_in` a bet are counted in `diagrams`, one to each."""

    def __init__(
        self,
        referee: Any,
        open_bets: Mapping[BetId, Any],
        read: Callable[[], Sequence[Any]],
        forecasts_in: Callable[[Any], Sequence[Forecast | None]],
        diagrams: Sequence[Reliability],
    ) -> None:
        super().__init__(read)
        self.last_bet: Any = None
        self._open_bets, self._forecasts_in, self._diagrams, self._draws = open_bets, forecasts_in, diagrams, _Draws()
        self._settle, referee.settle = referee.settle, self._heard

    def _heard(self, bet: BetId, y: Outcome | None) -> None:
        held = self._open_bets.get(bet)
        self._settle(bet, y)
        if y is None:
            return
        self.last_bet = held
        self.tick()
        if self.count == self._draws.next:
            weight = self._draws.take()
            for diagram, p in zip(self._diagrams, self._forecasts_in(held), strict=False):
                if p:
                    diagram.add(p, y, weight)
