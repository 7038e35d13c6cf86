"""Prints a result for a person or a program. Text from a file stays text: it cannot steer the terminal."""

import errno
import json
import os
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from verify.kernel.errors import printable
from verify.results.result import Result

_FILES_NAMED = 10  # of one folder
_WIDTH = 100
_INDENT = "  "


def show(result: Result, as_json: bool) -> None:
    """Raises OSError if the stream is full or closed."""
    _print(result, as_json, sys.stderr if result.verdict == "error" and not as_json else sys.stdout)


def complain(error: Result, as_json: bool) -> None:
    """The last resort, once `show` has failed."""
    with suppress(OSError):
        _print(error, as_json, sys.stderr)


def _print(result: Result, as_json: bool, stream: TextIO | None) -> None:
    if stream is None:
        raise OSError(errno.EBADF, "it is closed")
    if as_json:
        text = json.dumps(result.to_dict())
    elif "schema" in result.keys:
        text = json.dumps(result.keys["schema"], indent=2)
    else:
        text = "\n".join(_lines(result, is_wrapped=stream.isatty()))
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError:
        # Python flushes again as it exits, and would replace our exit code if that failed too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def _lines(result: Result, is_wrapped: bool) -> Iterator[str]:
    paragraphs = [f"{result.verdict}: {result.summary}", *result.details]
    if files := result.keys.get("files"):
        paragraphs.append(_written(files))
    for paragraph in paragraphs:
        # What follows a line end is indented, so that no name in a file can pass for a verdict.
        first, *rest = printable(paragraph).split("\n")
        is_prose = is_wrapped and not first.startswith(_INDENT)
        yield textwrap.fill(first, _WIDTH, break_long_words=False, break_on_hyphens=False) if is_prose else first
        yield from (line if line.startswith(_INDENT) else _INDENT + line for line in rest)


def _written(files: Sequence[str]) -> str:
    paths = list(map(Path, files))
    crowded = {folder for folder, count in Counter(path.parent for path in paths).items() if count > _FILES_NAMED}
    shown = [path.parent if path.suffix == ".smt2" or path.parent in crowded else path for path in paths]
    return f"Wrote {', '.join(map(str, dict.fromkeys(shown)))}"
