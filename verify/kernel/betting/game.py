"""The terms of a forecasting game, as a certificate's header states them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verify.kernel import fields
from verify.kernel.betting.protocol import MAX_FORECASTERS, MAX_GROUP_COLUMNS, MAX_OUTCOMES, MAX_ROWS
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.fields import read_epsilon
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_number, parse


@dataclass(frozen=True)
class Game:
    """What is fixed before the first round."""

    kind: str
    outcomes: tuple[str, ...]
    epsilon: Rational
    max_open: int  # every bet weighs 1/max_open
    given: tuple[str, ...]
    groups: tuple[str, ...]
    as_given: bool  # Forecaster must say what the one given forecaster says
    sceptic: dict[str, Any]  # formulas, accounts or bettors, still as JSON
    diameter: terms.Term | None = None  # randomized: in n, bounds the support
    schedule: str = "harmonic"  # randomized: or "halving"


def read_outcomes(value: object) -> tuple[str, ...]:
    return fields.names(value, 2, MAX_OUTCOMES)


_READERS: dict[str, Callable[[Any], Any]] = {
    "kind": fields.text,
    "outcomes": read_outcomes,
    "epsilon": read_epsilon,
    "max_open": lambda value: fields.whole(value, 1, MAX_ROWS),
    "given": lambda value: fields.names(value, 0, MAX_FORECASTERS),
    "groups": lambda value: fields.names(value, 0, MAX_GROUP_COLUMNS),
    "as_given": fields.flag,
    "sceptic": fields.mapping,
}
_RANDOMIZED_READERS: dict[str, Callable[[Any], Any]] = {
    "diameter": lambda value: None if value is None else as_number(parse(value, {"n": terms.var("n")})),
    "schedule": lambda value: fields.choice(value, ("harmonic", "halving")),
}


def read_game(stated: object) -> Game:
    values = {}
    is_randomized = fields.mapping(stated).get("kind") == "randomized"
    readers = _READERS | _RANDOMIZED_READERS if is_randomized else _READERS
    for key, value in fields.table(stated, readers).items():
        with at(key):
            values[key] = readers[key](value)
    game = Game(**values)
    if is_randomized and not game.epsilon:
        raise BadInput("epsilon: the randomized game needs one above 0")
    if game.as_given and len(game.given) != 1:
        raise BadInput(f"playing as given needs exactly one given forecast, and there are {len(game.given)}")
    return game
