"""Pools the given forecasts: total Brier regret at most (ln N)/2, plus the slack, against each of them."""

from typing import Any

from verify.games.forecasting.sceptics.settings import NoSettings
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput
from verify.runs.spec_model import read_keys


def pool(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    read_keys(NoSettings, settings)
    if len(game.outcomes) != 2 or not game.epsilon:
        raise BadInput('pooling needs two outcomes and epsilon > 0; use = "standard" needs neither')
    return {
        "accounts": [{"family": "pool", "given": i, "share": f"1/{len(game.given)}"} for i in range(len(game.given))]
    }
