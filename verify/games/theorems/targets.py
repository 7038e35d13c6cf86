"""Evidence for or against a target, by the search that is made for it; and for its referee's rules."""

import time
from contextlib import suppress
from math import comb

from verify.games.approach.deciding import NoReply, ReplySearch
from verify.games.theorems.regret_proofs import by_a_best_reply
from verify.games.theorems.round_proofs import ROUND_PROOFS
from verify.kernel.approach.games import VectorGame, read_vector_game
from verify.kernel.errors import Undecided
from verify.kernel.matrices import read_matrix
from verify.kernel.proof.goals import goal_of, is_closed
from verify.kernel.proof.obligations import Obligation
from verify.kernel.referee import Record, Statement

# Against regret, replies are worth a short search only because Coq can check them.
_REGRET_SHARE = 1 / 10
_MOST_REGRET_TESTS = 700  # pairs of the opponent's actions, times rows of the target


def decide_target(statement: Statement, obligation: Obligation, deadline: float) -> Record | None:
    """A proof that the target is approachable, a witness that it is not, or None at the deadline."""
    game = read_vector_game(statement)
    if not game.regret:
        return _by_replies(game, deadline)
    if comb(len(game.payoff[0]) + 1, 2) * len(game.bounds) <= _MOST_REGRET_TESTS:
        now = time.monotonic()
        if replies := _by_replies(game, now + (deadline - now) * _REGRET_SHARE):
            return replies
    goal = goal_of([obligation.contradiction([])])
    return {"assuming": [], "steps": by_a_best_reply(game, read_matrix(statement["loss"]), goal)}


def _by_replies(game: VectorGame, deadline: float) -> Record | None:
    try:
        with suppress(Undecided):
            return {"shortcut": ReplySearch(game.excess(), deadline).subdivision()}
    except NoReply as found:
        vectors = {"q": found.q, "multiplier": found.multipliers}
        point = {f"{name}[{i}]": str(x) for name, values in vectors.items() for i, x in enumerate(values)}
        return {"witness": {"point": point}}
    return None


def written_proof(obligation: Obligation) -> Record | None:
    """The proof of one of the referee's obligations, if it is written down."""
    if obligation.name not in ROUND_PROOFS:
        return None
    assuming, scope = list(obligation.premises), dict(obligation.formulas.scope) if obligation.formulas else {}
    goal = goal_of([obligation.contradiction(assuming)])
    steps = [] if is_closed(goal) else ROUND_PROOFS[obligation.name](scope, goal)
    return {"assuming": assuming, "steps": steps}
