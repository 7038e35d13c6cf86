"""The main loop of a worker process: it does one job after another, until its input ends."""

import os
import pickle
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import IO

from verify.kernel.errors import BadInput
from verify.system.memory_cap import fit_threads_to_cap
from verify.system.messages import GREETING, Ended, Request, Started, Yielded, pack, send
from verify.system.processes import NEUTRAL_FOLDER, family


def serve() -> None:
    # The pipes move aside, so that work which prints or reads cannot disturb them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    fit_threads_to_cap()
    with suppress(EOFError, OSError, pickle.UnpicklingError, MemoryError):  # the parent has gone, or the memory
        replies.write(GREETING)
        while True:
            ending = _do(pickle.load(requests), replies)
            sys.stdout.flush()
            os.chdir(NEUTRAL_FOLDER)
            send(ending, replies)
    family().dismiss_all()
    os._exit(0)  # unloading scipy and sympy would keep the parent waiting


def _do(request: Request, replies: IO[bytes]) -> Ended:
    try:
        os.chdir(request.folder)
        sys.path[:] = request.import_path
        for module in request.imports:
            import_module(module)
        work = pickle.loads(request.work)
        send(Started(), replies)
        for item in work():
            send(Yielded(pack(item)), replies)
    except MemoryError:
        raise
    except Exception as error:
        return Ended(_packed_error(error))
    return Ended()


def _packed_error(error: Exception) -> bytes:
    trace = f"In a worker process:\n{''.join(traceback.format_exception(error))}"
    if not isinstance(error, BadInput):
        error.add_note(trace)
    try:
        pickle.loads(packed := pack(error))
    except Exception:  # not every exception can be rebuilt from its arguments
        return pack(RuntimeError(trace))
    return packed
