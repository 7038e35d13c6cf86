"""The statement and records of an audit by rows. They follow from the table and the options."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import takewhile

from verify.games.forecasting.round_writer import forecast_value, outcome_value
from verify.games.forecasting.sceptics.auditing import standard_auditor, within_its_means
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.audit.replay import AuditReplay
from verify.kernel.betting.game import read_game
from verify.kernel.betting.protocol import BetId, Facts, Forecast
from verify.kernel.certificate import VERSION
from verify.kernel.exact.numbers import scaled_text
from verify.kernel.ranges import Range
from verify.kernel.referee import Record as Record
from verify.kernel.referee import Statement
from verify.tables import Table


def audit_statement(
    spec: ForecastingSpec,
    outcomes: Sequence[str] | None,
    given: Sequence[str],
    groups: Sequence[str],
    alpha: str,
    lag: int | None,
    max_open: int = 1,
    *,
    version: int = VERSION,
    span: Range | None = None,
) -> Statement:
    """With no lag, it is a Monitor's. `version` is of the format: a shipped Sceptic is stated differently in each."""
    game = spec.statement(outcomes, given, groups, max_open, span=span)
    if str(spec.sceptic.get("use")).lower() == "standard":
        game["sceptic"] = standard_auditor(read_game(game), version)
    elif "accounts" in game["sceptic"]:  # each forecaster is audited without its rivals
        game["sceptic"] = within_its_means(spec.statement(outcomes, (), groups, span=span)["sceptic"], version)
    elif "use" in spec.sceptic:
        game["sceptic"] = within_its_means(game["sceptic"], version)
    if "max_risk" in spec.sceptic:
        game["sceptic"] = game["sceptic"] | {"max_risk": spec.sceptic["max_risk"]}
    # An audit draws nothing, so a randomized spec lends only its Sceptic.
    game = {key: value for key, value in game.items() if key not in ("diameter", "schedule")} | {"kind": "continuous"}
    return {"kind": "audit", "alpha": alpha, "lag": lag, "game": game}


def opening(bet: BetId, facts: Facts, p: Forecast) -> Record:
    record: Record = {"id": bet, "p": forecast_value(p)}
    if facts.inputs:
        record["inputs"] = list(map(scaled_text, facts.inputs))
    if facts.groups:
        record["groups"] = list(facts.groups)
    return record


def forecaster_records(table: Table, replay: AuditReplay, position: int) -> Iterator[Record]:
    """One forecaster's, as far as its first foul. `replay` must read each before the next is asked for."""
    if position:
        yield {"forecaster": position}
    referee = replay.referees[position]
    yield from takewhile(lambda _: not referee.foul, audit_records(table, replay.statement, position))


def audit_records(table: Table, statement: Statement, position: int) -> Iterator[Record]:
    """One forecaster's. A batch is settled only once the `lag - 1` after it have been bet on."""
    lag = statement["lag"] or 1
    plays_blanks = "layout" in statement and statement["layout"]["blank_outcomes"] == "worst"
    waiting: deque[list[Record]] = deque()
    for batch in table.batches():
        rows = [
            (opening(line, facts, p), outcome_value(y))
            for line, facts, y in batch
            if (plays_blanks or y is not None) and (p := facts.given[position])
        ]
        if len(rows) == lag == 1:
            rows[0][0]["y"] = rows[0][1]
            yield rows[0][0]
        elif rows:
            if len(rows) > 1:
                yield {"batch": len(rows)}
            yield from (record for record, _ in rows)
            waiting.append([{"id": record["id"], "y": y} for record, y in rows])
            if len(waiting) == lag:
                yield from waiting.popleft()
    for settlements in waiting:
        yield from settlements
