"""Terms inside evidence: a list of nodes, each an operation and the positions of its arguments."""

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


def write_term(root: Term) -> list[list[str | int]]:
    """The term as `read_term` reads it."""
    positions = {term: position for position, term in enumerate(terms.walk([root]))}
    return [
        [term.op, *(positions[arg] for arg in term.args)] if term.value is None else [term.op, str(term.value)]
        for term in positions
    ]


def read_term(value: object) -> Term:
    """The last of the listed nodes."""
    nodes: list[Term] = []
    for node in fields.sequence(value, 1):
        nodes.append(_read_node(node, nodes))
    return nodes[-1]


def _read_node(node: object, earlier: list[Term]) -> Term:
    match fields.sequence(node, 1):
        case ["const", number]:
            return terms.const(fields.number(number, MAX_PLAYED_DIGITS))
        case ["var", name]:
            return terms.var(fields.text(name))
        case ["true"]:
            return terms.TRUE
        case ["false"]:
            return terms.FALSE
        case [op, *positions]:
            args = [earlier[fields.whole(position, 0, len(earlier) - 1)] for position in positions]
            repeats = len(args) if op in ("add", "and", "or") else 1
            signature = _SIGNATURES.get(fields.text(op), ()) * repeats
            if args and tuple(arg.is_condition for arg in args) == signature:
                return terms.CONSTRUCTORS[op](*args)
    raise BadInput(f"{quoted(node)} is not a term")
