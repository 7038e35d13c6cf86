"""Every verb and kind, through the command line and through Python, on a small, a usual and a large input."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import tomli_w
from timing import SPECS, Run, best_time, paragraph, run_command, table

import verify

Call = tuple[list[object], dict[str, object]]  # the files, and the options by their Python names


class Job(NamedTuple):
    verb: str
    name: str
    unit: str
    sizes: tuple[int, int, int]
    call: Callable[[int], Call]
    follow_ups: tuple[str, ...] = ("check",)  # verbs to run on its certificate


def spec_file(run: Run, name: str, **spec: object) -> Path:
    (path := run.folder / f"{name}.toml").parent.mkdir(exist_ok=True)
    path.write_text(tomli_w.dumps(spec))
    return path


def table_jobs(run: Run) -> Iterator[Job]:
    def reading(*spec: Path, **options: object) -> Callable[[int], Call]:
        return lambda rows: ([*spec, run.table(rows)], {"outcome": "y"} | options)

    inputs, long, short = {"x": [0, 1]}, (100, 5_000, 50_000), (100, 1_000, 10_000)
    pool = spec_file(run, "pool", kind="continuous", sceptic={"use": "pool"})
    kernel = spec_file(run, "kernel", kind="continuous", sceptic={"use": "kernel", "inputs": inputs})
    decision = spec_file(run, "decision", kind="decision", actions=["a", "b"], loss=[[0, 3], [1, 1]], inputs=inputs)
    three = {"forecast": ["a,b,c"], "outcome": "w"}
    yield Job("certify", "standard", "rows", long, reading(forecast=["p"]), ("check", "report"))
    yield Job("certify", "3 forecasters, groups", "rows", short, reading(forecast=list("pqr"), group=["g"]), ())
    yield Job("certify", "3 outcomes", "rows", short, reading(**three), ())
    yield Job("certify", "pool", "rows", short, reading(pool, forecast=list("pqr")), ())
    yield Job("certify", "kernel", "rows", short, reading(kernel), ())
    yield Job("certify", "`decision`", "rows", short, reading(decision))
    yield Job("audit", "2 outcomes", "rows", long, reading(forecast=["p"]), ("check", "report"))
    yield Job("audit", "3 outcomes, groups", "rows", short, reading(**three, group=["g"]), ())
    yield Job("compare", "2 outcomes", "rows", long, reading(forecast=["p", "q"]))


def game_jobs(run: Run) -> Iterator[Job]:
    chance = run.chance("games")

    def simulating(name: str) -> Callable[[int], Call]:
        return lambda rounds: ([SPECS / name], {"rounds": rounds, "seed": run.seed})

    def matrix(entries: int) -> Call:
        side = range(round(math.sqrt(entries)))
        return [spec_file(run, "game", kind="matrix", loss=[[chance.randint(1, 200) for _ in side] for _ in side])], {}

    def experts(count: int) -> Call:
        advice = [[f"{chance.randrange(101)}/100" for _ in range(15)] for _ in range(count)]
        return [spec_file(run, "game", kind="experts", rounds=15, experts=advice)], {}

    def predictor(gates: int) -> Call:
        language = "(x[0] != x[1]) != x[2]"
        return [spec_file(run, "game", kind="predictor", bits=3, language=language, size=gates)], {}

    def counting(rounds: int) -> Call:
        return [spec_file(run, "game", kind="experts", rounds=rounds, count=1_000)], {}

    rounds = (100, 2_000, 20_000)
    yield Job("certify", "`continuous`", "rounds", (100, 10_000, 100_000), simulating("sceptics/polynomial.toml"))
    yield Job("certify", "`randomized`", "rounds", rounds, simulating("sceptics/contrarian.toml"))
    yield Job("certify", "`approach`", "rounds", rounds, simulating("games/corner.toml"))
    yield Job("certify", "`regret`", "rounds", rounds, simulating("games/swap-regret.toml"))
    yield Job("certify", "`matrix`", "entries", (9, 4_000, 40_000), matrix)
    yield Job("certify", "`experts`, 15 rounds", "experts", (2, 50, 500), experts)
    yield Job("certify", "`experts`, any 1,000", "rounds", (10, 100, 1_000), counting, ())
    yield Job("certify", "`predictor`, 3 bits", "gates", (1, 3, 6), predictor)


def claim_jobs(run: Run) -> Iterator[Job]:
    chance = run.chance("claims")

    def lemma() -> dict[str, object]:
        claim = f"{chance.randint(2, 20)} * a * b <= {chance.randint(10, 99)} * a**2 + 10 * b**2 + a * b / (1 + a)"
        return {"kind": "lemma", "variables": ["a", "b"], "assume": ["a >= 0", "b >= 0"], "claim": claim}

    def sceptic(kind: str) -> dict[str, object]:
        stake = (
            f"({chance.randint(1, 99)}/100 - p)"
            if kind == "continuous"
            else f"(1 if p < 1/{chance.randint(2, 9)} else -1)"
        )
        return {"kind": kind, "sceptic": {"move": f"capital * {stake} * (y - p)", "nonnegative": True}}

    def target() -> dict[str, object]:
        bounds = [f"{chance.randint(25, 99)}/100" for _ in range(2)]
        payoff = [[[1, 0], [0, 0]], [[0, 0], [0, 1]]]
        return {"kind": "approach", "payoff": payoff, "target": {"normals": [[1, 0], [0, 1]], "bounds": bounds}}

    def folder_of(make: Callable[[], dict[str, object]]) -> Callable[[int], Call]:
        def call(count: int) -> Call:
            name = f"{chance.getrandbits(64):x}"
            for i in range(count):
                spec_file(run, f"{name}/{i}", **make())
            return [run.folder / name], {}

        return call

    def fuzzing(*spec: Path, **options: object) -> Callable[[int], Call]:
        return lambda examples: ([*spec], {"examples": examples, "seed": run.seed, **options})

    specs, examples = (1, 4, 40), (10, 100, 1_000)
    yield Job("prove", "`lemma`", "specs", specs, folder_of(lemma), ("check", "report"))
    yield Job("prove", "`continuous`", "specs", specs, folder_of(lambda: sceptic("continuous")), ())
    yield Job("prove", "`randomized`", "specs", specs, folder_of(lambda: sceptic("randomized")), ())
    yield Job("prove", "`approach`", "specs", specs, folder_of(target), ())
    yield Job("fuzz", "a Sceptic", "examples", examples, fuzzing(SPECS / "sceptics" / "kelly.toml"), ())
    yield Job("fuzz", "a lemma", "examples", examples, fuzzing(spec_file(run, "lemma", **lemma())), ())
    yield Job("fuzz", "a solver", "examples", examples, fuzzing(solver="verify:defend"), ())
    yield Job("fuzz", "a forecaster", "plays", (1, 5, 50), fuzzing(forecaster="verify:Forecaster"), ())
    yield Job("fuzz", "our solvers", "games", (2, 20, 200), fuzzing(), ())


def flags(options: dict[str, object]) -> Iterator[object]:
    for name, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            yield from (f"--{name}", value)


def in_python(verb: str, call: Call) -> float:
    def job() -> None:
        if (result := getattr(verify, verb)(*call[0], **call[1])).exit_code and verb != "audit":
            raise SystemExit(f"{verb} {call}: {result}")

    first = best_time(job, 1)
    return first if first > 1 else min(first, best_time(job, 2))


def rows_of(run: Run, job: Job) -> Iterator[list[object]]:
    small, usual, large = job.sizes[0], *(max(job.sizes[0], run.scaled(size)) for size in job.sizes[1:])
    times: dict[str, dict[object, float]] = {verb: {} for verb in (job.verb, *job.follow_ups)}
    for place, size in enumerate((small, usual, large)):
        (files, options), made = job.call(size), run.folder / "made"
        for verb, found in times.items():
            call = (files, options | {"out": made}) if verb == job.verb else ([made / "certificate.jsonl"], {})
            call[1].update({"out": run.folder / "drawn"} if verb == "report" else {})
            found[place] = in_python(verb, call)
            if place != 1:
                found[place, "command"], found["MB"] = run_command([verb, *call[0], *flags(call[1])], 1)
    for verb, found in times.items():
        name = f"`{verb}`: {job.name}" if verb == job.verb else f"… its `{verb}`"
        ends = [found[0, "command"], found[0], large, found[2, "command"], found[2], round(found["MB"])]
        yield [
            name,
            f"{small:,} {job.unit[: -1 if small == 1 else None]}",
            *ends,
            f"{found[2] / found[1]:.1f}" if large == 10 * usual else None,
        ]


def section(run: Run) -> Iterator[str]:
    yield paragraph("""Seconds, with the certificate and the report written. A command is a whole process; a Python call
        comes after the imports. The last column is the Python call on the large input over the same on a tenth of it:
        below 10, fixed costs still count. The search for a predictor is exponential in its gates. The exact bound for
        any 1,000 experts has a term for each round, and each term's length grows with the rounds too.""")
    header = ["job", "small", "command", "Python", "large", "command", "Python", "peak MB", "ten times the input costs"]
    jobs = [*table_jobs(run), *game_jobs(run), *claim_jobs(run)]
    yield table(header, (row for job in jobs for row in rows_of(run, job)))
