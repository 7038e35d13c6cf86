"""Checks a certificate of Blackwell's game, and whether it is about a given spec and table."""

from collections.abc import Iterator
from typing import Any

from gmpy2 import mpq

from verify.games.approach.spec import approach_statement
from verify.games.approach.wording import describe, figures
from verify.kernel.approach.games import read_vector_game
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, Rational
from verify.kernel.matrices import read_distribution
from verify.results.result import Result
from verify.runs.matching import read_with, recorded_options
from verify.runs.specs import Spec
from verify.tables import Table
from verify.tables.moves import read_moves


def opponent_moves(table: Table) -> Iterator[tuple[int, list[Rational]]]:
    return ((line, [mpq(x, GRID) for x in facts.inputs]) for batch in table.batches() for line, facts, _ in batch)


def check(certificate: Certificate, spec: Spec | None, table: Any, epsilon: str | None) -> Result:
    game, matched = read_vector_game(certificate.statement), ""
    if spec:
        default = None if "epsilon" in spec.body else certificate.statement["epsilon"]
        if game != read_vector_game(approach_statement(spec, default if epsilon is None else epsilon)):
            raise BadInput(f"it is not about the game of {spec.name}")
    if table is None:
        verdict = certificate.check()
    else:
        options = recorded_options(certificate)
        rows = read_moves(table, options, theirs := len(game.payoff[0]), len(game.payoff))
        moves, matched = opponent_moves(rows), f" {read_with(rows, options)}"

        def compare(record: dict[str, Any]) -> None:
            if "p" in record and next(moves, None) != (record.get("id"), read_distribution(record["q"], theirs)):
                raise BadInput(f"the opponent's move is not the next one in {rows.name}")

        verdict = certificate.check(compare)
        if verdict.word == "certified" and (left := next(moves, None)):
            raise BadInput(f"it leaves out line {left[0]} of {rows.name}")
    return Result.of_check(verdict, describe(verdict) + matched, **figures(verdict))
