"""The kinds `experts` and `predictor`, by brute force, from docs/specs.md."""

from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product
from math import comb

from second_checker import naive_enclosures as reals
from second_checker.naive_approach import matrix, texts, vector
from second_checker.naive_claims import Near, Roughly
from second_checker.naive_families import clip
from second_checker.naive_formulas import evaluate, parse, scalar
from second_checker.naive_numbers import NoOpinion, keys, listed, need, number, whole

TWELVE_PLACES = Fraction(1, 10**12)


def require_small(work):
    if work > 5_000:
        raise NoOpinion("too large for brute force")


def backward_induction(experts):
    """History → the regret that is still to come, less the loss so far; and the best prediction."""

    @cache
    def solve(history):
        if len(history) == len(experts[0]):
            return -min(sum(abs(x - y) for x, y in zip(row, history, strict=True)) for row in experts), None
        after_0, after_1 = (solve((*history, y))[0] for y in (0, 1))
        p = clip(Fraction(1 + after_1 - after_0) / 2, 0, 1)
        return max(p + after_0, 1 - p + after_1), p

    return solve


class WorstClass(Roughly):
    def __init__(self, value):
        self.value = value

    def admits(self, claimed):
        experts = [[int(x) for x in row] for row in listed(claimed)]
        return backward_induction(experts)(())[0] == self.value


class Experts:
    def __init__(self, statement):
        keys(statement, "kind rounds " + ("count" if "count" in statement else "experts"), "outcomes")
        self.statement, self.rounds = statement, whole(statement["rounds"], 1)
        require_small(2 ** min(self.rounds, 20) * 10)

    def record(self, record):
        need(False, "there are no records")

    def claims(self):
        return {"verdict": "certified"} | (self.of_any_class() if "count" in self.statement else self.of_one_class())

    def of_one_class(self):
        experts = matrix(self.statement["experts"], self.rounds)
        need(all(0 <= x <= 1 for row in experts for x in row), "advice out of range")
        solve = backward_induction(experts)
        histories = [history for length in range(self.rounds) for history in product((0, 1), repeat=length)]
        claims = dict.fromkeys(["minimax_regret", "rademacher"], str(solve(())[0]))
        claims["first_prediction"] = str(solve(())[1])
        claims["strategy"] = {"".join(texts(history)): str(solve(history)[1]) for history in histories}
        if self.statement.get("outcomes", []) != []:
            outcomes = tuple(whole(y, 0, 1) for y in listed(self.statement["outcomes"]))
            need(len(outcomes) <= self.rounds, "too many outcomes")
            claims["predictions"] = [str(solve(outcomes[:t])[1]) for t in range(min(len(outcomes) + 1, self.rounds))]
        return claims

    def of_any_class(self):
        """All but `advice_online`."""
        if "**" in str(self.statement["count"]):
            raise NoOpinion("a power is too large for brute force")
        n, count = self.rounds, scalar(evaluate(parse(self.statement["count"]), {}))
        need(count.denominator == 1 and count >= 1 and "outcomes" not in self.statement, "count")
        require_small(count)
        require_small(comb(2**n + int(count) - 1, int(count)) * 2**n)
        chances = [Fraction(sum(comb(n, i) for i in range(k)), 2**n) ** count for k in range(n + 2)]
        lower = sum((2 * k - n) * (chances[k + 1] - chances[k]) for k in range(n + 1)) / 2
        rate = reals.upper(reals.sqrt(Fraction(n, 2) * reals.log(count)))
        classes = combinations_with_replacement(product((0, 1), repeat=n), int(count))
        worst = max(backward_induction(experts)(())[0] for experts in classes)
        return {
            "lower_bound": str(lower),
            "lower_bound_is_exact": True,
            "upper_bound": Near(min(Fraction(n, 2), rate), TWELVE_PLACES),
            "ratio": Near(lower / rate, TWELVE_PLACES) if rate else None,
            "class_known": str(worst),
            "best_class": WorstClass(worst) if 1 < count < 2**n else None,
            "advice_online": Roughly(),
        }


class Inequalities(Roughly):
    """Only that each holds as it is stated."""

    def admits(self, claimed):
        return all(number(each["left"]) <= number(each["right"]) for each in listed(claimed))


class Circuit(Roughly):
    def __init__(self, predictor, size, error):
        self.predictor, self.size, self.value = predictor, size, error

    def admits(self, claimed):
        keys(claimed, "gates outputs values")
        wires = self.predictor.wires(claimed["gates"])
        values = predictions([wires[whole(i, 0, len(wires) - 1)] for i in listed(claimed["outputs"], 3)])
        is_best = len(claimed["gates"]) <= self.size and self.predictor.error(values) == self.value
        return is_best and claimed["values"] == texts(values)


def predictions(outputs):
    return [Fraction(min(4, 4 * a + 2 * b + c), 4) for a, b, c in zip(*outputs, strict=True)]


class Predictor:
    def __init__(self, statement):
        keys(statement, "kind bits language size", "weights split")
        self.bits, self.size = whole(statement["bits"], 1), whole(statement["size"], 0)
        if self.bits > 3 or self.size > 1:
            raise NoOpinion("too large for brute force")
        self.words = list(product((0, 1), repeat=self.bits))
        language = parse(statement["language"])
        self.truth = [bool(scalar(evaluate(language, {"x": list(word)}))) for word in self.words]
        self.weights = vector(statement.get("weights", [1] * len(self.words)), len(self.words))
        need(min(self.weights) >= 0 and any(self.weights), "weights")

    def record(self, record):
        need(False, "such small circuits are enumerated")

    def wires(self, gates):
        wires = [(0,) * len(self.words), (1,) * len(self.words), *zip(*self.words, strict=True)]
        for gate in listed(gates):
            left, right = (wires[whole(i, 0, len(wires) - 1)] for i in listed(gate, 2))
            wires.append(tuple(1 - a * b for a, b in zip(left, right, strict=True)))
        return wires

    def error(self, values):
        return sum(w * (x - y) ** 2 for w, x, y in zip(self.weights, values, self.truth, strict=True)) / sum(
            self.weights
        )

    def least_error(self, size):
        circuits = (
            [[list(gate)] for gate in combinations_with_replacement(range(2, 2 + self.bits), 2)] if size else [[]]
        )
        outputs = {three for gates in circuits for three in product(self.wires(gates), repeat=3)}
        return min(map(self.error, {tuple(predictions(three)) for three in outputs}))

    def claims(self):
        errors = [self.least_error(size) for size in range(self.size + 1)]
        return {
            "verdict": "certified",
            "errors": texts(errors),
            "grades": ["kernel"] * len(errors),
            "circuits": [Circuit(self, size, error) for size, error in enumerate(errors)],
            "inequalities": Inequalities(),
        }
