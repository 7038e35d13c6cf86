"""The only SMT encoding. Each operation that is not polynomial is a new constant, held by its axiom."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.axioms import instance

_OPERATORS = {"add": "+", "mul": "*", "le": "<=", "lt": "<", "eq": "="}
_HELD_BY_AXIOM = ("div", "floor", "cut", "sqrt", "exp")


class Script(NamedTuple):
    """A question to a solver, in SMT-LIB."""

    text: str
    variables: dict[str, Term]  # by their names in the text


def _numeral(value: Rational) -> str:
    size = f"{abs(value.numerator)}.0"
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"


def _logic(nodes: Sequence[Term]) -> str:
    is_linear = not any(term.op == "mul" and term.args[0].op != "const" for term in nodes)
    has_integers = any(term.op == "floor" for term in nodes)
    return "QF_" + ("L" if is_linear else "N") + ("IRA" if has_integers else "RA")


def smtlib(facts: Sequence[Term]) -> Script:
    """A script that is unsat only if the facts are contradictory."""
    axioms = [instance(term.op, term.args) for term in terms.walk(facts) if term.op in _HELD_BY_AXIOM]
    nodes = terms.walk([*facts, *axioms])
    lines = [f"(set-logic {_logic(nodes)})"]
    names: dict[Term, str] = {}
    for position, term in enumerate(nodes):
        names[term] = name = f"t{position}"
        if term.op == "const":
            names[term] = _numeral(term.value)
        elif term.op in ("true", "false"):
            names[term] = term.op
        elif term.op == "floor":
            lines.append(f"(declare-const {name} Int)")
            names[term] = f"(to_real {name})"
        elif term.op in ("var", "log", *_HELD_BY_AXIOM):
            lines.append(f"(declare-const {name} Real) ; {json.dumps(term.value or term.op)}")
        else:
            sort = "Bool" if term.is_condition else "Real"
            body = " ".join([_OPERATORS.get(term.op, term.op), *(names[arg] for arg in term.args)])
            lines.append(f"(define-fun {name} () {sort} ({body}))")
    lines += [f"(assert {names[fact]})" for fact in [*facts, *axioms]]
    lines.append("(check-sat)\n")
    return Script("\n".join(lines), {names[term]: term for term in nodes if term.op == "var"})
