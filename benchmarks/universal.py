"""Kernel Sceptics against river and a NumPy K29 that sums over the past; and the regret of decisions."""

import time
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from river import datasets, linear_model
from timing import Run, best_time, paragraph, table

import verify

WINDOW = 100
NOISE, LEVEL = 0.4, 0.9
LOSSES = {
    "square": np.square,
    "absolute": np.abs,
    "pinball": lambda excess: np.maximum((1 - LEVEL) * excess, -LEVEL * excess),
}


def kernel_spec(inputs):
    return {"kind": "continuous", "sceptic": {"use": "kernel", "inputs": inputs}}


def xor_stream(chance, count):
    for _ in range(count):
        a, b = chance.getrandbits(1), chance.getrandbits(1)
        yield {name: round(bit + chance.uniform(-0.5, 0.5), 3) for name, bit in (("a", a), ("b", b))}, bool(a ^ b)


def briers(rows, bounds):
    model, total = linear_model.LogisticRegression(), 0
    for x, y in rows:
        total += (model.predict_proba_one(x)[True] - y) ** 2
        model.learn_one(x, y)
    spec = kernel_spec(dict.fromkeys(rows[0][0], bounds))
    ours = verify.certify(spec, [x | {"label": y} for x, y in rows], outcome="label").brier
    return f"{float(ours):.4f}", f"{total / len(rows):.4f}"


def our_rounds(chance, marks):
    """Milliseconds a round, in the window that ends at each mark."""
    forecaster, times = verify.Forecaster(kernel_spec(dict.fromkeys("ab", (-0.5, 1.5)))), []
    for x, y in xor_stream(chance, max(marks)):
        start = time.perf_counter()
        forecaster.forecast(inputs=x)
        forecaster.observe(y)
        times.append(time.perf_counter() - start)
    return [1000 * np.median(times[mark - WINDOW : mark]) for mark in marks]


def numpy_round(past):
    """A Gaussian kernel on the inputs and p, with the root found to 1e-9 by bisection."""
    points, errors = np.random.default_rng(0).random((3, past)), np.random.default_rng(1).random(past) - 0.5

    def forecast():
        weights, low, high = errors * np.exp(-((points[0] - 0.3) ** 2) - (points[1] - 0.6) ** 2), 0.0, 1.0
        while high - low > 1e-9:
            p = (low + high) / 2
            low, high = (p, high) if weights @ np.exp(-((points[2] - p) ** 2)) > 0 else (low, p)

    return 1000 * best_time(forecast, 20)


def section(run: Run) -> Iterator[str]:
    xor, last = list(xor_stream(run.chance("xor"), 2_000)), max(WINDOW, run.scaled(100_000))
    streams = [("Phishing", list(datasets.Phishing()), (0, 1)), ("the XOR of two noisy inputs", xor, (-0.5, 1.5))]
    yield "Brier scores with the default features, beside river's logistic regression with its defaults."
    yield table(["stream", "`verify`", "river"], ((name, *briers(*rest)) for name, *rest in streams))
    early, late = our_rounds(run.chance("rounds"), [WINDOW, last])
    yield paragraph(f"""On the second, round {WINDOW} takes {early:.2f} ms and round {last:,} takes {late:.2f} ms. A
        NumPy K29 that sums over the past takes {numpy_round(20_000):.1f} ms at round 20,000.""")


def smooth_target(run, inputs, loss, rounds):
    """A table, and the actions of the best continuous rule. The noise is skewed, so each loss has its own."""
    chance = np.random.default_rng([run.seed, inputs])
    x = chance.random((rounds, inputs)).round(4)
    floor = 0.3 + 0.25 * np.sin(2 * np.pi * x[:, 0]) * (np.cos(4 * x[:, 1]) if inputs == 2 else 1)
    y = (floor + NOISE * np.random.default_rng([run.seed, 0]).random(rounds) ** 2).round(4)
    best = floor + NOISE * {"square": 1 / 3, "absolute": 1 / 4, "pinball": LEVEL**2}[loss]
    return {f"x{i}": x[:, i] for i in range(inputs)} | {"y": y}, best


def decided(run, outcomes, inputs, loss, rounds):
    """The regret per round after a hundredth, a tenth and all of one game, and its seconds of CPU."""
    columns, best = smooth_target(run, inputs, loss, rounds)
    spec = {"kind": "decision", "loss": loss, "inputs": {f"x{i}": [0, 1] for i in range(inputs)}} | outcomes
    spec |= {"data": {"outcome": "y"}} | ({"level": LEVEL} if loss == "pinball" else {})
    start = time.process_time()
    actions = np.array([float(Fraction(action)) for action in verify.certify(spec, columns).actions])
    seconds = time.process_time() - start
    regrets = LOSSES[loss](actions - columns["y"]) - LOSSES[loss](best - columns["y"])
    return *(f"{regrets[: max(1, rounds // part)].mean():.6f}" for part in (100, 10, 1)), seconds


def decisions(run: Run) -> Iterator[str]:
    rounds = run.scaled(100_000)
    header = ["loss", "inputs", *(f"{max(1, rounds // part):,} rounds" for part in (100, 10, 1)), "seconds"]
    yield "Regret per round against the best continuous rule, with outcomes in a range and default settings."
    in_range = {"outcomes": {"range": [0, 1]}}
    yield table(header, ((loss, d, *decided(run, in_range, d, loss, rounds)) for loss in LOSSES for d in (1, 2)))
    rounds = run.scaled(10_000)
    header = ["loss", "inputs", *(f"{max(1, rounds // part):,} rounds" for part in (100, 10, 1)), "seconds"]
    yield "The same with a grid of 12 outcomes, which has no pinball loss."
    on_grid = {"grid": [0, 1, 12]}
    yield table(header, ((loss, 1, *decided(run, on_grid, 1, loss, rounds)) for loss in ("square", "absolute")))
