"""Runs z3 and cvc5 in child processes that can be killed."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

_CHILD = Path(__file__).with_name("smt_child.py")
_SECOND_OPINION_SECONDS = 1.0


class SolverRun:
    """Starts at once. Use it in `with`, which leaves no process behind."""

    def __init__(self, solver: str, text: str, seconds: float) -> None:
        self._cleanup = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        self.reply: dict[str, Any] = {"answer": "unknown", "model": {}}
        if seconds > 0 and find_spec(solver):
            question, self._output = (self._cleanup.enter_context(tempfile.TemporaryFile()) for _ in range(2))  # noqa: SIM115
            question.write(text.encode())
            question.seek(0)
            command = [sys.executable, "-P", str(_CHILD), solver, str(min(seconds, 10**6))]
            process = subprocess.Popen(command, stdin=question, stdout=self._output, stderr=subprocess.DEVNULL)
            self._process = self._cleanup.enter_context(process)
            self._cleanup.callback(process.kill)

    def answer(self, seconds: float = 0) -> str:
        """ "sat", "unsat" or, if there is none after waiting so long, "unknown"."""
        with suppress(subprocess.TimeoutExpired, json.JSONDecodeError):  # where SIGCHLD is ignored, a crash gives 0
            if self._process and self._process.wait(max(0, seconds)) == 0:
                self._output.seek(0)
                self.reply, self._process = json.load(self._output), None
        return str(self.reply["answer"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()


class Solvers:
    """What the kernel asks. z3 must say unsat; cvc5, where it is installed, gets a moment to disagree."""

    def __init__(self, seconds: float, deadline: float = float("inf")) -> None:
        self.seconds, self.deadline = seconds, deadline
        self.z3_answers: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        seconds = min(self.seconds, self.deadline - time.monotonic())
        moment = min(_SECOND_OPINION_SECONDS, seconds / 2)
        with SolverRun("cvc5", text, moment) as second:
            if text not in self.z3_answers:
                with SolverRun("z3", text, seconds) as first:
                    self.z3_answers[text] = first.answer(seconds)
            return "sat" if second.answer(moment) == "sat" else self.z3_answers[text]
