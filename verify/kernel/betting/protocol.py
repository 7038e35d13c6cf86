"""What the players of a forecasting game hand to each other. Numbers are in units of 1/GRID."""

from typing import Any, NamedTuple, Protocol, TypeAlias

from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import Rational, Scaled

MAX_OUTCOMES = 12
MAX_FORECASTERS = 100
MAX_GROUP_COLUMNS = 20
MAX_GROUPS = 1_000  # values in one group column
MAX_ROWS = 10**7

Forecast: TypeAlias = tuple[Scaled, ...]  # one probability per outcome
Gains: TypeAlias = tuple[Scaled, ...]  # one per outcome, in units of 1/Sceptic.scale
# The position of an outcome; or, with two outcomes, a partial win strictly between 0 and 1 (not scaled).
Outcome: TypeAlias = int | Rational
BetId: TypeAlias = int | str


class Facts(NamedTuple):
    """What everyone knows before a round."""

    inputs: tuple[Scaled, ...] = ()
    given: tuple[Forecast | None, ...] = ()  # None: that forecaster sits the round out
    groups: tuple[str | None, ...] = ()  # None: the row is in no group of that column


def require_outcome(y: Outcome | None, size: int) -> None:
    if not (0 <= y < size if type(y) is int else y is None or (size == 2 and 0 < y < 1)):
        raise BadInput("the outcome is not one of the game's")


class Foul(Exception):
    """Sceptic broke a rule, or as given, a forecast did. The details go into the verdict."""

    def __init__(self, kind: str, **details: Any) -> None:
        super().__init__(kind)
        self.details = {"kind": kind, **details}


class Sceptic(Protocol):
    """A betting strategy. Its move is opaque to the referee, which only asks what the move gains."""

    scale: int

    def start(self) -> None:
        """Raise Foul if the opening state is already against the rules."""

    def move(self, facts: Facts, n: int) -> Any: ...

    def gains(self, move: Any, p: Forecast) -> Gains: ...

    def place(self, move: Any, p: Forecast) -> Any:
        """Open the bet. Returns what `settle` needs."""

    def settle(self, bet: Any, p: Forecast, gains: Gains, y: Outcome | None) -> None:
        """Learn the outcome. None withdraws the bet."""

    def regret_bound(self, forecaster: int, capital: Rational) -> Rational | None:
        """The total Brier regret against a given forecaster that a capital so bounded allows."""
