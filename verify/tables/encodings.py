"""The encoding of a text file."""

import codecs
import re
from contextlib import suppress
from functools import partial
from typing import IO

from verify.kernel.errors import BadInput
from verify.tables.layout import Wanted

_WINDOWS = (1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258, 932, 949, 950, 874)
CODE_PAGES = [*(f"cp{number}" for number in _WINDOWS), "gb18030", "mac_roman"]
_UNICODE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NOT_TEXT = "it is not text, a workbook, Parquet or Arrow; save it as CSV in UTF-8"
_MAX_MESS = 10.0  # short labels full of symbols look like noise to the detector, and are no reason to refuse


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
