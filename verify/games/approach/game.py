"""Blackwell's game, as the verbs meet it."""

from collections.abc import Iterable
from typing import Any

from verify.games.approach import wording
from verify.games.approach.model import SPEC_MODELS
from verify.games.approach.opponent import opponent_moves
from verify.games.approach.spec import approach_statement
from verify.kernel.approach.games import VectorGame, read_vector_game
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.matrices import read_distribution
from verify.kernel.referee import Record, Statement
from verify.kernel.verdict import Verdict
from verify.results.result import Result
from verify.results.section import Caveats, Terms, Trace
from verify.runs.game import Game, Subject
from verify.runs.matching import TableMatch, recorded_options
from verify.runs.request import Request
from verify.runs.spec_model import SpecModel
from verify.tables.moves import read_moves


class Approach(Game):
    """Steering the average of vector payoffs toward a target, or against regret."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        return SPEC_MODELS

    def certify(self, request: Request) -> Result:
        from verify.games.approach.playing import certify  # `check` needs no solver

        return certify(self, request)

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        game, spec = read_vector_game(certificate.statement), subject.spec
        if spec:
            default = None if "epsilon" in spec.body else certificate.statement["epsilon"]
            stated = approach_statement(spec, default if subject.epsilon is None else subject.epsilon)
            if game != read_vector_game(stated):
                raise BadInput(f"it is not about the game of {spec.name}")
        verdict, rows = (
            (certificate.check(), "") if subject.table is None else _with_table(certificate, game, subject.table)
        )
        return Result.of_check(verdict, f"{wording.describe(verdict)} {rows}".strip(), **wording.figures(verdict))

    def caveats(self, statement: Statement) -> Caveats:
        unclaimed = ["anything about rounds that were not played", "that the opponent's recorded moves are real"]
        return Caveats("The payoffs and the target are the ones stated.", unclaimed)

    def terms(self, statement: Statement) -> Terms:
        return Terms("The game", wording.formulas(statement))

    def trace(self, referee: Any) -> Trace:
        from verify.games.approach.pictures import TargetTrace

        return TargetTrace(referee)


def _with_table(certificate: Certificate, game: VectorGame, source: Any) -> tuple[Verdict, str]:
    """The verdict, and a sentence on the table that has the opponent's moves."""
    options, replies = recorded_options(certificate), len(game.payoff[0])
    table = read_moves(source, options, replies, len(game.payoff))
    match = TableMatch(table, options, opponent_moves(table))

    def see(record: Record) -> None:
        if "p" in record:  # a separation is no round
            match.see(record.get("id"), read_distribution(record["q"], replies))

    verdict = certificate.check(see)
    if verdict.word == "certified":
        match.require_end()
    return verdict, match.sentence
