"""Keeps the libraries' threads within a cap on address space, such as `ulimit -v`."""

import os
import sys

_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS")
_BYTES_PER_THREAD = 2**30
_M_ARENA_MAX = -8  # from glibc's malloc.h


def fit_threads_to_cap() -> None:
    """Each thread reserves 64 MB or more that it never fills, and polars and OpenBLAS abort when that is refused."""
    if sys.platform != "linux":
        return
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    if cap == resource.RLIM_INFINITY:
        return
    import ctypes

    threads = max(1, min(cap // _BYTES_PER_THREAD, len(os.sched_getaffinity(0))))
    for name in _THREAD_COUNTS:
        os.environ.setdefault(name, str(threads))
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, threads)
