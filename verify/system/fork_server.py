"""A process without threads, which forks on behalf of a program that has them. It ends when that program does.

The fork server of `multiprocessing` runs the program's main script again, and refuses to serve a daemonic worker.
"""

import atexit
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_lock = threading.Lock()


@cache
def _server() -> tuple[subprocess.Popen[bytes], socket.socket]:
    requests, its_end = socket.socketpair()
    with its_end:
        command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
        process = subprocess.Popen(command, stdin=its_end.fileno(), stdout=subprocess.DEVNULL, process_group=0)
    for step in (process.wait, process.kill, requests.close):  # they run in reverse
        atexit.register(step)
    return process, requests


def call(ours: Connection, theirs: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    """Have the server call function(theirs, *arguments). The two connections are the ends of one socket."""
    with _lock:
        if _server()[0].poll() is not None:
            _server.cache_clear()
        _, requests = _server()
    with suppress(ConnectionError):  # the server was killed just now, which reads as a search that found nothing
        socket.send_fds(requests, [b"."], [theirs.fileno()])
        theirs.close()
        ours.send((function, arguments))


def serve() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system collects the children
    requests = socket.socket(fileno=sys.stdin.fileno())
    while handed := socket.recv_fds(requests, 1, 1)[1]:
        with Connection(handed[0]) as connection, suppress(EOFError, ConnectionError):
            function, arguments = connection.recv()
            function(connection, *arguments)
