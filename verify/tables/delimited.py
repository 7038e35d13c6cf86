"""CSV and its relatives, with any usual separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain, islice
from typing import IO, Any

from verify.kernel.errors import BadInput
from verify.tables import layout
from verify.tables.encodings import CODE_PAGES, encoding_of
from verify.tables.layout import HEAD_ROWS, Wanted
from verify.tables.record_count import least_records
from verify.tables.sheet import BLOCK_ROWS, Sheet, require_row_count

_SEPARATORS = ",;\t| "


def read(name: str, file: IO[bytes], wanted: Wanted) -> Sheet:
    records, encoding = least_records(file), encoding_of(file, wanted)
    file.seek(0)
    with io.TextIOWrapper(file, encoding, newline="") as text:
        sheet = _from_lines(name, text, wanted, records)
    if encoding in CODE_PAGES:
        sheet.warnings.append(
            f"The file is not UTF-8, and is read as {encoding}; if names look wrong, save it as UTF-8."
        )
    return sheet


def _from_lines(name: str, file: Iterator[str], wanted: Wanted, records: int) -> Sheet:
    head = [line.lstrip("\ufeff") for line in islice(file, HEAD_ROWS)]
    separator, skipped = _separator_and_titles(head, wanted)
    require_row_count(records - skipped - 1)
    lines = _with_standard_quotes(chain(head[skipped:], file), "".join(head), separator)
    head = list(islice(lines, HEAD_ROWS))
    header, *below = _records(head, separator) or [[]]
    if not any(map(str.strip, header)):
        raise BadInput("it is empty; expected a header and rows")
    sheet = layout.start_sheet(name, header, below)
    sheet.is_text = True
    _fill(sheet, _reader(chain(head, lines), separator, strict=True), skipped)
    layout.leave_out_footer(sheet)
    return sheet


def _with_standard_quotes(lines: Iterator[str], head: str, separator: str) -> Iterator[str]:
    """Strict CSV allows neither a space after a closing quote, nor the backslash before a quote that R writes."""
    if '"' not in head:
        return lines
    mark = re.escape(separator)
    if re.search(rf'\\"[^"{mark}\s]', head):
        lines = (line.replace('\\"', '""') for line in lines)
    padding = re.compile(rf'" +(?=[{mark}\r\n]|\Z)')
    return map(partial(padding.sub, '"'), lines) if separator != " " and padding.search(head) else lines


def _separator_and_titles(head: list[str], wanted: Wanted) -> tuple[str, int]:
    """The separator that shows the best header, and the number of lines above that."""
    stated = re.match(r'"?sep=(.)', head[0], re.IGNORECASE) if head else None
    above = 1 if stated else 0
    marks = stated[1] if stated else [mark for mark in _SEPARATORS if mark == "," or mark in "".join(head)]
    heads = {mark: _records(head[above:], mark) for mark in marks}
    found = {mark: layout.find_header(records, wanted) for mark, records in heads.items()}
    separator = max(found, key=lambda mark: found[mark][0])
    return separator, above + sum(map(_line_count, heads[separator][: found[separator][1]]))


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(lines: list[str], separator: str) -> list[list[str]]:
    records: list[list[str]] = []
    with suppress(csv.Error, ValueError):  # the wrong separator; or else `_fill` names the line
        records.extend(_reader(lines, separator))
    return records


def _fill(sheet: Sheet, reader: Any, skipped: int) -> None:
    records: list[list[str]] = []
    first_line = skipped + 1
    try:
        next(reader)
        while True:
            records, first_line = [], skipped + reader.line_num + 1
            records.extend(islice(reader, BLOCK_ROWS))
            if not records:
                return
            lines = range(first_line, skipped + reader.line_num + 1)
            has_breaks = len(lines) != len(records)
            starts = list(accumulate(map(_line_count, records[:-1]), initial=first_line)) if has_breaks else lines
            sheet.add_records(starts, records)
    except csv.Error as error:
        line = first_line + sum(map(_line_count, records))
        too_long = f"has a cell past the limit of {csv.field_size_limit():,} characters"
        fault = too_long if "field limit" in str(error) else f"is not valid CSV ({error})"
        raise BadInput(f"line {line} {fault}; check its double quotes") from None


def _line_count(record: list[str]) -> int:
    text = ",".join(record)
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")
