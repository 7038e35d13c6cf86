"""K29 and K29* as formulas: bet on the features of this round in proportion to their past errors."""

from typing import Any, NamedTuple

from msgspec import UNSET

from verify.games.forecasting.sceptics.features import hat
from verify.games.forecasting.sceptics.settings import K29Settings
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at
from verify.runs.spec_model import Range, read_keys


class _Basis(NamedTuple):
    """Functions of the forecast."""

    formula: str  # the i-th of them, at p[w]
    size: int


def k29(settings: dict[str, Any], game: Game, *, starred: bool = False) -> dict[str, Any]:
    """The features are each function of the basis, alone and times each input."""
    chosen = read_keys(K29Settings, settings)
    if "cells" in settings and "degree" in settings:
        raise BadInput("give cells (triangular bumps) or degree (powers of p), not both")
    with at("inputs"):
        factors = ["1", *(_centred(name, bounds) for name, bounds in chosen.inputs.items())]
    basis = _basis(chosen)
    count = basis.size * len(factors)
    bets = "range(1, 2)" if len(game.outcomes) == 2 else f"range({len(game.outcomes)})"
    first, features = int(len(game.outcomes) == 2), f"range({count})"
    stake = f"sum(errors[w - {first}][i] * features[w][i] for i in {features})"
    if starred:  # pays for the part of the squared norm's growth that the outcome decides
        stake += f" + sum(features[w][i]**2 for i in {features}) * (1/2 - p[w])"
    error = f"errors[w - {first}][i] + features[w][i] * (y[w] - p[w])"
    if not game.epsilon:  # exact roots would double the state's length each round
        error = f"cut({error})"
    return {
        "inputs": chosen.inputs,
        "state": {"errors": f"[[0 for i in {features}] for w in {bets}]"},
        "let": {
            "features": f"[[{basis.formula} * factor for factor in [{', '.join(factors)}] for i in range({basis.size})]"
            f" for w in range({len(game.outcomes)})]"
        },
        "move": f"sum(({stake}) * (y[w] - p[w]) for w in {bets})",
        "update": {"errors": f"[[{error} for i in {features}] for w in {bets}]"},
    }


def k29_star(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    return k29(settings, game, starred=True)


def _basis(settings: K29Settings) -> _Basis:
    if settings.degree is UNSET:
        return _Basis(hat("p[w]", settings.cells, "i"), settings.cells + 1)
    return _Basis("p[w]**i", settings.degree + 1)


def _centred(name: str, bounds: Range) -> str:
    """The input, moved to [-1, 1]."""
    fields.new_identifier(name, ["i", "w", "factor", "features", "errors"])
    low, high = fields.interval(bounds)
    return f"({name} - ({(low + high) / 2})) / ({(high - low) / 2 or 1})"
