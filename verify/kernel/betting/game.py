"""The terms of a forecasting game, as a certificate's header states them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verify.kernel import fields
from verify.kernel.betting.protocol import (
    MAX_ADVISED_OUTCOMES,
    MAX_FEATURES,
    MAX_FORECASTERS,
    MAX_GROUP_COLUMNS,
    MAX_OUTCOMES,
    MAX_ROWS,
)
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.fields import read_epsilon
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_number, parse
from verify.kernel.ranges import Range, read_range


@dataclass(frozen=True)
class Game:
    """What is fixed before the first round."""

    kind: str
    outcomes: tuple[str, ...]
    epsilon: Rational
    max_open: int | None  # every bet weighs 1/max_open. None: slots are added as they are needed
    given: tuple[str, ...]
    groups: tuple[str, ...]
    as_given: bool  # Forecaster must say what the one given forecaster says
    sceptic: dict[str, Any]  # formulas, accounts or bettors, still as JSON
    diameter: terms.Term | None = None  # randomized: in n, bounds the support
    schedule: str = "harmonic"  # randomized: or "halving"
    features: tuple[str, ...] = ()  # advised: the columns that the advice may read
    log_loss: bool = False  # whether log losses are claimed against a Sceptic of accounts
    range: Range | None = None  # forecasts are of a mean, and the two outcomes are these ends
    bets_on_shares: bool = False  # with a range: formulas read p and y as for two outcomes, not in its units

    @property
    def is_advised(self) -> bool:
        """Whether each round has advice, for the Sceptic to back."""
        return "advised" in self.sceptic

    @property
    def opening_slots(self) -> int:
        """The bets that may be open before a slot is added. A bet's gain is tallied at 1/opening_slots."""
        return self.max_open or 1


def read_outcomes(value: object) -> tuple[str, ...]:
    return fields.names(value, 2, MAX_ADVISED_OUTCOMES)


_READERS: dict[str, Callable[[Any], Any]] = {
    "kind": fields.text,
    "outcomes": read_outcomes,
    "epsilon": read_epsilon,
    "max_open": lambda value: None if value is None else fields.whole(value, 1, MAX_ROWS),
    "given": lambda value: fields.names(value, 0, MAX_FORECASTERS),
    "groups": lambda value: fields.names(value, 0, MAX_GROUP_COLUMNS),
    "as_given": fields.flag,
    "sceptic": fields.mapping,
}
_OPTIONAL_READERS: dict[str, Callable[[Any], Any]] = {
    "features": lambda value: fields.names(value, 0, MAX_FEATURES),
    "log_loss": fields.flag,
    "range": read_range,
    "bets_on_shares": fields.flag,
}
_RANDOMIZED_READERS: dict[str, Callable[[Any], Any]] = {
    "diameter": lambda value: None if value is None else as_number(parse(value, {"n": terms.var("n")})),
    "schedule": lambda value: fields.choice(value, ("harmonic", "halving")),
}


def read_game(stated: object) -> Game:
    values = {}
    is_randomized = fields.mapping(stated).get("kind") == "randomized"
    readers = _READERS | _RANDOMIZED_READERS if is_randomized else _READERS
    for key, value in fields.table(stated, readers, _OPTIONAL_READERS).items():
        with at(key):
            values[key] = (readers | _OPTIONAL_READERS)[key](value)
    game = Game(**values)
    if is_randomized and not game.epsilon:
        raise BadInput("epsilon: the randomized game needs one above 0")
    if game.as_given and len(game.given) != 1:
        raise BadInput(f"playing as given needs exactly one given forecast, and there are {len(game.given)}")
    if game.range and len(game.outcomes) != 2:
        raise BadInput("range: its two ends are the outcomes, and there can be no others")
    _require_terms_of_its_sceptic(game)
    return game


def _require_terms_of_its_sceptic(game: Game) -> None:
    only_standard = "only the standard Sceptic, with an epsilon above 0 and forecasts of its own,"
    if game.max_open is None and (game.kind != "continuous" or not game.is_advised):
        raise BadInput("max_open: only the continuous game against the advised Sceptic can do without one")
    if game.log_loss and "accounts" not in game.sceptic:
        raise BadInput("log_loss: it is a key for a Sceptic of accounts")
    if game.is_advised:
        if game.as_given:
            raise BadInput("as_given: forecasts that are played as given have no advice")
    elif game.features:
        raise BadInput(f"features: {only_standard} reads them")
    elif len(game.outcomes) > MAX_OUTCOMES:
        count = len(game.outcomes)
        raise BadInput(f"outcomes: {count} are past the limit of {MAX_OUTCOMES}; {only_standard} takes more")
