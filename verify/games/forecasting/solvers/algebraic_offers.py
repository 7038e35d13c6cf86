"""Offers a referee a forecast that may be algebraic."""

from collections.abc import Sequence

from verify.games.forecasting.solvers.slack import Judge
from verify.kernel.algebraic.numbers import Algebraic, Exact
from verify.kernel.betting.protocol import Forecast
from verify.kernel.exact.numbers import GRID, Rational, to_grid
from verify.kernel.forecasting.formula_sceptic import FormulaSceptic
from verify.search.number_fields import unite


def offer_exact(referee: Judge, sceptic: FormulaSceptic, probabilities: Sequence[Exact]) -> Forecast | None:
    """The forecast will meet the state, and through it the open bets, so all are written in one root."""
    in_play = (
        [*sceptic.state, *(q for bet in referee.open_bets.values() for q in bet.forecast)] if sceptic.state else []
    )
    unite([*probabilities, *in_play])
    p = tuple(q * GRID if isinstance(q, Algebraic) else to_grid(Rational(q)) for q in probabilities)
    return p if referee.offer(p) else None
