"""Reality's side of a decision problem with outcomes in a range: a table, chance, or an adversary."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from verify.games.forecasting.order_of_play import OrderOfPlay
from verify.games.forecasting.reality import SimulatedReality
from verify.kernel.betting.protocol import Facts
from verify.kernel.decisions.losses import Loss
from verify.kernel.exact.numbers import GRID, Rational

_OUTCOME_STEPS = 10**6


class Inputs(NamedTuple):
    """Reality shows the inputs of a decision."""

    id: int
    values: tuple[Rational, ...]


class Outcome(NamedTuple):
    """Reality shows the outcome of an earlier decision. None: it has none."""

    id: int
    y: Rational | None


def _inputs(round_id: int, facts: Facts) -> Inputs:
    return Inputs(round_id, tuple([mpq(value, GRID) for value in facts.inputs]))


def table_moves(order: OrderOfPlay, loss: Loss) -> Iterator[Inputs | Outcome]:
    """All rows of a batch, or of an event, are decided before any of their outcomes is shown."""
    width = loss.high - loss.low
    for batch, shown in order.steps():
        for line, facts, _ in batch:
            yield _inputs(line, facts)
        for line, _, share in shown:
            yield Outcome(line, None if share is None else loss.low + share * width)


class Simulation(SimulatedReality):
    """`random` draws outcomes evenly from the range. `adversary` picks the end at which we lose more."""

    def moves(self, loss: Loss, positions: Sequence[int]) -> Iterator[Inputs | Outcome]:
        """`positions` are ours, which grow as the game goes on."""
        chance = random.Random(self.seed)
        for n, facts in zip(range(1, self.rounds + 1), self._facts(), strict=False):
            yield _inputs(n, facts)
            if self.kind == "random":
                yield Outcome(n, loss.low + (loss.high - loss.low) * chance.randint(0, _OUTCOME_STEPS) / _OUTCOME_STEPS)
            else:
                action = loss.action(positions[-1])
                is_low_worse = loss.expected(action, loss.low) > loss.expected(action, loss.high)
                yield Outcome(n, loss.low if is_low_worse else loss.high)

    def notes(self) -> list[str]:
        if self.kind == "random":
            return super().notes()
        return ["Each outcome was the end of the range at which the action lost more."]
