"""The jobs that read only specs: simulated and solved games, proofs and fuzzing."""

import math
import random
from collections.abc import Callable, Iterator

from jobs import Call, Job, spec_file
from timing import SPECS, Run

import verify

Spec = dict[str, object]


def playing(run: Run) -> Iterator[Job]:
    chance = run.chance("games")

    def simulating(name: str, rounds: int, spec: object) -> Job:
        return Job("certify", name, rounds, "rounds", lambda size: Call([spec], {"rounds": size, "seed": seed()}))

    def seed() -> int:
        return chance.getrandbits(30)

    def game(**spec: object) -> Call:
        return Call([spec_file(run, f"game-{seed()}", **spec)], {})

    def matrix(entries: int) -> Call:
        side = range(round(math.sqrt(entries)))
        return game(kind="matrix", loss=[[chance.randint(1, 200) for _ in side] for _ in side])

    def experts(count: int) -> Call:
        advice = [[f"{chance.randrange(101)}/100" for _ in range(15)] for _ in range(count)]
        return game(kind="experts", rounds=15, experts=advice)

    def counting(rounds: int) -> Call:
        return game(kind="experts", rounds=rounds, count=1_000)

    def predictor(inputs: int) -> Call:
        bits = max(2, round(math.log2(inputs)))
        return game(kind="predictor", bits=bits, language=f"x[0] != x[{chance.randrange(1, bits)}]", size=2)

    analytic = spec_file(run, "analytic", **with_exp(chance))
    yield simulating("a polynomial Sceptic", 10_000, SPECS / "sceptics" / "polynomial.toml")
    yield simulating("a Sceptic with `exp`", 300, analytic)
    yield simulating("the randomized game", 1_000, SPECS / "sceptics" / "contrarian.toml")
    yield simulating("approaching a target", 1_000, SPECS / "games" / "corner.toml")
    yield simulating("swap regret", 500, SPECS / "games" / "swap-regret.toml")
    yield Job("certify", "a matrix game", 4_000, "entries", matrix)
    yield Job("certify", "listed experts, 15 rounds", 20, "experts", experts)
    yield Job("certify", "any 1,000 experts", 50, "rounds", counting)
    yield Job("certify", "a predictor of 2 gates", 4, "inputs", predictor)


def polynomial_lemma(chance: random.Random) -> Spec:
    claim = f"{chance.randint(2, 20)} * a * b <= {chance.randint(10, 99)} * a**2 + 10 * b**2 + a * b / (1 + a)"
    return {"kind": "lemma", "variables": ["a", "b"], "assume": ["a >= 0", "b >= 0"], "claim": claim}


def log_lemma(chance: random.Random, factor: str | None = None) -> Spec:
    claim = f"log(1 + x) >= x - {factor or f'{chance.randint(100, 999)}/100'} * x**2"
    return {"kind": "lemma", "variables": ["x"], "assume": [f"x >= -{chance.randint(10, 50)}/100"], "claim": claim}


def best_constant(chance: random.Random) -> Spec:
    return log_lemma(chance, "c") | {"best": {"minimize": "c", "range": [0, 10]}}


def any_size(chance: random.Random) -> Spec:
    factor = chance.randint(2, 99)
    claim = f"sum({factor} * a[i] * b[i] for i in range(N))**2 <= {factor**2} * sum(v**2 for v in a) * B"
    sizes = {"sizes": {"N": "any"}, "variables": ["a[N]", "b[N]"], "let": {"B": "sum(v**2 for v in b)"}}
    return {"kind": "lemma", "claim": claim} | sizes


def gradient_descent(chance: random.Random) -> Spec:
    steepest = chance.randint(1, 99)
    bound = f"u**2 + eta**2 * {steepest**2} * (n - 1)"
    return {
        "kind": "algorithm",
        "parameters": ["eta", "u"],
        "assume": ["eta > 0"],
        "inputs": ["g"],
        "require": [f"-{steepest} <= g <= {steepest}"],
        "state": {"x": 0, "regret": 0},
        "update": {"x": "x - eta * g", "regret": "regret + g * (x - u)"},
        "invariant": [f"2 * eta * regret + (x - u)**2 <= {bound}"],
        "guarantee": [f"2 * eta * regret <= {bound}"],
    }


def betting(kind: str, stake: str, **more: object) -> Spec:
    return {"kind": kind, "sceptic": {"move": f"capital * {stake} * (y - p)", "nonnegative": True, **more}}


def continuous(chance: random.Random) -> Spec:
    return betting("continuous", f"({chance.randint(1, 99)}/100 - p)")


def randomized(chance: random.Random) -> Spec:
    return betting("randomized", f"(1 if p < {chance.randint(10, 90)}/100 else -1)")


def lacking_an_invariant(chance: random.Random) -> Spec:
    return betting("continuous", f"{chance.randint(10, 99)}/100 * S / n", state={"S": 0}, update={"S": "S + y - p"})


def with_exp(chance: random.Random) -> Spec:
    rate = f"({chance.randint(10, 99)}/100)"
    move = f"capital * (exp({rate} * (y - p) - {rate}**2 / 8) - 1)"
    return {"kind": "continuous", "sceptic": {"move": move, "nonnegative": True}}


def target(chance: random.Random) -> Spec:
    bounds = [f"{chance.randint(25, 99)}/100" for _ in range(2)]
    payoff = [[[1, 0], [0, 0]], [[0, 0], [0, 1]]]
    return {"kind": "approach", "payoff": payoff, "target": {"normals": [[1, 0], [0, 1]], "bounds": bounds}}


def swap_regret(chance: random.Random) -> Spec:
    return {"kind": "regret", "regret": "swap", "loss": [[chance.randrange(10) for _ in range(3)] for _ in range(3)]}


def proving(run: Run) -> Iterator[Job]:
    chance = run.chance("claims")

    def specs(make: Callable[[random.Random], Spec], count: int) -> Call:
        name = f"{chance.getrandbits(64):x}"
        for i in range(count):
            spec_file(run, f"{name}/{i}", **make(chance))
        return Call([run.folder / name], {})

    def job(name: str, make: Callable[[random.Random], Spec], count: int = 1) -> Job:
        return Job("prove", name, count, "specs", lambda size: specs(make, size))

    def proved(count: int) -> Call:
        out = run.folder / f"proved-{chance.getrandbits(64):x}"
        verify.prove(specs(polynomial_lemma, count).files, out=out, report=False)
        return Call([out / "certificate.jsonl"], {})

    yield job("polynomial lemmas", polynomial_lemma, 4)
    yield job("lemmas with `log`", log_lemma)
    yield job("lemmas of any size", any_size)
    yield job("best constants", best_constant)
    yield job("algorithms", gradient_descent)
    yield job("continuous Sceptics", continuous)
    yield job("randomized Sceptics", randomized)
    yield job("Sceptics with `exp`", with_exp)
    yield job("invariants to be found", lacking_an_invariant)
    yield job("targets", target)
    yield job("no swap regret, 3 actions", swap_regret)
    yield Job("export", "lemmas, checked by Coq", 1, "specs", proved, is_slow=True)


def fuzzing(run: Run) -> Iterator[Job]:
    chance = run.chance("fuzzing")

    def job(name: str, size: int, unit: str, *spec: object, **options: object) -> Job:
        def call(examples: int) -> Call:
            return Call([*spec], {"examples": examples, "seed": chance.getrandbits(30), **options})

        return Job("fuzz", name, size, unit, call)

    yield job("a Sceptic", 20, "examples", SPECS / "sceptics" / "kelly.toml")
    yield job("a lemma", 50, "examples", spec_file(run, "lemma", **polynomial_lemma(chance)))
    yield job("a solver", 20, "examples", solver="verify:defend")
    yield job("a forecaster", 1, "plays", forecaster="verify:Forecaster")
    yield job("the shipped solvers", 5, "games")
