"""Plays the rounds of Blackwell's game, against a table's moves or a simulated opponent."""

import random
from collections.abc import Callable, Iterable, Iterator
from operator import mul
from typing import NamedTuple

from gmpy2 import mpq

from verify.games.approach.strategy import Blackwell, Separated
from verify.games.forecasting.reality import SimulatedReality
from verify.kernel.approach.referee import ApproachReferee, Vector
from verify.kernel.approach.replies import whole_simplex
from verify.kernel.errors import Undecided, at
from verify.kernel.exact.numbers import to_grid
from verify.kernel.referee import Record
from verify.tables import PlayedForecasts


class Turn(NamedTuple):
    """The opponent's part in one round."""

    id: int  # the table's line, or the round's number
    reply: Callable[[], Vector]  # asked once our action is on offer


def play_rounds(
    referee: ApproachReferee, player: Blackwell, turns: Iterable[Turn], actions: PlayedForecasts
) -> Iterator[Record]:
    """The certificate's records. They and `actions` hold what the referee accepted, whatever the player says."""
    try:
        for number, turn in enumerate(turns, 1):
            with at(f"round {number}"):
                player.act()
                if referee.offered is None:
                    raise Undecided("the solver gave no action that the referee accepts")
                actions.append(tuple(map(to_grid, referee.offered)))
                player.observe(turn.reply())
            if referee.last_round is None or referee.t != number:
                raise Undecided("the solver did not play the round to its end")
            yield {"id": turn.id} | referee.last_round.record()
    except Separated:
        if referee.separation is None:
            raise Undecided("the solver stopped at a separation that the referee had not accepted") from None
        yield {key: referee.separation[key] for key in ("q", "multipliers")}


def simulated_turns(referee: ApproachReferee, reality: SimulatedReality) -> Iterator[Turn]:
    """The turns of an opponent who replies at random, or as an adversary."""
    pure_replies, chance = whole_simplex(len(referee.game.payoff[0])), random.Random(reality.seed)

    def reply() -> Vector:
        choice = chance.randrange(len(pure_replies)) if reality.kind == "random" else _furthest_reply(referee)
        reality.happened.append(choice)
        return pure_replies[choice]

    return (Turn(number, reply) for number in range(1, reality.rounds + 1))


def _furthest_reply(referee: ApproachReferee) -> int:
    """The reply to the action on offer that moves the total furthest from its nearest point in the target."""
    rounds, scale = mpq(referee.t or 1), referee.reply_scale
    anchor = [(u - (x - u) / rounds) * scale for u, x in zip(referee.normal, referee.total, strict=True)]
    moved = [[a + x for a, x in zip(anchor, payoff, strict=True)] for payoff in referee.replies or ()]
    lengths = [sum(map(mul, vector, vector)) for vector in moved]
    return lengths.index(max(lengths))
