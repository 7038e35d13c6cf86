"""A job for `verbs.py` to time: a verb, and a way to make it a fresh input of any size."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import tomli_w
from timing import Run


class Call(NamedTuple):
    files: list[Path]
    options: dict[str, object]  # by their Python names
    table: Path | None = None  # for `check` to match the certificate with


class Job(NamedTuple):
    verb: str
    name: str
    size: int  # of the smaller input
    unit: str
    call: Callable[[int], Call]
    is_slow: bool = False  # even on the smaller input, so that imports do not count


def spec_file(run: Run, name: str, **spec: object) -> Path:
    (path := run.folder / f"{name}.toml").parent.mkdir(exist_ok=True)
    path.write_text(tomli_w.dumps(spec))
    return path
