"""Says which of a Sceptic's obligations go to the search that is made for them."""

from contextlib import suppress

from verify.kernel.errors import Undecided
from verify.kernel.forecasting.obligations import sceptics
from verify.kernel.forecasting.plays import LOWER
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.referee import Statement
from verify.search.provers.effort import Effort, Step

_SHARE = 2 / 3  # of the time; the general provers have the rest


def proof_of_legality(body: Statement, name: str, failure: Term, until: float, is_thorough: bool) -> list[Step] | None:
    """The steps that refute the failure, if the obligation is `legal` and the move has exp, log or a range."""
    if "move" not in body.get("sceptic", ()) or name.rpartition(": ")[2] != "legal" or not failure.is_scalar:
        return None
    if not any(term is LOWER or term.op in ("exp", "log") for term in terms.walk([failure])):
        return None
    from verify.games.theorems.sceptic_legality import legality_steps  # other Sceptics are spared the import of NumPy

    effort = Effort(until, is_thorough, consider=lambda _: None).share(_SHARE)
    for sceptic in sceptics(body):
        if name == f"{sceptic.prefix}legal":
            with suppress(Undecided):
                return legality_steps(sceptic, failure, effort)
    return None
