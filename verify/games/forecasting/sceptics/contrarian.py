"""The Sceptic that beats every deterministic forecaster: it backs the outcome that is called least likely.

That outcome has probability at most 1/2, so a Reality that sees the forecast and picks it multiplies the
capital by at least 1 + stake/2 in every round.
"""

from typing import Any

from verify.games.forecasting.sceptics.settings import ContrarianSettings
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at
from verify.runs.spec_model import read_keys


def contrarian(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    chosen = read_keys(ContrarianSettings, settings)
    with at("stake"):
        stake = fields.number(chosen.stake)
        if not 0 < stake <= 1:
            raise BadInput("it must be above 0 and at most 1")
    size = len(game.outcomes)
    backed = "".join(f"{w} if p[{w}] == min(p) else " for w in range(size - 1)) + str(size - 1)
    bets = f"sum((backed == w) * (y[w] - p[w]) for w in range({size}))"
    return {"let": {"backed": backed}, "move": f"capital * {stake} * {bets}"}
