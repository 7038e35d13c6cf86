"""The table of games. Only the one in use is loaded, so `check` never imports what it does not need."""

from collections.abc import Callable, Iterator

from verify.kernel import fields
from verify.kernel.errors import BadInput, quoted
from verify.runs.game import Game


# One line to a game, with the kinds of its specs and certificates, so the usual layout is off.
# ruff: noqa: E701, E702, I001
# fmt: off
def _games(wanted: Callable[..., bool]) -> Iterator[Game]:
    if wanted("continuous", "randomized"): from .forecasting.game import Forecasting; yield Forecasting()
    if wanted("decision"): from .decisions.game import Decisions; yield Decisions()
    if wanted("tallies"): from .audit.game import StandardAudit; yield StandardAudit()
    if wanted("quantiles"): from .audit.quantiles.game import QuantileAudit; yield QuantileAudit()
    if wanted("audit"): from .audit.played.game import Audit; yield Audit()
    if wanted("comparison"): from .comparison.game import Comparison; yield Comparison()
    if wanted("compare"): from .comparison.format_1 import RowByRow; yield RowByRow()
    if wanted("approach", "regret"): from .approach.game import Approach; yield Approach()
    if wanted("matrix"): from .solved.matrix import Matrix; yield Matrix()
    if wanted("experts"): from .solved.experts import Experts; yield Experts()
    if wanted("predictor"): from .solved.predictor import Predictor; yield Predictor()
    if wanted("lemma", "algorithm", "proofs"): from .theorems.game import Theorems; yield Theorems()
# fmt: on


def all_games() -> list[Game]:
    return list(_games(lambda *_: True))


def find_game(kind: str) -> Game | None:
    return next(_games(lambda *kinds: kind in kinds), None)


def game_of(kind: str) -> Game:
    if game := find_game(kind):
        return game
    known = [model.kind() for game in all_games() for model in game.spec_models()]
    raise BadInput(f"{quoted(kind)} is not known; {fields.suggestion(kind, known)}")
