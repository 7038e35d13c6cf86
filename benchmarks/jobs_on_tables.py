"""The jobs that read a table, and the tables that they read."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import polars
from jobs import Call, Job, spec_file
from scipy.special import ndtri
from timing import Run

Maker = Callable[[np.random.Generator, int], pd.DataFrame]
_LEVELS = [0.01, 0.025, *(round(0.05 * i, 2) for i in range(1, 20)), 0.975, 0.99]
_PARQUET_FILES = 10


def days(rows: int, a_day: int) -> np.ndarray:
    return (np.datetime64("1990-01-01") + np.arange(rows) // a_day).astype(str)


def binary(chance: np.random.Generator, rows: int) -> pd.DataFrame:
    """Forecasts p, q and r of y, a group g and an input x. The forecast p is too high."""
    p = chance.uniform(0.02, 0.98, rows)
    forecasts = {"p": p, "q": p**2, "r": chance.uniform(0.01, 0.99, rows)}
    known = {"g": chance.choice(list("stuvw"), rows), "x": p.round(2)}
    return pd.DataFrame(forecasts | known | {"y": chance.binomial(1, p**1.5)}).round(6)


def dated(chance: np.random.Generator, rows: int) -> pd.DataFrame:
    return binary(chance, rows).assign(day=days(rows, 20))


def with_features(chance: np.random.Generator, rows: int) -> pd.DataFrame:
    return binary(chance, rows).assign(**{f"x{i}": chance.normal(size=rows).round(3) for i in range(10)})


def counted(chance: np.random.Generator, rows: int) -> pd.DataFrame:
    table = binary(chance, rows).assign(trials=chance.integers(1, 1_000, rows))
    return table.assign(y=chance.binomial(table.trials, table.p**1.05))


def questions(chance: np.random.Generator, rows: int) -> pd.DataFrame:
    """Each is forecast about five times."""
    asked, truth = chance.integers(rows // 5 + 1, size=rows), binary(chance, rows // 5 + 1)
    table = truth.iloc[asked].assign(question=asked)
    return table.assign(p=(table.p * chance.uniform(0.9, 1, rows)).round(6))


def means(chance: np.random.Generator, rows: int) -> pd.DataFrame:
    p = chance.uniform(20, 80, rows)
    y = (p + 2 + chance.normal(0, 8, rows)).clip(0, 100)
    return pd.DataFrame({"p": p, "q": p + chance.normal(0, 4, rows).clip(-15, 15), "x": p / 100, "y": y}).round(3)


def classes(outcomes: int, forecasters: int = 1, groups: int = 5) -> Maker:
    """The columns of forecaster f are `columns(outcomes, f)`."""

    def make(chance: np.random.Generator, rows: int) -> pd.DataFrame:
        truth = chance.dirichlet([2] * outcomes, rows)
        said = truth * chance.lognormal(0, 0.2, (forecasters, rows, outcomes))
        names = ",".join(columns(outcomes, f) for f in range(forecasters)).split(",")
        table = pd.DataFrame(np.hstack(said / said.sum(axis=2, keepdims=True)).round(8), columns=names)
        return table.assign(g=chance.integers(groups, size=rows), y=chance.multinomial(1, truth).argmax(axis=1))

    return make


def columns(outcomes: int, forecaster: int = 0) -> str:
    return ",".join(f"f{forecaster}_{outcome}" for outcome in range(outcomes))


def models(count: int) -> Maker:
    """In long form, with a row for each task and model."""

    def make(chance: np.random.Generator, tasks: int) -> pd.DataFrame:
        table = binary(chance, tasks)[["p", "y"]].assign(task=range(tasks))
        table = table.merge(pd.Series([f"model {i}" for i in range(count)], name="model"), how="cross")
        return table.assign(p=(table.p ** chance.uniform(1, 2, len(table))).round(6))

    return make


def labelled(chance: np.random.Generator, tasks: int) -> pd.DataFrame:
    """In long form, with a row for each task, model and label."""
    wide = classes(3, 3)(chance, tasks).drop(columns="g").assign(task=range(tasks))
    table = wide.melt(["task", "y"], value_name="p")
    return table.assign(model=table.variable.str[:2], label=table.variable.str[3:]).drop(columns="variable")


def hub(chance: np.random.Generator, tasks: int) -> pd.DataFrame:
    """Quantiles in long form: 3 models, 23 levels and 10 places a day."""
    centre = chance.uniform(50, 500, tasks)
    table = pd.DataFrame({"day": days(tasks, 10), "place": np.arange(tasks) % 10, "centre": centre})
    table = table.assign(y=(centre + chance.normal(0, 10, tasks)).round(2))
    table = table.merge(pd.DataFrame({"model": ["narrow", "right", "wide"], "spread": [6, 10, 15]}), how="cross")
    table = table.merge(pd.Series(_LEVELS, name="level"), how="cross")
    return table.assign(p=(table.centre + table.spread * ndtri(table.level)).round(2)).drop(
        columns=["centre", "spread"]
    )


def intervals(chance: np.random.Generator, rows: int) -> pd.DataFrame:
    table = means(chance, rows)
    return pd.DataFrame({"low": table.p - 10, "high": table.p + 10, "y": table.y}).round(3)


def write_folder(table: pd.DataFrame, folder: Path) -> None:
    folder.mkdir()
    for number, part in enumerate(np.array_split(np.arange(len(table)), _PARQUET_FILES)):
        numbers = {name: table[name].to_numpy()[part] for name in ("p", "y")}
        polars.DataFrame(numbers).write_parquet(folder / f"part-{number}.parquet")


class Tables:
    """Writes a new table for each call."""

    def __init__(self, run: Run) -> None:
        self.run, self.chance = run, np.random.default_rng(run.seed)

    def reading(self, make: Maker, *spec: Path, is_folder: bool = False, **options: object) -> Callable[[int], Call]:
        def call(rows: int) -> Call:
            path, table = self.run.folder / f"table-{self.chance.integers(2**62):x}", make(self.chance, rows)
            if is_folder:
                write_folder(table, path)
            else:
                table.to_csv(path := path.with_suffix(".csv"), index=False)
            return Call([*spec, path], {"outcome": "y"} | options, path)

        return call


def certifying(run: Run) -> Iterator[Job]:
    def job(name: str, rows: int, make: Maker, *spec: Path, **options: object) -> Job:
        return Job("certify", name, rows, "rows", tables.reading(make, *spec, **options))

    tables, inputs = Tables(run), {"x": [0, 1]}
    pool = spec_file(run, "pool", kind="continuous", sceptic={"use": "pool"})
    kernel = spec_file(run, "kernel", kind="continuous", sceptic={"use": "kernel", "inputs": inputs})
    choice = spec_file(run, "choice", kind="decision", actions=["a", "b"], loss=[[0, 3], [1, 1]], inputs=inputs)
    stock = spec_file(run, "stock", kind="decision", outcomes={"range": [0, 100]}, loss="absolute", inputs=inputs)
    yield job("2 outcomes", 2_000, binary, forecast=["p"])
    yield job("3 forecasters, `--group`", 1_000, binary, forecast=list("pqr"), group=["g"])
    yield job("10 of `--feature`", 500, with_features, forecast=["p"], feature=[f"x{i}" for i in range(10)])
    yield job("`--event`", 1_000, questions, forecast=["p"], event="question")
    yield job("10 outcomes", 300, classes(10), forecast=[columns(10)])
    yield job("100 outcomes", 50, classes(100), forecast=[columns(100)])
    yield job("a long table", 500, models(3), forecast=["p"], model="model")._replace(unit="tasks")
    yield job("means", 1_000, means, forecast=["p"], range="0,100")
    yield job("the `pool` Sceptic", 1_000, binary, pool, forecast=list("pqr"))
    yield job("the `kernel` Sceptic", 1_000, binary, kernel)
    yield job("a decision", 500, binary, choice)
    yield job("a decision in a range", 1_000, means, stock)


def auditing(run: Run) -> Iterator[Job]:
    def job(name: str, rows: int, make: Maker, *spec: Path, **options: object) -> Job:
        return Job("audit", name, rows, "rows", tables.reading(make, *spec, **{"forecast": ["p"]} | options))

    tables = Tables(run)
    own = spec_file(run, "own", kind="continuous", sceptic={"move": "capital * (p - y) / 10"})
    many = {"forecast": [columns(12, f) for f in range(10)], "group": ["g"]}
    yield job("2 outcomes", 20_000, binary)
    yield job("12 outcomes, 10 forecasters, 20 groups", 300, classes(12, 10, 20), **many)
    yield job("10 of `--feature`", 5_000, with_features, feature=[f"x{i}" for i in range(10)])
    yield job("`--count`", 10_000, counted, count="trials")
    yield job("`--event`", 10_000, questions, event="question")
    yield job("`--time`, `--lag 7`", 10_000, dated, time="day", lag=7)
    yield job("a long table", 2_000, labelled, model="model", label="label")._replace(unit="tasks")
    yield job("23 quantiles of 3 models", 300, hub, model="model", level="level")._replace(unit="tasks")
    yield job("intervals", 5_000, intervals, forecast=[], quantile=["0.05=low", "0.95=high"])
    yield job("means", 5_000, means, range="0,100")
    yield job("a folder of Parquet files", 200_000, binary, is_folder=True)
    yield job("a Sceptic of formulas", 1_000, binary, own)


def comparing(run: Run) -> Iterator[Job]:
    def job(name: str, rows: int, make: Maker, **options: object) -> Job:
        return Job("compare", name, rows, "rows", tables.reading(make, **{"forecast": ["p", "q"]} | options))

    tables, long = Tables(run), {"forecast": ["p"], "model": "model"}
    yield job("Brier score", 20_000, binary)
    yield job("log score, `--group`", 10_000, binary, forecast=list("pqr"), group=["g"], score="log")
    yield job("squared error", 10_000, means, range="0,100")
    yield job("interval score, `--lag 4`", 300, hub, **long, level="level", lag=4)._replace(unit="tasks")
    yield job("100 forecasters", 200, models(100), **long)._replace(unit="tasks", is_slow=True)
