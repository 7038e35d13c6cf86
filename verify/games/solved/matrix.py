"""A zero-sum matrix game: its value and both players' optimal strategies."""

from collections.abc import Iterable

from verify.games.solved.model import MatrixSpec
from verify.kernel.referee import Record, Statement
from verify.kernel.solved.matrix import MatrixReplay
from verify.kernel.verdict import Verdict
from verify.results.section import Caveats
from verify.results.wording import short
from verify.runs.game import SolvedGame
from verify.runs.spec_model import SpecModel
from verify.search.matrix_games import optimal_strategies


class Matrix(SolvedGame):
    """A zero-sum game, solved by one linear program."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        return [MatrixSpec]

    def solve(self, referee: MatrixReplay) -> list[Record]:
        row, column = optimal_strategies(referee.loss)
        return [{"row": list(map(str, row)), "column": list(map(str, column))}]

    def describe(self, verdict: Verdict) -> str:
        return (
            f"The value of the game is {short(verdict.claims['value'])}: the row player can hold the expected loss "
            "to that, and the column player can force it."
        )

    def caveats(self, statement: Statement) -> Caveats:
        return Caveats("The row player minimises the expected loss.", ["that no other strategies are optimal"])
