"""The referee of a zero-sum matrix game: two mixed strategies that hold each other to one value."""

from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.matrices import means, read_distribution, read_matrix
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict


class MatrixReplay:
    def __init__(self, statement: dict[str, Any], _ask_solver: object = None) -> None:
        self.statement = fields.table(statement, ["kind", "loss"])
        with at("loss"):
            self.loss = read_matrix(statement["loss"])
        self.claims: dict[str, Any] = {}

    def read(self, record: dict[str, Any]) -> None:
        fields.table(record, ["row", "column"])
        row = read_distribution(record["row"], len(self.loss))
        column = read_distribution(record["column"], len(self.loss[0]))
        at_most, at_least = max(means(row, zip(*self.loss, strict=True))), min(means(column, self.loss))
        if at_most != at_least:
            raise BadInput("the strategies are not optimal: they hold the other player to different values")
        self.claims = {"value": str(at_most), "row": list(map(str, row)), "column": list(map(str, column))}

    def close(self) -> Verdict:
        if not self.claims:
            raise BadInput("no strategies were given")
        return pronounce(self.statement, {"verdict": "certified", **self.claims})
