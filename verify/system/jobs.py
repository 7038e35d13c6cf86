"""Gives one piece of work to a worker process, and brings back what it yields."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

from verify.system.messages import GREETING, Ended, Lost, Request, Started, Yielded, send
from verify.system.processes import NEUTRAL_FOLDER, Child, family

# Ctrl-C reaches every process of a Windows console, so it is ignored before anything slow is done.
_PROGRAM = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    "from verify.system.serving import serve; serve()"
)
_POLL_SECONDS = 0.25
FOREVER = float("inf")


def _import_path() -> list[str]:
    """Whole paths, since a worker may be in another folder."""
    path = []
    for entry in sys.path:
        with suppress(OSError):  # the working folder has been deleted
            path.append(str(Path(entry).absolute()))
    return [*path, str(Path(__file__).parents[2])]  # the entry that led to this package may have been removed


def _working_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:  # it has been deleted
        return NEUTRAL_FOLDER


def new_worker(variables: Mapping[str, str] = {}, is_quiet: bool = False) -> Child:
    return family().adopt(Child(["-P", "-c", _PROGRAM, *_import_path()], {**os.environ, **variables}, is_quiet))


class Job:
    """Packed work, under way in a worker, which is killed when the work has run for `seconds`.

    Use it in `with`: leaving kills a worker that is still at work.
    """

    def __init__(self, worker: Child, work: bytes, seconds: float = FOREVER, imports: Sequence[str] = ()) -> None:
        self.worker = worker
        self.has_started = False  # the worker has loaded the work
        self.ending: Ended | Lost | None = None
        self._replies: SimpleQueue[Yielded | Ended | Lost] = SimpleQueue()
        self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX / 2), worker.kill)
        self._timer.daemon = True
        self._is_worker_free = False
        # Windows cannot wait on a pipe for a limited time, so a thread does the waiting.
        request = Request(_working_folder(), _import_path(), imports, work)
        self._reader = threading.Thread(target=self._converse, args=[request], daemon=True)
        self._reader.start()

    def items(self, seconds: float = FOREVER) -> Iterator[Any]:
        """What the work yields until it ends, or until we have waited so long. Raises what the work raised."""
        deadline = time.monotonic() + seconds
        while self.ending is None:
            left = deadline - time.monotonic()
            try:
                reply = self._replies.get(timeout=max(0, min(left, _POLL_SECONDS)))
            except Empty:
                if left <= _POLL_SECONDS:
                    return
                if not self.worker.is_alive():
                    self.worker.kill()  # a process that it forked may be holding the pipe open
                continue
            if isinstance(reply, Yielded):
                yield pickle.loads(reply.item)
            else:
                self.ending = reply
                if isinstance(reply, Ended) and reply.error:
                    raise pickle.loads(reply.error)

    def _converse(self, request: Request) -> None:
        ending: Ended | Lost = Lost()
        try:
            with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):  # the worker has gone
                send(request, self.worker.input)
                while not self.worker.has_greeted and (line := self.worker.output.readline()):
                    self.worker.has_greeted = line.endswith(GREETING)
                while not isinstance(reply := pickle.load(self.worker.output), Ended):
                    if isinstance(reply, Started):
                        self.has_started = True
                        self._timer.start()
                    else:
                        self._replies.put(reply)
                ending, self._is_worker_free = reply, True
        finally:
            self._timer.cancel()
            if self._timer.is_alive():
                self._timer.join()
            self._replies.put(ending)

    def close(self) -> None:
        if not self._is_worker_free:
            self.worker.kill()
        self._reader.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not sys.is_finalizing():  # by then the workers have been ended, and threads no longer run
            self.close()


class WarmJob(Job):
    """A job for our own code. Its worker is kept for the next job of the same role, which saves the start-up."""

    def __init__(
        self, role: str, work: bytes, seconds: float, imports: Sequence[str] = (), is_quiet: bool = False
    ) -> None:
        self._role, self._family = role, family()
        one_thread = {"OPENBLAS_NUM_THREADS": "1"}  # our matrices are small, and waiting threads spin
        worker = self._family.take_idle(role) or new_worker(one_thread, is_quiet)
        super().__init__(worker, work, seconds, imports)

    def close(self) -> None:
        super().close()
        if self.worker.is_alive():
            self._family.keep_idle(self.worker, self._role)
        else:
            self._family.dismiss(self.worker)
