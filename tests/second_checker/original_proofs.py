"""Short proofs and refutations, which together use every rule but `smt`."""

from second_checker import trials
from support import SPECS, game, lemma

import verify

ANY = {"N": "any"}
DESCENT = {
    "parameters": ["u"],
    "inputs": ["g"],
    "require": ["-1 <= g <= 1"],
    "state": {"x": 0, "regret": 0},
    "update": {"x": "x - g / 2", "regret": "regret + g * (x - u)"},
    "invariant": ["regret + (x - u)**2 <= u**2 + (n - 1) / 4"],
    "guarantee": ["regret <= u**2 + (n - 1) / 4"],
}
TOTAL = {
    "sizes": ANY,
    "inputs": ["g[N]"],
    "require": ["all(0 <= v <= 1 for v in g)"],
    "state": {"x": 0},
    "update": {"x": "x + sum(g)"},
}
GROWTH = {
    "parameters": ["rate"],
    "assume": ["0 < rate <= 1"],
    "inputs": ["g"],
    "require": ["0 <= g <= 1"],
    "state": {"w": 1, "s": 0},
    "update": {"w": "w * (1 + rate * g)", "s": "s + g"},
}
DRIFT = {"state": {"S": 0}, "update": {"S": "S + y - p"}}
UNIT = {"range": [0, 1]}


def proved(spec):
    return lambda out: verify.prove(SPECS / spec if isinstance(spec, str) else spec, out=out, report=False)


def generalized(out):
    """Written by hand, since the search seldom needs this rule."""
    spec = {"name": "by hand", "about": {}, "body": lemma("x t", [], "exp(x)**2 - exp(x) >= -1/4")}
    steps = [
        {"rule": "generalize", "term": [["var", "x"], ["exp", 0]], "variable": "u"},
        {"rule": "roots", "facts": [0], "eliminate": [], "in": {"unknown": 0, "literals": [0]}},
    ]
    records = [
        {"spec": 0, "obligation": "hypotheses can be met", "witness": {"point": {}}},
        {"spec": 0, "obligation": "defined", "assuming": [], "steps": []},
        {"spec": 0, "obligation": "claim", "assuming": [], "steps": steps},
    ]
    trials.write_closed(out, {"kind": "proofs", "specs": [spec]}, records)


def library(*names):
    return {f"proof, {name}": proved(f"theorems/{name}.toml") for name in names}


def algorithm(keys, **more):
    return proved({"kind": "algorithm"} | keys | more)


PROOFS = {
    "lemmas": library("exp.tangent", "log.quadratic", "log.quadratic.too-wide", "hoeffding.cosh", "hoeffding.too-sharp")
    | library("prod.step", "adagrad.step", "tallies.log-tangent", "standard.follow", "kosoy.clip")
    | {
        "proof, sizes": proved(
            lemma("a b", ["a >= 0", "b >= 0"], "((f * a + b) / (f + 1))**(f + 1) >= a**f * b", sizes={"f": [1, 2]})
        ),
        "proof, using": proved(
            lemma(
                "x[2] t",
                ["all(v >= 0 for v in x)", "sum(x) == 1"],
                "exp(t) >= norm + t",
                let={"norm": "sum(v**2 for v in x)"},
                steps=["norm <= 1"],
                using=[{"lemma": "exp.tangent", "with": {"x": "t"}}],
            )
        ),
        "proof, roots": proved(lemma("x", ["x**2 <= 2"], ["x**3 - x <= 3/2", "x < 3/2"])),
        "proof, intervals": proved(lemma("x", ["1 <= x <= 2"], "exp(x) * log(x + 1) >= sqrt(x) + 4/5")),
        "proof, squares": proved(lemma("x y z", [], "x**4 + y**4 + z**2 + 1 >= 2 * x * (x * y**2 - x + z + 1)")),
        "proof, cells": proved(lemma("a b c", ["a >= 0", "b >= 0", "c >= 0"], "a**3 + b**3 + c**3 >= 3 * a * b * c")),
        "proof, box": proved(lemma("a b", ["0 <= a <= 1", "0 <= b <= 1"], "a**3 * (1 - b) * (1 - a) * b**2 <= 1/50")),
        "proof, generalize": generalized,
        "proof, floor": proved(lemma("x y", ["y > 0"], "floor(x / y) * y <= max(x, abs(y))")),
        "proof, undefined": proved(lemma("x", ["x >= 0"], "log(x) <= x")),
    },
    "sums": library("common.cs", "common.order", "common.positive", "common.range", "common.simplex", "common.squares")
    | {
        "proof, maximum": proved(lemma("x[N]", [], "sum(x) <= N * max(x)", sizes=ANY)),
        "proof, one term": proved(lemma("x[N]", ["all(v >= 0 for v in x)"], "x[0] <= sum(x)", sizes=ANY)),
        "proof, swap": proved(
            lemma(
                "A[N][M]",
                [],
                "sum(sum(row) for row in A) == sum(sum(A[i][j] for i in range(N)) for j in range(M))",
                sizes=ANY | {"M": "any"},
            )
        ),
        "proof, sum of exp": proved(lemma("x[N]", [], "sum(exp(v) for v in x) >= N + sum(x)", sizes=ANY)),
        "proof, false sum": proved(lemma("x[N]", ["all(0 <= v <= 1 for v in x)"], "sum(x) <= 2", sizes=ANY)),
    },
    "algorithms": {
        "algorithm, descent": algorithm(DESCENT),
        "algorithm, any size": algorithm(TOTAL, invariant=["0 <= x <= N * (n - 1)"], steps=["sum(g) <= N"]),
        "algorithm, growth": algorithm(GROWTH, invariant=["w >= 1 + rate * s", "s >= 0"], guarantee=["log(w) >= 0"]),
        "algorithm, refuted": algorithm(TOTAL, invariant=["x <= 3"]),
        "algorithm, false guarantee": algorithm(GROWTH, invariant=["w >= 1"], guarantee=["w <= 1 + s"]),
    },
    "Sceptics": {
        "proof, Sceptic": proved("sceptics/kelly.toml"),
        "proof, play": proved("sceptics/kelly-overbets.toml"),
        "proof, guarantee": proved(
            game(
                "2 * S * (y - p)",
                **DRIFT,
                invariant=["S**2 <= capital - 1 + n - 1"],
                guarantee=["S**2 <= epsilon + n - 1"],
            )
        ),
        "proof, false guarantee": proved(game("S * (y - p)", **DRIFT, guarantee=["abs(S) <= 1/2"])),
        "proof, jump": proved(game("(1 if p <= 1/2 else -1) * (y - p)")),
        "proof, range": proved(game("(y - p) / 2 - (y - p)**2", outcomes=UNIT, **DRIFT, invariant=["S <= n - 1"])),
        "proof, illegal in a range": proved(game("y * (1 - y)", outcomes=UNIT)),
        "proof, any outcomes": proved(game("y[0] - p[0]", outcomes="any", invariant=["capital <= n"])),
        "proof, target": proved("games/corner.toml"),
        "proof, no target": proved("games/corner-too-tight.toml"),
    },
}
