"""What has been learned, as values that JSON can hold, and back again without loss."""

from base64 import b64decode, b64encode
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

_Class = TypeVar("_Class", bound=type)
_CLASSES: dict[str, type] = {}


def storable(data_class: _Class) -> _Class:
    """Marks a dataclass as one that `from_plain` may build."""
    _CLASSES[data_class.__name__] = data_class
    return data_class


def to_plain(value: object) -> Any:
    if isinstance(value, np.ndarray):
        return {"array": value.dtype.str, "shape": list(value.shape), "bytes": b64encode(value.tobytes()).decode()}
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"class": type(value).__name__, "fields": to_plain(parts)}
    if isinstance(value, dict):
        return {"items": [[key, to_plain(item)] for key, item in value.items()]}
    return [to_plain(item) for item in value] if isinstance(value, list) else value


def from_plain(value: Any) -> Any:
    match value:
        case {"array": kind, "shape": shape, "bytes": text}:
            return np.frombuffer(b64decode(text), kind).reshape(shape).copy()
        case {"class": name, "fields": parts}:
            return _CLASSES[name](**from_plain(parts))
        case {"items": items}:
            return {key: from_plain(item) for key, item in items}
        case list():
            return [from_plain(item) for item in value]
    return value
