"""The range of an outcome whose mean is forecast. Games play its values as shares: 0 at the low end, 1 at the high."""

from collections.abc import Mapping
from typing import NamedTuple

from verify.kernel import fields
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational


class Range(NamedTuple):
    """The outcome is a number between these, and the forecast is its mean."""

    low: Rational
    high: Rational

    @property
    def width(self) -> Rational:
        return self.high - self.low

    def share(self, value: Rational) -> Rational:
        """How far along the range the value lies: 0 at its low end, and 1 at its high end."""
        return (value - self.low) / self.width

    def value_at(self, share: Rational) -> Rational:
        return self.low + share * self.width

    def spelled(self) -> list[str]:
        return [str(self.low), str(self.high)]


def read_range(value: object) -> Range:
    span = Range(*fields.interval(value))
    if span.low == span.high:
        raise BadInput("its two ends are equal")
    return span


def stated_range(statement: Mapping[str, object]) -> Range | None:
    """That of a statement, or of the game that it audits. None if the outcomes are named."""
    game = fields.mapping(statement.get("game", statement))
    return read_range(game["range"]) if "range" in game else None
