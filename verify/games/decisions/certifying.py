"""Certifies decisions with outcomes in a range, on a table or in simulation."""

from collections.abc import Iterator, Sequence
from typing import Any

from verify.games.decisions import wording
from verify.games.decisions.playing import Decider
from verify.games.decisions.reality import Simulation, table_moves
from verify.games.decisions.spec import RangeSpec
from verify.games.forecasting.actions import ACTIONS
from verify.games.forecasting.order_of_play import OrderOfPlay, Precautions
from verify.kernel.decisions.referee import DecisionReferee
from verify.kernel.errors import BadInput
from verify.kernel.referee import Record
from verify.results.result import Result
from verify.results.section import Presenter
from verify.runs import sources
from verify.runs.output import CERTIFICATE, REPORT, staged_output, writing
from verify.runs.request import Request
from verify.runs.table_notes import table_figures, table_notes
from verify.system.progress import with_progress

_TABLE_OPTIONS = ("outcome", "range", "time", "same_time", "event", "dependence", "where", "missing", "skip_bad_rows")


class _OnTable:
    """A play of a table's rows."""

    def __init__(self, spec: RangeSpec, source: object) -> None:
        table = spec.read(source)
        self._order = order = OrderOfPlay.chosen_for(table, as_given=False)
        self.decider = Decider(DecisionReferee(spec.statement(spec.ranges_in(table))))
        self.read_with: Record | None = spec.options.to_mapping()
        if order.precautions != Precautions():
            self.read_with["play"] = order.precautions.spelled()
        self.sentences, self.notes, self.figures = order.sentences(), table_notes(table), table_figures(table)
        self.notes += [f"The range of {name} was taken from the table." for name in spec.unbounded]

    def records(self) -> Iterator[Record]:
        table, moves = self._order.table, table_moves(self._order, self.decider.referee.loss)
        return self.decider.play(with_progress(moves, 2 * table.size, "moves"), f"{table.name}, line")

    def turns(self) -> Sequence[int | None]:
        """For each row of the input, when it was played."""
        turns = {row: turn for turn, row in enumerate(self._order.table.schedule.order)}
        return list(map(turns.get, range(len(self._order.table.sheet))))


class _Simulated:
    """A play against chance or an adversary."""

    def __init__(self, spec: RangeSpec, reality: str, rounds: int, seed: int) -> None:
        for name in spec.unbounded:
            raise BadInput(f"{spec.name}: inputs.{name}: with --rounds, give a range from which to draw it")
        self.decider = Decider(DecisionReferee(spec.statement()))
        inputs = self.decider.referee.inputs
        ranges, categories = {x.name: (x.low, x.high) for x in inputs}, [x.name for x in inputs if x.is_category]
        self._reality = Simulation(reality, rounds, seed, ranges, categories)
        self.read_with: Record | None = None
        self.sentences, self.notes, self.figures = list[str](), self._reality.notes(), self._reality.figures()

    def records(self) -> Iterator[Record]:
        moves = self._reality.moves(self.decider.referee.loss, self.decider.positions)
        return self.decider.play(with_progress(moves, 2 * self._reality.rounds, "moves"), "round")

    def turns(self) -> Sequence[int | None]:
        return range(self._reality.rounds)


def _chosen_play(request: Request, options: dict[str, Any], table: object) -> _OnTable | _Simulated:
    spec = RangeSpec(request.spec, options, request.epsilon)
    if request.rounds is not None:
        if table is not None or any(value is not None for key, value in options.items() if key != "range"):
            raise BadInput("--rounds simulates Reality, so it cannot be used with a table or table options")
        return _Simulated(spec, request.reality or "random", request.rounds, request.seed)
    if table is None or request.reality is not None:
        raise BadInput("give either a table of outcomes, or --rounds N with --reality random or adversary")
    for key in sorted(spec.options.to_mapping().keys() - {*_TABLE_OPTIONS, "categories"}):
        raise BadInput(f"{spec.name}: data: {key} has no meaning for a decision with outcomes in a range")
    return _OnTable(spec, table)


def certify(presenter: Presenter, request: Request) -> Result:
    request.refuse_all_but("table", "epsilon", "rounds", "reality", *_TABLE_OPTIONS)
    options = dict(request.options)
    table = sources.table_with_columns(request.table, options)
    if request.rounds is None:
        table = sources.table_of(request.spec, table)
    play = _chosen_play(request, options, table)
    with staged_output(
        request.out, request.report, [request.spec.path, table], [CERTIFICATE, REPORT, ACTIONS]
    ) as output:
        verdict = output.record(presenter, play.decider.referee, writing(play.records()), play.read_with)
        summary = " ".join([wording.summary(verdict), *play.sentences])
        result = Result(verdict, summary, request.spec.expects_refutation, **wording.figures(verdict), **play.figures)
        result.details = [*wording.details(verdict), *play.notes]
        actions, turns = play.decider.actions(request.seed), play.turns()
        # An attribute, and not a key of the JSON.
        vars(result)["actions"] = [None if turn is None else actions[turn] for turn in turns]
        if output.folder:
            with output.open(ACTIONS) as file:
                play.decider.write(file, actions, turns)
        output.publish(result, request.spec.about)
    return result
