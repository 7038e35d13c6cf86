"""Checks a proof: steps in depth-first order, each of which closes the first open goal or splits it.

Each rule takes a goal and the values of the step's keys, and returns the goals that are left. If each of those is
contradictory, so is the one that it was given.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, Undecided, at, quoted
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof import axioms, contradictions, goals, intervals, sum_rules
from verify.kernel.proof.goals import Goal, fact_at, goal_of, without
from verify.kernel.proof.identities import NormalForms
from verify.kernel.proof.mean_value import by_mean_value
from verify.kernel.proof.polynomials import System
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.proof.term_records import read_any_term, read_term
from verify.kernel.referee import AskSolver, Record

Grade: TypeAlias = Literal["kernel", "smt"]  # "smt" if any step rests on a solver's word

# By the relation of a comparison's difference to 0: the same fact, said of a term with the opposite sign.
_AGAINST_ZERO: dict[str, Callable[[Term], Term]] = {
    ">": lambda term: terms.lt(term, terms.ZERO),
    ">=": lambda term: terms.le(term, terms.ZERO),
    "==": lambda term: terms.eq(term, terms.ZERO),
    "!=": lambda term: terms.not_(terms.eq(term, terms.ZERO)),
}


def grade_of_proof(contradiction: Term, steps: object, ask_solver: AskSolver | None) -> Grade:
    """The grade of the steps, if they show that nothing meets the condition."""
    pending = open_goals([goal_of([contradiction])])
    grade: Grade = "kernel"
    for number, step in enumerate(fields.sequence(steps), 1):
        with at(f"step {number}"):
            if not pending:
                raise FalseRecord("no goal is left")
            goal = pending.pop()
            if step == {"rule": "smt"}:
                _smt(goal, ask_solver)
                grade = "smt"
            else:
                pending += reversed(open_goals(apply(goal, fields.mapping(step))))
    if pending:
        raise FalseRecord("the proof leaves a goal open")
    return grade


def open_goals(found: list[Goal]) -> list[Goal]:
    return [goal for goal in found if not goals.is_closed(goal)]


def apply(goal: Goal, step: Record) -> list[Goal]:
    """The goals that the step leaves. A refusal starts with the name of its rule."""
    name = step.get("rule")
    if not isinstance(name, str) or name not in RULES:
        raise BadInput(f"there is no rule {quoted(name)}")
    rule = RULES[name]
    with at(name):
        fields.table(step, ["rule", *rule.keys])
        if not rule.allows_sums:
            goals.require_scalar(goal)
        return rule.goals_left(goal, *(step[key] for key in rule.keys))


def _cases(goal: Goal, condition: object) -> list[Goal]:
    """The condition is true, or it is false."""
    return goals.by_cases(goal, read_any_term(condition))


def _or(goal: Goal, fact: object) -> list[Goal]:
    """One side of a disjunction is true."""
    return goals.by_disjuncts(goal, fact_at(goal, fact))


def _drop(goal: Goal, fact: object) -> list[Goal]:
    """A fact is not needed."""
    return [tuple(without(goal, fact_at(goal, fact)))]


def _axiom(goal: Goal, name: object, arguments: object) -> list[Goal]:
    """An instance of an axiom is a fact."""
    axiom = axioms.instance(fields.text(name), [read_term(term) for term in fields.sequence(arguments)])
    return [goal_of([*goal, axiom])]


def _derivative(goal: Goal, fact: object, variable: object, anchor: object, strict_slope: object) -> list[Goal]:
    """The mean value theorem holds between the anchor and the variable."""
    x = terms.var(fields.text(variable))
    return by_mean_value(goal, fact_at(goal, fact), x, read_term(anchor), fields.flag(strict_slope))


def _rewrite(goal: Goal, fact: object, positive: object, factor: object, to: object) -> list[Goal]:
    """A comparison's smaller side less its larger is a positive multiple of another term, which has the same sign."""
    old = fact_at(goal, fact)
    if (compared := goals.comparison(old)) is None:
        raise FalseRecord("the fact is not a comparison")
    listed, new = [_read_number(term) for term in fields.sequence(positive)], _read_number(to)
    forms = NormalForms(listed)
    difference, multiplier = forms.of(terms.neg(compared.difference)), forms.of(_read_number(factor))
    forms.require_positive(multiplier)
    if difference != multiplier.times(forms.of(new)):
        raise FalseRecord("the two sides are not identical")
    rest, signs = without(goal, old), [terms.lt(terms.ZERO, term) for term in listed if term.op != "exp"]
    not_positive = [goal_of([*rest, *signs[:i], terms.not_(sign)]) for i, sign in enumerate(signs)]
    return [goal_of([*rest, *signs, _AGAINST_ZERO[compared.relation](new)]), *not_positive]


def _replace(goal: Goal, term: object, by: object) -> list[Goal]:
    """Two terms are equal, or they are not."""
    old, new = _read_number(term), _read_number(by)
    return [goal_of(terms.substitute(goal, {old: new})), goal_of([*goal, terms.not_(terms.eq(old, new))])]


def _generalize(goal: Goal, term: object, variable: object) -> list[Goal]:
    """What no number meets, the value of a term does not meet."""
    fresh = terms.var(fields.text(variable))
    if fresh in terms.variables(goal):
        raise FalseRecord("the variable is not new")
    return [goal_of(terms.substitute(goal, {_read_number(term): fresh}))]


def _read_number(value: object) -> Term:
    if (term := read_term(value)).is_condition:
        raise BadInput("expected a number, found a condition")
    return term


def _combination(goal: Goal, facts: object, eliminations: object, parts: object) -> list[Goal]:
    """A sum that the facts make positive is identically 0."""
    contradictions.require_combination(_system(goal, facts, eliminations), parts)
    return []


def _roots(goal: Goal, facts: object, eliminations: object, evidence: object) -> list[Goal]:
    """Facts in one unknown have no real solution."""
    contradictions.require_no_root(_system(goal, facts, eliminations), evidence)
    return []


def _intervals(goal: Goal, subdivision: object) -> list[Goal]:
    """On each cell of the facts' box, some fact is false."""
    intervals.require_no_cell(goal, subdivision)
    return []


def _smt(goal: Goal, ask_solver: AskSolver | None) -> None:
    """A solver says that the facts are contradictory. This rule alone is taken on trust, so it is not in RULES."""
    goals.require_scalar(goal)
    answer = ask_solver(smtlib(goal).text) if ask_solver else "unknown"
    if answer == "sat":
        raise FalseRecord("smt: a solver finds the facts satisfiable")
    if answer != "unsat":
        raise Undecided("a step of grade smt needs z3 to confirm it, and z3 is absent or gave no answer in time")


def _system(goal: Goal, positions: object, eliminations: object) -> System:
    """The facts at these positions as polynomial literals, after the eliminations."""
    system = System([fact_at(goal, position) for position in fields.sequence(positions)])
    for elimination in fields.sequence(eliminations):
        system.eliminate(*fields.sequence(elimination, 3, 3))
    return system


class Rule(NamedTuple):
    """A proof rule that the kernel checks itself, and the keys of a step that are its arguments."""

    goals_left: Callable[..., list[Goal]]
    keys: tuple[str, ...]
    allows_sums: bool = False  # the other rules would not see a variable inside a sum of any length


RULES = {
    "cases": Rule(_cases, ("condition",), allows_sums=True),
    "or": Rule(_or, ("fact",), allows_sums=True),
    "drop": Rule(_drop, ("fact",), allows_sums=True),
    "axiom": Rule(_axiom, ("name", "arguments")),
    "derivative": Rule(_derivative, ("fact", "variable", "anchor", "strict_slope")),
    "rewrite": Rule(_rewrite, ("fact", "positive", "factor", "to")),
    "replace": Rule(_replace, ("term", "by")),
    "generalize": Rule(_generalize, ("term", "variable")),
    "combination": Rule(_combination, ("facts", "eliminate", "parts")),
    "roots": Rule(_roots, ("facts", "eliminate", "in")),
    "intervals": Rule(_intervals, ("subdivision",)),
    "instance": Rule(sum_rules.instance, ("fact", "index"), allows_sums=True),
    "exception": Rule(sum_rules.exception, ("fact", "index"), allows_sums=True),
    "add_up": Rule(sum_rules.add_up, ("index", "constant", "multiples", "relation"), allows_sums=True),
    "sum_axiom": Rule(sum_rules.sum_axiom, ("name", "arguments"), allows_sums=True),
    "abstract": Rule(sum_rules.abstract, ("facts",), allows_sums=True),
}
