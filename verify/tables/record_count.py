"""A count of a text file's records that parses nothing, so that a table of too many is refused before it is held."""

import re
from typing import IO

from verify.tables.layout import HEAD_ROWS
from verify.tables.sheet import require_row_count

_CHUNK_BYTES = 2**20
_NEITHER_QUOTE_NOR_BREAK = bytes(set(range(256)) - set(b'"\n'))
_BLANK_LINE = re.compile(rb"\n[ \t\r,;|]*(?=\n)")


def least_records(file: IO[bytes]) -> int:
    """The filled lines that end outside quotes, titles and header included. An endless stream is refused here."""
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
