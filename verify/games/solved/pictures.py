"""Pictures of the games that are solved once."""

from typing import TYPE_CHECKING

from gmpy2 import mpq

from verify.kernel.solved.expert_counts import regret_bounds
from verify.kernel.solved.experts import ExpertsReplay, read_count
from verify.results.pictures import Picture, Series

if TYPE_CHECKING:
    from verify.kernel.solved.predictor.referee import PredictorReplay

_RATIO_POINTS = 12


def experts_pictures(replay: ExpertsReplay) -> list[Picture]:
    statement = replay.statement
    if "count" not in statement:
        return []
    lengths = sorted({max(1, statement["rounds"] * i // _RATIO_POINTS) for i in range(1, _RATIO_POINTS + 1)})
    found = [(n, regret_bounds(n, read_count(statement["count"]), is_exact=False)) for n in lengths]

    def line(name: str, key: str, style: str) -> Series:
        return Series(name, [(n, float(mpq(claims[key]))) for n, claims in found if claims[key]], style)

    regret = [line("lower bound", "lower_bound", "dots"), line("upper bound", "upper_bound", "bound")]
    caption = "The kernel's figures for this many experts, in games of up to this length."
    return [
        Picture("Minimax regret", caption, ("rounds", "regret"), regret),
        Picture("Ratio", "The lower bound over √((n/2)·ln N).", ("rounds", "ratio"), [line("ratio", "ratio", "dots")]),
    ]


def predictor_pictures(replay: "PredictorReplay") -> list[Picture]:
    errors = [
        Series("least error", [(size, float(replay.error_of(x))) for size, x in enumerate(replay.circuits)], "dots")
    ]
    best, bits = replay.circuits[-1], replay.statement["bits"]
    data = {"free": ["0", "1", *(f"x[{i}]" for i in range(bits))], "gates": best.gates, "outputs": best.outputs}
    caption = "Each box is a NAND of the two wires marked above it. The forecast is min(1, a + b/2 + c/4)."
    return [
        Picture("Error against size", "No circuit of that many gates does better.", ("gates", "Brier error"), errors),
        Picture("The best circuit", caption, diagram="circuit", data=data),
    ]
