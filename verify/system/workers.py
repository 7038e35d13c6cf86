"""Runs tasks here, in processes, or on a Dask cluster, and gives their results in the tasks' order."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from verify.kernel import fields
from verify.kernel.errors import BadInput, at

Task = TypeVar("Task")
Answer = TypeVar("Answer")
_ATTEMPTS = 3


@contextmanager
def _executor(jobs: int, scheduler: str | None) -> Iterator[tuple[Executor, type[Exception]]]:
    """With the exception that means a worker has died."""
    if scheduler is None:
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"))
        try:
            yield pool, BrokenExecutor
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client, KilledWorker

        client: Any = Client(scheduler, timeout=10)  # type: ignore[no-untyped-call]
    except (ImportError, OSError, ValueError) as error:
        raise BadInput(f"--scheduler needs the extra [dask] and a running scheduler: {error}") from None
    with client:
        yield client.get_executor(pure=False), KilledWorker


def in_order(
    work: Callable[[Task], Answer], tasks: Sequence[Task], jobs: int, scheduler: str | None
) -> Iterator[Answer | None]:
    """When a worker dies, finished results are kept and the rest run again. None: the task itself kills workers."""
    with at("--jobs"):
        fields.whole(jobs, 1, 1_024)
    if jobs == 1 and scheduler is None:
        yield from map(work, tasks)
        return
    futures: dict[int, Future[Answer]] = {}
    position = deaths = 0
    while position < len(tasks):
        # After two deaths a task runs alone, so that it is not blamed for another's.
        window = range(position, position + 1 if deaths == _ATTEMPTS - 1 else len(tasks))
        with _executor(jobs, scheduler) as (executor, death):
            try:
                for i in window:
                    if not (
                        i in futures and futures[i].done() and not futures[i].cancelled() and not futures[i].exception()
                    ):
                        futures[i] = executor.submit(work, tasks[i])
                for i in window:
                    yield futures[i].result()
                    position, deaths = i + 1, 0
            except death:
                deaths += 1
        if deaths == _ATTEMPTS:
            yield None
            position, deaths = position + 1, 0
