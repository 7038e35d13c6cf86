"""Whether a forecasting certificate is about a given spec and a given table."""

from collections.abc import Iterator
from copy import copy
from typing import Any, cast

from verify.games.forecasting import wording as forecasting
from verify.games.forecasting.caveats import unchecked
from verify.games.forecasting.order_of_play import OrderOfPlay, Precautions
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import Facts
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at
from verify.kernel.forecasting.decisions import with_regret_bounds
from verify.kernel.forecasting.replay import RoundReplay, Watcher
from verify.results.result import Result
from verify.runs.game import Subject
from verify.runs.matching import Move, TableMatch, recorded_table
from verify.tables import TableOptions


def check(certificate: Certificate, subject: Subject) -> Result:
    replay, spec = cast(RoundReplay, certificate.replay), subject.spec
    game, matched = replay.referee.game, []
    if spec:
        stated = ForecastingSpec(spec, subject.epsilon)
        _match_spec(certificate.statement, game, stated)
        matched.append(f"It is about the Sceptic of {spec.name}.")
        if not _follows_data(certificate.table, stated):
            matched.append("Its rows were not read as that spec's [data] says.")
    rows = None
    if subject.table is not None:
        order, options = _order_of_play(certificate, subject.table)
        rows = match = _matched(order, options, game)
        replay.watch(Watcher(lambda bet, facts, _: match.see(bet, _without_advice(facts)), match.see))
        matched += [match.sentence, *order.sentences()]
    verdict = certificate.check()
    if rows and verdict.word == "certified":
        rows.require_end()
    row_word = "round" if certificate.table is None else "line"
    limits = unchecked(verdict.statement, rows is not None) if verdict.word == "certified" else []
    if spec and spec.kind == "decision" and verdict.word == "certified":
        verdict = with_regret_bounds(verdict)
    summary = " ".join([forecasting.summary(verdict, row_word), *matched, *limits])
    result = Result.of_check(verdict, summary, **forecasting.figures(verdict, row_word))
    result.details = forecasting.details(verdict)
    return result


def _without_advice(facts: Facts) -> Facts:
    """A table does not hold the advice, and no claim depends on where that came from."""
    return Facts(facts.inputs, facts.given, facts.groups, None, facts.features) if facts.advice else facts


def _follows_data(recorded: object, spec: ForecastingSpec) -> bool:
    """Flags may override a spec's table options, so a difference is reported and not refused."""
    wanted = spec.table_options({}).to_mapping()
    return not spec.data or (isinstance(recorded, dict) and all(recorded.get(k) == v for k, v in wanted.items()))


def _match_spec(statement: dict[str, Any], game: Game, spec: ForecastingSpec) -> None:
    """`standard` stands for the advised Sceptic and for the portfolio, which it was in format 1."""
    if game.is_advised and not spec.takes_advice:
        raise BadInput(f"it differs from {spec.spec.name} in its sceptic")
    expected = spec.statement(
        game.outcomes, game.given, game.groups, game.max_open, game.as_given, advised=game.is_advised, span=game.range
    )
    for key, value in ({"bets_on_shares": None} | expected).items():
        if key != "epsilon" and value != statement.get(key):
            raise BadInput(f"it differs from {spec.spec.name} in its {key}")
    if spec.fixes_epsilon and game.epsilon != spec.epsilon:
        raise BadInput(
            f"its epsilon is {game.epsilon}, and {spec.spec.name} has {spec.epsilon}; "
            "if --epsilon was used to certify, give it here too"
        )


def _order_of_play(certificate: Certificate, source: Any) -> tuple[OrderOfPlay, TableOptions]:
    """The header's `table` has the table options, and under `play` any precautions that were taken."""
    precautions = Precautions()
    if certificate.version > 1 and isinstance(certificate.table, dict) and "play" in certificate.table:
        certificate = copy(certificate)
        certificate.table = recorded = dict(fields.mapping(certificate.table))
        with at("the play in its header"):
            precautions = Precautions.read(recorded.pop("play"))
    table, options = recorded_table(certificate, certificate.statement, source)
    if options.event is not None and precautions.events != {"by": "event"}:
        raise BadInput("it names an event column, but was not played by event")
    return OrderOfPlay(table, precautions), options


def _matched(order: OrderOfPlay, options: TableOptions, game: Game) -> TableMatch:
    if tuple(options.feature) != game.features:
        raise BadInput(f"its features differ from those that {order.table.name} is read with")
    if game.max_open is not None and order.max_open != game.max_open:
        raise BadInput(f"its largest batch differs from that of {order.table.name}")
    return TableMatch(order.table, options, _moves(order, game.as_given))


def _moves(order: OrderOfPlay, as_given: bool) -> Iterator[Move]:
    """Reality's: the facts of a batch's rows, then the outcomes that are shown."""
    for batch, shown in order.steps():
        yield from ((line, facts) for line, facts, _ in batch if not as_given or facts.given[0])
        yield from ((line, y) for line, facts, y in shown if not as_given or facts.given[0])
