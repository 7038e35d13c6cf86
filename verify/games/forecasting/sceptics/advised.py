"""The standard Sceptic: who gets which share of the capital. docs/sceptics.md gives the reasons."""

from typing import Any

from gmpy2 import mpq

from verify.kernel.betting.game import Game

_SHARE = mpq(1, 32)  # of each kind of account but the advice's, which has the rest


def advised(game: Game) -> dict[str, Any]:
    """The given forecasts split their accounts' shares equally, as do the group columns and all rows together."""
    given, bumps = [str(_SHARE / len(game.given)) for _ in game.given], str(_SHARE / (1 + len(game.groups)))
    shares = {
        "advice": str(1 - _SHARE * (4 if given else 2)),
        "reserve": str(_SHARE),
        "bumps": bumps,
        "likelihood": given,
        "follow": list(given),
        "group_bumps": [bumps] * len(game.groups),
    }
    return {"advised": shares}
