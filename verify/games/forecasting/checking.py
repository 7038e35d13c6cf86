"""Whether a forecasting certificate is about a given spec and a given table."""

from collections.abc import Iterator
from typing import Any

from verify.games.caveats import unchecked
from verify.games.forecasting import wording as forecasting
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import BetId, Facts, Forecast, Outcome
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.forecasting.decisions import with_regret_bounds
from verify.kernel.forecasting.replay import RoundReplay, Watcher
from verify.results.result import Result
from verify.runs.matching import read_with, recorded_table
from verify.runs.specs import Spec
from verify.tables import Table


def check(certificate: Certificate, spec: Spec | None, table: Any, epsilon: str | None) -> Result:
    """Raises BadInput if the certificate is false, or is about something else."""
    replay = certificate.replay
    if not isinstance(replay, RoundReplay):
        raise BadInput("it is not about forecasts")
    game, matched = replay.referee.game, []
    if spec:
        stated = ForecastingSpec(spec, epsilon)
        _match_spec(certificate.statement, game, stated)
        matched.append(f"It is about the Sceptic of {spec.name}.")
        if not _follows_data(certificate.table, stated):
            matched.append("Its rows were not read as that spec's [data] says.")
    rows = None if table is None else _TableMatch(certificate, game, table)
    if rows:
        replay.watch(Watcher(rows.opened, rows.settled))
        matched.append(rows.sentence)
    verdict = certificate.check()
    if rows and verdict.word == "certified":
        rows.require_end()
    row_word = "round" if certificate.table is None else "line"
    limits = unchecked(verdict.statement["kind"], rows is not None) if verdict.word == "certified" else []
    if spec and spec.kind == "decision" and verdict.word == "certified":
        verdict = with_regret_bounds(verdict)
    summary = " ".join([forecasting.summary(verdict, row_word), *matched, *limits])
    result = Result.of_check(verdict, summary, **forecasting.figures(verdict, row_word))
    result.details = forecasting.details(verdict)
    return result


def _follows_data(recorded: object, spec: ForecastingSpec) -> bool:
    """Flags may override a spec's table options, so a difference is reported and not refused."""
    wanted = spec.table_options({}).to_mapping()
    return not spec.data or (isinstance(recorded, dict) and all(recorded.get(k) == v for k, v in wanted.items()))


def _match_spec(statement: dict[str, Any], game: Game, spec: ForecastingSpec) -> None:
    expected = spec.statement(game.outcomes, game.given, game.groups, game.max_open, game.as_given)
    for key, value in expected.items():
        if key != "epsilon" and value != statement.get(key):
            raise BadInput(f"it differs from {spec.spec.name} in its {key}")
    if spec.fixes_epsilon and game.epsilon != spec.epsilon:
        raise BadInput(
            f"its epsilon is {game.epsilon}, and {spec.spec.name} has {spec.epsilon}; "
            "if --epsilon was used to certify, give it here too"
        )


class _TableMatch:
    """The table, read with the options in the header, must give the same moves of Reality in the same order."""

    def __init__(self, certificate: Certificate, game: Game, source: Any) -> None:
        table, options = recorded_table(certificate, game.sceptic, source)
        self.table = table
        found = table.outcomes, table.forecasters, options.group, table.largest_batch
        if found != (game.outcomes, game.given, game.groups, game.max_open):
            raise BadInput(f"its outcomes, forecasters, groups or largest batch differ from {table.name}")
        self.moves = _moves(table, game.as_given)
        self.sentence = read_with(table, options)

    def opened(self, bet: BetId, facts: Facts, p: Forecast) -> None:
        if next(self.moves, None) != ("forecast", bet, facts):
            raise BadInput(f"this forecast is not for the next row of {self.table.name}, or its facts differ")

    def settled(self, bet: BetId, y: Outcome | None) -> None:
        if next(self.moves, None) != ("outcome", bet, y):
            raise BadInput(f"this outcome is not the next one in {self.table.name}")

    def require_end(self) -> None:
        if left := next(self.moves, None):
            raise BadInput(f"it leaves out the {left[0]} of line {left[1]} of {self.table.name}")


def _moves(table: Table, as_given: bool) -> Iterator[tuple[str, int, object]]:
    for batch in table.batches():
        played = [row for row in batch if row[1].given[0]] if as_given else batch
        yield from (("forecast", line, facts) for line, facts, _ in played)
        yield from (("outcome", line, y) for line, _, y in played)
