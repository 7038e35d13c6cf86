"""Blackwell's strategy, certified, beside pyblackwell on the same games."""

import random
import warnings
from collections.abc import Iterator

import numpy as np
import pyblackwell
from timing import Run, best_time, paragraph, table

import verify


def random_game(chance: random.Random, size: int, coordinates: int, is_tight: bool) -> dict[str, object]:
    """The target just holds the payoffs of one mixed action: the uniform one, or else one that must be searched for."""
    payoff = [[[chance.randint(-9, 9) for _ in range(coordinates)] for _ in range(size)] for _ in range(size)]
    weights = [1] * size
    if is_tight:
        payoff[0], weights[0] = [[x // 2 - 9 for x in vector] for vector in payoff[0]], size
    means = np.average(np.array(payoff), axis=0, weights=weights)
    bounds = (np.ceil(means.max(axis=0) * 4 + 1e-9) / 4).tolist()
    normals = [[int(i == j) for j in range(coordinates)] for i in range(coordinates)]
    return {"kind": "approach", "payoff": payoff, "target": {"normals": normals, "bounds": bounds}}


def peer(spec: dict[str, object], rounds: int) -> None:
    game, chance = pyblackwell.MatrixGame(np.array(spec["payoff"], dtype=float)), random.Random(0)
    upper = np.array(spec["target"]["bounds"], dtype=float)
    solver = pyblackwell.BlackwellApproachability(game, pyblackwell.BoxTarget(np.full(len(upper), -99.0), upper))
    for _ in range(rounds):
        reply = chance.randrange(len(spec["payoff"][0]))
        solver.update(game.payoff(solver.strategy(), reply), env_action=reply)


def against_peer(run: Run, size: int, coordinates: int, is_tight: bool = False) -> list[object]:
    spec, rounds = random_game(run.chance(size), size, coordinates, is_tight), run.scaled(1_000)
    with warnings.catch_warnings(action="ignore"):
        theirs = rounds / best_time(lambda: peer(spec, rounds))
    ours = [n / best_time(lambda n=n: verify.certify(spec, rounds=n, seed=run.seed), 2) for n in (rounds, 10 * rounds)]
    return [f"{size}, {size}, {coordinates}" + "; tight" * is_tight, ours[0], theirs, ours[0] / theirs, ours[1]]


def section(run: Run) -> Iterator[str]:
    yield paragraph(f"""Rounds a second in random games of {run.scaled(1_000):,} rounds, beside pyblackwell, which
        certifies nothing. In a tight game the uniform action will not do, so both must solve for theirs.""")
    yield table(
        ["our actions, theirs, coordinates", "`verify`", "pyblackwell", "ratio", "`verify`, ten times the rounds"],
        (
            against_peer(run, *shape)
            for shape in ((2, 2), (3, 3), (5, 4), (10, 5), (20, 8), (5, 4, True), (20, 8, True))
        ),
    )
