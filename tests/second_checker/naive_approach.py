"""The kinds `matrix`, `approach` and `regret`, from docs/certificate.md."""

from fractions import Fraction
from itertools import permutations
from math import ceil, isqrt

from second_checker.naive_numbers import dot, indicator, keys, listed, need, setting


def vector(value, length=None):
    need(listed(value, length), "an empty list")
    return [setting(x) for x in value]


def matrix(rows, width=None):
    need(listed(rows), "an empty list")
    return [vector(row, width or len(listed(rows[0]))) for row in rows]


def distribution(value, length):
    need(min(weights := vector(value, length)) >= 0 and sum(weights) == 1, "not a distribution")
    return weights


def mixed(weights, vectors):
    return [dot(weights, column) for column in zip(*vectors, strict=True)]


def texts(numbers):
    return [str(x) for x in numbers]


class Matrix:
    def __init__(self, statement):
        keys(statement, "kind loss")
        self.loss, self.solution = matrix(statement["loss"]), None

    def record(self, record):
        keys(record, "row column")
        row, column = distribution(record["row"], len(self.loss)), distribution(record["column"], len(self.loss[0]))
        value = max(mixed(row, self.loss))
        need(value == min(dot(column, losses) for losses in self.loss), "not optimal")
        self.solution = {"verdict": "certified", "value": str(value), "row": texts(row), "column": texts(column)}

    def claims(self):
        need(self.solution, "no record")
        return self.solution


class VectorGame:
    """The payoffs, and the target `normals`·a ≤ `bounds`."""

    def __init__(self, statement):
        if statement["kind"] == "regret":
            keys(statement, "kind epsilon loss regret")
            self.read_regrets(matrix(statement["loss"]), statement["regret"])
        else:
            keys(statement, "kind epsilon payoff target")
            keys(statement["target"], "normals bounds")
            self.normals = matrix(statement["target"]["normals"])
            self.bounds = vector(statement["target"]["bounds"], len(self.normals))
            self.payoff = [matrix(row, len(self.normals[0])) for row in listed(statement["payoff"])]
            need(len(set(map(len, self.payoff))) == 1, "the payoffs are no table")
        self.actions, self.replies = len(self.payoff), len(self.payoff[0])

    def read_regrets(self, loss, kind):
        need(kind in ("external", "internal", "swap"), "no such regret")
        actions = range(len(loss))
        pairs = [(None, k) for k in actions] if kind == "external" else list(permutations(actions, 2))
        need(pairs, "no pair of actions")
        self.payoff = [
            [[(loss[i][j] - loss[k][j]) * (a in (i, None)) for a, k in pairs] for j in range(len(loss[0]))]
            for i in actions
        ]
        self.normals, self.bounds = [indicator(i, len(pairs)) for i in range(len(pairs))], [0] * len(pairs)

    def paid(self, p, q):
        return mixed(p, [mixed(q, row) for row in self.payoff])

    def multipliers(self, value):
        need(min(multipliers := vector(value, len(self.bounds))) >= 0, "a multiplier is negative")
        return multipliers

    def separation(self, record):
        """The claim that no reply to `q` reaches a half-space around the target."""
        q, multipliers = distribution(record["q"], self.replies), self.multipliers(record["multipliers"])
        normal, offset = mixed(multipliers, self.normals), dot(multipliers, self.bounds)
        margin = min(dot(normal, mixed(q, row)) for row in self.payoff) - offset
        need(margin > 0, "some reply reaches the half-space")
        vectors = {"q": texts(q), "multipliers": texts(multipliers), "normal": texts(normal)}
        return vectors | {"offset": str(offset), "margin": str(margin)}


class Approach:
    def __init__(self, statement):
        self.game, self.regret = VectorGame(statement), statement.get("regret")
        self.epsilon, self.longest = (
            setting(statement["epsilon"]),
            max(dot(x, x) for row in self.game.payoff for x in row),
        )
        need(self.epsilon >= 0, "epsilon")
        self.total = self.normal = [0] * len(self.game.normals[0])
        self.offset, self.rounds, self.witness = 0, 0, None

    def bound(self):
        factor = 1 + 2 * self.epsilon
        if any(self.game.bounds):
            factor = (4 if self.rounds == 1 else 2) + 4 * self.epsilon
        return factor * self.longest / self.rounds

    def distance(self):
        return dot(self.normal, self.normal) / self.rounds**2

    def record(self, record):
        need(self.witness is None, "a record after the end")
        game = self.game
        if "p" not in record:
            keys(record, "q multipliers")
            self.witness = game.separation(record)
            return
        keys(record, "p q multipliers", "id")
        p, q = distribution(record["p"], game.actions), distribution(record["q"], game.replies)
        worst = max(dot(self.normal, game.paid(p, indicator(j, game.replies))) for j in range(game.replies))
        need(worst <= self.offset + self.epsilon * self.longest, "not a safe action")
        self.total, self.rounds = mixed([1, 1], [self.total, game.paid(p, q)]), self.rounds + 1
        multipliers = game.multipliers(record["multipliers"])
        self.normal, self.offset = mixed(multipliers, game.normals), dot(multipliers, game.bounds)
        nearest = mixed([1, -1], [self.total, self.normal])
        room = [self.rounds * b - dot(row, nearest) for row, b in zip(game.normals, game.bounds, strict=True)]
        need(min(room) >= 0 and dot(room, multipliers) == 0, "not the nearest point")
        need(self.distance() <= self.bound(), "too far")

    def regret_claims(self):
        regret, square = max(self.total), self.rounds**2 * self.bound()
        if self.regret == "swap":
            others = self.game.actions - 1
            regret = sum(max(0, *self.total[i : i + others]) for i in range(0, len(self.total), others))
            square *= self.game.actions
        unit = 10 ** (12 + max(0, len(str(square.denominator)) - len(str(square.numerator))))
        root = isqrt(ceil(square * unit**2) - 1) + 1 if square else 0
        return {"regrets": texts(self.total), "regret": str(regret), "regret_bound": str(Fraction(root, unit))}

    def claims(self):
        if self.witness:
            return {"verdict": "refuted", "witness": self.witness}
        need(self.rounds, "no round")
        return (self.regret_claims() if self.regret else {}) | {
            "verdict": "certified",
            "rounds": self.rounds,
            "average": texts(x / self.rounds for x in self.total),
            "distance_squared": str(self.distance()),
            "bound_squared": str(self.bound()),
        }
