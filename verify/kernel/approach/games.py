"""A game with vector payoffs and a target; and the games whose approach means no regret."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

from gmpy2 import lcm, mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.fields import read_epsilon
from verify.kernel.matrices import read_matrix

MAX_ENTRIES = 250_000  # in the payoffs, and in the target
Matrix = list[list[Rational]]


@dataclass(frozen=True)
class VectorGame:
    payoff: list[Matrix]  # [our action][theirs][coordinate]
    normals: Matrix  # the target is normals · a <= bounds
    bounds: list[Rational]
    epsilon: Rational  # the slack of each step, as a share of the largest squared payoff
    regret: str | None = None

    @property
    def largest_squared(self) -> Rational:
        return max(sum(x * x for x in vector) for row in self.payoff for vector in row)

    def whole_payoff(self) -> tuple[int, list[list[list[int]]]]:
        """A common denominator, and the payoffs times it."""
        scale = int(lcm(*{x.denominator for row in self.payoff for vector in row for x in vector}))
        return scale, [[[int(x * scale) for x in vector] for vector in row] for row in self.payoff]

    def excess(self) -> list[Matrix]:
        """[row of the target][our action][theirs]: how far the payoff is past that row's bound."""
        return [
            [
                [sum([c * x for c, x in zip(normal, vector, strict=True) if c], -bound) for vector in row]
                for row in self.payoff
            ]
            for normal, bound in zip(self.normals, self.bounds, strict=True)
        ]


def read_vector_game(statement: dict[str, Any]) -> VectorGame:
    is_regret = statement.get("kind") == "regret"
    fields.table(statement, ["kind", "epsilon", *(["loss", "regret"] if is_regret else ["payoff", "target"])])
    with at("epsilon"):
        epsilon = read_epsilon(statement["epsilon"])
    if is_regret:
        with at("loss"):
            loss = read_matrix(statement["loss"])
        with at("regret"):
            return _regret_game(loss, fields.choice(statement["regret"], ("external", "internal", "swap")), epsilon)
    with at("payoff"):
        payoff = [read_matrix(row) for row in fields.sequence(statement["payoff"], 1, MAX_ENTRIES)]
        if len({(len(row), len(row[0])) for row in payoff}) > 1:
            raise BadInput("every action needs a vector of the same length for each of the opponent's actions")
    with at("target"):
        target = fields.table(statement["target"], ["normals", "bounds"])
        normals, bounds = read_matrix(target["normals"]), list(map(fields.number, fields.sequence(target["bounds"])))
        if len(bounds) != len(normals) or len(normals[0]) != len(payoff[0][0]):
            raise BadInput(f"give one bound for each normal, and {len(payoff[0][0])} coordinates in each normal")
    _limit_size(len(payoff) * len(payoff[0]), len(normals[0]), len(normals))
    return VectorGame(payoff, normals, bounds, epsilon)


def _limit_size(pairs: int, coordinates: int, rows: int) -> None:
    if max(pairs, rows) * coordinates > MAX_ENTRIES:
        raise BadInput(f"the game is past the limit of {MAX_ENTRIES:,} numbers in its payoff vectors or its target")


def _regret_game(loss: Matrix, kind: str, epsilon: Rational) -> VectorGame:
    """A coordinate is what one change of plan would have saved: always k; or k whenever we played j."""
    actions = range(len(loss))
    changes = [(None, k) for k in actions] if kind == "external" or len(loss) == 1 else list(permutations(actions, 2))
    _limit_size(len(loss) * len(loss[0]), len(changes), len(changes))
    payoff = [
        [[ours - loss[k][w] if j in (None, i) else mpq(0) for j, k in changes] for w, ours in enumerate(loss[i])]
        for i in actions
    ]
    normals = [[mpq(a == b) for b in changes] for a in changes]
    return VectorGame(payoff, normals, [mpq(0)] * len(changes), epsilon, kind)
