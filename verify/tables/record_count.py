"""A count of a text file's records that parses nothing, so that a table of too many is refused before it is held."""

import re
from functools import partial
from itertools import accumulate
from typing import IO

from verify.tables.layout import HEAD_ROWS
from verify.tables.sheet import is_past_limit, require_row_count

_CHUNK_BYTES = 2**20
_NEITHER_QUOTE_NOR_BREAK = bytes(set(range(256)) - set(b'"\n'))
_BLANK_LINE = re.compile(rb"\n[ \t\r,;|]*(?=\n)")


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
