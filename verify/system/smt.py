"""Runs z3 and cvc5 in worker processes, because neither keeps its own time limit."""

import time
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any, Self

from verify.system.jobs import FOREVER, WarmJob
from verify.system.messages import pack
from verify.system.smt_child import ask

_SECOND_OPINION_SECONDS = 1.0


class SolverRun:
    """One question to one solver, which starts at once and has so many seconds. Use it in `with`, which stops it."""

    def __init__(self, solver: str, text: str, seconds: float) -> None:
        self._job: WarmJob | None = None
        self.reply: dict[str, Any] = {"answer": "unknown", "model": {}}
        if seconds > 0 and find_spec(solver):
            self._job = WarmJob(solver, pack(partial(ask, solver, text)), seconds, [solver], is_quiet=True)

    def answer(self, seconds: float = 0) -> str:
        """ "sat", "unsat" or, if there is none after waiting so long, "unknown"."""
        with suppress(Exception):  # a solver that fails has no answer
            for reply in self._job.items(seconds) if self._job else ():
                self.reply = reply
        return str(self.reply["answer"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._job:
            self._job.close()


class Solvers:
    """What the kernel asks. z3 must say unsat; cvc5, where it is installed, gets a moment to disagree."""

    def __init__(self, seconds: float, deadline: float = FOREVER) -> None:
        self.seconds, self.deadline = seconds, deadline
        self.z3_answers: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        seconds = min(self.seconds, self.deadline - time.monotonic())
        moment = min(_SECOND_OPINION_SECONDS, seconds / 2)
        with SolverRun("cvc5", text, moment) as second:
            if text not in self.z3_answers:
                with SolverRun("z3", text, seconds) as first:
                    self.z3_answers[text] = first.answer(self.deadline - time.monotonic())
            return "sat" if second.answer(self.deadline - time.monotonic()) == "sat" else self.z3_answers[text]
