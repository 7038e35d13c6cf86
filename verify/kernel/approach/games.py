"""A game with vector payoffs and a target; and the games whose approach means no regret."""

from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from gmpy2 import lcm, mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.fields import read_epsilon
from verify.kernel.matrices import read_matrix
from verify.kernel.referee import Statement

MAX_ENTRIES = 250_000  # in the payoffs, and in the target
Matrix = list[list[Rational]]


class WholePayoff(NamedTuple):
    """A common denominator of the payoffs, and the payoffs times it."""

    scale: int
    payoff: list[list[list[int]]]


@dataclass(frozen=True)
class VectorGame:
    """A game with vector payoffs, and the polyhedron that the average payoff is to approach."""

    payoff: list[Matrix]  # [our action][theirs][coordinate]
    normals: Matrix  # the target is normals · a <= bounds
    bounds: list[Rational]
    epsilon: Rational  # the slack of each step, as a share of the largest squared payoff
    regret: str | None = None  # external, internal or swap, if the coordinates are regrets

    @property
    def largest_squared(self) -> Rational:
        """The squared length of the longest payoff vector."""
        return max(sum(x * x for x in vector) for row in self.payoff for vector in row)

    def whole_payoff(self) -> WholePayoff:
        scale = int(lcm(*{x.denominator for row in self.payoff for vector in row for x in vector}))
        return WholePayoff(scale, [[[int(x * scale) for x in vector] for vector in row] for row in self.payoff])

    def excess(self) -> list[Matrix]:
        """[row of the target][our action][theirs]: how far the payoff is past that row's bound."""
        return [
            [
                [sum([c * x for c, x in zip(normal, vector, strict=True) if c], -bound) for vector in row]
                for row in self.payoff
            ]
            for normal, bound in zip(self.normals, self.bounds, strict=True)
        ]


def read_vector_game(statement: Statement) -> VectorGame:
    """The game of a statement of the kind "approach" or "regret"."""
    is_regret = statement.get("kind") == "regret"
    own_keys = ["loss", "regret"] if is_regret else ["payoff", "target"]
    fields.table(statement, ["kind", "epsilon", *own_keys])
    with at("epsilon"):
        epsilon = read_epsilon(statement["epsilon"])
    if not is_regret:
        return _target_game(statement, epsilon)
    with at("loss"):
        loss = read_matrix(statement["loss"])
    with at("regret"):
        return _regret_game(loss, fields.choice(statement["regret"], ("external", "internal", "swap")), epsilon)


def _target_game(statement: Statement, epsilon: Rational) -> VectorGame:
    with at("payoff"):
        payoff = [read_matrix(row) for row in fields.sequence(statement["payoff"], 1, MAX_ENTRIES)]
        if len({(len(row), len(row[0])) for row in payoff}) > 1:
            raise BadInput("every action needs a vector of the same length for each of the opponent's actions")
    coordinates = len(payoff[0][0])
    with at("target"):
        target = fields.table(statement["target"], ["normals", "bounds"])
        normals = read_matrix(target["normals"])
        bounds = list(map(fields.number, fields.sequence(target["bounds"])))
        if len(bounds) != len(normals) or len(normals[0]) != coordinates:
            raise BadInput(f"give one bound for each normal, and {coordinates} coordinates in each normal")
    _limit_size(len(payoff) * len(payoff[0]), coordinates, len(normals))
    return VectorGame(payoff, normals, bounds, epsilon)


def _limit_size(pairs: int, coordinates: int, rows: int) -> None:
    if max(pairs, rows) * coordinates > MAX_ENTRIES:
        raise BadInput(f"the game is past the limit of {MAX_ENTRIES:,} numbers in its payoff vectors or its target")


def _regret_game(loss: Matrix, kind: str, epsilon: Rational) -> VectorGame:
    """The game whose target is no regret. A coordinate is what one change of plan would have saved.

    The change (j, k) plays k whenever we played j, and (None, k) always plays k.
    """
    actions = range(len(loss))
    is_external = kind == "external" or len(loss) == 1
    changes = [(None, k) for k in actions] if is_external else list(permutations(actions, 2))
    _limit_size(len(loss) * len(loss[0]), len(changes), len(changes))

    def savings(action: int, reply: int) -> list[Rational]:
        return [loss[action][reply] - loss[k][reply] if j in (None, action) else mpq(0) for j, k in changes]

    payoff = [[savings(action, reply) for reply in range(len(loss[0]))] for action in actions]
    normals = [[mpq(a == b) for b in changes] for a in changes]
    return VectorGame(payoff, normals, [mpq(0)] * len(changes), epsilon, kind)
