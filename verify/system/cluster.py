"""Runs tasks on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from verify.kernel.errors import BadInput

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 15  # long enough for a worker that died to be started again
_POLL_SECONDS = 1


def on_cluster(work: Callable[[Any], Any], tasks: Sequence[object], scheduler: str) -> Iterator[Any]:
    """Each task's answer, in order. None: the task kills workers."""
    try:
        import distributed

        connect: Any = distributed.Client
        client = connect(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ImportError, OSError, ValueError) as error:
        raise BadInput(f"--scheduler needs the extra [dask] and a running scheduler: {error}") from None

    def submit(position: int) -> Any:
        # Bound to the function, since Dask would look into a task's lists and tuples for more tasks.
        return client.submit(partial(work, tasks[position]), pure=False)

    try:
        futures = {position: submit(position) for position in range(len(tasks))}
        for position in range(len(tasks)):
            try:
                answer = _result(client, futures.pop(position))
            except distributed.KilledWorker:
                # Dask blames every task that a dead worker held, so this one now runs alone.
                unfinished = [other for other, future in futures.items() if future.status != "finished"]
                client.cancel([futures[other] for other in unfinished])
                answer = None
                with suppress(distributed.KilledWorker):
                    answer = _result(client, submit(position))
                futures |= {other: submit(other) for other in unfinished}
            yield answer
    finally:
        client.close()


def _result(client: Any, future: Any) -> Any:
    """Dask would wait for ever for a worker."""
    last_seen = time.monotonic()
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=_POLL_SECONDS)
        if future.done() or client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > _SECONDS_WITHOUT_WORKERS:
            address = client.scheduler.address
            raise BadInput(f"--scheduler: the cluster has no workers; start one with `dask worker {address}`")
    return future.result()
