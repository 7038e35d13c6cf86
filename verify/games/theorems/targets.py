"""Evidence for or against a target, by the search that is made for it."""

from contextlib import suppress

from verify.games.approach.deciding import NoReply, ReplySearch
from verify.kernel.approach.games import read_vector_game
from verify.kernel.errors import Undecided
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
