"""What a solver's process does: one SMT solver on one text."""

from collections.abc import Iterator
from typing import Any

from verify.system.memory_cap import lower_cap

MEMORY_BYTES = 4 * 2**30


def ask_z3(text: str) -> dict[str, Any]:
    import z3

    context = z3.Context()  # so that no earlier question bears on this one
    solver = z3.SolverFor("QF_NRA", context) if text.startswith("(set-logic QF_NRA)") else z3.Solver(ctx=context)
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


def ask(solver: str, text: str) -> Iterator[dict[str, Any]]:
    """Yields the one reply: an answer and, from z3, a model."""
    lower_cap(MEMORY_BYTES)
    yield {"z3": ask_z3, "cvc5": ask_cvc5}[solver](text)
