"""Reads the records of an audit. Each forecaster is audited alone, at its share of the level."""

from typing import Any

from verify.kernel import fields
from verify.kernel.audit.monitoring import MonitorReferee
from verify.kernel.audit.referee import AuditReferee
from verify.kernel.betting.game import read_game
from verify.kernel.betting.protocol import MAX_ROWS, require_outcome
from verify.kernel.betting.round_records import RoundReader
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

MAX_LAG = 1_000


def read_alpha(value: object) -> Rational:
    with at("alpha"):
        if not 0 < (alpha := fields.number(value)) < 1:
            raise BadInput("it must be above 0 and below 1, such as 0.05")
    return alpha


class AuditReplay:
    def __init__(self, statement: dict[str, Any], _ask_solver: object = None) -> None:
        self.statement = fields.table(statement, ["kind", "alpha", "lag", "game"])
        self.game, self.alpha = read_game(statement["game"]), read_alpha(statement["alpha"])
        with at("game.kind"):
            fields.choice(statement["game"]["kind"], ["continuous"])
        count = len(self.game.given)
        if not count:
            raise BadInput("there is no forecast to audit; name its column with --forecast")
        self.referees = [self._referee(count / self.alpha) for _ in range(count)]
        self.position, self.referee = 0, self.referees[0]
        self.reader = RoundReader(self.game, has_given=False)

    def _referee(self, threshold: Rational) -> AuditReferee:
        if self.statement["lag"] is None:
            return MonitorReferee(self.game, threshold)
        with at("lag"):
            lag = fields.whole(self.statement["lag"], 1, MAX_LAG)
        return AuditReferee(self.game, lag, threshold)

    def read(self, record: dict[str, Any]) -> None:
        if "id" in record:
            bet, opening, is_settled, y = self.reader.read(record)
            if opening:
                self.referee.open(bet, *opening)
            if opening and self.referee.foul:
                require_outcome(y, self.referee.size)
            elif is_settled:
                self.referee.settle(bet, y)
        elif "batch" in record:
            self.referee.begin_batch(fields.whole(fields.table(record, ["batch"])["batch"], 1, MAX_ROWS))
        else:
            self.position = fields.whole(fields.table(record, ["forecaster"])["forecaster"], 0, len(self.referees) - 1)
            self.referee = self.referees[self.position]

    @property
    def has_evidence(self) -> bool:
        """Whether `close` would say `evidence` now."""
        if any(referee.foul for referee in self.referees):
            return False
        return any(referee.first_crossing is not None for referee in self.referees)

    def close(self) -> Verdict:
        claims = [referee.claims() for referee in self.referees]
        if any(claim["foul"] for claim in claims):
            word = "refuted"
        elif self.has_evidence:
            word = "evidence"
        else:  # with too few times, even a doubling at each could not have reached the threshold
            times = min(max(claim["times"] for claim in claims), 4_000)
            word = "unknown" if 2**times * self.alpha < 1 else "no-evidence"
        return pronounce(self.statement, {"verdict": word, "forecasters": claims})
