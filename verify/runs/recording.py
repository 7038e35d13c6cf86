"""Writes certificates. Nothing here is trusted: `check` reads what it wrote."""

import json
from collections.abc import Callable
from typing import Any

from verify.kernel.certificate import FORMAT, VERSION

Write = Callable[[str], object]
_encode = json.JSONEncoder(separators=(",", ":")).encode


def record_line(record: dict[str, Any]) -> str:
    return _encode(record) + "\n"


def header_line(statement: dict[str, Any], table: dict[str, Any] | None = None, categories: object = None) -> str:
    header = {"format": FORMAT, "version": VERSION, "statement": statement}
    header |= {"categories": categories} if categories else {}
    return record_line(header if table is None else header | {"table": table})


def closing_line(claims: dict[str, Any]) -> str:
    return record_line({"claims": claims})
