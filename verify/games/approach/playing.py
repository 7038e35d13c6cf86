"""Plays Blackwell's strategy, toward a target or against regret."""

import random
from collections.abc import Callable, Iterator, Sequence
from operator import mul
from typing import Any, TextIO

from gmpy2 import mpq

from verify.games.approach.checking import opponent_moves
from verify.games.approach.spec import approach_statement
from verify.games.approach.strategy import Blackwell, Separated
from verify.games.approach.wording import describe, figures
from verify.games.forecasting.reality import SimulatedReality, TableReality
from verify.kernel.approach.referee import ApproachReferee
from verify.kernel.approach.replies import whole_simplex
from verify.kernel.errors import BadInput, Undecided, at
from verify.kernel.exact.numbers import Rational, to_grid
from verify.results.result import Result
from verify.runs import sources
from verify.runs.output import CERTIFICATE, FORECASTS, staged_output
from verify.runs.recording import closing_line, header_line, record_line
from verify.runs.request import Request
from verify.system.progress import with_progress
from verify.tables import PlayedForecasts, write_simulated
from verify.tables.moves import read_moves

Opponent = Callable[[], Sequence[Rational]]  # asked once our action is on offer


def certify(request: Request) -> Result:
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
        turns, count, actions = _simulated(referee, simulated), simulated.rounds, simulated.forecasts
    elif source is None:
        raise BadInput("give either a table of the opponent's moves, or --rounds N with --reality random or adversary")
    else:
        played = TableReality(read_moves(source, options, theirs, ours))
        turns = ((line, q.copy) for line, q in opponent_moves(played.table))
        count, actions = played.table.size, played.forecasts
    with staged_output(request.out, request.report, [spec.path, source]) as output:
        output.watch(referee, referee.statement)
        with output.open(CERTIFICATE) as file:
            file.write(header_line(referee.statement, options.to_mapping() if played else None))
            try:
                _play(player, with_progress(turns, count, "rounds"), actions, file)
            except Undecided as error:
                return Result("unknown", f"Stopped: {error}.")
            verdict = referee.close()
            file.write(closing_line(verdict.claims))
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


def _play(player: Blackwell, turns: Any, actions: PlayedForecasts, file: TextIO) -> None:
    try:
        for turn, opponent in turns:
            with at(f"round {player.referee.t + 1}"):
                if not player.referee.offer(p := player.act()):  # so what is recorded is what the referee holds
                    raise Undecided("the solver gave no action that the referee accepts")
                actions.append(tuple(map(to_grid, p)))
                player.observe(q := opponent())
            vectors = {"p": p, "q": q, "multipliers": player.multipliers}
            file.write(record_line({"id": turn} | {name: list(map(str, x)) for name, x in vectors.items()}))
    except Separated:
        if not (separation := player.referee.separation):
            raise Undecided("the solver stopped at a separation that the referee had not accepted") from None
        file.write(record_line({key: separation[key] for key in ("q", "multipliers")}))


def _simulated(referee: ApproachReferee, reality: SimulatedReality) -> Iterator[tuple[int, Opponent]]:
    """The adversary sees our mixed action, and replies so as to move the total furthest from its nearest point."""
    pure, chance = whole_simplex(len(referee.game.payoff[0])), random.Random(reality.seed)

    def furthest() -> int:
        normal, t = referee.normal, referee.t
        anchor = [(u - (x - u) / mpq(t or 1)) * referee.reply_scale for u, x in zip(normal, referee.total, strict=True)]
        moved = [[a + x for a, x in zip(anchor, reply, strict=True)] for reply in referee.replies or ()]
        lengths = [sum(map(mul, x, x)) for x in moved]
        return lengths.index(max(lengths))

    def opponent() -> Sequence[Rational]:
        reality.happened.append(chance.randrange(len(pure)) if reality.kind == "random" else furthest())
        return pure[reality.happened[-1]]

    return ((n, opponent) for n in range(1, reality.rounds + 1))
