"""The optimal circuit of each size for a language."""

import math
from collections.abc import Iterator
from typing import Any

from gmpy2 import mpq

from verify.games.solved.solving import SolvedKind
from verify.kernel.errors import Undecided
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.solved.predictor.circuits import Circuit, free_wires
from verify.kernel.solved.predictor.referee import PredictorReplay
from verify.kernel.verdict import Verdict
from verify.results.wording import plural, short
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


def _solve(referee: PredictorReplay) -> Iterator[dict[str, Any]]:
    circuit = referee.circuits[-1]
    for size in range(len(referee.circuits), referee.size + 1):
        while referee.error_of(circuit) and (better := _improved(referee, size, circuit)):
            circuit = better
        yield {"gates": list(map(list, circuit.gates)), "outputs": list(circuit.outputs)}


def _describe(verdict: Verdict) -> str:
    claims = verdict.claims
    by_z3 = claims["grades"].count("smt")
    how = f"{plural(by_z3, 'size')} of them on z3's word (grade smt)" if by_z3 else "by the kernel's own enumeration"
    return (
        f"The least Brier errors with 0 to {len(claims['errors']) - 1} NAND gates are "
        f"{', '.join(map(short, claims['errors']))}, {how}. All {len(claims['inequalities'])} inequalities hold on "
        "this instance. Whether errors lie in an error space is about an infinite family, and no finite check "
        "decides it."
    )


_KIND = SolvedKind(lambda statement: PredictorReplay(statement, Solvers(_SECONDS)), _solve, _describe)
certify, check = _KIND.certify, _KIND.check
