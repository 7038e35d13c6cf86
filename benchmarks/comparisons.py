"""Wrong winners of `compare` among equal forecasters, and the rows that it needs where one is better."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit, logit, ndtr
from timing import Run, paragraph, table

import verify

Chance = np.random.Generator
Layout = Callable[[Chance], dict[str, object]]
ALPHA = 0.05


def equals(truth: np.ndarray, luck: np.ndarray, gap: np.ndarray | float = 0.15, **options: object) -> dict[str, object]:
    """One forecaster is as much too high as the other is too low, so their expected Brier scores are equal."""
    forecasts = {"a": (truth + gap).tolist(), "b": (truth - gap).tolist()}
    return {"forecast": forecasts, "outcome": (luck < truth).astype(int).tolist(), **options}


def overlapping(chance: Chance, days: int, horizon: int = 30) -> np.ndarray:
    return np.convolve(chance.normal(size=days + horizon - 1), np.ones(horizon), "valid") / horizon**0.5


def horizon(chance: Chance, is_steady: bool = False, **options: object) -> dict[str, object]:
    days = int(chance.choice([120, 200, 365, 1_000, 3_000]))
    truth = np.full(days, chance.uniform(0.15, 0.5)) if is_steady else chance.uniform(0.15, 0.85, days)
    return equals(truth, ndtr(overlapping(chance, days)), **options)


def many(chance: Chance) -> dict[str, object]:
    truth = chance.uniform(0.2, 0.8, 1_000)
    forecasts = {f"f{k}": (truth + chance.choice([-0.15, 0.15], len(truth))).tolist() for k in range(10)}
    return equals(truth, chance.random(len(truth))) | {"forecast": forecasts}


def copies(chance: Chance) -> dict[str, object]:
    times = int(chance.choice([2, 5, 10]))
    cases = chance.permutation(np.arange(1_000) // times)
    return equals(chance.uniform(0.15, 0.85, 1_000)[cases], chance.random(1_000)[cases])


def questions(chance: Chance) -> dict[str, object]:
    question = np.arange(1_000) // 10
    gaps = chance.uniform(0.05, 0.15, len(question))
    return equals(chance.uniform(0.15, 0.85, 100)[question], chance.random(100)[question], gaps)


def panel(chance: Chance) -> dict[str, object]:
    noise = np.column_stack([overlapping(chance, 100) for _ in range(10)]) + overlapping(chance, 100)[:, None]
    luck = ndtr(noise.ravel() / 2**0.5)
    return equals(chance.uniform(0.15, 0.85, 1_000), luck, time=(np.arange(1_000) // 10).tolist())


def stations(chance: Chance) -> dict[str, object]:
    noise = chance.normal(size=50).repeat(20) + chance.normal(size=1_000)
    return equals(chance.uniform(0.15, 0.85, 1_000), ndtr(noise / 2**0.5))


LAYOUTS: dict[str, Layout] = {
    "independent rows": lambda chance: equals(chance.uniform(0.15, 0.85, 1_000), chance.random(1_000)),
    "10 forecasters": many,
    "a 30-day horizon, with `--lag 30`": lambda chance: horizon(chance, lag=30),
    "a 30-day horizon, with no `--lag`": horizon,
    "the same, with constant forecasts": lambda chance: horizon(chance, is_steady=True),
    "shuffled copies of each row": copies,
    "ten forecasts of each question, with no id": questions,
    "ten stations a day, with a 30-day horizon": panel,
    "20 correlated stations a day, with no time": stations,
}


def noisy(chance: Chance, truth: np.ndarray, spread: float) -> np.ndarray:
    return expit(logit(truth) + chance.normal(0, spread, len(truth)))


# The range of the true probabilities, and the better and the worse forecaster.
ALTERNATIVES = {
    "true, against a shifted logit": ((0.05, 0.95), lambda _, p: (p, expit(logit(p) + 0.4))),
    "true, against overconfident": ((0.05, 0.95), lambda _, p: (p, expit(1.6 * logit(p)))),
    "less noise, against more": ((0.05, 0.95), lambda x, p: (noisy(x, p, 0.3), noisy(x, p, 0.6))),
    "near-even matches, true against noisy": ((0.4, 0.6), lambda x, p: (p, noisy(x, p, 0.3))),
    "rare events, true against twice as high": ((0.01, 0.06), lambda _, p: (p, 2 * p)),
    "rare events, true against noisy": ((0.01, 0.1), lambda x, p: (p, noisy(x, p, 0.7))),
}


def first_row(is_decided: np.ndarray) -> int:
    return int(is_decided.argmax()) + 1 if is_decided.any() else len(is_decided)


def rows_needed(chance: Chance, alternative: str) -> list[int]:
    """Until a winner is first named, looking each time that the rows have grown by 4%."""
    bounds, forecasters = ALTERNATIVES[alternative]
    truth = chance.uniform(*bounds, 20_000)
    (a, b), y = forecasters(chance, truth), 1 * (chance.random(len(truth)) < truth)
    gains, won, lost = ((b - w) ** 2 - (a - w) ** 2 for w in (y, 1, 0))
    looks = np.unique(np.geomspace(20, len(truth), 177).astype(int))

    proxy = 1 + np.cumsum((a - b) ** 2)
    released = gains.cumsum() > np.sqrt(proxy * np.log(proxy / ALPHA**2))
    # The oracle knows the true probabilities, and bets the constant share of its capital that grows fastest.
    rates = np.linspace(0, 1, 50, endpoint=False)[:, None] / -min(won.min(), lost.min())
    growth = (truth * np.log1p(rates * won) + (1 - truth) * np.log1p(rates * lost)).mean(axis=1)
    oracle = np.log1p(rates[growth.argmax()] * gains).cumsum()
    by_formula = [released, oracle >= np.log(2 / ALPHA), oracle >= np.log(1 / ALPHA)]
    others = [int(looks[first_row(x[looks - 1]) - 1]) for x in by_formula]

    for rows in looks[looks >= others[1] * 0.7]:
        if gains[:rows].sum() ** 2 > 6 * gains[:rows].var() * rows:  # no fair bet could win on less
            forecasts = {"a": a[:rows], "b": b[:rows]}
            if verify.compare(forecast=forecasts, outcome=y[:rows]).better == "a":
                break
    return [int(rows), *others]


def wrong_winners(chance: Chance, runs: int) -> Iterator[list[str]]:
    for name, layout in LAYOUTS.items():
        results = (verify.compare(**layout(chance)) for _ in range(runs))
        yield [name, f"{sum(any(pair['better'] for pair in x.pairs) for x in results)} of {runs}"]


def power(chance: Chance, runs: int) -> Iterator[list[str]]:
    for name in ALTERNATIVES:
        own, *others = np.mean([rows_needed(chance, name) for _ in range(runs)], axis=0)
        yield [name, f"{own:,.0f}", *(f"{rows:,.0f} ({own / rows:.2f})" for rows in others)]


def section(run: Run) -> Iterator[str]:
    chance = np.random.default_rng(run.chance("comparisons").getrandbits(64))
    yield "Equal forecasters, at the level 5%. Tables have 1,000 rows, or 120 to 3,000 with a horizon."
    yield table(["layout", "runs with any winner"], list(wrong_winners(chance, run.scaled(200))))
    yield paragraph(
        f"""The mean number of independent rows until a winner is named, over {run.scaled(100)} runs. In brackets are
        `compare`'s rows as a multiple. The oracle knows the best constant bet. Like `compare`, it spends half of the
        level on each side, unless it is told the winner."""
    )
    heads = ["forecasters", "`compare`", "release 0.2.0", "oracle", "oracle, told the winner"]
    yield table(heads, list(power(chance, run.scaled(100))))
