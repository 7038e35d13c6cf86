"""The optimal circuit of each size for a language."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from gmpy2 import mpq

from verify.games.solved.model import PredictorSpec
from verify.games.solved.pictures import predictor_pictures
from verify.kernel.errors import Undecided
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.referee import AskSolver, Record, Statement
from verify.kernel.solved.predictor.circuits import Circuit, free_wires
from verify.kernel.solved.predictor.referee import PredictorReplay
from verify.kernel.verdict import Verdict
from verify.results.section import Caveats, Trace
from verify.results.wording import plural, short
from verify.runs.game import SolvedGame
from verify.runs.spec_model import SpecModel
from verify.system.smt import SolverRun, Solvers

_SECONDS = 60  # for each question to z3


def _improved(referee: PredictorReplay, size: int, circuit: Circuit) -> Circuit | None:
    text, names = smtlib([referee.does_better(size, referee.error_of(circuit))])
    with SolverRun("z3", text, _SECONDS) as z3:
        answer = z3.answer(_SECONDS)
    if answer == "unknown":
        raise Undecided(
            f"size {size} is past the kernel's enumeration, and z3 gave no answer in {_SECONDS} s; lower size"
        )
    if answer == "unsat":
        return None
    chosen = {x.value: math.ceil(mpq(z3.reply["model"].get(name, "0"))) for name, x in names.items()}
    free = len(free_wires(referee.words))

    def wire(name: str, count: int) -> int:
        return int(min(max(chosen.get(name, 0), 0), count - 1))

    gates = tuple((wire(f"gate {i} 0", free + i), wire(f"gate {i} 1", free + i)) for i in range(size))
    return Circuit(gates, tuple(wire(f"output {i}", free + size) for i in range(3)))


class Predictor(SolvedGame):
    """The best circuits: by enumeration in the kernel, and past that from z3."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        return [PredictorSpec]

    def solve(self, referee: PredictorReplay) -> Iterator[Record]:
        circuit = referee.circuits[-1]
        for size in range(len(referee.circuits), referee.size + 1):
            while referee.error_of(circuit) and (better := _improved(referee, size, circuit)):
                circuit = better
            yield {"gates": list(map(list, circuit.gates)), "outputs": list(circuit.outputs)}

    def describe(self, verdict: Verdict) -> str:
        claims = verdict.claims
        by_z3 = claims["grades"].count("smt")
        how = (
            f"{plural(by_z3, 'size')} of them on z3's word (grade smt)" if by_z3 else "by the kernel's own enumeration"
        )
        return (
            f"The least Brier errors with 0 to {len(claims['errors']) - 1} NAND gates are "
            f"{', '.join(map(short, claims['errors']))}, {how}. All {len(claims['inequalities'])} inequalities hold on "
            "this instance. Whether errors lie in an error space is about an infinite family, and no finite check "
            "decides it."
        )

    def caveats(self, statement: Statement) -> Caveats:
        return Caveats("Circuits are made of NAND gates.", ["membership of an error space, which is about all sizes"])

    def trace(self, referee: Any) -> Trace:
        return partial(predictor_pictures, referee)

    def ask_solver(self) -> AskSolver:
        return Solvers(_SECONDS)
