"""False alarms of the standard audit in tables as people lay them out, and the real faults that it still finds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, logit, ndtr
from timing import Run, paragraph, table

import verify


@dataclass(frozen=True)
class Sample:
    """A table, and the options with which it is audited."""

    columns: dict[str, np.ndarray]
    options: dict[str, object] = field(default_factory=dict)

    def __getitem__(self, rows: np.ndarray) -> "Sample":
        return replace(self, columns={name: cells[rows] for name, cells in self.columns.items()})

    def __len__(self) -> int:
        return len(self.columns["y"])

    def plus(self, **columns: np.ndarray) -> "Sample":
        return replace(self, columns=self.columns | columns)

    def given(self, **options: object) -> "Sample":
        return replace(self, options=self.options | options)

    def sorted_by(self, *names: str) -> "Sample":
        return self[np.lexsort([self.columns[name] for name in reversed(names)])]

    def cells(self) -> dict[str, list[object]]:
        return {name: cells.tolist() for name, cells in self.columns.items()}

    def verdict(self) -> str:
        return verify.audit(self.cells(), outcome="y", **self.options).verdict


class Maker:
    """Draws tables in one style: of some size, rounded or not, and with or without ids and dates."""

    def __init__(self, seed: int, rows: int | None = None, is_plain: bool = False) -> None:
        """A plain style has two outcomes, neither of them rare."""
        self.chance = chance = np.random.default_rng(seed)
        self.rows = rows or int(chance.choice([300, 1_000, 1_000, 2_000, 5_000]))
        self.decimals = int(chance.choice([2, 3, 15]))
        self.has_ids, self.has_dates, self.is_shuffled = chance.random(3) < 0.5
        self.kind = "plain" if is_plain else chance.choice(["plain", "plain", "plain", "rare", "three classes"])

    def forecasts(self, count: int) -> np.ndarray:
        low, high = (0.01, 0.1) if self.kind == "rare" else (0.05, 0.95)
        return self.chance.uniform(low, high, count).round(self.decimals)

    def sample(self, p: np.ndarray, luck: np.ndarray | None = None) -> Sample:
        """The event happens where the luck is below p. The forecasts are true if the luck is uniform."""
        luck = self.chance.random(len(p)) if luck is None else luck
        if self.kind != "three classes":
            return Sample({"p": p, "y": (luck < p).astype(int)}, {"forecast": "p"})
        q = (0.4 * (1 - p)).round(self.decimals)
        y = np.where(luck < p, "p", np.where(luck < p + q, "q", "r"))
        return Sample({"p": p, "q": q, "r": (1 - p - q).round(self.decimals), "y": y}, {"forecast": "p,q,r"})

    def independent(self, rows: int | None = None) -> Sample:
        return self.sample(self.forecasts(rows or self.rows))

    def faulty(self, shift: float | np.ndarray | None = None) -> Sample:
        """The true logit is the forecast's plus the shift."""
        p = self.forecasts(self.rows)
        shift = self.chance.uniform(0.3, 0.5) if shift is None else shift
        return self.sample(p, expit(logit(self.chance.random(self.rows)) - shift))

    def dressed(self, sample: Sample, days: np.ndarray | None = None) -> Sample:
        """With the style's ids and dates."""
        if self.has_ids:
            sample = sample.plus(id=np.arange(len(sample)))
        if self.has_dates:
            sample = sample.plus(date=dates(np.arange(len(sample)) if days is None else days))
        return sample

    def mixed(self, sample: Sample) -> Sample:
        return self.shuffled(sample) if self.is_shuffled else sample

    def shuffled(self, sample: Sample) -> Sample:
        return sample[self.chance.permutation(len(sample))]

    def correlated(self, clusters: np.ndarray, correlation: float) -> np.ndarray:
        """Normal noise, a share of whose variance is common to each cluster."""
        common, own = self.chance.normal(size=clusters.max() + 1)[clusters], self.chance.normal(size=len(clusters))
        return correlation**0.5 * common + (1 - correlation) ** 0.5 * own

    def overlapping(self, count: int, horizon: int) -> np.ndarray:
        """Normal noise, each term of which sums the next so many days."""
        return np.convolve(self.chance.normal(size=count + horizon - 1), np.ones(horizon), "valid") / horizon**0.5

    def questions(self, repeats: np.ndarray, ends: np.ndarray | None = None) -> Sample:
        """Each is forecast on so many days in a row, as news of its normal end value comes in."""
        question = np.arange(len(repeats)).repeat(repeats)
        step = np.arange(len(question)) - (repeats.cumsum() - repeats)[question]
        ends = self.chance.normal(size=len(repeats)) if ends is None else ends
        news = (ends[question] + 3 * self.chance.normal(size=len(question))).cumsum()
        news -= np.append(0, news)[repeats.cumsum() - repeats][question]
        precision = 1 + (step + 1) / 9
        bar = self.chance.normal(-2 if self.kind == "rare" else 0, 0.7, len(repeats))[question]
        p = ndtr((bar - news / 9 / precision) * precision**0.5).round(max(self.decimals, 3)).clip(0.001, 0.999)
        y = (ends[question] < bar).astype(int)
        return Sample({"p": p, "y": y, "question": question, "step": step}, {"forecast": "p"})


def dates(days: np.ndarray) -> np.ndarray:
    return (np.datetime64("2001-01-01") + days.astype(int)).astype(str)


def without(sample: Sample, *names: str) -> Sample:
    return replace(sample, columns={name: cells for name, cells in sample.columns.items() if name not in names})


def closing_dates(make: Maker, sample: Sample) -> Sample:
    is_bad = sample.columns["y"] == max(sample.columns["y"])
    days = make.chance.uniform(0, 365, len(sample)) + make.chance.exponential(np.where(is_bad, 60, 400))
    return sample.plus(**{str(make.chance.choice(["date", "closed_on"])): dates(days)})


def each_row_twice(make: Maker) -> Sample:
    return make.mixed(make.dressed(make.independent(make.rows // 2))[np.arange(make.rows) // 2])


def five_times_with_an_id(make: Maker) -> Sample:
    cases = np.arange(make.rows // 5)
    return make.mixed(make.independent(len(cases)).plus(case=cases)[cases.repeat(5)])


def appended_to_itself(make: Maker) -> Sample:
    return make.dressed(make.independent(make.rows // 2))[np.tile(np.arange(make.rows // 2), 2)]


def both_sides(make: Maker) -> Sample:
    p = make.forecasts(make.rows // 2)
    y, match = (make.chance.random(len(p)) < p).astype(int), np.arange(make.rows) // 2
    sides = {"p": np.column_stack([p, (1 - p).round(make.decimals)]).ravel(), "y": np.column_stack([y, 1 - y]).ravel()}
    return make.mixed(Sample(sides | ({"match": match} if make.has_ids else {}), {"forecast": "p"}))


def dated_questions(make: Maker) -> Sample:
    sample = make.questions(np.full(make.rows // 10, 10))
    opened = make.chance.integers(0, make.rows // 3, make.rows // 10)[sample.columns["question"]]
    sample = sample.plus(date=dates(opened + sample.columns["step"]))
    sample = sample.sorted_by("date") if make.is_shuffled else sample
    return without(sample, "step") if make.has_ids else without(sample, "step", "question")


def horizon_of_a_week(make: Maker) -> Sample:
    return make.dressed(make.sample(make.forecasts(make.rows), ndtr(make.overlapping(make.rows, 7))))


def stations_with_no_time(make: Maker) -> Sample:
    day, station = np.divmod(np.arange(make.rows), 20)
    sample = make.sample(make.forecasts(make.rows), ndtr(make.correlated(day, make.chance.uniform(0.2, 0.7))))
    sample = sample.plus(station=station) if make.has_ids else sample
    return sample.plus(date=dates(np.arange(make.rows))) if make.has_dates else sample


def retries(make: Maker) -> Sample:
    p = make.chance.uniform(0.3, 0.8, make.rows // 2).round(make.decimals)
    tries = make.chance.geometric(p)
    day = np.arange(len(p)).repeat(tries)
    y = np.append(np.diff(day), 1)
    return Sample({"p": p[day], "y": y, "date": dates(day)}, {"forecast": "p"})


def late_noes(make: Maker) -> Sample:
    p = make.forecasts(make.rows)
    y = np.where(make.chance.random(make.rows) < p, "1", np.where(make.chance.random(make.rows) < 1 / 3, "", "0"))
    return Sample({"p": p, "y": y}, {"forecast": "p"})


def late_noes_at_the_end(make: Maker) -> Sample:
    sample = late_noes(make)
    return make.dressed(sample[np.argsort(sample.columns["y"] == "", kind="stable")])


def rounded_rare_events(make: Maker) -> Sample:
    p = make.chance.beta(0.5, 40, make.rows)
    return make.dressed(Sample({"p": p.round(2), "y": (make.chance.random(make.rows) < p) * 1}, {"forecast": "p"}))


def newest_first(make: Maker) -> Sample:
    sample = make.questions(np.full(make.rows // 10, 10))
    days = sample.columns["question"] * 3 + sample.columns["step"]
    sample = sample.plus(date=dates(days)) if make.has_dates else sample
    return without(sample, "step")[np.argsort(-days, kind="stable")].given(event="question")


def stations_with_a_horizon(make: Maker) -> Sample:
    days = make.rows // 10
    noise = np.column_stack([make.overlapping(days, 30) for _ in range(10)])
    share = make.chance.choice([0, 0.5])
    noise = (1 - share) ** 0.5 * noise + share**0.5 * make.overlapping(days, 30)[:, None]
    day, station = np.divmod(np.arange(make.rows), 10)
    sample = make.sample(make.forecasts(make.rows), ndtr(noise.ravel())).plus(date=dates(day))
    sample = sample.plus(station=station) if make.has_ids else sample
    return sample[np.argsort(station, kind="stable")] if make.is_shuffled else sample


def places_forecast_repeatedly(make: Maker) -> Sample:
    """Ten places share each day's weather, and each is forecast on the five days before."""
    target_day = np.arange(make.rows // 5) // 10
    p, luck = make.forecasts(len(target_day)), ndtr(make.correlated(target_day, 0.5))
    case, lead = np.divmod(np.arange(make.rows), 5)
    sample = make.sample(p[case], luck[case]).plus(case=case, date=dates(target_day[case] - lead)).sorted_by("date")
    return sample.given(event="case") if make.has_ids else sample


def uneven_questions(make: Maker) -> Sample:
    sample = make.questions(make.chance.geometric(1 / 8, make.rows // 8))
    return make.shuffled(without(sample, "step"))


def few_long_questions(make: Maker) -> Sample:
    return make.mixed(without(make.questions(np.full(12, make.rows // 12)), "step"))


def two_column_key(make: Maker) -> Sample:
    sample = make.questions(np.full(make.rows // 6, 6))
    race, state = np.divmod(sample.columns["question"], 10)
    return make.shuffled(without(sample, "question", "step").plus(race=race, state=state))


def three_models(make: Maker) -> Sample:
    sample = make.questions(np.full(make.rows // 3, 3)).sorted_by("step")
    return sample if make.has_ids else without(sample, "question")


def customers(make: Maker) -> Sample:
    customer = make.chance.integers(0, make.rows // 12, make.rows)
    return make.sample(make.forecasts(make.rows), ndtr(make.correlated(customer, 0.4))).plus(customer=customer)


def slow_weather(make: Maker) -> Sample:
    noise = 0.3**0.5 * make.overlapping(make.rows, 40) + 0.7**0.5 * make.chance.normal(size=make.rows)
    return make.dressed(make.sample(make.forecasts(make.rows), ndtr(noise)))


def races(make: Maker) -> Sample:
    p = make.chance.dirichlet([1, 1, 1], make.rows // 3)
    y = make.chance.multinomial(1, p)
    return Sample({"p": p.ravel(), "y": y.ravel(), "race": np.arange(p.size) // 3}, {"forecast": "p"})


def joined_to_a_longer_table(make: Maker) -> Sample:
    """Each row is copied a few times, with its features but no id."""
    sample = make.independent(count := make.rows // 4)
    sample = sample.plus(age=make.chance.integers(18, 80, count), region=make.chance.integers(0, 9, count))
    return make.mixed(sample[np.arange(count).repeat(make.chance.geometric(1 / 4, count))])


TRUE_FORECASTS: dict[str, Callable[[Maker], Sample]] = {
    "independent rows": lambda make: make.dressed(make.independent()),
    "sorted by outcome": lambda make: make.dressed(make.independent()).sorted_by("y"),
    "sorted by forecast, then outcome": lambda make: make.dressed(make.independent()).sorted_by("p", "y"),
    "a closing date, and bad cases close sooner": lambda make: closing_dates(make, make.independent()),
    "each row twice": each_row_twice,
    "each row five times, with an id": five_times_with_an_id,
    "the file appended to itself": appended_to_itself,
    "both sides of each match": both_sides,
    "ten dated forecasts of each question": dated_questions,
    "a horizon of 7 days, forecast daily": horizon_of_a_week,
    "20 correlated stations a day, with no shared time": stations_with_no_time,
    "each day, retries until one passes": retries,
    "a third of the noes still blank": lambda make: make.dressed(late_noes(make)),
    "the same blanks, at the end of the file": late_noes_at_the_end,
    "rare events, rounded to 2 decimals": rounded_rare_events,
    "repeated questions, newest first, with `--event`": newest_first,
    "ten stations a day, each with a horizon of 30 days": stations_with_a_horizon,
    "correlated places, each forecast repeatedly": places_forecast_repeatedly,
    "questions forecast unevenly often, shuffled": uneven_questions,
    "twelve questions, each forecast many times": few_long_questions,
    "questions that only two columns together name": two_column_key,
    "the same cases for each of three models": three_models,
    "correlated loans of each customer, shuffled": customers,
    "weak correlation over 40 days": slow_weather,
    "races of three, with one winner each": races,
    "rows copied unevenly by a join": joined_to_a_longer_table,
}


def with_a_giveaway(make: Maker) -> Sample:
    sample = make.faulty()
    y, chance = sample.columns["y"], make.chance
    margin, lower = chance.geometric(0.15, make.rows), chance.poisson(1, make.rows)
    higher = lower + chance.geometric(0.5, make.rows)
    home, away = np.where(y, higher, lower), np.where(y, lower, higher)
    giveaways = [
        {"margin": np.where(y, margin, -margin)},
        {"days_overdue": np.where(y, 90 + chance.integers(0, 200, make.rows), 0)},
        {"status": np.where(y, chance.choice(["default", "written off"], make.rows), "paid")},
        {"score": np.array([f"{a}-{b}" for a, b in zip(home, away, strict=True)])},
        {"home": home, "away": away},
    ]
    return make.dressed(sample.plus(**giveaways[chance.integers(len(giveaways))], region=chance.integers(0, 9, len(y))))


def biased_group(make: Maker) -> Sample:
    region = np.sort(make.chance.integers(0, 4, make.rows))
    return make.mixed(make.faulty(np.where(region == 1, 0.8, 0)).plus(region=region).given(group="region"))


def drift(make: Maker) -> Sample:
    row = np.arange(make.rows)
    days = row // make.chance.choice([1, 10])
    return make.faulty(np.where(row >= make.rows // 2, 0.6, 0)).plus(date=dates(days)).given(time="date")


def with_features(make: Maker) -> Sample:
    sizes = {"age": 60, "region": 9, "branch": 200, "product": 3}
    return make.faulty().plus(**{name: make.chance.integers(0, size, make.rows) for name, size in sizes.items()})


def rounded_to_tenths(make: Maker) -> Sample:
    make.decimals = 1
    return make.dressed(make.faulty())


REAL_FAULTS: dict[str, Callable[[Maker], Sample]] = {
    "independent rows": lambda make: make.dressed(make.faulty()),
    "sorted by outcome": lambda make: make.dressed(make.faulty()).sorted_by("y"),
    "sorted by forecast, then outcome": lambda make: make.dressed(make.faulty()).sorted_by("p", "y"),
    "sorted by region, then outcome": lambda make: with_features(make).sorted_by("region", "y"),
    "a closing date, and bad cases close sooner": lambda make: closing_dates(make, make.faulty()),
    "another column gives the outcome away": with_a_giveaway,
    "four columns that say nothing": with_features,
    "forecasts rounded to tenths": rounded_to_tenths,
    "one group in four, shifted by 0.8": biased_group,
    "the second half, shifted by 0.6, with `--time`": drift,
}
FAULT_ROWS = 4_000


def verdicts(layout: Callable[[Maker], Sample], seeds: range, **style: object) -> list[str]:
    return [layout(Maker(seed, **style)).verdict() for seed in seeds]


def section(run: Run) -> Iterator[str]:
    first = run.chance("layouts").getrandbits(32)
    seeds = range(first, first + run.scaled(200))

    def row(name: str, found: list[str]) -> list[object]:
        return [name, *(str(found.count(word)) for word in ("evidence", "unknown", "no-evidence"))]

    yield paragraph(f"""True forecasts, in {len(seeds)} runs of each layout, at the level 5%. Runs have 300 to 5,000
        rows, and vary in rounding, ids, dates, the rarity of the event and the number of classes.""")
    header = ["`evidence`", "`unknown`", "`no-evidence`"]
    yield table(["layout", *header], (row(name, verdicts(x, seeds)) for name, x in TRUE_FORECASTS.items()))
    yield paragraph(f"""Real faults, in {len(seeds)} runs of {FAULT_ROWS:,} rows each. Unless the line says otherwise,
        every logit is shifted by 0.3 to 0.5.""")
    found = (row(name, verdicts(x, seeds, rows=FAULT_ROWS, is_plain=True)) for name, x in REAL_FAULTS.items())
    yield table(["layout", *header], found)
