"""K29 and K29* as formulas: bet on the features of this round in proportion to their past errors."""

from typing import Any

from verify.games.forecasting.sceptics.features import hat
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at

_DEFAULT_CELLS = 8


def k29(settings: dict[str, Any], game: Game, *, starred: bool = False) -> dict[str, Any]:
    fields.table(settings, [], ["cells", "degree", "inputs"])
    with at("inputs"):
        inputs = fields.mapping(settings.get("inputs", {}))
        factors = ["1", *(_centred(name, bounds) for name, bounds in inputs.items())]
    basis, size = _basis(settings)
    count = size * len(factors)
    bets = "range(1, 2)" if len(game.outcomes) == 2 else f"range({len(game.outcomes)})"
    first, features = int(len(game.outcomes) == 2), f"range({count})"
    stake = f"sum(errors[w - {first}][i] * features[w][i] for i in {features})"
    if starred:  # pays for the part of the squared norm's growth that the outcome decides
        stake += f" + sum(features[w][i]**2 for i in {features}) * (1/2 - p[w])"
    error = f"errors[w - {first}][i] + features[w][i] * (y[w] - p[w])"
    if not game.epsilon:  # exact roots would double the state's length each round
        error = f"cut({error})"
    return {
        "inputs": inputs,
        "state": {"errors": f"[[0 for i in {features}] for w in {bets}]"},
        "let": {
            "features": f"[[{basis} * factor for factor in [{', '.join(factors)}] for i in range({size})]"
            f" for w in range({len(game.outcomes)})]"
        },
        "move": f"sum(({stake}) * (y[w] - p[w]) for w in {bets})",
        "update": {"errors": f"[[{error} for i in {features}] for w in {bets}]"},
    }


def k29_star(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    return k29(settings, game, starred=True)


def _basis(settings: dict[str, Any]) -> tuple[str, int]:
    """The i-th function of p[w], and how many there are."""
    if "degree" not in settings:
        with at("cells"):
            cells = fields.whole(settings.get("cells", _DEFAULT_CELLS), 1, 100)
        return hat("p[w]", cells, "i"), cells + 1
    if "cells" in settings:
        raise BadInput("give cells (triangular bumps) or degree (powers of p), not both")
    with at("degree"):
        return "p[w]**i", fields.whole(settings["degree"], 0, 16) + 1


def _centred(name: str, bounds: object) -> str:
    """The input, moved to [-1, 1]."""
    fields.new_identifier(name, ["i", "w", "factor", "features", "errors"])
    low, high = fields.interval(bounds)
    return f"({name} - ({(low + high) / 2})) / ({(high - low) / 2 or 1})"
