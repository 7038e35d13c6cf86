"""`Forecaster` and `Monitor` with a log, and the wrappers beside what they wrap or replace."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from river import datasets, naive_bayes
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from timing import Run, best_time, paragraph, run_python, table

import verify

# It dies without closing, just before a snapshot is due: the worst time.
_CRASH = """
import os, sys, verify
game = getattr(verify, sys.argv[1])(log=sys.argv[2])
while game._log.lines + 2 < game._ledger.due:
    game.forecast(0.5)
    game.observe(1)
os.write(1, b"killed")
os._exit(0)
"""
_RESTART = "import sys, verify; print(getattr(verify, sys.argv[1])(log=sys.argv[2]).result().rows)"


def serve(run: Run, kind: str, log: Path | None, rounds: int) -> list[float]:
    chance, times = run.chance(kind), []
    with getattr(verify, kind)(log=log) as game:
        for _ in range(rounds):
            p, bet = chance.random(), f"{chance.getrandbits(128):032x}"
            y, start = chance.random() < p**1.5, time.perf_counter()
            game.forecast(p, id=bet)
            game.observe(y, id=bet)
            times.append(1e6 * (time.perf_counter() - start))
    return times


def row(run: Run, kind: str, rounds: int, is_logged: bool) -> list[object]:
    log = run.folder / f"{kind}-{rounds}.jsonl" if is_logged else None
    times, restart = serve(run, kind, log, rounds), [None] * 3
    if log:
        run_python(["-c", _CRASH, kind, log], 1)
        restart = [log.stat().st_size / 1e6, *run_python(["-c", _RESTART, kind, log])]
    latency = [statistics.median(times), statistics.fmean(times), float(np.quantile(times, 0.99)), max(times) / 1_000]
    return [f"`{kind}`" + ", in memory" * (not log), rounds, *latency, *restart]


def river_round(model: object) -> float:
    rows = list(datasets.Phishing())
    return 1e6 * best_time(lambda: [(model.predict_proba_one(x), model.learn_one(x, y)) for x, y in rows]) / len(rows)


def sklearn_round(make: Callable[[], object]) -> float:
    rows = list(datasets.Phishing())
    X, y = np.array([list(x.values()) for x, _ in rows]), np.array([y for _, y in rows])
    model = make().fit(X, y)
    return 1e6 * best_time(lambda: [model.partial_fit(X[[i]], y[[i]]).predict_proba(X[[i]]) for i in range(300)]) / 300


def calibrator_rows(classes: int, rows: int) -> Iterator[list[object]]:
    X, y = make_classification(3 * rows, n_informative=10, n_redundant=10, n_classes=classes, random_state=0)
    train, held_out, (X_test, y_test) = zip(np.split(X, 3), np.split(y, 3), strict=True)
    frozen = FrozenEstimator(GaussianNB().fit(*train))
    peers = {method: CalibratedClassifierCV(frozen, method=method) for method in ("sigmoid", "isotonic")}
    for name, model in (peers | {"`Calibrated`": verify.sklearn.Calibrated(frozen)}).items():
        calls = [partial(model.fit, *held_out), *(partial(model.predict_proba, x) for x in (X_test, X_test[:1]))]
        milliseconds = [1_000 * best_time(call) for call in calls]
        yield [classes, name, *milliseconds, log_loss(y_test, model.predict_proba(X_test))]


def section(run: Run) -> Iterator[str]:
    sizes = [(run.scaled(100_000), False), (run.scaled(100_000), True), (run.scaled(10**6), True)]
    yield paragraph("""One forecast and its label, with random 32-character ids and the standard Sceptic. The slowest
        call is one that writes a snapshot. A restart is a whole process, after a crash just before a snapshot was
        due.""")
    header = ["service", "rounds", "median µs", "mean µs", "99% µs", "slowest ms", "log MB", "restart s", "its peak MB"]
    yield table(header, (row(run, kind, *size) for kind in ("Forecaster", "Monitor") for size in sizes))
    rivers = [river_round(x) for x in (naive_bayes.GaussianNB(), verify.river.Defended(naive_bayes.GaussianNB()))]
    sklearns = [sklearn_round(x) for x in (GaussianNB, lambda: verify.sklearn.Defended(GaussianNB()))]
    yield "Microseconds to predict and learn one row, with Gaussian naive Bayes on river's Phishing data."
    yield table(["library", "bare", "`Defended`"], [["river", *rivers], ["scikit-learn", *sklearns]])
    rows = max(run.scaled(20_000), 2_000)
    yield paragraph(f"""`Calibrated` beside `CalibratedClassifierCV`, on a frozen Gaussian naive Bayes, with {rows:,}
        synthetic rows each to train, calibrate and test.""")
    header = ["classes", "calibrator", "fit ms", "predict ms", "one row ms", "log loss"]
    yield table(header, (line for classes in (2, 10, 100) for line in calibrator_rows(classes, rows)))
