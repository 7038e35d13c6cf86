"""Validity, power and speed of audits, beside probcal."""

import math
import random
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from statistics import NormalDist

import numpy as np
from probcal.monitor import CalibrationMonitor
from timing import Run, best_time, paragraph, run_command, table

import verify


def on_logit(p: float, slope: float, shift: float) -> float:
    return 1 / (1 + math.exp(-slope * math.log(p / (1 - p)) - shift))


def probcal_log10_e(said: list[float], happened: list[int]) -> float:
    monitor = CalibrationMonitor()
    for start in range(0, len(said), 100):
        step = monitor.update(np.array(happened[start : start + 100], dtype=float), np.array(said[start : start + 100]))
    return math.log10(step.e_global)


def true_forecasts(chance: random.Random, setting: str, rows: int = 300) -> dict[str, object]:
    """Outcomes come from normal noise that rows share within a day, or over five steps."""
    said, noise = [round(chance.uniform(0.05, 0.95), 3) for _ in range(rows)], [chance.gauss() for _ in range(rows + 5)]
    latent, options = noise, {}
    if setting == "correlated within a day":
        latent = [0.3**0.5 * noise[i // 10] + 0.7**0.5 * chance.gauss() for i in range(rows)]
        options = {"time": [i // 10 for i in range(rows)]}
    elif setting == "lagged":
        latent, options = [sum(noise[i : i + 5]) / 5**0.5 for i in range(rows)], {"lag": 5}
    elif setting == "with groups":
        options = {"group": [chance.choice("abcde") for _ in range(rows)]}
    happened = [int(NormalDist().cdf(z) < p) for z, p in zip(latent, said, strict=False)]
    if setting == "18 columns":  # each is right on its own rows
        said = {f"f{k}": [p if chance.random() < 0.15 else None for p in said] for k in range(18)}
    return {"forecast": said, "outcome": happened, **options}


def covers(chance: random.Random, setting: str) -> bool:
    data = true_forecasts(chance, setting)
    truth = data["forecast"]
    rivals = {"a": [round(on_logit(p, 2, 0), 3) for p in truth], "b": [round(chance.random(), 3) for _ in truth]}
    expected = statistics.fmean((a - p) ** 2 - (b - p) ** 2 for a, b, p in zip(*rivals.values(), truth, strict=True))
    low, high = verify.compare(**(data | {"forecast": rivals})).interval
    return low <= expected <= high


def monitor_alarms(chance: random.Random) -> bool:
    data, monitor = true_forecasts(chance, "plain"), verify.Monitor()
    for bet, (p, y) in enumerate(zip(data["forecast"], data["outcome"], strict=True)):
        monitor.forecast(p, id=bet)
        if y:
            monitor.observe(1, id=bet)
        if bet >= 5:
            monitor.observe(data["outcome"][bet - 5], id=bet - 5)
    return monitor.has_evidence


def validity(run: Run) -> Iterator[str]:
    runs, chance, rows = run.scaled(1_000), run.chance("validity"), []
    for setting in ("plain", "with groups", "18 columns", "correlated within a day", "lagged"):
        alarms = sum(verify.audit(**true_forecasts(chance, setting)).verdict == "evidence" for _ in range(runs))
        rows.append([f"`audit`, {setting}", f"{alarms / runs:.1%}"])
    alarms = sum(monitor_alarms(chance) for _ in range(runs))
    rows.append(["`Monitor`, outcomes of 0 reported late", f"{alarms / runs:.1%}"])
    for setting in ("plain", "correlated within a day"):
        rows.append([f"`compare`, {setting}", f"{sum(not covers(chance, setting) for _ in range(runs)) / runs:.1%}"])
    yield f"{runs:,} runs of 300 true forecasts each, at the level 5%."
    yield table(["setting", "false alarms, or intervals that miss"], rows)


ERRORS: dict[str, tuple[tuple[float, float], Callable[[float], float]]] = {
    "logit shifted by 0.3": ((0.05, 0.95), lambda p: on_logit(p, 1, 0.3)),
    "logit times 0.75": ((0.05, 0.95), lambda p: on_logit(p, 0.75, 0)),
    "logit times 1.3, shifted by -0.2": ((0.05, 0.95), lambda p: on_logit(p, 1.3, -0.2)),
    "wave, 1 period": ((0.1, 0.9), lambda p: p + 0.08 * math.sin(2 * math.pi * p)),
    "wave, 3 periods": ((0.1, 0.9), lambda p: p + 0.08 * math.sin(6 * math.pi * p)),
    "rare event, 5 times too low": ((0.001, 0.004), lambda p: 5 * p),
}


def power_row(seed: int, name: str, runs: int) -> list[str]:
    """With just enough rows for the oracle to reach 10^60."""
    (low, high), truth_of = ERRORS[name]
    ours, theirs = [], []
    for run in range(runs):
        chance, said, happened, oracle = random.Random(f"{seed} {name} {run}"), [], [], 0.0
        while oracle < 60:
            said.append(p := round(chance.uniform(low, high), 5))
            happened.append(y := int(chance.random() < truth_of(p)))
            oracle += math.log10(truth_of(p) / p if y else (1 - truth_of(p)) / (1 - p))
        ours.append(verify.audit(forecast=said, outcome=happened).forecasters["forecast"]["log10_e"] / oracle)
        if "logit" in name or run < 3:  # probcal is slow, and the other errors are not what it is for
            theirs.append(probcal_log10_e(said, happened) / oracle)
    return [name, *(f"{statistics.median(shares):.1%}" for shares in (ours, theirs))]


Truth = Callable[[np.ndarray], np.ndarray]  # from 20 standard normal features to the shift of the logit
FEATURE_ERRORS: dict[str, Truth] = {
    "one condition": lambda x: 0.55 * (x[:, 3] > 0.6),
    "two conditions": lambda x: 0.6 * (x[:, 3] > 0.3) * (x[:, 7] < 0),
    "linear in a feature": lambda x: 0.25 * x[:, 5],
    "the XOR of two features": lambda x: 0.25 * np.sign(x[:, 1] * x[:, 2]),
}


def feature_row(seed: int, name: str, runs: int) -> list[str]:
    shares = []
    for run in range(runs):
        chance = np.random.default_rng([seed, run])
        said, features = chance.uniform(0.05, 0.95, 16_000), chance.normal(size=(16_000, 20))
        truth = 1 / (1 + (1 - said) / said * np.exp(-FEATURE_ERRORS[name](features)))
        happened = chance.random(16_000) < truth
        oracle = np.log10(np.where(happened, truth / said, (1 - truth) / (1 - said))).sum()
        result = verify.audit(forecast=said, outcome=happened, feature={f"x{i}": features[:, i] for i in range(20)})
        shares.append(result.forecasters["forecast"]["log10_e"] / oracle)
    return [name, f"{statistics.median(shares):.1%}"]


def delay(chance: random.Random) -> float:
    said = [round(chance.uniform(0.1, 0.8), 3) for _ in range(103_000)]
    happened = [int(chance.random() < p + 0.1 * (i >= 100_000)) for i, p in enumerate(said)]
    crossing = verify.audit(forecast=said, outcome=happened, time=range(len(said))).forecasters["forecast"][
        "first_crossing"
    ]
    return crossing - 100_001 if crossing else math.inf


def power(run: Run) -> Iterator[str]:
    runs = run.scaled(20)
    yield paragraph(f"""The share of the log e-value that a bettor who knows the truth would get, where that is 10⁶⁰:
        the median of {runs} runs. probcal's last three are from 3 runs.""")
    yield table(["fault", "`verify`", "probcal"], (power_row(run.seed, name, runs) for name in ERRORS))
    yield "The same share with 20 features, on 16,000 rows."
    yield table(["fault", "`verify`"], (feature_row(run.seed, name, runs) for name in FEATURE_ERRORS))
    delays = [delay(run.chance("drift", number)) for number in range(runs)]
    caught = [x for x in delays if 0 <= x < math.inf]
    yield paragraph(f"""With `--time`, a bias of 0.1 that starts after 100,000 good rows was caught in {len(caught)} of
        {runs} runs, within {max(caught, default=0):,} rows.
        {sum(x < 0 for x in delays)} had a false alarm before it.""")


PANDAS_SCRIPT = """
import sys, pandas
from sklearn import calibration, isotonic, metrics
rows = pandas.read_csv(sys.argv[1])
metrics.brier_score_loss(rows.y, rows.p)
isotonic.IsotonicRegression().fit(rows.p, rows.y)
calibration.calibration_curve(rows.y, rows.p, n_bins=10)
"""


def speed(run: Run) -> Iterator[str]:
    chance, count, rows = run.chance("probcal"), run.scaled(16_000), []
    said = [chance.uniform(0.05, 0.95) for _ in range(count)]
    happened = [int(chance.random() < on_logit(p, 1, 0.3)) for p in said]
    (shared := run.folder / "probcal.csv").write_text("p,y\n" + "".join(map("{},{}\n".format, said, happened)))
    options = ["--forecast", "p", "--outcome", "y", "--no-report", "--out", run.folder / "out"]
    theirs, (ours, megabytes) = (
        best_time(lambda: probcal_log10_e(said, happened)),
        run_command(["audit", shared, *options]),
    )
    rows += [["probcal, in process", count, theirs, None], ["`audit`", count, ours, megabytes]]
    many = run.scaled(10**6)
    chance = np.random.default_rng(run.seed)
    p, q = chance.uniform(0.05, 0.95, (2, many))
    y = (chance.random(many) < 1 / (1 + (1 - p) / p * np.exp(-0.3))).astype(int)
    (large := run.folder / "large.csv").write_text(
        "p,q,y\n" + "".join(map("{},{},{}\n".format, p.tolist(), q.tolist(), y))
    )
    script = best_time(lambda: subprocess.run([sys.executable, "-c", PANDAS_SCRIPT, large], check=True))
    audited = run_command(["audit", large, *options[:4], *options[5:]])
    rows += [["pandas and scikit-learn, as a script", many, script, None], ["`audit`, with its report", many, *audited]]
    rows.append(["`check` with the table", many, *run_command(["check", run.folder / "out/certificate.jsonl", large])])
    rows.append(["`compare`", many, *run_command(["compare", large, *options, "--forecast", "q"], 1)])
    yield paragraph(f"""Whole commands on full-precision floats, with `--no-report` unless it says otherwise. `audit` is
        {theirs / ours:.1f} times as fast as probcal's `CalibrationMonitor` in batches of 100. It takes
        {audited[0] / script:.2f} times as long as a script that reads the rows with pandas and computes scikit-learn's
        Brier score, isotonic fit and calibration curve.""")
    yield table(["job", "rows", "seconds", "peak MB"], rows)
