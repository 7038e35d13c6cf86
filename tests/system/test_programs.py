"""Whole programs, as users write them: what they get, and what is left afterwards."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

# Every Python process of the program runs this first.
WITHOUT_POSIX = """
import os, select, signal, sys
for module, names in {
    os: "fork forkpty killpg setsid setpgid getpgid register_at_fork mkfifo wait3 wait4 waitid",
    signal: "SIGALRM SIGKILL SIGCHLD SIGPIPE SIGHUP alarm setitimer pthread_sigmask",
    select: "poll epoll",
}.items():
    for name in names.split():
        delattr(module, name)
select.select = None
sys.modules.update(fcntl=None, resource=None)
"""

UNGUARDED = """
import verify
print("once")

class Constant:
    def forecast(self): return 0.5
    def observe(self, y): pass

true, false = ({"kind": "lemma", "variables": ["x"], "claim": claim} for claim in ["x*x >= 0", "x >= 0"])
needs_z3 = "(declare-const x Real)(assert (< (* x x) 0))(check-sat)"
print(verify.prove(true).verdict, *(spec["verdict"] for spec in verify.prove(true, false, jobs=2).specs))
from verify.system.smt import Solvers
print(Solvers(60)(needs_z3))
for forecaster in (lambda: Constant(), "__main__:Constant"):
    print(verify.fuzz(forecaster=forecaster, examples=5, jobs=2).summary.split(": ")[1].split()[3:6])
"""

SPINNING = """
import os, re
from verify.system.time_limit import within
from verify.system.workers import in_order

def spin():
    os.write(2, b"spinning\\n")
    yield re.match("(a+)+b", "a" * 100)

list(in_order(lambda _: list(within(1000, spin)), [1, 2], 2, None))
"""

UNCHANGED = """
import multiprocessing, os, random, signal, sys, threading, warnings
import hypothesis
from hypothesis.internal.conjecture.providers import HypothesisProvider

def state():
    handlers = [signal.getsignal(number) for number in signal.Signals]
    return (dict(os.environ), sys.path[:], warnings.filters[:], random.getstate(), handlers, threading.enumerate(),
            multiprocessing.get_start_method(allow_none=True), dict(vars(HypothesisProvider)), hypothesis.settings())

import numpy, tqdm
before = repr(state())
import verify
sys.stderr.isatty = lambda: True
verify.prove({"kind": "lemma", "variables": ["x"], "claim": "x*x >= 0"})
verify.fuzz(forecaster="model:Model", examples=2)
verify.fuzz(forecaster="model:Model", examples=2, jobs=2)
print(repr(state()) == before, tqdm.tqdm.monitor_interval > 0)
"""

FORKING = """
import os, sys
from verify.system.time_limit import within

def worker():
    return list(within(60, lambda: iter([os.getpid()])))

first = worker()
if not os.fork():
    sys.exit(worker() == first)
print(os.wait()[1], worker() == first)
"""


@pytest.fixture(params=["as it is", "without POSIX"])
def platform(request, tmp_path, monkeypatch):
    if request.param == "without POSIX":
        (tmp_path / "sitecustomize.py").write_text(WITHOUT_POSIX)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]))


def printed(*arguments, folder=None):
    """The pipes close only once no worker is left."""
    run = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=folder, timeout=300)
    assert (run.returncode, run.stderr) == (0, ""), run.stderr
    return run.stdout.splitlines()


@pytest.mark.slow
def test_a_script_with_no_main_guard(platform, tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    losing = "['the', 'Sceptic', 'multiplies']"
    assert printed("-W", "error", script) == ["once", "proved proved refuted", "unsat", losing, losing]


def test_workers_end_when_their_parent_is_killed(platform):
    with subprocess.Popen([sys.executable, "-c", SPINNING], stderr=subprocess.PIPE) as program:
        assert [program.stderr.readline() for _ in range(2)] == [b"spinning\n"] * 2
        descendants = psutil.Process(program.pid).children(recursive=True)
        program.kill()
        try:
            assert program.communicate(timeout=60)[1] == b""  # each of them holds this pipe open
        finally:
            for process in descendants:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def test_a_program_may_end_in_the_middle_of_a_search():
    program = """if True:
        import time
        from verify.system.time_limit import within
        items = within(1000, lambda: (time.sleep(pause) for pause in (0, 1000)))
        print(next(items))
    """
    assert printed("-W", "error", "-c", program) == ["None"]


def test_verbs_change_nothing_in_the_callers_process(tmp_path):
    (tmp_path / "model.py").write_text("class Model:\n forecast = lambda _: 0.5\n observe = lambda *_: 0")
    assert printed("-P", "-c", UNCHANGED, folder=tmp_path) == ["True True"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_of_the_caller_has_workers_of_its_own():
    assert printed("-c", FORKING) == ["0 True"]


def test_a_forecaster_whose_module_has_used_threads(tmp_path):
    (tmp_path / "model.py").write_text("""if True:
        import polars
        def mean():
            return polars.DataFrame({"x": [0, 1] * 10**4}).lazy().group_by("x").len().collect()["x"].mean()
        mean()
        class Model:
            def __init__(self): self.p = mean()
            def forecast(self): return self.p
            def observe(self, y): pass
    """)
    program = "import verify; print(verify.fuzz(forecaster='model:Model', examples=5, jobs=2).summary)"
    assert "the Sceptic multiplies" in printed("-c", program, folder=tmp_path)[0]
