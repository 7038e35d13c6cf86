"""Caps on address space, such as `ulimit -v`. These change the whole process, so they are for our own processes."""

import os
import sys
from contextlib import suppress

_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS")
_BYTES_PER_THREAD = 2**30
_M_ARENA_MAX = -8  # from glibc's malloc.h


def _cap() -> int | None:
    with suppress(ImportError):  # Windows has no such cap
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        return None if cap == resource.RLIM_INFINITY else cap
    return None


def lower_cap(size: int) -> None:
    """Caps this process at so many bytes, where the system can and no lower cap is set."""
    with suppress(ImportError, ValueError):  # macOS refuses this cap
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (min(size, _cap() or size), resource.getrlimit(resource.RLIMIT_AS)[1]))


def fit_threads_to_cap() -> None:
    """Each thread reserves 64 MB or more that it never fills, and polars and OpenBLAS abort when that is refused."""
    if sys.platform != "linux" or (cap := _cap()) is None:
        return
    import ctypes

    threads = max(1, min(cap // _BYTES_PER_THREAD, len(os.sched_getaffinity(0))))
    for name in _THREAD_COUNTS:
        os.environ.setdefault(name, str(threads))
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, threads)
