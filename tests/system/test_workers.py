import os
import time
from pathlib import Path

import dask
import pytest
from distributed import LocalCluster

from verify.kernel.errors import BadInput
from verify.system import cluster
from verify.system.workers import in_order


def dies_once_or_always(task):
    if task == "always" or (not isinstance(task, str) and not task.exists() and not task.touch()):
        os._exit(1)
    return "done"


def local_cluster(workers):
    return LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def test_a_worker_that_dies_loses_nothing(tmp_path):
    tasks = ["a", tmp_path / "once", "always", "b"]
    assert list(in_order(dies_once_or_always, tasks, 2, None)) == ["done", "done", None, "done"]


def test_a_cluster_blames_only_the_task_that_kills_workers():
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), local_cluster(1) as running:
        answers = in_order(dies_once_or_always, ["a", "always", "b"], 1, running.scheduler_address)
        assert list(answers) == ["done", None, "done"]


def test_workers_that_cannot_start_are_not_blamed_on_a_task(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os; os._exit(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(BadInput, match="end as they start"):
        list(in_order(abs, [1], 2, None, isolated=True))


def test_start_up_hooks_may_print(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('one\\ntwo', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert list(in_order(abs, [-1], 2, None, isolated=True)) == [1]


def test_a_kept_worker_follows_the_working_folder(tmp_path, monkeypatch):
    def place(_):
        return os.getpid(), Path.cwd()

    [(worker, _)] = in_order(place, [0], 2, None)
    monkeypatch.chdir(tmp_path)
    assert list(in_order(place, [0], 2, None)) == [(worker, tmp_path)]


def test_isolated_workers_load_a_module_as_it_is_now(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 22):
        (tmp_path / "edited.py").write_text(f"VALUE = {value}")
        assert list(in_order(lambda name: __import__(name).VALUE, ["edited"], 2, None, isolated=True)) == [value]


def test_closing_stops_the_tasks_that_are_running():
    answers = in_order(time.sleep, [0, 10**6, 10**6, 10**6], 2, None)
    assert next(answers) is None
    answers.close()


def test_a_cluster_with_no_workers_gets_a_message(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 0)
    with local_cluster(0) as empty, pytest.raises(BadInput, match="the cluster has no workers"):
        list(in_order(abs, [1], 1, empty.scheduler_address))
