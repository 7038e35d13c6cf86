"""Runs tasks here, in processes, or on a Dask cluster, and gives their results in the tasks' order."""

import pickle
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.system.jobs import Job, new_worker
from verify.system.messages import pack
from verify.system.processes import Child, family

Task = TypeVar("Task")
Answer = TypeVar("Answer")
_ATTEMPTS = 3
_ROLE = "tasks"


def in_order(
    work: Callable[[Task], Answer], tasks: Sequence[Task], jobs: int, scheduler: str | None, *, isolated: bool = False
) -> Generator[Answer | None, None, None]:
    """A task whose worker dies runs again. None: the task itself kills workers. Closing this ends the work.

    `isolated` is for the user's code, which may have been edited since the last call, and may use global state.
    Its workers are then new ones, and a Dask worker starts a process for each task.
    """
    with at("--jobs"):
        fields.whole(jobs, 1, 1_024)
    if jobs == 1 and scheduler is None:
        yield from map(work, tasks)
        return
    try:
        packed = pack(work)
    except Exception as error:
        raise BadInput(f"the work cannot be sent to other processes: {error}; run it with one job") from None
    if scheduler is not None:
        from verify.system.cluster import on_cluster

        yield from on_cluster(partial(_answer_in_a_new_process if isolated else _answer, packed), tasks, scheduler)
        return
    crew = _Crew[Task, Answer](packed, isolated)
    try:
        with ThreadPoolExecutor(jobs) as threads:
            try:
                yield from threads.map(crew.answer, tasks)
            finally:
                crew.stop()
    finally:
        crew.dismiss()


def _answer(packed_work: bytes, task: object) -> object:
    try:
        work = pickle.loads(packed_work)
    except (ImportError, AttributeError) as error:
        raise BadInput(f"a worker cannot load the work: {error}") from None
    return work(task)


def _answer_in_a_new_process(packed_work: bytes, task: object) -> object:
    crew = _Crew[object, object](packed_work, isolated=True)
    try:
        return crew.answer(task)
    finally:
        crew.dismiss()


def _yield_answer(packed_work: bytes, task: object) -> Iterator[object]:
    yield _answer(packed_work, task)


class _Crew(Generic[Task, Answer]):
    """The workers of one call. Unless they are isolated, they are kept for the next."""

    def __init__(self, packed_work: bytes, isolated: bool) -> None:
        self._packed_work, self._is_isolated = packed_work, isolated
        self._lock = threading.Lock()
        self._idle: list[Child] = []
        self._busy: set[Child] = set()
        self._is_stopped = False

    def answer(self, task: Task) -> Answer | None:
        work, has_started = pack(partial(_yield_answer, self._packed_work, task)), False
        for _ in range(_ATTEMPTS):
            if (worker := self._take()) is None:
                return None
            try:
                with Job(worker, work) as job:
                    answers: list[Answer] = list(job.items())
            finally:
                self._give_back(worker)
            if answers:
                return answers[0]
            has_started |= job.has_started
        if not has_started:
            raise BadInput("the worker processes end as they start; run it with one job")
        return None

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for worker in self._busy:
                worker.kill()

    def dismiss(self) -> None:
        for worker in self._idle:
            if self._is_isolated:
                family().dismiss(worker)
            else:
                family().keep_idle(worker, _ROLE)

    def _take(self) -> Child | None:
        with self._lock:
            if self._is_stopped:
                return None
            if self._idle:
                worker = self._idle.pop()
            else:
                worker = (None if self._is_isolated else family().take_idle(_ROLE)) or new_worker()
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: Child) -> None:
        with self._lock:
            self._busy.remove(worker)
            if worker.is_alive():
                self._idle.append(worker)
            else:
                family().dismiss(worker)
