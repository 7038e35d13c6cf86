"""Run as a script: kills a program's workers once that program has gone, however it ended.

It is a process of its own because a worker that spins in C code can run no thread to watch its parent.
"""

import os
import signal
import sys


def kill(pid: int) -> None:
    """Ends a worker at once and, where there are process groups, whatever else is in its group."""
    try:
        if hasattr(os, "killpg") and hasattr(signal, "SIGKILL"):
            os.killpg(pid, signal.SIGKILL)
        else:
            os.kill(pid, signal.SIGTERM)  # on Windows this cannot be caught
    except OSError:
        return  # it has ended already


def guard() -> None:
    """Each line of input lists the workers that now live. The system closes the input when the program ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    living = ""
    for line in sys.stdin:
        living = line
    for pid in living.split():
        kill(int(pid))


if __name__ == "__main__":
    guard()
