"""Certifies a forecasting game: forecasts against which the Sceptic wins nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from verify.games.forecasting import wording as forecasting
from verify.games.forecasting.actions import ACTIONS, add_actions
from verify.games.forecasting.order_of_play import OrderOfPlay, Precautions
from verify.games.forecasting.play import Play, new_referee
from verify.games.forecasting.reality import SimulatedReality, TableReality
from verify.games.forecasting.round_writer import RoundWriter
from verify.games.forecasting.spec import ForecastingSpec
from verify.kernel.betting.protocol import MAX_ADVISED_OUTCOMES, MAX_OUTCOMES, Forecast, Foul
from verify.kernel.errors import BadInput, Undecided, at
from verify.kernel.forecasting.continuous import ContinuousReferee
from verify.kernel.forecasting.decisions import with_regret_bounds
from verify.kernel.forecasting.randomized import MAX_HALVING_ROUNDS
from verify.results.exact_forecast import ExactForecast, Forecasts
from verify.results.means import ExactMean
from verify.results.result import Result
from verify.results.section import Presenter
from verify.results.verb_results import CertifyResult
from verify.runs import sources
from verify.runs.output import FORECASTS, USUAL_FILES, staged_output
from verify.runs.recording import Write
from verify.runs.request import Request
from verify.tables import TableOptions, read_table


def _exact_forecasts(played: TableReality | SimulatedReality, outcomes: Sequence[str]) -> Forecasts:
    """One per row of the input, in the input's order; None for a row that was not played."""
    forecasts: Iterator[Forecast | None] = iter(played.forecasts)
    if isinstance(played, TableReality):
        forecasts = played.table.in_input_order(played.forecasts)
    if span := played.range:
        return Forecasts((None if p is None else ExactMean(p, span) for p in forecasts), None)
    return Forecasts((None if p is None else ExactForecast(p, outcomes) for p in forecasts), outcomes)


def certify(presenter: Presenter, request: Request) -> Result:
    game = ForecastingSpec(request.spec, request.epsilon)
    table, options, rounds, as_given = request.table, dict(request.options), request.rounds, request.as_given
    table = sources.table_with_columns(table, options)
    chosen = game.table_options(options)
    played: TableReality | SimulatedReality
    read_with = None
    if rounds is None:
        table = sources.table_of(game.spec, table)
        if table is None or request.reality is not None:
            raise BadInput("give either a table of outcomes, or --rounds N with --reality random or adversary")
        is_advised = game.takes_advice and not as_given
        _refuse_unused(chosen, options, is_advised)
        rows = read_table(table, chosen, game.inputs, max_outcomes=MAX_ADVISED_OUTCOMES if is_advised else MAX_OUTCOMES)
        order = OrderOfPlay.chosen_for(rows, as_given)
        played, read_with = TableReality(rows, order), chosen.to_mapping()
        if order.precautions != Precautions():
            read_with["play"] = order.precautions.spelled()
        max_open = None if is_advised and game.spec.kind == "continuous" else order.max_open
        statement = game.statement(
            rows.outcomes,
            rows.forecasters,
            chosen.group,
            max_open,
            as_given,
            advised=True,
            features=chosen.feature,
            span=played.range,
        )
    else:
        _require_no_table(table, options)
        played = SimulatedReality(
            request.reality or "random", rounds, request.seed, game.inputs, game.categories, chosen.outcome_range
        )
        statement = game.statement(chosen.outcomes, as_given=as_given, advised=True, span=played.range)
    if "accounts" in statement["sceptic"] and not played.range:
        statement["log_loss"] = True
    _require_schedule_lasts(statement, played.rounds)
    is_decision = request.spec.kind == "decision"
    writes = [*USUAL_FILES, ACTIONS] if is_decision else USUAL_FILES
    with staged_output(request.out, request.report, [request.spec.path, table], writes) as output:
        with at(game.spec.name):
            referee = new_referee(statement, request.seed)
        try:
            verdict = output.record(presenter, referee, partial(_play, referee, played), read_with)
        except Undecided as error:
            return Result("unknown", f"Stopped at {error}.", rows=referee.scores.rows)
        if output.folder:
            with output.open(FORECASTS) as file:
                played.write(file)
        if is_decision and verdict.word == "certified":
            verdict = with_regret_bounds(verdict)
        result = CertifyResult(
            verdict,
            " ".join([forecasting.summary(verdict, played.row_word), *played.readings()]),
            expects_refutation=game.spec.expects_refutation,
            **forecasting.figures(verdict, played.row_word),
            **played.figures(),
        )
        result.details = [*forecasting.details(verdict), *played.notes()]
        result.offer_forecasts(partial(_exact_forecasts, played, statement["outcomes"]))
        if is_decision and verdict.word == "certified":
            add_actions(request, result, statement, output)
        if isinstance(played, TableReality):
            output.use_dates_of(played.table)
        output.publish(result, game.spec.about)
        return result


def _play(referee: ContinuousReferee, reality: TableReality | SimulatedReality, write: Write) -> None:
    log = RoundWriter(write)
    with suppress(Foul):  # the verdict says what it was
        if not referee.foul:
            reality.play(Play(referee, log))
    log.flush()


def _require_schedule_lasts(statement: dict[str, Any], rounds: int) -> None:
    """The referee would refuse too, but only after playing all that it can."""
    if statement.get("schedule") == "halving" and not statement["as_given"] and rounds > MAX_HALVING_ROUNDS:
        raise BadInput(f'{rounds:,} rounds are past the limit of {MAX_HALVING_ROUNDS:,} for the "halving" schedule')


def _refuse_unused(options: TableOptions, flags: dict[str, Any], is_advised: bool) -> None:
    """A spec's [data] may also serve its audits, so what only an audit reads is refused only as a flag."""
    if options.count is not None:
        raise BadInput("--count has no meaning in certify, which needs a row for each trial")
    if options.feature and not is_advised:
        raise BadInput(
            "--feature is read only by the standard Sceptic, with an epsilon above 0 and without --as-given; "
            "use --group for a category, or a spec's inputs for a number"
        )
    for key in ("blank_outcomes", "rounded_to"):
        if flags.get(key) is not None:
            raise BadInput(f"--{key.replace('_', '-')} has no meaning in certify; it is for audits")


def _require_no_table(table: Any, options: dict[str, Any]) -> None:
    flags = TableOptions.from_mapping(options | {"outcomes": None, "range": None})
    if table is not None or flags != TableOptions():
        raise BadInput("--rounds simulates Reality, so it cannot be used with a table or table options")
