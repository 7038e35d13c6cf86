"""Plays in which our own Forecaster defends, to test a guarantee on."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from gmpy2 import mpq

from verify.games.forecasting.play import Play, new_play
from verify.kernel.betting.protocol import Facts, Foul
from verify.kernel.errors import BadInput, Undecided
from verify.kernel.exact.numbers import GRID, to_grid
from verify.kernel.forecasting.obligations import FormulaObligations
from verify.kernel.formulas.declarations import ANY
from verify.kernel.proof.obligations import Point


def as_continuous(statement: dict[str, Any]) -> dict[str, Any]:
    """The same Sceptic, in the game without draws."""
    return {key: x for key, x in statement.items() if key not in ("diameter", "schedule")} | {"kind": "continuous"}


def with_parameters(sceptic: FormulaObligations, parameters: Point) -> dict[str, Any]:
    """The [sceptic] table, with a number in place of each range and of each size."""
    table: dict[str, Any] = sceptic.statement["sceptic"]
    sizes = {"sizes": {name: int(size.value) for name, size in sceptic.sizes.items()}} if sceptic.sizes else {}
    stated = {x.value: str(value) for x, value in parameters.items()}
    return table | sizes | {"parameters": table.get("parameters", {}) | stated}


def named_outcomes(sceptic: FormulaObligations) -> list[str]:
    """Those of the statement; or, where it leaves their number open, those at the Sceptic's size."""
    stated = sceptic.statement["outcomes"]
    return [str(w) for w in range(len(sceptic.strategy.p))] if stated == ANY else list(stated)


def defender(sceptic: FormulaObligations, parameters: Point) -> Play:
    table: dict[str, Any] = with_parameters(sceptic, parameters) | {"invariant": []}
    statement = as_continuous(sceptic.statement) | {"outcomes": named_outcomes(sceptic), "sceptic": table}
    return new_play(statement, write=len)  # nothing is recorded


def defended_play(
    sceptic: FormulaObligations, parameters: Point, inputs: Sequence[Point], reality: object
) -> Iterator[tuple[Point, int]]:
    """Each round's inputs and forecast, and its outcome: a fixed one, "least likely" or "random"."""
    chance = random.Random(0)
    with suppress(BadInput, Undecided, Foul):
        play = defender(sceptic, parameters)
        for n in count():
            shown = chance.choice(inputs)
            p = play.forecast(n, Facts(tuple(map(to_grid, shown.values()))))
            drawn = p.index(min(p)) if reality == "least likely" else chance.randrange(len(p))
            y = reality if isinstance(reality, int) else drawn
            yield shown | {x: q * mpq(1, GRID) for x, q in zip(sceptic.strategy.p, p, strict=True)}, y
            play.observe(n, y)
