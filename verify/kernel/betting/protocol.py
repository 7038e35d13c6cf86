"""What the players of a forecasting game hand to each other. Probabilities and inputs are in units of 1/GRID."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID, Rational, Scaled

MAX_OUTCOMES = 12
MAX_ADVISED_OUTCOMES = 100  # against the advised Sceptic
MAX_FEATURES = 200
MAX_FORECASTERS = 100
MAX_GROUP_COLUMNS = 20
MAX_GROUPS = 1_000  # values in one group column
MAX_ROWS = 10**7

Forecast: TypeAlias = tuple[Scaled, ...]  # one probability per outcome
Mixture: TypeAlias = Sequence[tuple[Rational, Forecast]]  # forecasts, each after its chance of being drawn
Gains: TypeAlias = tuple[Scaled, ...]  # one per outcome, in units of 1/Sceptic.scale
# The position of an outcome; or, with two outcomes, a partial win strictly between 0 and 1 (not scaled).
Outcome: TypeAlias = int | Rational
BetId: TypeAlias = int | str
Feature: TypeAlias = float | str | None  # a finite number, a label, or no value

# `new_record(OpenBet, (...))` makes a NamedTuple in a third of the usual time. It is for those made in every round.
new_record = tuple.__new__


@in_snapshots
class Facts(NamedTuple):
    """What everyone knows before a round."""

    inputs: tuple[Scaled, ...] = ()
    given: tuple[Forecast | None, ...] = ()  # None: that forecaster sits the round out
    groups: tuple[str | None, ...] = ()  # None: the row is in no group of that column
    advice: Forecast | None = None  # for the advised Sceptic alone: on the grid, and above 0
    features: tuple[Feature, ...] = ()  # what the advice was made from; nothing is claimed of them


@in_snapshots
class OpenBet(NamedTuple):
    """A round that the referee has accepted, and whose outcome is still to come."""

    id: BetId
    facts: Facts
    forecast: Forecast
    gains: Gains
    placed: object  # Sceptic's own record of the bet
    charge: Scaled  # the slack that it uses; none in an audit
    mixture: Mixture  # from which the forecast was drawn; empty outside the randomized game


Observer: TypeAlias = Callable[[OpenBet, Outcome | None], None]  # shown each bet once it is settled, with its outcome


class Foul(Exception):
    """Sceptic broke a rule; or, in a play as given, a forecast did."""

    def __init__(self, kind: str, **details: str | int) -> None:
        super().__init__(kind)
        self.kind, self.details = kind, details


@in_snapshots
class Refutation(NamedTuple):
    """The foul that ended a game, and where it happened."""

    kind: str
    details: dict[str, str | int]
    bet: BetId | None = None  # None: before the first round
    forecast: Forecast = ()

    def claim(self) -> dict[str, object]:
        """As a verdict states it."""
        claim: dict[str, object] = {"kind": self.kind, **self.details}
        if self.bet is not None:
            claim["id"] = self.bet
        if self.forecast:
            claim["p"] = [str(q * Rational(1, GRID)) for q in self.forecast]
        return claim


Move = TypeVar("Move")
Placed = TypeVar("Placed")


class Sceptic(ABC, Generic[Move, Placed]):
    """A betting strategy, in a forecasting game or an audit. A referee only asks what its move gains."""

    scale: int  # gains are in units of 1/scale
    stakes_shares = False  # whether gains are per unit of capital, and not amounts of money

    def require_invariants(self) -> None:
        """Raise Foul if the state is not as the strategy promises."""

    @abstractmethod
    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> Move:
        """The move of round n. An audit says what the capital is; otherwise Sceptic keeps its own count."""

    @abstractmethod
    def gains(self, move: Move, p: Forecast) -> Gains:
        """What the move gains at each outcome, if the forecast is p."""

    @abstractmethod
    def place(self, move: Move, p: Forecast) -> Placed:
        """Open the bet. Returns what `settle` needs."""

    @abstractmethod
    def settle(self, placed: Placed, p: Forecast, gains: Gains, y: Outcome | None, batch: int = 1) -> None:
        """Learn the outcome of a bet that was one of `batch` equal parts of a round. None withdraws the bet."""

    def regret_bound(self, forecaster: int, capital: Rational) -> Rational | None:
        """The total Brier regret against a given forecaster that a capital so bounded allows, if it bounds any."""
        return None

    def log_regret_bound(self, forecaster: int, capital: Rational) -> Rational | None:
        """The same for the total log loss."""
        return None

    def reported(self) -> dict[str, str | None]:
        """The figures that the strategy asks to have claimed at the end; None where one is undefined."""
        return {}

    @abstractmethod
    def learned(self) -> tuple[Any, ...]:
        """All that play has changed, for the referee's snapshot."""

    @abstractmethod
    def resume(self, learned: tuple[Any, ...]) -> None:
        """Go on from what a Sceptic of the same statement had learned."""


AnySceptic: TypeAlias = Sceptic[Any, Any]


def is_distribution(p: Forecast) -> bool:
    if len(p) == 2:  # spelled out, it takes half the time
        return bool(p[0] >= 0 and p[1] >= 0 and p[0] + p[1] == GRID)
    return bool(min(p) >= 0 and sum(p) == GRID)


def not_a_distribution() -> FalseRecord:
    return FalseRecord("the forecast is not a probability distribution")


def require_outcome(y: Outcome | None, size: int) -> None:
    if not (0 <= y < size if type(y) is int else y is None or (size == 2 and 0 < y < 1)):
        raise BadInput("the outcome is not one of the game's")


def at_outcome(payoffs: Sequence[Scaled], y: Outcome) -> Scaled:
    """The payoff that the outcome picks. A partial win pays in proportion."""
    return payoffs[y] if type(y) is int else payoffs[0] + y * (payoffs[1] - payoffs[0])
