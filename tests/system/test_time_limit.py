import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from support import lemma

from verify.kernel.errors import BadInput
from verify.provers.campaign import Campaign
from verify.system.time_limit import within

pytestmark = pytest.mark.filterwarnings("error")
LOCK = threading.Lock()


def answers(produce, seconds=60):
    return list(within(seconds, produce))


def in_a_thread(produce, seconds=60):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(answers, produce, seconds).result()


def parent():
    yield os.getppid()


def lock_state():
    yield LOCK.locked()


def overstaying(pipe):
    """It starts a process that writes to the pipe, unless it is killed first."""
    with pipe.open("w") as output:
        process = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60); print('alive')"], stdout=output)
    yield "started"
    process.wait()
    yield "finished"


def records(spec):
    return Campaign(spec, time.monotonic() + 30).records()


@pytest.fixture(params=[answers, in_a_thread])
def search(request):
    return request.param


def test_bad_input_and_faults_come_back(search):
    with pytest.raises(BadInput, match="unknown name"):
        search(partial(records, lemma("", [], "x > 0")))
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        search(partial(divmod, 1, 0))


def test_a_search_and_what_it_started_end_at_the_deadline(search, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    search(parent)  # the server is then running
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as written:
        assert search(partial(overstaying, pipe), 2) == ["started"]
        os.set_blocking(written.fileno(), True)
        assert written.read() == ""


def test_a_search_inherits_no_lock_that_another_thread_holds():
    with LOCK:
        assert in_a_thread(lock_state) == [False]


def test_many_threads_search_at_once():
    specs = [lemma("x", [f"x == {k}"], "x < 0") for k in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(answers, [partial(records, spec) for spec in specs])
    assert [each[-1]["witness"]["point"]["x"] for each in found] == list("01234567")


def test_a_server_that_was_killed_is_replaced():
    [server] = in_a_thread(parent)
    assert server != os.getpid()
    os.kill(server, signal.SIGKILL)
    os.waitid(os.P_PID, server, os.WEXITED | os.WNOWAIT)
    assert in_a_thread(parent) not in ([], [server])
