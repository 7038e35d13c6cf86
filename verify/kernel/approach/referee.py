"""The referee of Blackwell's game.

    In each round:
        the player gives a mixed action p, which must be safe against every reply          offer
        the opponent gives a mixed action q, and the payoff vector is added to the total   settle
        the player shows the target's nearest point, which must be as near as the rate says   project

Or, at any time, a mixed q and a half-space show that the target cannot be approached.     separate
"""

from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.approach.games import VectorGame, read_vector_game
from verify.kernel.approach.stages import Projection, Replies, Stages
from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID, MAX_BITS, MAX_PLAYED_DIGITS, Rational, bits, root_above, to_grid
from verify.kernel.matrices import is_distribution, means, read_distribution
from verify.kernel.referee import Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

Vector = Sequence[Rational]


class Round(NamedTuple):
    """A round that the referee accepted: both mixed actions, and the multipliers of the nearest point."""

    p: Vector
    q: Vector
    multipliers: Vector

    def record(self) -> Record:
        return {"p": _texts(self.p), "q": _texts(self.q), "multipliers": _texts(self.multipliers)}


class Separation(NamedTuple):
    """Against q, every payoff is at least `margin` past the half-space normal · a <= offset, which holds the target."""

    q: Vector
    multipliers: Vector
    normal: Vector
    offset: Rational
    margin: Rational

    def witness(self) -> Record:
        vectors = {"q": _texts(self.q), "multipliers": _texts(self.multipliers), "normal": _texts(self.normal)}
        return vectors | {"offset": str(self.offset), "margin": str(self.margin)}


class ApproachReferee:
    """Holds the total payoff, and accepts only moves that keep its distance to the target within Blackwell's rate."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        self._statement = statement
        self._game = read_vector_game(statement)
        self._stages = Stages(self._game)
        self._observers: list[Callable[[], None]] = []
        self._t = 0
        self._total: Vector = (mpq(0),) * len(self._game.normals[0])
        self._projection = Projection(self._total, mpq(0), mpq(0), mpq(0), is_projection=True, is_on_rate=True)
        self._p: Vector = ()
        self._replies: Replies | None = None  # while p is on offer
        self._q: Vector | None = None  # from `settle` until the round ends
        self._last_round: Round | None = None
        self._separation: Separation | None = None

    @property
    def statement(self) -> Statement:
        return self._statement

    @property
    def game(self) -> VectorGame:
        return self._game

    @property
    def t(self) -> int:
        """The number of rounds settled."""
        return self._t

    @property
    def total(self) -> Vector:
        """The sum of the payoff vectors."""
        return tuple(self._total)

    @property
    def normal(self) -> Vector:
        """The total, less its nearest point in t times the target."""
        return tuple(self._projection.normal)

    @property
    def gap_squared(self) -> Rational:
        """The squared length of the normal."""
        return self._projection.gap_squared

    @property
    def limit(self) -> Rational:
        """The most that the rate allows `gap_squared` to be."""
        return self._projection.limit

    @property
    def offered(self) -> Vector | None:
        """The safe action on offer."""
        return None if self._replies is None else self._p

    @property
    def replies(self) -> Replies | None:
        """The payoff of the action on offer against each reply, times `reply_scale`."""
        return self._replies

    @property
    def reply_scale(self) -> int:
        return self._stages.reply_scale

    @property
    def last_round(self) -> Round | None:
        """Round t, once it has been played to its end."""
        return self._last_round

    @property
    def separation(self) -> Record | None:
        """The separation that was accepted, as the verdict's witness has it."""
        return self._separation.witness() if self._separation else None

    def watch(self, observer: Callable[[], None]) -> None:
        """Have the observer called at the end of each round."""
        self._observers.append(observer)

    def is_safe(self, p: Vector) -> bool:
        """A preview of `offer`, which changes nothing."""
        return self._safe_replies(p) is not None

    def offer(self, p: Vector) -> bool:
        """Whether the action is safe. It takes the place of any earlier offer."""
        p = tuple(p)
        self._replies, self._p = self._safe_replies(p), p
        return self._replies is not None

    def settle(self, q: Vector) -> None:
        """Add the payoff of the action on offer against q."""
        q = tuple(q)
        if self._replies is None or not is_distribution(q):
            raise FalseRecord("no safe action is on offer, or the reply is not a distribution")
        self._total = self._stages.next_total(self._total, self._replies, q)
        self._t += 1
        self._q, self._replies, self._last_round = q, None, None
        if max(map(bits, self._total)) > MAX_BITS:
            raise BadInput(f"the total payoff has grown past the limit of {MAX_BITS:,} bits; raise epsilon")

    def project(self, multipliers: Vector) -> bool:
        """Whether the distance is within the rate, which ends the round. If not, only a separation can follow."""
        if self._q is None:
            raise FalseRecord("no round has been settled and awaits its nearest point")
        multipliers = tuple(multipliers)
        projection = self._stages.project(self._total, self._t, multipliers)
        if not projection.is_projection:
            raise FalseRecord("the multipliers do not give the target's nearest point")
        self._projection = projection
        if not projection.is_on_rate:
            return False
        self._last_round, self._q = Round(self._p, self._q, multipliers), None
        for observer in self._observers:
            observer()
        return True

    def separate(self, q: Vector, multipliers: Vector) -> None:
        """Against q, every action's payoff is beyond a half-space that holds the target."""
        q, multipliers = tuple(q), tuple(multipliers)
        half_space = self._stages.project(self._total, self._t, multipliers)
        along_normal = [[sum(map(mul, half_space.normal, vector)) for vector in row] for row in self._game.payoff]
        margin = min(means(q, along_normal)) - half_space.offset
        if min(multipliers) < 0 or not is_distribution(q) or margin <= 0:
            raise FalseRecord("the half-space does not separate the payoffs from the target")
        self._separation = Separation(q, multipliers, tuple(half_space.normal), half_space.offset, margin)

    def read(self, record: Record) -> None:
        """A round, which has the key p, or a separation."""
        if "p" in record:
            fields.table(record, ["q", "multipliers", "p"], ["id"])
        else:
            fields.table(record, ["q", "multipliers"])
        rows = len(self._game.bounds)
        listed = fields.sequence(record["multipliers"], rows, rows)
        multipliers = [fields.number(value, 4 * MAX_PLAYED_DIGITS) for value in listed]
        q = read_distribution(record["q"], len(self._game.payoff[0]))
        if "p" not in record:
            return self.separate(q, multipliers)
        if not self.offer(read_distribution(record["p"], len(self._game.payoff))):
            raise FalseRecord("the action is not safe: some reply takes the payoff past the half-space")
        self.settle(q)
        if not self.project(multipliers):
            raise FalseRecord("the distance to the target is above the rate")

    def close(self) -> Verdict:
        if self._separation:
            return pronounce(self._statement, {"verdict": "refuted", "witness": self._separation.witness()})
        if self._last_round is None:
            raise BadInput("no round has been played to its end")
        claims = {
            "verdict": "certified",
            "rounds": self._t,
            "average": [str(mpq(x, self._t)) for x in self._total],
            "distance_squared": str(mpq(self.gap_squared, self._t**2)),
            "bound_squared": str(mpq(self.limit, self._t**2)),
        }
        return pronounce(self._statement, claims | (self.regret_claims() if self._game.regret else {}))

    def regret_claims(self) -> Record:
        """The regret and its bound.

        Each coordinate is at most the length of the total's positive part; a sum of n of them, at most √n times that.
        """
        total, actions = self._total, len(self._game.payoff)
        if self._game.regret == "swap" and actions > 1:
            rivals = actions - 1  # the coordinates come in one block for each action that is swapped away
            regret = sum(max(0, *total[start : start + rivals]) for start in range(0, len(total), rivals))
            summands = actions
        else:
            regret, summands = max(total), 1
        bound = root_above(mpq(summands * self.limit))
        return {"regret": str(regret), "regret_bound": str(bound), "regrets": _texts(total)}

    def _safe_replies(self, p: Vector) -> Replies | None:
        """The action's payoff against each reply, unless one of them is past the half-space."""
        scaled = tuple(map(to_grid, p))
        if self._separation or self._q is not None or min(scaled) < 0 or sum(scaled) != GRID:
            raise FalseRecord("it is not the player's turn, or the action is not a distribution")
        replies = self._stages.replies(scaled)
        return replies if self._stages.is_safe(self._projection, replies) else None


def _texts(vector: Vector) -> list[str]:
    return list(map(str, vector))
