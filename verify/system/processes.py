"""Starts fresh Python interpreters as children, and sees that none outlives this process.

The pools of `multiprocessing`, pebble and loky do not serve here. None may start from a daemonic process, such as a
Dask worker, their workers outlive a killed parent, and without `fork` the first two run the main script again.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from verify.system import guardian

# Where children wait: on Windows, a process's working folder cannot be deleted.
NEUTRAL_FOLDER = Path(__file__).anchor
_SECONDS_TO_LEAVE = 2
_MOST_IDLE = 8  # of one role; each may hold 100 MB


class Child:
    """A Python process with a pipe each way. It leaves when its input ends."""

    def __init__(
        self, arguments: Sequence[str], environment: Mapping[str, str] | None = None, is_quiet: bool = False
    ) -> None:
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if is_quiet or sys.__stderr__ is None else None,
            cwd=NEUTRAL_FOLDER,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its children
        )
        self.pid = self._process.pid
        self.input, self.output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self.has_greeted = False  # a worker's first words have been read
        self._is_killed = False

    def is_alive(self) -> bool:
        return not self._is_killed and self._process.poll() is None

    def kill(self) -> None:
        if not self._is_killed:  # later, its number may be another process's
            self._is_killed = True
            guardian.kill(self.pid)

    def close(self) -> None:
        """Gives it a moment to end its own children, then kills and collects it."""
        with suppress(OSError):
            self.input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_LEAVE)
        self.kill()
        self._process.wait()
        self.output.close()

    def disown(self) -> None:
        """In a fork of its parent: lets go of its input, or it would not see that input end."""
        if not self.input.closed:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self.input.fileno(), inheritable=False)


class Family:
    """The children of one process, with the guardian that kills them if that process is killed."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._children: set[Child] = set()
        self._idle: dict[str, list[Child]] = {}
        self._guardian: Child | None = None

    def adopt(self, child: Child) -> Child:
        with self._lock:
            self._children.add(child)
            if self._guardian and not self._guardian.is_alive():
                self._guardian.close()
                self._guardian = None
            self._guardian = self._guardian or Child(["-I", "-S", guardian.__file__])
            self._tell_guardian()
        return child

    def dismiss(self, child: Child) -> None:
        child.close()
        with self._lock:
            self._children.discard(child)
            self._tell_guardian()

    def keep_idle(self, child: Child, role: str) -> None:
        """Keeps a child for the next job of its role, unless enough are kept."""
        with self._lock:
            idle = self._idle.setdefault(role, [])
            if len(idle) < _MOST_IDLE:
                idle.append(child)
                return
        self.dismiss(child)

    def take_idle(self, role: str) -> Child | None:
        with self._lock:
            while self._idle.get(role):
                if (child := self._idle[role].pop()).is_alive():
                    return child
                self.dismiss(child)
        return None

    def dismiss_all(self) -> None:
        with self._lock:
            while self._idle:
                for child in self._idle.popitem()[1]:
                    self.dismiss(child)
            for child in self._children:  # these are at work
                child.kill()
                child.close()
            self._children.clear()
            if self._guardian:
                self._guardian.kill()
                self._guardian.close()
                self._guardian = None

    def disown_all(self) -> None:
        for child in filter(None, [*self._children, self._guardian]):
            child.disown()

    def _tell_guardian(self) -> None:
        if self._guardian and self._guardian.is_alive():
            with suppress(OSError):
                self._guardian.input.write(" ".join(str(child.pid) for child in self._children).encode() + b"\n")
                self._guardian.input.flush()


_families: dict[int, Family] = {}


def family() -> Family:
    """This process's own. A program that forks must not share the children that its parent started."""
    return _families.setdefault(os.getpid(), Family())


def _disown_inherited_children() -> None:
    for inherited in _families.values():
        inherited.disown_all()


atexit.register(lambda: family().dismiss_all())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_inherited_children)
