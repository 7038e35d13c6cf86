"""Plays Blackwell's strategy, toward a target or against regret."""

from verify.games.approach.opponent import opponent_moves
from verify.games.approach.rounds import Turn, play_rounds, simulated_turns
from verify.games.approach.spec import approach_statement
from verify.games.approach.strategy import Blackwell
from verify.games.approach.wording import describe, figures
from verify.games.forecasting.reality import SimulatedReality, TableReality
from verify.kernel.approach.referee import ApproachReferee
from verify.kernel.errors import BadInput, at
from verify.results.result import Result
from verify.results.section import Presenter
from verify.runs import sources
from verify.runs.output import FORECASTS, staged_output, writing
from verify.runs.request import Request
from verify.system.progress import with_progress
from verify.tables import write_simulated
from verify.tables.moves import read_moves


def certify(presenter: Presenter, request: Request) -> Result:
    spec, played = request.spec, None
    table_options = ("table", "outcome", "time", "where", "missing", "skip_bad_rows")
    request.refuse_all_but("epsilon", *(table_options if request.rounds is None else ("rounds", "reality")))
    with at(spec.name):
        referee = ApproachReferee(approach_statement(spec, request.epsilon))
        player = Blackwell(referee)
    ours, theirs = player.size, len(referee.game.payoff[0])
    options, source = sources.table_options(spec, request.options), sources.table_of(spec, request.table)
    if request.rounds is not None:
        simulated = SimulatedReality(request.reality or "random", request.rounds, request.seed, {})
        turns, count, actions = simulated_turns(referee, simulated), simulated.rounds, simulated.forecasts
    elif source is None:
        raise BadInput("give either a table of the opponent's moves, or --rounds N with --reality random or adversary")
    else:
        played = TableReality(read_moves(source, options, theirs, ours))
        turns = (Turn(line, q.copy) for line, q in opponent_moves(played.table))
        count, actions = played.table.size, played.forecasts
    with staged_output(request.out, request.report, [spec.path, source]) as output:
        records = play_rounds(referee, player, with_progress(turns, count, "rounds"), actions)
        read_with = options.to_mapping() if played else None
        verdict = output.record(presenter, referee, writing(records), read_with)
        if output.folder:
            with output.open(FORECASTS) as file:
                if played:
                    played.write(file)
                else:
                    names = [list(map(str, range(size))) for size in (ours, theirs)]
                    write_simulated(file, names[0], (), (((), j) for j in simulated.happened), actions, names[1])
        extra = played.figures() if played else simulated.figures()
        result = Result(
            verdict, describe(verdict), expects_refutation=spec.expects_refutation, **figures(verdict), **extra
        )
        result.details = played.notes() if played else []
        output.publish(result, spec.about)
        return result
