"""The referee of a zero-sum matrix game: two mixed strategies that hold each other to one value."""

from collections.abc import Sequence

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.matrices import means, read_distribution, read_matrix
from verify.kernel.referee import Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict


class MatrixReplay:
    """The referee of a matrix game. The row player pays the loss, and the column player receives it."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        self._statement = fields.table(statement, ["kind", "loss"])
        with at("loss"):
            self._loss = tuple(map(tuple, read_matrix(statement["loss"])))
        self._claims: Record = {}

    @property
    def statement(self) -> Statement:
        return self._statement

    @property
    def loss(self) -> Sequence[Sequence[Rational]]:
        return self._loss

    def read(self, record: Record) -> None:
        """A mixed strategy for each player."""
        fields.table(record, ["row", "column"])
        row = read_distribution(record["row"], len(self._loss))
        column = read_distribution(record["column"], len(self._loss[0]))
        at_most = max(means(row, zip(*self._loss, strict=True)))
        at_least = min(means(column, self._loss))
        if at_most != at_least:
            raise FalseRecord("the strategies are not optimal: they hold the other player to different values")
        self._claims = {"value": str(at_most), "row": list(map(str, row)), "column": list(map(str, column))}

    def close(self) -> Verdict:
        if not self._claims:
            raise BadInput("no strategies were given")
        return pronounce(self._statement, {"verdict": "certified", **self._claims})
