"""CSV and its relatives, in any usual encoding and with any usual separator."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain, islice
from typing import IO, Any

from verify.kernel.errors import BadInput
from verify.tables import layout
from verify.tables.columns import BLOCK_ROWS, Column, is_long
from verify.tables.layout import HEAD_ROWS, Wanted
from verify.tables.sheet import Sheet, is_past_limit, require_row_count

_SEPARATORS = ",;\t| "
_PART_CHARACTERS = 2**22
_CHUNK_BYTES = 2**20
_WIDE_PART_CHARACTERS = 2**15  # for each column, since polars has a cost for each column of each part
_NEITHER_QUOTE_NOR_BREAK = bytes(set(range(256)) - set(b'"\n'))
_BLANK_LINE = re.compile(rb"\n[ \t\r,;|]*(?=\n)")
_WINDOWS = (1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258, 932, 949, 950, 874)
CODE_PAGES = [*(f"cp{number}" for number in _WINDOWS), "gb18030", "mac_roman"]
_UNICODE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NOT_TEXT = "it is not text, a workbook, Parquet or Arrow; save it as CSV in UTF-8"
_MAX_MESS = 10.0  # short labels full of symbols look like noise to the detector, and are no reason to refuse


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


def _from_lines(name: str, file: IO[str], wanted: Wanted, records: int) -> Sheet:
    head = [line.lstrip("\ufeff") for line in islice(file, HEAD_ROWS)]
    separator, skipped = _separator_and_titles(head, wanted)
    require_row_count(records - skipped - 1)
    standard = partial(_with_standard_quotes, head="".join(head), separator=separator)
    head = [*head[skipped:], *islice(file, skipped)]
    header, *below = _records(list(standard(iter(head))), separator) or [[]]
    if not any(map(str.strip, header)):
        raise BadInput("it is empty; expected a header and rows")
    sheet = layout.start_sheet(name, header, below)
    sheet.is_text = True
    lines_read = skipped + _fill(sheet, _reader(standard(chain(head, file)), separator, True), skipped, len(head), True)
    part_size = max(_PART_CHARACTERS, min(_WIDE_PART_CHARACTERS * len(sheet.header), 8 * _PART_CHARACTERS))
    while part := file.read(part_size) + file.readline():
        is_worth_it = is_long(len(sheet)) or is_long(len(sheet) + part.count("\n"), len(sheet.header))
        if columns := _regular_columns(part, separator, len(sheet.header)) if is_worth_it else None:
            sheet.add_parts(range(lines_read + 1, lines_read + 1 + len(columns[0])), columns)
            lines_read += len(columns[0])
        else:
            lines = io.StringIO(part, newline="").readlines()
            lines_read += _fill(sheet, _reader(standard(chain(lines, file)), separator, True), lines_read, len(lines))
    layout.leave_out_footer(sheet)
    return sheet


def _regular_columns(part: str, separator: str, width: int) -> Sequence[Column] | None:
    """polars reads lines that every reader of CSV takes alike: each has all its cells, and no quote matters."""
    data, mark = part.encode(), separator.encode()
    if len(mark) > 1 or separator in '"\r\n' or part.startswith("\ufeff") or b"\0" in data:
        return None
    data = data.replace(b"\r\n", b"\n") if b"\r" in data else data
    data = data if data.endswith(b"\n") else data + b"\n"
    outline = data.translate(None, bytes(set(range(256)) - set(b'"\r\n' + mark)))
    if quotes := outline.count(b'"'):
        at_edges = data.startswith(b'"') + sum(data.count(x + b'"') + data.count(b'"' + x) for x in (mark, b"\n"))
        if at_edges != quotes or (b"\\" in data and b'\\"' in data):
            return None
        data, outline = data.translate(None, b'"'), outline.replace(b'""', b"")
    bare = mark * (width - 1) + b"\n"
    is_padded = b" " in data and (data.startswith(b" ") or mark + b" " in data or b"\n " in data)
    if is_padded or outline != bare * (len(outline) // width) or data.startswith(bare) or b"\n" + bare in data:
        return None
    from verify.tables import series

    return series.of_lines(data, separator, width)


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


def _fill(sheet: Sheet, reader: Any, skipped: int, lines_wanted: int, has_header: bool = False) -> int:
    """Adds whole records, until at least so many lines are read. Gives the number that were."""
    records: list[list[str]] = []
    first_line = skipped + 1
    try:
        if has_header:
            next(reader)
        while reader.line_num < lines_wanted:
            records, first_line = [], skipped + reader.line_num + 1
            records.extend(islice(reader, BLOCK_ROWS))
            lines = range(first_line, skipped + reader.line_num + 1)
            has_breaks = len(lines) != len(records)
            starts = list(accumulate(map(_line_count, records[:-1]), initial=first_line)) if has_breaks else lines
            sheet.add_records(starts, records)
    except csv.Error as error:
        line = first_line + sum(map(_line_count, records))
        too_long = f"has a cell past the limit of {csv.field_size_limit():,} characters"
        fault = too_long if "field limit" in str(error) else f"is not valid CSV ({error})"
        raise BadInput(f"line {line} {fault}; check its double quotes") from None
    return int(reader.line_num)


def _line_count(record: list[str]) -> int:
    text = ",".join(record)
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")


def least_records(file: IO[bytes]) -> int:
    """The filled lines that end outside quotes, titles and header included, if they may be too many; else 0.

    This parses nothing, so too long a table is refused before it is held. So is an endless stream.
    """
    if not _has_too_many_lines(file):
        return 0
    file.seek(0)
    count, in_quotes = 0, 0
    while chunk := file.read(_CHUNK_BYTES) + file.readline(_CHUNK_BYTES):
        if 0 in chunk:  # in UTF-16, a letter may hold the byte of a line break
            break
        if len(chunk) < _CHUNK_BYTES:
            chunk += b"\n"  # the last line may lack its own
        breaks = chunk.translate(None, _NEITHER_QUOTE_NOR_BREAK).replace(b'""', b"").split(b'"')
        count += sum(map(len, breaks[in_quotes::2])) - len(_BLANK_LINE.findall(b"\n" + chunk))
        in_quotes = (in_quotes + len(breaks) - 1) % 2
        require_row_count(count - HEAD_ROWS)
    return count


def _has_too_many_lines(file: IO[bytes]) -> bool:
    chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
    return any(map(is_past_limit, accumulate((chunk.count(b"\n") for chunk in chunks), initial=1)))


def encoding_of(file: IO[bytes], wanted: Wanted) -> str:
    """UTF-8 needs nothing imported or detected."""
    file.seek(0)
    start = file.read(1024)
    file.seek(0)
    if 10 * start.count(0) > len(start):  # UTF-16, which would pass for UTF-8
        return _detected(file.read(), _UNICODE, wanted)
    with suppress(UnicodeDecodeError):
        for _ in codecs.iterdecode(iter(partial(file.read, 2**20), b""), "utf-8"):
            pass
        return "utf-8"
    if 0 in start:
        raise BadInput(_NOT_TEXT)
    file.seek(0)
    # Among a table's digits the few letters that tell code pages apart would be lost.
    cells = (cell for line in file if not line.isascii() for cell in re.split(rb'[,;\t"\r\n]', line))
    return _detected(b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii())), CODE_PAGES, wanted)


def _detected(data: bytes, candidates: list[str], wanted: Wanted) -> str:
    """Of those that fit: the one that spells the options' words, else Western Windows, else the likeliest."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=candidates, threshold=_MAX_MESS)
    if not matches:
        raise BadInput(_NOT_TEXT)
    least = min(match.chaos for match in matches)
    western = {x.encoding for x in matches if x.chaos == least and "cp1252" in x.could_be_from_charset}
    return max(matches, key=lambda x: (wanted.words_in(str(x)), x.encoding in western)).encoding
