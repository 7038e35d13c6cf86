"""A snapshot is the position of a game as bytes, from which a new referee of the same statement can play on.

It spares a long log from being replayed. It is not evidence: `check` never reads one.
"""

import io
import pickle
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

import gmpy2

_Class = TypeVar("_Class", bound=type)
_ALLOWED: dict[tuple[str, str], Callable[..., object]] = {
    ("collections", "deque"): deque,
    ("gmpy2.gmpy2", "from_binary"): gmpy2.from_binary,
}


def in_snapshots(data_class: _Class) -> _Class:
    """Marks a class as plain data, which a snapshot may hold."""
    _ALLOWED[data_class.__module__, data_class.__qualname__] = data_class
    return data_class


class _DataUnpickler(pickle.Unpickler):
    """An unpickler that can build nothing but plain data, so that a snapshot runs no code."""

    def find_class(self, module: str, name: str) -> Callable[..., object]:
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} is not part of a game's position")
        return _ALLOWED[module, name]


def freeze(*parts: object) -> bytes | None:
    """None while algebraic numbers are in play: FLINT's cannot be pickled."""
    try:
        return pickle.dumps(parts, pickle.HIGHEST_PROTOCOL)
    except TypeError:
        return None


def thaw(snapshot: bytes) -> tuple[Any, ...]:
    """Copies of the parts that were frozen."""
    return tuple(_DataUnpickler(io.BytesIO(snapshot)).load())
