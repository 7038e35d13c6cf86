"""Kernel Sceptics against river and a NumPy K29 that sums over the past."""

import time
from collections.abc import Iterator

import numpy as np
from river import datasets, linear_model
from timing import Run, best_time, paragraph, table

import verify

WINDOW = 100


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
