"""Checks a proof: steps in depth-first order, each of which closes the first open goal or splits it."""

from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, Undecided, at, quoted
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof import axioms, contradictions, goals, intervals
from verify.kernel.proof.goals import Goal, fact_at
from verify.kernel.proof.mean_value import by_mean_value
from verify.kernel.proof.polynomials import System
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.proof.term_records import read_term
from verify.kernel.referee import AskSolver


def grade_of_proof(contradiction: Term, steps: object, ask_solver: AskSolver | None) -> str:
    """ "kernel" or "smt", if the steps show that nothing meets the condition."""
    pending, grade = open_goals([goals.goal_of([contradiction])]), "kernel"
    for number, step in enumerate(fields.sequence(steps), 1):
        with at(f"step {number}"):
            if not pending:
                raise BadInput("no goal is left")
            goal = pending.pop()
            if step == {"rule": "smt"}:
                _require_unsat(goal, ask_solver)
                grade = "smt"
            else:
                pending += reversed(open_goals(apply(goal, fields.mapping(step))))
    if pending:
        raise BadInput("the proof leaves a goal open")
    return grade


def open_goals(found: list[Goal]) -> list[Goal]:
    return [goal for goal in found if not goals.is_closed(goal)]


def apply(goal: Goal, step: dict[str, Any]) -> list[Goal]:
    """The goals that are left. If each of them is contradictory, so is this one."""

    def given(*keys: str) -> list[Any]:
        return [fields.table(step, ["rule", *keys])[key] for key in keys]

    match step.get("rule"):
        case "cases":
            return goals.by_cases(goal, read_term(*given("condition")))
        case "or":
            return goals.by_disjuncts(goal, fact_at(goal, *given("fact")))
        case "drop":
            return [tuple(goals.without(goal, fact_at(goal, *given("fact"))))]
        case "axiom":
            name, arguments = given("name", "arguments")
            axiom = axioms.instance(fields.text(name), [read_term(term) for term in fields.sequence(arguments)])
            return [goals.goal_of([*goal, axiom])]
        case "derivative":
            fact, x, anchor, strict = given("fact", "variable", "anchor", "strict_slope")
            x = terms.var(fields.text(x))
            return by_mean_value(goal, fact_at(goal, fact), x, read_term(anchor), fields.flag(strict))
        case "combination":
            facts, eliminations, parts = given("facts", "eliminate", "parts")
            contradictions.require_combination(_system(goal, facts, eliminations), parts)
        case "roots":
            facts, eliminations, evidence = given("facts", "eliminate", "in")
            contradictions.require_no_root(_system(goal, facts, eliminations), evidence)
        case "intervals":
            intervals.require_no_cell(goal, *given("subdivision"))
        case unknown:
            raise BadInput(f"there is no rule {quoted(unknown)}")
    return []


def _system(goal: Goal, positions: object, eliminations: object) -> System:
    system = System([fact_at(goal, position) for position in fields.sequence(positions)])
    for elimination in fields.sequence(eliminations):
        system.eliminate(*fields.sequence(elimination, 3, 3))
    return system


def _require_unsat(goal: Goal, ask_solver: AskSolver | None) -> None:
    answer = ask_solver(smtlib(goal)[0]) if ask_solver else "unknown"
    if answer == "sat":
        raise BadInput("smt: a solver finds the facts satisfiable")
    if answer != "unsat":
        raise Undecided("a step of grade smt needs z3 to confirm it, and z3 is absent or gave no answer in time")
