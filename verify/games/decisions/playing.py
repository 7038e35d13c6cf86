"""Our side of a decision problem with outcomes in a range, and the actions that come of it."""

import random
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from verify.games.decisions.reality import Inputs, Outcome
from verify.kernel.decisions.losses import UNIT
from verify.kernel.decisions.referee import DecisionReferee
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational
from verify.kernel.referee import Record
from verify.tables.writing import safe_column


class Decider:
    """Takes the action nearest to Sceptic's target. Then Sceptic stakes nothing, or only where it cannot win."""

    def __init__(self, referee: DecisionReferee) -> None:
        self.referee = referee
        self.positions = array("q")  # in order of play
        self._inputs = [array("d") for _ in referee.inputs]
        self._outcomes: list[float | None] = []

    def play(self, moves: Iterable[Inputs | Outcome], place: str) -> Iterator[Record]:
        """Yields each record once the referee has accepted it. `place` is what stands before an id in a message."""
        referee, turns = self.referee, dict[int, int]()
        for move in moves:
            if isinstance(move, Outcome):
                referee.observe(move.id, move.y)
                self._outcomes[turns.pop(move.id)] = None if move.y is None else float(move.y)
                yield {"id": move.id, "y": None if move.y is None else str(move.y)}
                continue
            try:
                position = min(max(referee.show(move.id, move.values), 0), UNIT)
            except BadInput as error:
                raise BadInput(f"{place} {move.id}: {error}") from None
            referee.decide(position)
            turns[move.id] = len(self.positions)
            self._keep(position, move.values)
            yield {"id": move.id, "inputs": list(map(str, move.values)), "position": position}

    def _keep(self, position: int, values: Sequence[Rational]) -> None:
        self.positions.append(position)
        self._outcomes.append(None)
        for column, value in zip(self._inputs, values, strict=True):
            column.append(float(value))

    def actions(self, seed: int) -> Sequence[float | str]:
        """In order of play: numbers; or, where the actions are listed, the names of those that were drawn."""
        loss, names = self.referee.loss, self.referee.statement["actions"]
        means = map(loss.action, self.positions)
        if names is None:
            return list(map(float, means))
        draw = random.Random(f"actions {seed}").random
        return [names[lower + (draw() < chance)] for lower, chance in map(loss.mixture, means)]

    def write(self, file: TextIO, actions: Sequence[float | str], turns: Iterable[int | None]) -> None:
        """`turns` says, for each row of the input, when it was played."""
        loss, statement = self.referee.loss, self.referee.statement
        chance_titles = [f"chance_{name}" for name in statement["actions"] or ()]
        titles = ["action", *chance_titles, "scored_outcome", *(f"input_{name}" for name in statement["inputs"])]
        labels = [safe_column(x["values"]) if isinstance(x, dict) else None for x in statement["inputs"].values()]
        file.write(",".join(safe_column(titles)) + "\n")
        for turn in turns:
            if turn is None:
                file.write("," * (len(titles) - 1) + "\n")
                continue
            chances: list[Rational] = [0] * len(chance_titles)
            if chances:
                lower, chance = loss.mixture(loss.action(self.positions[turn]))
                chances[lower : lower + 2] = 1 - chance, chance
            inputs = (names[int(x[turn])] if names else x[turn] for names, x in zip(labels, self._inputs, strict=True))
            y = self._outcomes[turn]
            file.write(",".join(map(str, [actions[turn], *chances, "" if y is None else y, *inputs])) + "\n")
