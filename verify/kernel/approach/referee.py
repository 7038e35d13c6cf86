"""The referee of Blackwell's game.

    In each round:
        the player gives a mixed action p, which must be safe against every reply          offer
        the opponent gives a mixed action q, and the payoff vector is added to the total   settle
        the player shows the target's nearest point, which must be as near as the rate says   project

Or, at any time, a mixed q and a half-space show that the target cannot be approached.     separate
"""

from collections.abc import Sequence
from operator import mul
from typing import Any

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.approach.games import read_vector_game
from verify.kernel.approach.stages import Stages
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, MAX_BITS, MAX_PLAYED_DIGITS, Rational, bits, root_above, to_grid
from verify.kernel.matrices import means, read_distribution
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

Vector = Sequence[Rational]


class ApproachReferee:
    def __init__(self, statement: dict[str, Any], _ask_solver: object = None) -> None:
        self.statement, self.game = statement, read_vector_game(statement)
        self._stages = Stages(self.game)
        self.reply_scale = self._stages.reply_scale
        self.t = 0
        self.total: Vector = [mpq(0)] * len(self.game.normals[0])
        self.normal: Vector = self.total
        self.offset = self.gap_squared = self.limit = mpq(0)
        self.replies: Sequence[Vector] | None = None  # the action on offer against each reply, times reply_scale
        self.is_projected = True
        self.separation: dict[str, Any] | None = None

    def offer(self, p: Vector) -> bool:
        scaled = tuple(map(to_grid, p))
        if self.separation or not self.is_projected or min(scaled) < 0 or sum(scaled) != GRID:
            raise BadInput("it is not the player's turn, or the action is not a distribution")
        replies = self._stages.replies(scaled)
        [is_safe] = self._stages.is_safe(self.normal, self.offset, replies)
        self.replies = replies if is_safe else None
        return bool(is_safe)

    def settle(self, q: Vector) -> None:
        if self.replies is None or min(q) < 0 or sum(q) != 1:
            raise BadInput("no safe action is on offer, or the reply is not a distribution")
        [self.total] = self._stages.next_total(self.total, self.replies, q)
        self.t, self.replies, self.is_projected = self.t + 1, None, False
        if max(map(bits, self.total)) > MAX_BITS:
            raise BadInput(f"the total payoff has grown past the limit of {MAX_BITS:,} bits; raise epsilon")

    def project(self, multipliers: Vector) -> bool:
        """Whether the distance is within the rate. If not, only a separation can follow."""
        projected = self._stages.project(self.total, self.t, multipliers)
        self.normal, self.offset, self.gap_squared, self.limit, is_projection, is_on_rate = projected
        self.is_projected = is_projection and is_on_rate
        if not is_projection:
            raise BadInput("the multipliers do not give the target's nearest point")
        return bool(self.is_projected)

    def separate(self, q: Vector, multipliers: Vector) -> None:
        """Against q, every action's payoff is beyond a half-space that holds the target."""
        normal, offset, *_ = self._stages.project(self.total, self.t, multipliers)
        along = [[sum(map(mul, normal, vector)) for vector in row] for row in self.game.payoff]
        margin = min(means(q, along)) - offset
        if min(multipliers) < 0 or min(q) < 0 or sum(q) != 1 or margin <= 0:
            raise BadInput("the half-space does not separate the payoffs from the target")
        shown = {"q": q, "multipliers": multipliers, "normal": normal}
        self.separation = {name: list(map(str, values)) for name, values in shown.items()}
        self.separation |= {"offset": str(offset), "margin": str(margin)}

    def read(self, record: dict[str, Any]) -> None:
        game, is_round = self.game, "p" in record
        fields.table(record, ["q", "multipliers", *["p"] * is_round], ["id"] * is_round)
        listed = fields.sequence(record["multipliers"], len(game.bounds), len(game.bounds))
        multipliers = [fields.number(value, 4 * MAX_PLAYED_DIGITS) for value in listed]
        q = read_distribution(record["q"], len(game.payoff[0]))
        if not is_round:
            return self.separate(q, multipliers)
        if not self.offer(read_distribution(record["p"], len(game.payoff))):
            raise BadInput("the action is not safe: some reply takes the payoff past the half-space")
        self.settle(q)
        if not self.project(multipliers):
            raise BadInput("the distance to the target is above the rate")

    def close(self) -> Verdict:
        if self.separation:
            return pronounce(self.statement, {"verdict": "refuted", "witness": self.separation})
        if not self.t or not self.is_projected:
            raise BadInput("no round has been played to its end")
        claims = {"verdict": "certified", "rounds": self.t, "average": [str(mpq(x, self.t)) for x in self.total]}
        claims["distance_squared"] = str(mpq(self.gap_squared, self.t**2))
        claims["bound_squared"] = str(mpq(self.limit, self.t**2))
        return pronounce(self.statement, claims | (self.regret_claims() if self.game.regret else {}))

    def regret_claims(self) -> dict[str, Any]:
        """Each is at most the length of the positive part; a sum of n of them, at most √n times that."""
        total, count = self.total, len(self.game.payoff)
        if self.game.regret == "swap" and count > 1:
            regret = sum(max(0, *total[i : i + count - 1]) for i in range(0, len(total), count - 1))
        else:
            regret, count = max(total), 1
        return {
            "regret": str(regret),
            "regret_bound": str(root_above(mpq(count * self.limit))),
            "regrets": list(map(str, total)),
        }
