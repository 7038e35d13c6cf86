"""Runs a search in a child process, so that a time limit holds whatever its libraries do."""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeVar

from verify.kernel.errors import BadInput
from verify.system import fork_server

Item = TypeVar("Item")
_RECURSION_LIMIT = 20_000
_AMPLE_SECONDS = 5  # with less than this, a search cannot wait for imports that it may not need
# How many searches had to import each of our modules, with scipy or sympy behind it. After two, the rest inherit it.
_late_imports = Counter[str]()


class _Finished(NamedTuple):
    imported: list[str]


def within(seconds: float, work: Callable[[], Iterator[Item]]) -> Iterator[Item]:
    """What `work` yields in that time. Then it is killed, with whatever it started."""
    deadline = time.monotonic() + seconds
    ours, theirs = multiprocessing.Pipe()
    wanted = [module for module, searches in _late_imports.copy().items() if searches > 1]
    job = deadline, work, wanted if deadline > time.monotonic() + _AMPLE_SECONDS else []
    own_child = group = None
    try:
        with theirs:
            # A fork would copy another thread's locks, and nobody would ever release them.
            if threading.active_count() == 1:
                own_child = group = _fork_search(theirs, *job)
            else:
                fork_server.call(ours, theirs, _fork_search, job)
        messages = _messages(ours, deadline)
        group = next(messages, group)
        for message in messages:
            if isinstance(message, _Finished):
                _late_imports.update(message.imported)
                return
            if isinstance(message, Exception):
                raise message
            yield message
    finally:
        ours.close()
        with suppress(ProcessLookupError, PermissionError):  # it has ended already
            if group:
                os.killpg(group, signal.SIGKILL)
        with suppress(ChildProcessError):
            if own_child:
                os.waitpid(own_child, 0)


def _messages(connection: Connection, deadline: float) -> Iterator[Any]:
    with suppress(EOFError, OSError):  # the system has ended the search, for its memory
        while connection.poll(min(max(0, deadline - time.monotonic()), 10**6)):
            yield connection.recv()


def _fork_search(
    connection: Connection, deadline: float, produce: Callable[[], Iterator[Any]], modules: Iterable[str]
) -> int:
    for module in modules:
        import_module(module)
    # Python also warns of the idle native threads of polars and the like, which a search never calls on.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        try:
            _serve(connection, deadline, produce)
        finally:
            os._exit(0)
    with suppress(OSError):
        os.setpgid(child, child)
    return child


def _serve(connection: Connection, deadline: float, produce: Callable[[], Iterator[Any]]) -> None:
    """Sends its process group, each item, and how it ended."""
    os.setpgid(0, 0)
    connection.send(os.getpid())
    for number in (signal.SIGALRM, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    signal.alarm(min(math.ceil(max(0, deadline - time.monotonic())) + 1, 10**8))  # in case the caller is killed
    sys.setrecursionlimit(_RECURSION_LIMIT)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the matrices are small, and waiting threads spin
    inherited = set(sys.modules)
    try:
        with suppress(MemoryError):
            for item in produce():
                connection.send(item)
        connection.send(_Finished([name for name in sys.modules.keys() - inherited if name.startswith("verify.")]))
    except BadInput as error:
        connection.send(error)
    except Exception:
        connection.send(RuntimeError(f"a fault in the search:\n{traceback.format_exc()}"))
