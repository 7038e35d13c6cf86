"""Terms inside evidence: a list of nodes, each an operation and the positions of its arguments."""

from verify.kernel import fields
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import Term

# For each operation, whether each argument is a condition. Those of "add", "and" and "or" repeat.
_SIGNATURES = {
    **dict.fromkeys(["floor", "cut", "exp", "log", "sqrt", "add"], (False,)),
    **dict.fromkeys(["mul", "div", "le", "lt", "eq"], (False, False)),
    **dict.fromkeys(["not", "and", "or"], (True,)),
    "ite": (True, False, False),
}


def write_term(root: Term) -> list[list[str | int]]:
    """The term as `read_any_term` reads it."""
    positions = {term: position for position, term in enumerate(sums.walk_inside([root]))}
    return [[term.op, *_label(term), *(positions[part] for part in sums.parts(term))] for term in positions]


def _label(term: Term) -> list[str | int]:
    if term.op == "index":
        return [term.value.size, term.value.number]
    if term.op == "entry":
        return [term.value.name]
    return [str(term.value)] if term.op in ("const", "var", "size") else []


def read_term(value: object) -> Term:
    """A scalar term."""
    if not (term := read_any_term(value)).is_scalar:
        raise BadInput("expected a term with no sum or vector of any length")
    return term


def read_any_term(value: object) -> Term:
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
        case ["size", name]:
            return sums.size(fields.text(name))
        case ["index", name, number]:
            return sums.index(fields.text(name), fields.whole(number, sums.LAST, sums.MAX_INDEX_NUMBER))
        case ["entry", name, *positions]:
            if positions and all(index.op == "index" for index in _at(positions, earlier)):
                return sums.entry(fields.text(name), _at(positions, earlier))
        case ["sum" | "max" | "all" as op, first, second]:
            index, body = _at([first, second], earlier)
            if index.op == "index" and index.value.number >= 0 and body.is_condition == (op == "all"):
                return sums.bind(op, index, body)
        case [op, *positions]:
            args = _at(positions, earlier)
            repeats = len(args) if op in ("add", "and", "or") else 1
            signature = _SIGNATURES.get(fields.text(op), ()) * repeats
            if args and tuple(arg.is_condition for arg in args) == signature:
                return terms.CONSTRUCTORS[op](*args)
    raise BadInput(f"{quoted(node)} is not a term")


def _at(positions: list[object], earlier: list[Term]) -> list[Term]:
    return [earlier[fields.whole(position, 0, len(earlier) - 1)] for position in positions]
