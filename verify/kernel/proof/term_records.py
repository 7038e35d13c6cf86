"""Terms inside evidence: a list of nodes, each an operation and the positions of its arguments."""

from typing import Any

from verify.kernel import fields
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term

# For each operation, whether each argument is a condition. Those of "add", "and" and "or" repeat.
_SIGNATURES = {
    **dict.fromkeys(["floor", "cut", "exp", "log", "sqrt", "add"], (False,)),
    **dict.fromkeys(["mul", "div", "le", "lt", "eq"], (False, False)),
    **dict.fromkeys(["not", "and", "or"], (True,)),
    "ite": (True, False, False),
}


def write_term(root: Term) -> list[list[Any]]:
    positions = {term: position for position, term in enumerate(terms.walk([root]))}
    return [
        [term.op, *([positions[arg] for arg in term.args] if term.value is None else [str(term.value)])]
        for term in positions
    ]


def read_term(value: object) -> Term:
    nodes: list[Term] = []
    for node in fields.sequence(value, 1):
        op, *rest = fields.sequence(node, 1)
        if op == "const" and len(rest) == 1:
            nodes.append(terms.const(fields.number(rest[0], MAX_PLAYED_DIGITS)))
        elif op == "var" and len(rest) == 1:
            nodes.append(terms.var(fields.text(rest[0])))
        elif op in ("true", "false") and not rest:
            nodes.append(terms.TRUE if op == "true" else terms.FALSE)
        else:
            args = [nodes[fields.whole(position, 0, len(nodes) - 1)] for position in rest]
            signature = _SIGNATURES.get(fields.text(op), ()) * (len(args) if op in ("add", "and", "or") else 1)
            if not args or tuple(arg.is_condition for arg in args) != signature:
                raise BadInput(f"{quoted(node)} is not a term")
            nodes.append(terms.CONSTRUCTORS[op](*args))
    return nodes[-1]
