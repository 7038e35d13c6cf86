"""JSON tables: one record to a line, or one document. Numbers keep their decimal digits."""

import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import IO, Any

from verify.kernel.errors import BadInput
from verify.tables import frames
from verify.tables.columns import BLOCK_ROWS
from verify.tables.sheet import Sheet, require_row_count
from verify.tables.values import block_texts

# Comments and Markdown's fence are not JSON, but the refusal should not speak of CSV.
_START = re.compile(r'\s*(?:(?://|#|```).*\n\s*)*(?:\{\s*["}]|\[\s*\{)')
_DECODER = json.JSONDecoder(parse_float=Decimal)


def is_json(start: bytes) -> bool:
    return bool(_START.match(start.decode(json.detect_encoding(start), "ignore")))


def read(name: str, file: IO[bytes]) -> Sheet:
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding) as text:
            if _has_a_record_to_a_line(text):
                return _from_lines(name, text)
            text.seek(0)
            return frames.read(name, _columns_or_records(_parsed(text.read(), 1)))
    except UnicodeDecodeError:
        raise BadInput("it is JSON, but not in UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise BadInput("its lists or records are nested too deeply") from None


def _filled_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    text.seek(0)
    return ((number, line) for number, line in enumerate(text, 1) if not line.isspace())


def _has_a_record_to_a_line(text: IO[str]) -> bool:
    first, *others = (line.strip() for _, line in islice(_filled_lines(text), 2))
    return bool(others) and first.startswith("{") and first.endswith("}") and not others[0].startswith((",", "}"))


def _parsed(text: str, first_line: int) -> Any:
    try:
        value = _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        raise BadInput(f"line {first_line + error.lineno - 1} is not valid JSON ({error.msg})") from None
    except (ValueError, ArithmeticError):
        raise BadInput(f"the JSON that starts on line {first_line} holds a number that is too long") from None
    if isinstance(value, dict) and value.get("format") == "verify-certificate":
        raise BadInput("it is a certificate, not a table; `verify check` and `verify report` read certificates")
    return value


def _records(text: IO[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in _filled_lines(text):
        if not isinstance(record := _parsed(line, number), dict):
            raise BadInput(f'line {number} is not a record such as {{"p": 0.8, "y": 1}}')
        yield number, record


def _from_lines(name: str, text: IO[str]) -> Sheet:
    """The rows are counted, and then their keys gathered, before any is held."""
    for count, _ in enumerate(_filled_lines(text), 1):
        require_row_count(count)
    keys = list(dict.fromkeys(key for _, record in _records(text) for key in record))
    sheet, records = Sheet(name, keys), _records(text)
    while block := dict(islice(records, BLOCK_ROWS)):
        sheet.add(list(block), [block_texts([record.get(key) for record in block.values()]) for key in keys])
    return sheet


def _columns_or_records(document: Any) -> Any:
    """Besides a list of records and a dictionary of columns, the layouts that pandas' `to_json` writes."""
    match document:
        case list():
            return document
        case {"schema": dict(), "data": list(records)}:
            return records
        case {"columns": list(titles), "data": list(rows)}:
            if not all(isinstance(row, list) and len(row) == len(titles) for row in rows):
                raise BadInput('each row of "data" must have one value for each of "columns"')
            index = {"": document["index"]} if "index" in document else {}
            return index | {str(title): [row[i] for row in rows] for i, title in enumerate(titles)}
    if all(isinstance(column, list) for column in document.values()):
        return document
    if all(isinstance(column, dict) for column in document.values()):
        labels = list(dict.fromkeys(label for column in document.values() for label in column))
        return {"": labels} | {title: list(map(column.get, labels)) for title, column in document.items()}
    return [document]
