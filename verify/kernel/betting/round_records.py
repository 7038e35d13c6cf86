"""Reads what a record says of one round: the facts, the forecast and the outcome."""

from typing import Any

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Outcome
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import GRID, MAX_PLAYED_DIGITS, Scaled, read_scaled

_NO_FACTS = Facts()
_FACT_KEYS = ("inputs", "given", "groups")


def _scaled(value: object, root: Any = None) -> Scaled:
    if type(value) is not str:
        if root and type(value) is list:
            from verify.kernel.algebraic.numbers import read_exact  # only such forecasts need FLINT

            return read_exact(value, root) * GRID
        raise BadInput(f"expected a number in quotes, found {quoted(value)}")
    return read_scaled(value, MAX_PLAYED_DIGITS)


def read_forecast(value: object, size: int, root: Any = None) -> Forecast:
    if size == 2:
        second = _scaled(value, root)
        return GRID - second, second
    return tuple([_scaled(entry, root) for entry in fields.sequence(value, size, size)])


def read_outcome(value: object) -> Outcome | None:
    return value if type(value) is int or value is None else fields.number(value)


class RoundReader:
    def __init__(self, game: Game, has_given: bool = True) -> None:
        self.size = len(game.outcomes)
        self.counts = len(game.sceptic.get("inputs", ())), len(game.given) * has_given, len(game.groups)
        opening = {"id", "p", *(key for key, count in zip(_FACT_KEYS, self.counts, strict=True) if count)}
        self.shapes = [opening | {"y"}, opening, {"id", "y"}]
        self.has_facts = any(self.counts)
        self.root: Any = None  # in which algebraic forecasts are written

    def read(self, record: dict[str, Any]) -> tuple[BetId, tuple[Facts, Forecast] | None, bool, Outcome | None]:
        """The bet; its facts and forecast, if it opens here; whether it settles here; and its outcome."""
        if record.keys() not in self.shapes:
            raise BadInput(f"a round has the keys {sorted(self.shapes[0])}, not {quoted(sorted(record))}")
        bet, opening = record["id"], None
        if type(bet) is not int and type(bet) is not str:
            raise BadInput("an id is a whole number or text")
        if "p" in record:
            facts = self._facts(record) if self.has_facts else _NO_FACTS
            opening = facts, read_forecast(record["p"], self.size, self.root)
            if self.root and min(opening[1]) < 0:  # before rounding a huge algebraic gain takes minutes
                raise BadInput("the forecast is not a probability distribution")
        return bet, opening, "y" in record, read_outcome(record.get("y"))

    def _facts(self, record: dict[str, Any]) -> Facts:
        inputs, given, groups = (
            fields.sequence(record[key], count, count) if count else ()
            for key, count in zip(_FACT_KEYS, self.counts, strict=True)
        )
        return Facts(
            tuple(map(_scaled, inputs)),
            tuple([None if forecast is None else read_forecast(forecast, self.size) for forecast in given]),
            tuple([None if value is None else fields.text(value) for value in groups]),
        )
