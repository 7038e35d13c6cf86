"""The referee of the continuous game (Vovk 2007, Theorem 1).

    Sceptic's capital starts at 1. In each round:
        Reality shows the facts, and Sceptic makes a move: a gain for each outcome and forecast    announce
        Forecaster gives a forecast p, at which the move must be legal and gain at most the slack   offer
        Reality gives the outcome, and the capital changes by the gain                              settle

Up to `max_open` rounds may be waiting for their outcomes. The arithmetic is in rules.py.

With no `max_open`, Sceptic gets a new slot with a capital of 1 whenever all of its slots are in open bets. Gains are
tallied in full, so all slots together win at most epsilon. The capital is their mean, which never passes 1 + epsilon.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final

from gmpy2 import mpq

from verify.kernel.betting.game import Game, read_game
from verify.kernel.betting.log_scores import LogScores
from verify.kernel.betting.protocol import (
    MAX_ROWS,
    AnySceptic,
    BetId,
    Facts,
    Forecast,
    Foul,
    Gains,
    Observer,
    OpenBet,
    Outcome,
    Refutation,
    at_outcome,
    is_distribution,
    new_record,
    not_a_distribution,
    require_outcome,
)
from verify.kernel.betting.scores import Scores
from verify.kernel.betting.snapshots import Snapshot, in_snapshots
from verify.kernel.errors import BadInput, FalseRecord, quoted
from verify.kernel.exact.numbers import Rational, Scaled
from verify.kernel.forecasting.analytic_sceptic import RoundedUp
from verify.kernel.forecasting.rules import ContinuousRules
from verify.kernel.forecasting.sceptics import read_sceptic
from verify.kernel.referee import Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

_ENDED = "the game has already ended in a refutation"


@in_snapshots
@dataclass(slots=True)
class _Position:
    """Where a game stands. Money is in the referee's units."""

    capital: Scaled
    max_capital: Scaled
    scores: Scores
    log_scores: LogScores | None = None
    most_open: int = 1
    spent: Scaled = 0  # the slack used
    n: int = 1  # the number of the next bet
    withdrawn: int = 0
    open_bets: dict[BetId, OpenBet] = field(default_factory=dict)
    foul: Refutation | None = None


@dataclass(slots=True)
class Announcement:
    """A round in which Sceptic has moved, and Forecaster has not."""

    bet: BetId
    facts: Facts
    move: object


class ContinuousReferee:
    """Holds the three players to the protocol above. After a Foul the game is over, and `close` says `refuted`."""

    KIND = "continuous"

    def __init__(self, statement: Statement) -> None:
        game = read_game(statement)
        if game.kind != self.KIND:
            raise BadInput(f"kind: {quoted(game.kind)} cannot be played")
        self.statement: Final = statement
        self.game: Final = game
        self.size: Final = len(game.outcomes)
        self.sceptic: Final = read_sceptic(game)
        self._rules = ContinuousRules(game, self.sceptic.scale)
        self.units: Final = self._rules.units  # in a capital of 1
        self._now = _Position(capital=self.units, max_capital=self.units, scores=Scores(len(game.given)))
        if (game.is_advised or game.log_loss) and not game.range:
            self._now.log_scores = LogScores(len(game.given))
        self._announced: Announcement | None = None
        self._observers: list[Observer] = []
        try:
            self.sceptic.require_invariants()
        except Foul as foul:
            self._now.foul = Refutation(foul.kind, foul.details)

    # The protocol.

    def announce(self, bet: BetId, facts: Facts) -> object:
        """Reality shows the facts, and Sceptic moves. Returns the move, for Forecaster to study."""
        now = self._now
        if now.foul:
            raise FalseRecord(_ENDED)
        if now.open_bets:
            self._require_room_for(bet)
        for given in facts.given:
            if given and not is_distribution(given):
                raise FalseRecord("a given forecast is not a probability distribution")
        move = self.sceptic.move(facts, now.n)
        self._announced = Announcement(bet, facts, move)
        return move

    def offer(self, p: Forecast) -> bool:
        """Forecaster's move. It is played if it is defensive; says whether it was."""
        announced = self._announced or self._current_round()
        try:
            gains, charge = self._judge(announced.move, p)
        except Foul as foul:
            raise self._end(foul, announced.bet, p) from None
        if self.game.as_given:
            self._hold_to_given(p, gains, is_defensive=charge is not None)
        if charge is None:
            return False
        placed = self.sceptic.place(announced.move, p)
        self._open(new_record(OpenBet, (announced.bet, announced.facts, p, gains, placed, charge, ())))
        return True

    def settle(self, bet: BetId, y: Outcome | None) -> None:
        """Reality's move. None withdraws the forecast, as if the round had not been played."""
        now = self._now
        if now.foul:
            raise FalseRecord(_ENDED)
        if bet not in now.open_bets:
            raise FalseRecord(f"no forecast {quoted(bet)} is waiting for an outcome")
        require_outcome(y, self.size)
        self._announced = None  # a move made before this outcome is out of date
        settled = now.open_bets.pop(bet)
        if y is None:
            self._withdraw(settled)
        else:
            self._pay(settled, y)
            if now.capital > now.max_capital:
                now.max_capital = now.capital
            now.scores.add(settled.forecast, settled.facts.given, y)
            if now.log_scores:
                now.log_scores.add(settled.forecast, settled.facts.given, y)
        try:
            self.sceptic.settle(settled.placed, settled.forecast, settled.gains, y)
        except Foul as foul:
            raise self._end(foul, bet, settled.forecast) from None
        finally:
            for observer in self._observers:
                observer(settled, y)

    def close(self) -> Verdict:
        """What the rounds so far establish. The game may go on afterwards."""
        return pronounce(self.statement, self._claims())

    # Its steps.

    def _require_room_for(self, bet: BetId) -> None:
        waiting = self._now.open_bets
        if bet in waiting:
            raise FalseRecord(f"the forecast {quoted(bet)} is still waiting for its outcome")
        if len(waiting) >= (self.game.max_open or MAX_ROWS):
            raise FalseRecord(f"{len(waiting)} forecasts are waiting for outcomes, which is all max_open allows")

    def _current_round(self) -> Announcement:
        if self._announced is None:
            raise FalseRecord("no round has been announced")
        return self._announced

    def _judge(self, move: object, p: Forecast) -> tuple[Gains, Scaled | None]:
        """What the move gains at p, and the slack that p would use: None if p is not defensive."""
        gains = self.sceptic.gains(move, p)
        is_forecast, is_legal, is_defensive, charge = self._rules.test(p, gains, self._now.spent, self._now.n)
        if not is_forecast:
            raise not_a_distribution()
        if not is_legal:
            [mean_gain] = self._rules.mean_gain(p, self._least_gains(move, p, gains))
            if mean_gain > 0:
                raise Foul("illegal", mean_gain=str(mean_gain))
        return gains, charge if is_defensive else None

    def _least_gains(self, move: Any, p: Forecast, gains: Gains) -> Gains:
        """A foul must be certain, so it does not rest on gains that were rounded up."""
        return self.sceptic.least_gains(move, p) if isinstance(self.sceptic, RoundedUp) else gains

    def _is_defensive(self, p: Forecast, gains: Gains) -> bool:
        _, _, is_defensive, _ = self._rules.test(p, gains, self._now.spent, self._now.n)
        return bool(is_defensive)

    def _hold_to_given(self, p: Forecast, gains: Gains, is_defensive: bool) -> None:
        """In a play as given, Forecaster has no choice, so a forecast that is not defensive is refuted."""
        announced = self._current_round()
        if p != announced.facts.given[0]:
            raise FalseRecord("the forecast is not the given one")
        if not is_defensive:
            gains = self._least_gains(announced.move, p, gains)
            if self._is_defensive(p, gains):
                raise BadInput("rounding leaves it open whether Sceptic gains more than the slack; raise epsilon")
            outcome, gain = gains.index(max(gains)), max(gains) * mpq(1, self.sceptic.scale)
            raise self._end(Foul("gain", outcome=outcome, gain=str(gain)), announced.bet, p)

    def _open(self, bet: OpenBet) -> None:
        now = self._now
        if now.open_bets:
            now.most_open = max(now.most_open, len(now.open_bets) + 1)
        now.open_bets[bet.id] = bet
        now.spent += bet.charge
        now.n += 1
        self._announced = None

    def _pay(self, bet: OpenBet, y: Outcome) -> None:
        now, won = self._now, bet.gains[y] if type(y) is int else at_outcome(bet.gains, y)
        [now.capital] = self._rules.next_capital(now.capital, won)

    def _withdraw(self, bet: OpenBet) -> None:
        self._now.spent -= bet.charge
        self._now.n -= 1
        self._now.withdrawn += 1

    def _end(self, foul: Foul, bet: BetId, p: Forecast) -> Foul:
        if not is_distribution(p):  # Sceptic answers for its move only at real forecasts
            raise not_a_distribution()
        self._now.foul, self._announced = Refutation(foul.kind, foul.details, bet, p), None
        return foul

    def _per_slot(self, tally: Scaled) -> Rational:
        """The capital that a tally stands for. With no `max_open`, the winnings are spread over all the slots."""
        capital = mpq(tally, self.units)
        return capital if self.game.max_open else 1 + (capital - 1) / self._now.most_open

    def _claims(self) -> dict[str, object]:
        now, game = self._now, self.game
        bounds = [self.sceptic.regret_bound(i, 1 + game.epsilon) for i in range(len(game.given))]
        log_bounds = [self.sceptic.log_regret_bound(i, 1 + game.epsilon) for i in range(len(game.given))]
        return {
            "verdict": "refuted" if now.foul else "certified",
            "foul": now.foul.claim() if now.foul else None,
            "open": len(now.open_bets),
            "withdrawn": now.withdrawn,
            "capital": str(self.capital),
            "max_capital": str(self.max_capital),
            "slack_used": str(self.slack_used),
            **now.scores.claims(bounds),
            **(now.log_scores.claims(log_bounds) if now.log_scores else {}),
            **({} if game.max_open else {"most_open": now.most_open}),
            **({"reported": self.sceptic.reported()} if "report" in game.sceptic else {}),
        }

    # What solvers, pictures and logs may ask.

    def gains_at(self, p: Forecast) -> Gains:
        """What the announced move gains at p. Nothing is played, but a move that is illegal there is refuted."""
        announced = self._announced or self._current_round()
        try:
            return self._judge(announced.move, p)[0]
        except Foul as foul:
            raise self._end(foul, announced.bet, p) from None

    def preview(self, facts: Facts) -> "Preview":
        """The round that these facts would start now."""
        move = self.sceptic.move(facts, self.n)
        return Preview(self.game, self.sceptic, move, self.n, self.slack_used, self.open_bets, self._judge)

    def watch(self, observer: Observer) -> None:
        """Show it each bet that is settled or withdrawn from now on."""
        self._observers.append(observer)

    def snapshot(self) -> Snapshot:
        """The position between two moves."""
        return Snapshot(self._now, self.sceptic.learned())

    def restore(self, snapshot: Snapshot) -> None:
        """Go on from the snapshot of a referee of the same statement."""
        self._now = snapshot.position
        self.sceptic.resume(snapshot.learned)
        self._announced = None

    @property
    def n(self) -> int:
        """The number of the next bet."""
        return self._now.n

    @property
    def capital(self) -> Rational:
        return self._per_slot(self._now.capital)

    @property
    def max_capital(self) -> Rational:
        return self._per_slot(self._now.max_capital)

    @property
    def slack_used(self) -> Rational:
        return mpq(self._now.spent, self.units)

    @property
    def withdrawn(self) -> int:
        return self._now.withdrawn

    @property
    def open_bets(self) -> Mapping[BetId, OpenBet]:
        """Oldest first. It changes as the game goes on."""
        return self._now.open_bets

    @property
    def scores(self) -> Scores:
        return self._now.scores

    @property
    def foul(self) -> Refutation | None:
        return self._now.foul


@dataclass(frozen=True)
class Preview:
    """A round of the continuous game that is not played. It answers a solver as the referee would, until that moves."""

    game: Game
    sceptic: AnySceptic
    move: object
    n: int
    slack_used: Rational
    open_bets: Mapping[BetId, OpenBet]
    _judge: Callable[[object, Forecast], tuple[Gains, Scaled | None]]

    def gains_at(self, p: Forecast) -> Gains:
        return self._judge(self.move, p)[0]

    def offer(self, p: Forecast) -> bool:
        """Whether p is defensive."""
        return self._judge(self.move, p)[1] is not None
