"""Runs a search in a worker process, so that a time limit holds whatever its libraries do."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from verify.system.jobs import WarmJob
from verify.system.messages import pack

Item = TypeVar("Item")
_RECURSION_LIMIT = 20_000


def within(seconds: float, work: Callable[[], Iterator[Item]], imports: Sequence[str] = ()) -> Iterator[Item]:
    """What `work` yields in that time, or before its process dies. What it raises is raised here.

    The clock starts once the worker has loaded `work` and the modules in `imports`. The worker is a fresh
    interpreter, so it sees nothing that this process has patched.
    """
    with WarmJob("search", pack(partial(_with_a_deep_stack, work)), seconds, imports) as job:
        yield from job.items()


def _with_a_deep_stack(work: Callable[[], Iterator[Item]]) -> Iterator[Item]:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    return work()
