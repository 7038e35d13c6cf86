"""Reads what a record says of one round: the facts, the forecast and the outcome."""

from dataclasses import dataclass
from math import isfinite
from typing import TYPE_CHECKING

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import BetId, Facts, Feature, Forecast, Outcome, not_a_distribution
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import GRID, MAX_PLAYED_DIGITS, Scaled, read_scaled
from verify.kernel.referee import Record

if TYPE_CHECKING:
    from verify.kernel.algebraic.roots import Root

_NO_FACTS = Facts()
_FACT_KEYS = ("inputs", "given", "groups", "features")


def _scaled(value: object, root: "Root | None" = None) -> Scaled:
    if type(value) is not str:
        if root and type(value) is list:
            from verify.kernel.algebraic.numbers import read_exact  # only such forecasts need FLINT

            return read_exact(value, root) * GRID
        raise BadInput(f"expected a number in quotes, found {quoted(value)}")
    return read_scaled(value, MAX_PLAYED_DIGITS)


def read_forecast(value: object, size: int, root: "Root | None" = None) -> Forecast:
    if size == 2:
        second = read_scaled(value, MAX_PLAYED_DIGITS) if type(value) is str else _scaled(value, root)
        return GRID - second, second
    return tuple([_scaled(entry, root) for entry in fields.sequence(value, size, size)])


def read_outcome(value: object) -> Outcome | None:
    return value if type(value) is int or value is None else fields.number(value)


def _feature(value: object) -> Feature:
    if value is None or type(value) is str or (type(value) is float and isfinite(value)):
        return value
    raise BadInput(f"a feature is text, null, or a finite number with a point or an exponent, not {quoted(value)}")


@dataclass(slots=True)
class RoundRecord:
    """What one record says: that a bet opens, that it is settled, or both."""

    bet: BetId
    facts: Facts
    forecast: Forecast | None  # None: the bet was opened by an earlier record
    is_settled: bool
    outcome: Outcome | None  # None, if it is settled: the forecast is withdrawn


class RoundReader:
    """Reads the records of one game, whose statement says which facts each must have."""

    def __init__(self, game: Game, has_given: bool = True) -> None:
        self._size = len(game.outcomes)
        self._counts = (
            len(game.sceptic.get("inputs", ())),
            len(game.given) * has_given,
            len(game.groups),
            len(game.features),
        )
        self._is_advised = game.is_advised
        opening = {"id", "p", *(key for key, count in zip(_FACT_KEYS, self._counts, strict=True) if count)}
        if game.is_advised:
            opening.add("advice")
        self._shapes = [opening | {"y"}, opening, {"id", "y"}]
        self._has_facts = any(self._counts) or game.is_advised

    def read(self, record: Record, root: "Root | None" = None) -> RoundRecord:
        """An algebraic forecast is written as a polynomial in `root`."""
        if record.keys() not in self._shapes:
            raise BadInput(f"a round has the keys {sorted(self._shapes[0])}, not {quoted(sorted(record))}")
        bet, facts, p = record["id"], _NO_FACTS, None
        if type(bet) is not int and type(bet) is not str:
            raise BadInput("an id is a whole number or text")
        if "p" in record:
            if self._has_facts:
                facts = self._facts(record)
            p = read_forecast(record["p"], self._size, root)
            if root and min(p) < 0:  # before rounding a huge algebraic gain takes minutes
                raise not_a_distribution()
        y = record.get("y")
        return RoundRecord(bet, facts, p, "y" in record, y if type(y) is int else read_outcome(y))

    def _facts(self, record: Record) -> Facts:
        inputs, given, groups, features = (
            fields.sequence(record[key], count, count) if count else ()
            for key, count in zip(_FACT_KEYS, self._counts, strict=True)
        )
        return Facts(
            tuple(map(_scaled, inputs)),
            tuple([None if forecast is None else read_forecast(forecast, self._size) for forecast in given]),
            tuple([None if value is None else fields.text(value) for value in groups]),
            read_forecast(record["advice"], self._size) if self._is_advised else None,
            tuple(map(_feature, features)),
        )
