"""What a referee has learned in play, as bytes. Compiled rules are left out: they come from the statement."""

import io
import pickle
from collections.abc import Iterator
from typing import Any

_FROM_STATEMENT = {"statement", "game", "sceptic", "strategy", "variables", "move_shape", "scales", "draw"}
_DATA = {
    "collections": {"deque"},
    "gmpy2.gmpy2": {"from_binary"},
    "verify.kernel.families.accounts": {"Accounts", "Bumps", "Calibrate", "Follow", "Move", "Pool", "Recalibrate"},
    "verify.kernel.families.auditor": {"_Family", "_Seat"},
    "verify.kernel.families.bettors": {"Logistic", "Wave"},
    "verify.kernel.audit.referee": {"Batch"},
    "verify.kernel.betting.protocol": {"Facts"},
    "verify.kernel.families.recalibration": {"Recalibration"},
    "verify.kernel.betting.scores": {"Scores"},
}


class _DataUnpickler(pickle.Unpickler):
    """It can build nothing but the kernel's plain data, so a snapshot runs no code."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in _DATA.get(module, ()):
            raise pickle.UnpicklingError(f"{module}.{name} is not part of a game's state")
        return super().find_class(module, name)


def _players(referee: Any) -> Iterator[dict[str, Any]]:
    """The attributes of the referee, of its Sceptic, and of any Sceptic that this one wraps."""
    while referee is not None:
        yield vars(referee)
        referee = getattr(referee, "sceptic", None)


def freeze(referee: object, notes: object) -> bytes | None:
    """None while algebraic numbers are in play: FLINT's cannot be pickled."""
    learned = [
        {name: value for name, value in player.items() if name not in _FROM_STATEMENT and name[0] != "_"}
        for player in _players(referee)
    ]
    try:
        return pickle.dumps((learned, notes), pickle.HIGHEST_PROTOCOL)
    except TypeError:
        return None


def thaw(state: bytes, referee: object) -> Any:
    """Bring a new referee of the same statement to that state. Returns the notes."""
    learned, notes = _DataUnpickler(io.BytesIO(state)).load()
    for player, values in list(zip(_players(referee), learned, strict=True)):
        player.update(values)
    return notes
