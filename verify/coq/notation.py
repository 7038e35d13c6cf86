"""The kernel's terms in Coq, as proofs speak of them. Statements are printed from the formulas as written instead."""

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256

from verify.coq.errors import Unsupported
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import BINDERS, Term
from verify.kernel.proof.axioms import selection

MAX_CHARACTERS = 2_000_000
_LONGEST_DECIMAL = 10**60  # Coq reads hexadecimal in linear time, and decimal in quadratic
_INFIX = {"add": "+", "mul": "*", "div": "/", "le": "<=", "lt": "<", "eq": "=", "and": "/\\", "or": "\\/"}
_FUNCTIONS = {"log": "ln", "not": "~", "max": "maximum", "true": "True", "false": "False"}
_SELECTIONS = {"abs": "absolute", "min": "lesser", "max": "greater"}


def identifier(prefix: str, name: str) -> str:
    """Different names give different identifiers, and none is a word of Coq's."""
    if re.fullmatch(r"[A-Za-z0-9_]+", name):
        return f"{prefix}_{name}"
    return f"{prefix}_{re.sub(r'[^A-Za-z0-9]+', '_', name)[:40]}'{sha256(ascii(name).encode()).hexdigest()[:8]}"


def comment(text: str) -> str:
    """Whatever the text holds, it stays a comment: Coq reads strings and nested comments inside one."""
    plain = "".join(x if x.isprintable() or x == "\n" else " " for x in text).replace('"', "'")
    return "(* " + re.sub(r"\((?=\*)|\*(?=\))", r"\g<0> ", plain) + " *)"


def whole(value: int) -> str:
    digits = str(abs(value)) if abs(value) < _LONGEST_DECIMAL else hex(abs(value))
    return digits if value >= 0 else f"(-{digits})"


def number(value: Rational) -> str:
    top, bottom = (_real(int(x)) for x in (value.numerator, value.denominator))
    return top if value.denominator == 1 else f"({top} / {bottom})"


def _real(value: int) -> str:
    return whole(value) if abs(value) < _LONGEST_DECIMAL else f"(IZR {whole(value)})"


def natural(term: Term) -> str:
    """A size or an index, as a `nat`."""
    if term.op == "size":
        return identifier("n", term.value)
    ends = {sums.FIRST: "O", sums.LAST: f"(pred {identifier('n', term.value.size)})"}
    return ends.get(term.value.number) or identifier(f"i{term.value.number}", term.value.size)


def name_of(unknown: Term) -> str:
    """Of a variable, a vector, a size or an index."""
    if unknown.op == "entry":
        return identifier(f"a{len(unknown.value.indices)}", unknown.value.name)
    return identifier("v", unknown.value) if unknown.op == "var" else natural(unknown)


def printed(root: Term, names: Mapping[Term, str] | None = None) -> str:
    """In brackets, unless it is one word. Sums of terms group to the left, and `and` and `or` to the right.

    `names` has other text for some nodes.
    """
    names, texts = names or {}, dict[Term, str]()
    for term in terms.walk([root], lambda x: () if x in names else _parts(x)):
        texts[term] = names.get(term) or _node(term, [texts[part] for part in _parts(term)])
        if len(texts[term]) > MAX_CHARACTERS:
            raise Unsupported(f"a formula is past the limit of {MAX_CHARACTERS:,} characters when written out")
    return texts[root]


def _parts(term: Term) -> tuple[Term, ...]:
    if call := selection(term):
        return call.arguments
    return (term.value.body,) if term.op in BINDERS else term.args


def _node(term: Term, parts: list[str]) -> str:
    function = _FUNCTIONS.get(term.op, term.op)
    if call := selection(term):
        function = _SELECTIONS[call.function]
    elif term.op == "const":
        return number(term.value)
    elif term.op == "var":
        return name_of(term)
    elif term.op in ("size", "index"):
        return f"(INR {natural(term)})"
    elif term.op == "entry":
        function, parts = name_of(term), list(map(natural, term.value.indices))
    elif term.op in BINDERS:
        position = term.value.index
        parts = [natural(sums.size(position.value.size)), f"(fun {natural(position)} => {parts[0]})"]
    elif term.op in _INFIX:
        return "(" + f" {_INFIX[term.op]} ".join(parts) + ")"
    return f"({function} {' '.join(parts)})" if parts else function


class Unknowns:
    """What some terms are about: their sizes, free indices, vectors and variables, each in order of name."""

    def __init__(self, roots: Iterable[Term]) -> None:
        nodes = sums.walk_inside(roots := list(roots))
        lengths = {x.value if x.op == "size" else x.value.size for x in nodes if x.op in ("size", "index")}
        self.sizes = [sums.size(name) for name in sorted(lengths)]
        self.indices = sorted((i for i in sums.free_indices(*roots) if i.value.number >= 0), key=natural)
        vectors = {name_of(x): x for x in nodes if x.op == "entry"}
        self.vectors = [vectors[name] for name in sorted(vectors)]  # each by one of its entries
        self.variables = sorted((x for x in nodes if x.op == "var"), key=name_of)

    def binders(self) -> dict[str, str]:
        """The type of each name. After each size and index comes the name of the fact that it is in range."""
        found: dict[str, str] = {}
        for size in map(natural, self.sizes):
            found |= {size: "nat", f"{size}'positive": f"(1 <= {size})%nat"}
        for index in self.indices:
            i, size = natural(index), natural(sums.size(index.value.size))
            found |= {i: "nat", f"{i}'inside": f"({i} < {size})%nat"}
        found |= {name_of(vector): "nat -> " * len(vector.value.indices) + "R" for vector in self.vectors}
        return found | dict.fromkeys(map(name_of, self.variables), "R")
