"""Python values as the text of cells. A cell that holds several values is written whole, as JSON."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from verify.tables.cells import cell_text
from verify.tables.columns import BLOCK_ROWS

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_NARROW_FLOAT = re.compile(r"float(?:16|32)|(?:half)?float\[pyarrow\]", re.IGNORECASE)


def texts(values: Iterable[Any]) -> Iterator[str]:
    """The text of each value of a column."""
    remaining = iter(at_own_width(values))
    while block := list(islice(remaining, BLOCK_ROWS)):
        yield from block_texts(block)


def block_texts(values: Sequence[Any]) -> list[str]:
    if (kinds := set(map(type, values))) == {str}:
        return list(values)
    needs_care = any(_is_container(kind) or issubclass(kind, bytes) for kind in kinds)
    return list(map(_whole_text if needs_care else cell_text, values))


def at_own_width(values: Any) -> Any:
    """Iterating over a Series of 32-bit floats would widen 0.1 to 0.10000000149011612."""
    is_narrow = hasattr(values, "to_numpy") and _NARROW_FLOAT.match(str(getattr(values, "dtype", "")))
    return values.to_numpy() if is_narrow else values


@cache
def _is_container(kind: type) -> bool:
    return hasattr(kind, "__len__") and hasattr(kind, "__iter__") and not issubclass(kind, str | bytes)


def _whole_text(value: Any) -> str:
    value = _unwrapped(value)
    return _json(value) if _holds_values(value) else _single_text(value)


def _single_text(value: object) -> str:
    """Bytes that are not text are written in hexadecimal, from which they can be restored."""
    return f"0x{value.hex()}" if isinstance(value, bytes) and not _is_text(value) else cell_text(value)


def _is_text(data: bytes) -> bool:
    try:
        return "".join(data.decode().split()).isprintable()
    except UnicodeDecodeError:
        return False


def _holds_values(value: Any) -> bool:
    """NumPy's masked entry is an array of no dimensions, and stays one when it is unwrapped."""
    return _is_container(value.__class__) and getattr(value, "ndim", 1) != 0


def _unwrapped(value: Any) -> Any:
    """An array of no dimensions is its one value."""
    if not (_is_container(value.__class__) and getattr(value, "ndim", 1) == 0):
        return value
    import numpy

    return numpy.asanyarray(value)[()]


def _json(value: Any) -> str:
    """Numbers and keys are spelt as cells are, which `json.dumps` cannot do for a 32-bit float or a Decimal."""
    value = _unwrapped(value)
    if isinstance(value, str | bytes):
        return json.dumps(_single_text(value), ensure_ascii=False)
    if isinstance(value, bool):
        return json.dumps(value)
    if not _holds_values(value):
        text = cell_text(value)
        return text if _JSON_NUMBER.fullmatch(text) else json.dumps(text or None, ensure_ascii=False)
    if hasattr(value, "keys"):  # a dictionary, or a pandas Series
        keys = value.keys()
        held = value.values() if callable(value.values) else at_own_width(value)
        pairs = (f"{_json(cell_text(key))}: {_json(x)}" for key, x in zip(keys, held, strict=True))
        return "{" + ", ".join(pairs) + "}"
    return "[" + ", ".join(map(_json, at_own_width(getattr(value, "A", value)))) + "]"
