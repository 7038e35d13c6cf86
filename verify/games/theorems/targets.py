"""Evidence for or against a target, by the search that is made for it; and for its referee's rules."""

from contextlib import suppress

from verify.games.approach.deciding import NoReply, ReplySearch
from verify.games.theorems.round_proofs import ROUND_PROOFS
from verify.kernel.approach.games import read_vector_game
from verify.kernel.errors import Undecided
from verify.kernel.proof.goals import goal_of, is_closed
from verify.kernel.proof.obligations import Obligation
from verify.kernel.referee import Record, Statement


def decide_target(statement: Statement, deadline: float) -> Record | None:
    """Replies that show the target approachable, a witness that it is not, or None at the deadline."""
    try:
        with suppress(Undecided):
            return {"shortcut": ReplySearch(read_vector_game(statement).excess(), deadline).subdivision()}
    except NoReply as found:
        vectors = {"q": found.q, "multiplier": found.multipliers}
        point = {f"{name}[{i}]": str(x) for name, values in vectors.items() for i, x in enumerate(values)}
        return {"witness": {"point": point}}
    return None


def written_proof(statement: Statement, obligation: Obligation) -> Record | None:
    """The proof of one of the referee's obligations, if it is written down."""
    if obligation.name not in ROUND_PROOFS:
        return None
    assuming = list(obligation.premises)
    goal = goal_of([obligation.contradiction(assuming)])
    steps = [] if is_closed(goal) else ROUND_PROOFS[obligation.name](read_vector_game(statement), goal)
    return {"assuming": assuming, "steps": steps}
