"""Which grids the multiscale Sceptic has, when each opens, and how fast each learns. No claim rests on these."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

from verify.kernel.betting.protocol import MAX_ROWS
from verify.kernel.decisions.inputs import Input

_CONSTANT_RATE = 0.1  # faster, as the outcomes may lie far from the middle of their range
_FIRST_RATE = 0.04
_RATE_RATIO = 0.75  # below 1, so that the rates of all levels have a finite sum
_ROWS_PER_CELL = 4


def multiscale_sceptic(inputs: Sequence[Input]) -> dict[str, Any]:
    """A ladder on all inputs makes it consistent. One on none and one on each let it learn simple rules sooner."""
    ladders = [_ladder(inputs, _FIRST_RATE)] if inputs else []
    ladders.append(_ladder([], _CONSTANT_RATE))
    if len(inputs) > 1:
        ladders += [_ladder([x], _FIRST_RATE * sqrt(2 / len(inputs))) for x in inputs]
    return {"damping": "0.01", "rule_rate": "0.5", "ladders": ladders}


def _ladder(inputs: Sequence[Input], rate: float) -> dict[str, Any]:
    """Each level waits for more rows per cell than the last. The list ends where no game is long enough."""
    dimension = sum(not x.is_category for x in inputs)
    levels = [{"opens": 1, "rate": f"{rate:.6f}"}]
    while dimension and (opens := _ROWS_PER_CELL * 2 ** (len(levels) * dimension + len(levels) // 2)) <= MAX_ROWS:
        rate *= _RATE_RATIO
        levels.append({"opens": opens, "rate": f"{rate:.6f}"})
    return {"inputs": [x.name for x in inputs], "levels": levels}
