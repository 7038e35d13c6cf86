"""Good certificates of a few rounds, in the groups that the run of mutants counts."""

from gmpy2 import mpq
from second_checker import original_tallies as tallies
from second_checker import trials
from second_checker.original_proofs import PROOFS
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
SALES = {
    "x": [0.1, 0.5, 1, 0.3, 0, 0.8, 0.6, 0.9, 0.2],
    "z": [3, 1, 4, 1, 5, 0, 2, 5, 3],
    "g": list("uvuuvvuvu"),
    "y": [1, None, 0.3, 2, 0, 1.5, 1, 1.9, 0.2],
    "t": [1, 1, 2, 3, 3, 4, 5, 6, 7],
}
MEANS = {"a": [0.5, 1, 1.5, 0, 0.5], "y": [1, 2, 0.3, 0.5, None], "t": [1, 1, 2, 3, 4], "g": list("uvuvu")}
IN_RANGE = {"outcomes": {"range": [-1, 2]}, "state": {"s": 0}, "update": {"s": "(s + y) / 2"}, "report": {"z": "s / n"}}
HOEFFDING = "capital * (exp((y - p) / 2 - 1/32) - 1)"
WEIGHTS = {
    "state": {"w": [1, "sqrt(2)"]},
    "let": {"stake": "(w[1] - w[0]) / sum(w)"},
    "move": "tanh(stake + 1 - 2 * p) * (y - p)",
    "update": {"w": "[w[0] * exp(p - y), w[1] * 2**(y - p)]"},
    "invariant": ["min(w) > 0", "log(sum(w)) <= n"],
    "report": {"z": "log(w[1]) / sqrt(n)"},
}
COLUMNS = {"forecast": "A,B,C", "outcome": "y"}


def certify(spec, table=TWO, **options):
    return lambda out: verify.certify(spec, table, out=out, report=False, **{"outcome": "y"} | options)


def audit(spec, table=TWO, **options):
    """Played row by row, even with the standard Sceptic, whose bettors Monitors and format 1 have."""
    stated, alpha, lag = ForecastingSpec.load(spec), mpq(options.pop("alpha", "1/20")), options.pop("lag", 1)
    chosen = stated.table_options({"forecast": "a", "outcome": "y"} | options)
    return lambda out: audit_by_rows(stated, table, chosen, alpha, lag, out, report=False)


class FromTable:
    """A certificate of sums, which only its table can confirm."""

    def __init__(self, verb, table, **options):
        self.verb, self.table, self.options = verb, table, options

    def __call__(self, out):
        self.verb(self.table, outcome="y", out=out, report=False, **self.options)


def compare(table, **options):
    return FromTable(verify.compare, table, **{"forecast": ["a", "b"]} | options)


def tallied(table, **options):
    return FromTable(verify.audit, table, **options)


def compared_by_rows(out):
    """Only release 0.2.0 writes this kind, but a header of format 2 may have it."""
    statement = {"kind": "compare", "alpha": "1/2", "outcomes": ["0", "1"], "given": ["a", "b"]}
    rows = [{"id": i, "given": ["0.9", f"0.{i}"], "y": 1} | ({"same_time": True} if i == 2 else {}) for i in range(5)]
    trials.write_closed(out, statement, rows)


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


def monitored(spec, **options):
    def make(out):
        with verify.Monitor(spec, log=out / "certificate.jsonl", alpha="1/2", **options) as monitor:
            for name in "abc":
                monitor.forecast(0.1, id=name)
            monitor.observe(1, id="b")
            monitor.cancel("a")
            monitor.observe(0.2, 1)
            monitor.forecast(0.3)
            monitor.observe(0.25, id="c")

    return make


def restarted(spec=None, **options):
    """Two restarts, with forecasts that wait across them, and forecasts of 0 and 1 that fail."""

    def make(out):
        with verify.Monitor(spec, log=out / "certificate.jsonl", alpha="1/2", max_open=3, **options) as monitor:
            monitor.forecast(0.1, id="a", groups={"g": "u"})
            monitor.observe(0, 1, groups={"g": "u"})
            monitor.restart()
            monitor.forecast(0.2, id="b", groups={"g": "v"})
            monitor.restart()
            monitor.observe(1, id="a")
            for p, y, g in [(0, 1, "u"), (1, 0.5, "v"), (0.5, 1, "u"), (0, 0, "u"), (0.25, 1, "u")]:
                monitor.observe(p, y, groups={"g": g})

    return make


def decided(loss, **keys):
    spec = {"kind": "decision", "outcomes": {"range": [0, 2]}, "loss": loss} | keys
    return certify(spec, SALES, time="t")


def solved(**spec):
    return lambda out: verify.certify(spec, out=out, report=False)


def randomized(move=None, **keys):
    outer = {key: keys.pop(key) for key in ("diameter", "schedule") if key in keys}
    return game(move, kind="randomized", epsilon="1/10", **keys) | outer


def played(name, **options):
    return lambda out: verify.certify(SPECS / name, out=out, report=False, **options)


ORIGINALS = {
    "continuous": {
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
        "decision, named outcomes": certify(
            {"kind": "decision", "actions": ["a", "b"], "loss": [[0, 3], [1, 1]]}, {"y": [1, 0]}
        ),
    },
    "randomized": {
        "jump": certify(randomized(JUMP, diameter="1/10")),
        "jump, halving": certify(randomized(JUMP, diameter="1/n", schedule="halving"), time="t"),
        "jump, online": online(randomized("(8 if p < 1/2 else -8) * (y - p)")),
        "binned": certify(randomized(**BINNED), time="t"),
        "contrarian, three": certify(randomized(use="contrarian", outcomes=["A", "B", "C"]), THREE),
    },
    "range": {
        "range, standard": certify(None, MEANS, forecast="a", range="0,2", time="t"),
        "range, formulas": certify(game("(s - p) * (y - p) / 9", **IN_RANGE), MEANS, time="t"),
        "range, accounts": certify(game(use="portfolio", epsilon="1/2"), MEANS, forecast="a", range="0,2"),
        "range, randomized": certify(
            game("(y - p) / (3 if p < s else -3)", kind="randomized", epsilon="1/10", **IN_RANGE), MEANS
        ),
        "range, audit": audit(game("capital * (s - p) * (y - p) / 9", **IN_RANGE), MEANS, time="t"),
        "range, monitor": monitored(None, range=(0, 2)),
        "range, monitor, rounded": restarted(range=(0, 2), rounded_to=0.1),
    },
    "exp and log": {
        "exp": certify(game(HOEFFDING, epsilon="1/10"), time="t"),
        "exp, weights": certify(game(**WEIGHTS, epsilon="1/10")),
        "exp, as given": certify(game(HOEFFDING, epsilon="1"), WRONG, forecast="a", as_given=True),
        "exp, illegal": certify(game("exp(y - p) - 1", epsilon="1"), WRONG, forecast="a", as_given=True),
        "exp, randomized": certify(randomized("(sqrt(2) if p < 1/2 else -log(3)) * (y - p)", diameter="1/10")),
        "exp, invariant only": certify(
            game("(1/3 - p) * (y - p)", state={"s": 1}, update={"s": "s + y"}, invariant=["kl(1/2, 1 / (s + 1)) < 1/4"])
        ),
        "exp, audit": audit(game(HOEFFDING), WRONG, time="t", lag=2, alpha="1/2"),
        "exp, audit, invariant": audit(
            game(HOEFFDING, state={"s": 0}, update={"s": "s + (y - p) / 2 - 1/32"}, invariant=["capital == exp(s)"]),
            WRONG,
        ),
        "exp, monitor": monitored(game(**WEIGHTS, max_risk="1/2")),
    },
    "algebraic": {
        "algebraic": certify(game("(1/2 - p**2) * (y - p)", epsilon="0")),
        "algebraic, state": certify(
            game(
                "(s - p**2) * (y - p)", epsilon="0", state={"s": "1/2"}, update={"s": "1/3"}, invariant=["capital == 1"]
            ),
            WRONG,
        ),
    },
    "audit": {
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
        "audit, rounded": audit(game("capital * (y - p)"), ROUNDED, time="t"),
        "audit, exact": audit(game("capital * (y - p)"), ROUNDED, rounded_to="0"),
        "audit, events": audit(game("capital * (y - p) * 3"), WRONG, event="t", time="none"),
        "audit, undecided": audit(game("capital * (y - p) * 2"), BLANKS, alpha="1/3"),
        "audit, accounts and blanks": audit(game(use="portfolio"), BLANKS),
        "audit, debt": audit(game("3 * (p - y) * n / 8"), WRONG),
        "audit, illegal": audit(game("(y - p) / 4 + (n > 2) / 8"), WRONG),
    },
    "monitor": {
        "monitor, max_risk": monitored(game("8 * (y - p)", max_risk="3/4")),
        "monitor": monitored(None),
        "monitor, formulas": monitored(game("capital * (y - p) * 3")),
        "monitor, independent": monitored(None, independent=True),
        "monitor, independent formulas": monitored(game("capital * (y - p) * n / 2"), independent=True),
        "monitor, restarts": restarted(),
        "monitor, restarts and formulas": restarted(
            game("capital * (y - p) / (n + 1)", state={"s": 0}, update={"s": "s + y"})
        ),
        "monitor, rounded": restarted(rounded_to=0.01),
        "monitor, rounded and independent": restarted(rounded_to=0.1, independent=True),
    },
    "tallies": {
        "tallies, by hand": tallies.by_hand(2, None),
        "tallies, by hand, three": tallies.by_hand(3, None),
        "tallies, by hand, one side": tallies.by_hand(2, "low"),
        "tallies, two": tallied(ROUNDED, forecast=["a", "b"]),
        "tallies, findings": tallied(tallies.probabilities(), forecast="p", time="day", group="g", feature="x"),
        "tallies, lag": tallied(tallies.probabilities(), forecast="p", lag=3, side="low"),
        "tallies, means": tallied(MEANS, forecast="a", range="0,2"),
        "tallies, means, one side": tallied(
            tallies.probabilities(), forecast="p", range="0,2", side="low", time="none"
        ),
    },
    "quantiles": {
        "quantiles": tallied(tallies.quantiles(), quantile=["0.1=low", "0.9=high"], time="day", group="g"),
        "quantiles, one side": tallied(tallies.quantiles(), quantile=["0.1=low", "0.9=high"], lag=2, side="high"),
        "quantiles, one level": tallied(MEANS, quantile=["0.5=a"]),
    },
    "comparison": {
        "comparison": compare(TWO, time="t"),
        "comparison, lag": compare(ROUNDED, time="t", lag=2, event="g", alpha="1/2"),
        "comparison, groups": compare(ROUNDED, group="g", range="0,2"),
        "comparison, log": compare(
            WRONG | {"b": [0.5] * 5, "c": [0, 0.5, 0.5, 1, 0.5]}, forecast=list("abc"), score="log"
        ),
        "comparison, a winner": compare({"a": [0.8], "b": [0.4], "y": [75], "n": [100]}, count="n"),
        "compare": compared_by_rows,
    },
    "decision": {
        "decision, square": decided("square", inputs={"x": [0, 1]}),
        "decision, pinball": decided(
            "pinball", level=0.9, inputs={"x": [0, 1], "g": {"values": ["u", "v"]}}, rules={"r": "2 * x"}
        ),
        "decision, listed": decided("square", actions=[0, "1/2", 3], rules={"r": "1"}, epsilon="1/2"),
        "decision, two inputs": decided(
            "absolute",
            actions=["1/2", 1, "3/2"],
            inputs={"x": [0, 1], "z": [0, 5]},
            lipschitz=["1/100"],
            epsilon="1/10",
        ),
    },
    "approach": {
        "matrix": played("games/rock-paper-scissors.toml"),
        "approach": played("games/corner.toml", rounds=3),
        "approach, refuted": played("games/corner-too-tight.toml", rounds=30, reality="adversary"),
        "regret": played("games/swap-regret.toml", rounds=3),
        "regret, external": lambda out: verify.certify(
            {"kind": "regret", "loss": [[1, -1], [-1, 2]]}, rounds=3, out=out, report=False
        ),
    },
    "solved": {
        "experts": solved(kind="experts", rounds=3, experts=[[0, 1, 0], [1, 1, "1/2"]], outcomes=[1, 0]),
        "experts, count": solved(kind="experts", rounds=2, count=2),
        "predictor": solved(kind="predictor", bits=2, language="x[0] + x[1] == 1", size=1, weights=[1, 2, 1, 3]),
    },
} | PROOFS


MAKERS = {name: make for group in ORIGINALS.values() for name, make in group.items()}


def made(makers, folder):
    """Each certificate's text, by name."""
    texts = {}
    for index, (name, make) in enumerate(makers.items()):
        make(folder / str(index))
        texts[name] = (folder / str(index) / "certificate.jsonl").read_text(encoding="utf-8")
    return texts
