"""Reads the records of an audit. Each forecaster is audited alone, at its share of the level."""

from verify.kernel import fields
from verify.kernel.audit.monitoring import MONITOR_KEYS, MonitorReferee, monitor_referee
from verify.kernel.audit.referee import AuditReferee
from verify.kernel.audit.table_referee import Rounding, TableReferee
from verify.kernel.betting.game import read_game
from verify.kernel.betting.protocol import MAX_ROWS, require_outcome
from verify.kernel.betting.round_records import RoundReader
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.referee import Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.verdict import Verdict

MAX_LAG = 1_000


def read_alpha(value: object) -> Rational:
    with at("alpha"):
        if not 0 < (alpha := fields.number(value)) < 1:
            raise BadInput("it must be above 0 and below 1, such as 0.05")
    return alpha


class AuditReplay:
    """Hands each record of an audit to the referee of the forecaster that it is about, and joins their claims."""

    def __init__(self, statement: Statement, _ask_solver: object = None) -> None:
        optional = MONITOR_KEYS if statement.get("lag") is None else ("layout",)
        self.statement = fields.table(statement, ["kind", "alpha", "lag", "game"], optional)
        self.may_restart = statement["lag"] is None  # and the format is not 1
        self.game, self.alpha = read_game(statement["game"]), read_alpha(statement["alpha"])
        if self.game.is_advised or self.game.log_loss:
            raise BadInput("an audit has no advice, and claims no log loss")
        with at("game.kind"):
            fields.choice(statement["game"]["kind"], ["continuous"])
        count = len(self.game.given)
        if count > 1 and statement.keys() & MONITOR_KEYS:
            raise BadInput("a Monitor has one forecaster")
        if not count:
            raise BadInput("there is no forecast to audit; name its column with --forecast")
        if "layout" in statement:
            self.referees = self._table_referees(count / self.alpha)
        else:
            self.referees = [self._new_referee(count / self.alpha) for _ in range(count)]
        self._referee = self.referees[0]
        self._reader = RoundReader(self.game, has_given=False)

    def _new_referee(self, threshold: Rational) -> AuditReferee:
        if self.statement["lag"] is None:
            return monitor_referee(self.statement, self.game, threshold)
        return AuditReferee(self.game, self._lag(), threshold)

    def _table_referees(self, threshold: Rational) -> list[AuditReferee]:
        """But for the margins, the layout only says how the records were made from a table."""
        with at("layout"):
            layout = fields.table(self.statement["layout"], ["margins", "shuffled", "by_event", "blank_outcomes"])
            fields.flag(layout["shuffled"]), fields.flag(layout["by_event"])
            fields.choice(layout["blank_outcomes"], ["worst", "ignore"])
            count = len(self.game.given)
            roundings = list(map(Rounding.read, fields.sequence(layout["margins"], count, count)))
        return [TableReferee(self.game, self._lag(), threshold, rounding) for rounding in roundings]

    def _lag(self) -> int:
        with at("lag"):
            return fields.whole(self.statement["lag"], 1, MAX_LAG)

    def read(self, record: Record) -> None:
        if "id" in record:
            said = self._reader.read(record)
            if said.forecast:
                self._referee.open(said.bet, said.facts, said.forecast)
            if said.forecast and self._referee.foul:
                require_outcome(said.outcome, self._referee.size)
            elif said.is_settled:
                self._referee.settle(said.bet, said.outcome)
        elif "restart" in record:
            if not (self.may_restart and len(self.referees) == 1 and isinstance(self._referee, MonitorReferee)):
                raise BadInput("only a Monitor's log has restarts, and they are not part of format 1")
            self._referee.restart(fields.whole(fields.table(record, ["restart"])["restart"], 2, MAX_ROWS))
        elif "undecided" in record and isinstance(self._referee, TableReferee):
            self._referee.undecided = fields.text(fields.table(record, ["undecided"])["undecided"])
        elif "batch" in record:
            self._referee.begin_batch(fields.whole(fields.table(record, ["batch"])["batch"], 1, MAX_ROWS))
        else:
            position = fields.whole(fields.table(record, ["forecaster"])["forecaster"], 0, len(self.referees) - 1)
            self._referee = self.referees[position]

    @property
    def referee(self) -> AuditReferee:
        """The referee of the forecaster whose records are being read."""
        return self._referee

    @property
    def has_evidence(self) -> bool:
        """Whether `close` would say `evidence` now."""
        if any(referee.foul for referee in self.referees):
            return False
        return any(referee.first_crossing is not None for referee in self.referees)

    def close(self) -> Verdict:
        claims = [referee.claims() for referee in self.referees]
        if any(referee.foul for referee in self.referees):
            word = "refuted"
        elif self.has_evidence:
            word = "evidence"
        elif any(claim.get("undecided") is not None for claim in claims):
            word = "unknown"
        else:  # with too few times, even a doubling at each could not have reached the threshold
            times = min(max(referee.times for referee in self.referees), 4_000)
            word = "unknown" if 2**times * self.alpha < 1 else "no-evidence"
        return pronounce(self.statement, {"verdict": word, "forecasters": claims})
