"""Run as a script: one SMT solver on the text from standard input, with its answer as JSON.

Neither solver keeps its own time limit, so the process sets an alarm on itself and can be killed.
"""

import json
import math
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

MEMORY_BYTES = 4 * 2**30


def ask_z3(text: str) -> dict[str, Any]:
    import z3

    solver = z3.SolverFor("QF_NRA") if text.startswith("(set-logic QF_NRA)") else z3.Solver()
    solver.from_string(text)
    answer, model = str(solver.check()), {}
    for name in solver.model().decls() if answer == "sat" else []:
        value = solver.model()[name]
        if z3.is_algebraic_value(value):
            model[name.name()] = [[c.as_string() for c in value.poly()], value.approx(60).as_string()]
        elif z3.is_rational_value(value):
            model[name.name()] = value.as_string()
    return {"answer": answer, "model": model}


def ask_cvc5(text: str) -> dict[str, Any]:
    import cvc5

    parser = cvc5.InputParser(solver := cvc5.Solver(cvc5.TermManager()))
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "obligation")
    printed = ""
    while not (command := parser.nextCommand()).isNull():
        printed = command.invoke(solver, parser.getSymbolManager())
    return {"answer": printed.split()[0], "model": {}}


def limit_memory() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft == resource.RLIM_INFINITY or soft > MEMORY_BYTES:
        with suppress(ValueError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, hard))


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(math.ceil(float(sys.argv[2])))
    limit_memory()
    json.dump({"z3": ask_z3, "cvc5": ask_cvc5}[sys.argv[1]](sys.stdin.read()), sys.stdout)
