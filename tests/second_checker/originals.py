"""Good certificates of a few rounds."""

from gmpy2 import mpq
from support import SPECS, game

import verify
from verify.games.audit.played.auditing import audit_by_rows
from verify.games.forecasting.spec import ForecastingSpec

TWO = {
    "a": [0.7, 0.2, None, 0.5, 0.9],
    "b": [0.6, None, None, 0.25, 1],
    "y": [1, 0, 0.5, None, 1],
    "g": ["u", "v", None, "u", "u"],
    "t": [1, 1, 2, 3, 4],
    "x": [0.5, 1, 0, 0.25, 0.75],
}
THREE = {
    "A": [0.5, 0.2, 0.1],
    "B": [0.25, 0.3, 0.9],
    "C": [0.25, 0.5, 0],
    "y": ["A", "C", "B"],
    "g": ["u", "v", "u"],
    "t": [1, 1, 2],
}
WRONG = {"a": [0.1, 0.1, 0.2, 0.1, 0.1], "y": [1, 1, 1, 1, 0], "t": [1, 2, 3, 3, 4]}
ROUNDED = {"a": [0, 0.3, 1, 0.2, 0], "b": [0.5] * 5, "y": [1, 1, 1, None, 0], "t": [1, 1, 2, 2, 2], "g": list("uvuvw")}
BLANKS = {"a": [0.25] * 5, "y": [None, None, 1, None, 1]}
TINY = {"a": ["1e-25", "1e-25", 0.5, "1e-300", 0.5], "y": [0, 0, 1, 1, 0], "t": [1, 2, 3, 3, 4]}

LINEAR = {
    "inputs": {"x": [0, 1]},
    "parameters": {"k": "1/2"},
    "state": {"m": [0, 0]},
    "let": {"f": "[1, x]"},
    "move": "(sum(m[i] * f[i] for i in range(2)) + k - p) * (y - p)",
    "update": {"m": "[m[i] + f[i] * (y - p) / 4 for i in range(2)]"},
    "invariant": ["abs(m[0]) <= n", "capital <= 2"],
}
BINNED = {
    "state": {"e": "[1/8 for i in range(3)]"},
    "let": {"cell": "min(floor(3 * p), 2)"},
    "move": "(e[cell] if 0 < p < 1 else 1/2 - p) * (y - p)",
    "update": {"e": "[e[i] + (i == cell) * (y - p) for i in range(3)]"},
}
PULL = "sum((1/3 - p[i]) * (y[i] - p[i]) for i in range(3))"
JUMP = "capital * (3/2 if p < 1/2 else -3/2) * (y - p)"
COLUMNS = {"forecast": "A,B,C", "outcome": "y"}


def certify(spec, table=TWO, **options):
    return lambda out: verify.certify(spec, table, out=out, report=False, **{"outcome": "y"} | options)


def audit(spec, table=TWO, **options):
    """Played row by row, even with the standard Sceptic, whose bettors Monitors and format 1 have."""
    stated, alpha, lag = ForecastingSpec.load(spec), mpq(options.pop("alpha", "1/20")), options.pop("lag", 1)
    chosen = stated.table_options({"forecast": "a", "outcome": "y"} | options)
    return lambda out: audit_by_rows(stated, table, chosen, alpha, lag, out, report=False)


def compare(table, **options):
    return lambda out: verify.compare(table, outcome="y", out=out, report=False, **{"forecast": ["a", "b"]} | options)


def online(spec):
    """Bets that settle out of order, one withdrawn and one left open."""

    def make(out):
        forecaster = verify.Forecaster(spec, max_open=3, seed=1)
        for name in "abc":
            forecaster.forecast(id=name, given=0.3)
        forecaster.observe(1, id="b")
        forecaster.observe(None, id="a")
        forecaster.forecast(id="a", given=0.8)
        forecaster.observe(0.25, id="c")
        out.mkdir()
        forecaster.save(out / "certificate.jsonl")

    return make


def monitored(spec):
    def make(out):
        with verify.Monitor(spec, log=out / "certificate.jsonl", alpha="1/2") as monitor:
            for name in "abc":
                monitor.forecast(0.1, id=name)
            monitor.observe(1, id="b")
            monitor.cancel("a")
            monitor.observe(0.2, 1)
            monitor.forecast(0.3)
            monitor.observe(0.25, id="c")

    return make


def randomized(move=None, **keys):
    outer = {key: keys.pop(key) for key in ("diameter", "schedule") if key in keys}
    return game(move, kind="randomized", epsilon="1/10", **keys) | outer


def played(name, **options):
    return lambda out: verify.certify(SPECS / name, out=out, report=False, **options)


def proved(spec):
    return lambda out: verify.prove(SPECS / spec if isinstance(spec, str) else spec, out=out, report=False)


FORECASTS = {
    "standard": certify(None, forecast="a", group="g", time="t"),
    "standard, loose": certify(None, forecast=["a", "b"], epsilon="4"),
    "standard, three": certify(None, THREE, **COLUMNS, time="t", epsilon="1/2"),
    "standard, online": online(game(use="standard", epsilon="1")),
    "standard, features": certify(None, forecast="a", feature=["x", "g"], epsilon="1/2"),
    "portfolio": certify(game(use="portfolio", epsilon="4"), forecast=["a", "b"], group="g", time="t"),
    "portfolio, three": certify(game(use="portfolio", epsilon="1/2"), THREE, **COLUMNS, time="t"),
    "pool": certify(game(use="pool", epsilon="1/4"), forecast=["a", "b"], time="t"),
    "exact": certify(game("(1/3 - p) * (y - p)", epsilon="0")),
    "linear": certify(game(**LINEAR), time="t"),
    "linear, as given": certify(game(**LINEAR, epsilon="2"), WRONG | {"x": TWO["x"]}, forecast="a", as_given=True),
    "kelly": online(game("capital * (2/5 - p) * (y - p)", epsilon="1/10")),
    "three": certify(game(PULL, epsilon="1/2", outcomes=["A", "B", "C"]), THREE, time="t"),
    "illegal": certify(game("(1/2 - p) * (y - p) + (n > 2) / 8")),
    "undefined move": certify(game("(1/2 - p) * (y - p) / (3 - n)")),
    "undefined update": certify(game("(1/2 - p) * (y - p)", state={"s": 2}, update={"s": "s - 1 + 0 / s"})),
    "invariant": certify(game("(1/2 - p) * (y - p)", state={"s": 0}, update={"s": "s + y"}, invariant=["s < 3/2"])),
    "jump": certify(randomized(JUMP, diameter="1/10")),
    "jump, halving": certify(randomized(JUMP, diameter="1/n", schedule="halving"), time="t"),
    "jump, online": online(randomized("(8 if p < 1/2 else -8) * (y - p)")),
    "binned": certify(randomized(**BINNED), time="t"),
    "contrarian, three": certify(randomized(use="contrarian", outcomes=["A", "B", "C"]), THREE),
    "audit": audit(None, group="g", time="t", lag=2),
    "audit, two": audit(None, forecast=["a", "b"], time="t", alpha="1/2"),
    "audit, three": audit(None, THREE, **COLUMNS, group="g", time="t"),
    "audit, impossible": audit(None, {"a": [0.5, 0, 1], "y": [1, 1, 1]}, rounded_to="0"),
    "audit, evidence": audit(game("capital * (y - p) * 3"), WRONG, time="t", alpha="1/10"),
    "audit, lag": audit(game("capital * (y - p) * 3"), WRONG, time="t", lag=2, alpha="1/4"),
    "audit, accounts": audit(game(use="portfolio"), WRONG),
    "audit, gaps": audit(game("capital * (y - p) / (n + 1)", invariant=["capital < 3/2"]), WRONG, time="t"),
    "audit, state": audit(game(**LINEAR), time="t", lag=2),
    "audit, max_stake": audit(None, TINY, time="t"),
    "audit, max_risk": audit(game("8 * (y - p)", max_risk="1/2"), WRONG, time="t", lag=2),
    "monitor, max_risk": monitored(game("8 * (y - p)", max_risk="3/4")),
    "monitor": monitored(None),
    "monitor, formulas": monitored(game("capital * (y - p) * 3")),
    "audit, rounded": audit(game("capital * (y - p)"), ROUNDED, time="t"),
    "audit, exact": audit(game("capital * (y - p)"), ROUNDED, rounded_to="0"),
    "audit, events": audit(game("capital * (y - p) * 3"), WRONG, event="t", time="none"),
    "audit, undecided": audit(game("capital * (y - p) * 2"), BLANKS, alpha="1/3"),
    "audit, accounts and blanks": audit(game(use="portfolio"), BLANKS),
    "comparison": compare(TWO, time="t"),
    "comparison, lag": compare(ROUNDED, time="t", lag=2, event="g", alpha="1/2"),
    "comparison, groups": compare(ROUNDED, group="g", range="0,2"),
    "comparison, log": compare(WRONG | {"b": [0.5] * 5, "c": [0, 0.5, 0.5, 1, 0.5]}, forecast=list("abc"), score="log"),
    "comparison, a winner": compare({"a": [0.8], "b": [0.4], "y": [75], "n": [100]}, count="n"),
    "audit, debt": audit(game("3 * (p - y) * n / 8"), WRONG),
    "audit, illegal": audit(game("(y - p) / 4 + (n > 2) / 8"), WRONG),
}

OTHERS = {
    "matrix": played("games/rock-paper-scissors.toml"),
    "approach": played("games/corner.toml", rounds=3),
    "approach, refuted": played("games/corner-too-tight.toml", rounds=30, reality="adversary"),
    "regret": played("games/swap-regret.toml", rounds=3),
    "experts": lambda out: verify.certify(
        {"kind": "experts", "rounds": 3, "experts": [[0, 1, 0], [1, 1, "1/2"]]}, out=out, report=False
    ),
    "experts, count": lambda out: verify.certify({"kind": "experts", "rounds": 3, "count": 2}, out=out, report=False),
    "algebraic": certify(game("(1/2 - p**2) * (y - p)", epsilon="0")),
    "proof, tangent": proved("theorems/exp.tangent.toml"),
    "proof, derivative": proved("theorems/log.quadratic.toml"),
    "proof, polynomial": proved("theorems/standard.slots.toml"),
    "proof, witness": proved("theorems/log.quadratic.too-wide.toml"),
    "proof, Sceptic": proved("sceptics/kelly.toml"),
    "proof, play": proved("sceptics/kelly-overbets.toml"),
    "proof, target": proved("games/corner.toml"),
}


def made(makers, folder):
    """Each certificate's text, by name."""
    texts = {}
    for index, (name, make) in enumerate(makers.items()):
        make(folder / str(index))
        texts[name] = (folder / str(index) / "certificate.jsonl").read_text(encoding="utf-8")
    return texts
