import os
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from verify.kernel.errors import BadInput
from verify.system import guardian
from verify.system.smt import SolverRun, Solvers
from verify.system.time_limit import within

pytestmark = pytest.mark.filterwarnings("error")
SQUARE = "(set-logic QF_NRA)(declare-const x Real)(assert (< (* x x) {}))(check-sat)"


def answers(work, seconds=60):
    return list(within(seconds, work))


def process_id():
    yield os.getpid()


def raising(make):
    raise make()


class NeedsTwo(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def test_what_the_work_raises_comes_back():
    with pytest.raises(BadInput, match=r"^no such name$"):
        answers(partial(raising, partial(BadInput, "no such name")))
    with pytest.raises(ZeroDivisionError):
        answers(partial(divmod, 1, 0))
    with pytest.raises(RuntimeError, match="NeedsTwo: this and that"):
        answers(partial(raising, partial(NeedsTwo, "this", "that")))


def test_a_spin_in_c_is_ended():
    def spinning():
        yield "started"
        re.match("(a+)+b", "a" * 100)
        yield "finished"

    assert answers(spinning, 0.5) == ["started"]


@pytest.mark.parametrize("ending", [partial(os._exit, 1), partial(raising, MemoryError)])
def test_a_worker_that_dies_ends_the_items(ending):
    def dying():
        yield "started"
        ending()

    assert answers(dying) == ["started"]


def test_start_up_is_not_on_the_clock(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time; time.sleep(1)")
    monkeypatch.syspath_prepend(tmp_path)
    assert list(within(0.8, lambda: iter(["slow_to_import" in sys.modules]), ["slow_to_import"])) == [True]


def test_a_slow_reader_loses_nothing_that_came_in_time():
    items = within(0.8, lambda: iter([b"." * 10**6] * 3))
    next(items)
    time.sleep(1)
    assert len(list(items)) == 2


def test_work_may_print_and_read():
    def chatty():
        os.write(1, b"noise\n")
        yield sys.stdin.read()

    assert answers(chatty) == [""]


def test_a_worker_is_kept_and_a_dead_one_is_replaced():
    [worker] = answers(process_id)
    assert answers(process_id) == [worker] != [os.getpid()]
    guardian.kill(worker)
    os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
    assert answers(process_id) not in ([], [worker])


def test_abandoned_work_does_not_reach_the_next_job():
    items = within(60, lambda: (time.sleep(0.05) for _ in range(10**6)))
    next(items)
    items.close()
    assert answers(lambda: iter([1, 2])) == [1, 2]


def test_many_threads_search_at_once():
    threads = threading.active_count()
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(answers, [partial(range, k) for k in range(8)]))
    assert found == [list(range(k)) for k in range(8)]
    assert threading.active_count() <= threads


def test_a_kept_solver_answers_each_question_afresh():
    texts = [SQUARE.format(0), SQUARE.format(1), "(not smt", SQUARE.format(0)]
    assert [Solvers(60)(text) for text in texts] == ["unsat", "sat", "unknown", "unsat"]
    with SolverRun("z3", SQUARE.format(0), 60):
        pass  # its answer is never read
    assert Solvers(60)(SQUARE.format(1)) == "sat"
