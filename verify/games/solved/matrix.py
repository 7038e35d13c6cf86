"""A zero-sum matrix game: its value and both players' optimal strategies."""

from typing import Any

from verify.games.solved.solving import SolvedKind
from verify.kernel.solved.matrix import MatrixReplay
from verify.kernel.verdict import Verdict
from verify.results.wording import short
from verify.search.matrix_games import optimal_strategies


def _solve(referee: MatrixReplay) -> list[dict[str, Any]]:
    row, column = optimal_strategies(referee.loss)
    return [{"row": list(map(str, row)), "column": list(map(str, column))}]


def _describe(verdict: Verdict) -> str:
    return (
        f"The value of the game is {short(verdict.claims['value'])}: the row player can hold the expected loss "
        "to that, and the column player can force it."
    )


_KIND = SolvedKind(MatrixReplay, _solve, _describe)
certify, check = _KIND.certify, _KIND.check
