"""A lemma spec from sympy's expressions. Their trees are written out as formulas, and nothing is evaluated."""

import keyword
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sympy
from gmpy2 import mpq

from verify.kernel.errors import BadInput, at, quoted

_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(9)  # from the loosest binding
_FUNCTIONS = {
    sympy.exp: "exp",
    sympy.log: "log",
    sympy.cosh: "cosh",
    sympy.sinh: "sinh",
    sympy.tanh: "tanh",
    sympy.Abs: "abs",
    sympy.floor: "floor",
    sympy.Min: "min",
    sympy.Max: "max",
}
# The strongest first, since only the first that holds is written.
_SIGNS = {"positive": ">", "negative": "<", "zero": "==", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_DOUBLE_BITS = 53


def lemma_of(claim: object, assume: Iterable[object]) -> dict[str, Any]:
    """The lemma that the claim holds for all real values of its symbols that meet `assume` and their own signs."""
    with at("assume"):
        # sympy reduces x > 0 to true if x is declared positive, and that declaration is kept below.
        hypotheses = [_condition(hypothesis) for hypothesis in assume if hypothesis is not sympy.true]
    with at("claim"):
        conclusion = _condition(claim)
    try:
        names = _names(set().union(*(x.atoms(sympy.Symbol) for x in [conclusion, *hypotheses])))
        writer = _Writer(names)
        assumed = [sign for symbol, name in names.items() for sign in _declared_sign(symbol, name)]
        with at("assume"):
            assumed += [writer.text(part) for x in hypotheses for part in sympy.And.make_args(x)]
        with at("claim"):
            claimed = writer.text(conclusion)
    except RecursionError:
        raise BadInput("the expression is nested too deeply") from None
    return {"kind": "lemma", "variables": list(names.values()), "assume": sorted(assumed), "claim": claimed}


def _condition(given: object) -> sympy.Basic:
    if isinstance(given, bool):
        raise BadInput(f"found Python's {given}, not a relation; for == and != write sympy.Eq(a, b) and sympy.Ne(a, b)")
    if given is sympy.true or given is sympy.false:
        raise BadInput(
            f"sympy has already reduced it to {given}, so the statement is lost and cannot be checked; "
            "keep it with evaluate=False, as in sympy.Ge(a, b, evaluate=False)"
        )
    if not isinstance(given, sympy.logic.boolalg.Boolean) or isinstance(given, sympy.Symbol):
        raise BadInput(f"expected a sympy relation such as x >= 0, found {quoted(str(given))}")
    return given


def _names(symbols: Iterable[sympy.Symbol]) -> dict[sympy.Symbol, str]:
    """A name for each symbol that formulas can use. Symbols whose own names will do have the first choice."""
    names: dict[sympy.Symbol, str] = {}
    declared: set[str] = set()
    for symbol in sorted(symbols, key=lambda x: (_identifier(x.name) != x.name, x.is_Dummy, x.sort_key())):
        if not symbol.is_Dummy:
            if symbol.name in declared:
                raise BadInput(f"two symbols are named {quoted(symbol.name)} and differ in their assumptions; use one")
            declared.add(symbol.name)
        name = _identifier(symbol.name)
        while name in names.values():
            name += "_"
        names[symbol] = name
    return names


def _identifier(name: str) -> str:
    kept = "".join(letter for letter in unicodedata.normalize("NFKC", name) if f"_{letter}".isidentifier())
    if not kept.isidentifier():
        return f"_{kept}"
    return unicodedata.normalize("NFKC", kept) + "_" * keyword.iskeyword(kept)


def _declared_sign(symbol: sympy.Symbol, name: str) -> list[str]:
    """The symbol's own assumptions as hypotheses. They must say no more than that it is real and has some sign."""
    declared = symbol.assumptions0
    signs = {fact: holds for fact, holds in declared.items() if fact.removeprefix("extended_") in _SIGNS}
    refusal = f"the symbol {quoted(symbol.name)} is declared {{}}, and a lemma's variables range over real numbers"
    if declared.get("real") is False:
        raise BadInput(refusal.format("not real"))
    try:
        real = sympy.Dummy(real=True, **signs)
    except ValueError:  # no real number has those signs
        raise BadInput(refusal.format("not real")) from None
    if unsaid := [fact for fact, holds in declared.items() if real.assumptions0.get(fact) != holds]:
        fact = min(unsaid, key=lambda x: (not declared[x], x != "integer", x != "rational", x))
        raise BadInput(refusal.format(fact if declared[fact] else f"not {fact}") + "; declare only its sign")
    return [f"{name} {relation} 0" for fact, relation in _SIGNS.items() if real.assumptions0.get(fact)][:1]


def _decimal(number: sympy.Float) -> str:
    """A float of Python's means its shortest spelling, as in any spec. Others mean the digits that sympy shows."""
    is_pythons = number._prec == _DOUBLE_BITS and sympy.Float(float(number)) == number
    return repr(float(number)) if is_pythons else str(number)


def _partial_operations(expression: sympy.Basic) -> int:
    """How many of its parts may be undefined."""
    powers = [x for x in expression.atoms(sympy.Pow) if not (x.exp.is_Integer and x.exp >= 0)]
    return len(powers) + len(expression.atoms(sympy.log, sympy.Piecewise))


class _Written(NamedTuple):
    """A formula, and how tightly its outermost operator binds."""

    binding: int
    text: str


class _Writer:
    """Writes sympy's trees in the formula language, and refuses whatever has no exact counterpart there."""

    def __init__(self, names: dict[sympy.Symbol, str]) -> None:
        self.names = names

    def text(self, node: sympy.Basic, needs: int = _CHOICE) -> str:
        """In brackets, if it binds more loosely than its place needs."""
        binding, text = self._rule(node)
        return f"({text})" if binding < needs else text

    def _rule(self, node: sympy.Basic) -> _Written:
        text, args = self.text, node.args
        match node:
            case sympy.Symbol():
                return _Written(_ATOM, self.names[node])
            case sympy.Rational() | sympy.Float():
                number = _decimal(node) if node.is_Float else str(mpq(node.p, node.q))
                return _Written(_PRODUCT if "/" in number or number[0] == "-" else _ATOM, number)
            case _ if node is sympy.E:
                return _Written(_ATOM, "exp(1)")
            case sympy.Add():
                first, *rest = (text(term, _PRODUCT) for term in args)
                return _Written(_SUM, first + "".join(f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in rest))
            case sympy.Mul():
                return self._product(args)
            case sympy.Pow() if node.exp is sympy.S.NegativeOne:
                return self._product([node])
            case sympy.Pow() if node.exp is sympy.S.Half:
                return _Written(_ATOM, f"sqrt({text(node.base)})")
            case sympy.Pow():
                return _Written(_POWER, f"{text(node.base, _ATOM)}**{text(node.exp, _ATOM)}")
            case sympy.log() if len(args) == 2:
                return _Written(_PRODUCT, f"log({text(args[0])})/log({text(args[1])})")
            case _ if type(node) in _FUNCTIONS:
                return _Written(_ATOM, f"{_FUNCTIONS[type(node)]}({', '.join(map(text, args))})")
            case sympy.ceiling():
                return _Written(_PRODUCT, f"-floor(-{text(args[0], _ATOM)})")
            case sympy.sign():
                return _Written(_SUM, f"({text(args[0], _SUM)} > 0) - ({text(args[0], _SUM)} < 0)")
            case sympy.Piecewise():
                return self._pieces(args)
            case sympy.Rel():
                return _Written(_COMPARISON, f"{text(node.lhs, _SUM)} {node.rel_op} {text(node.rhs, _SUM)}")
        return self._logic(node)

    def _logic(self, node: sympy.Basic) -> _Written:
        text, args = self.text, node.args
        match node:
            case _ if node is sympy.true or node is sympy.false:
                return _Written(_ATOM, str(node))
            case sympy.And() | sympy.Or():
                # sympy forgets their order, so a guard such as x > 0 is put back before the log(x) that it guards.
                parts = [text(part, _NOT) for part in sorted(args, key=_partial_operations)]
                is_and = isinstance(node, sympy.And)
                return _Written(_AND, " and ".join(parts)) if is_and else _Written(_OR, " or ".join(parts))
            case sympy.Not():
                return _Written(_NOT, f"not {text(args[0], _ATOM)}")
            case sympy.Implies():
                return _Written(_OR, f"not {text(args[0], _ATOM)} or {text(args[1], _AND)}")
            case sympy.Equivalent():
                return _Written(_COMPARISON, " == ".join(text(part, _ATOM) for part in args))
            case sympy.ITE():
                return self._pieces([(args[1], args[0]), (args[2], sympy.true)])
        if isinstance(node, sympy.Sum | sympy.Product | sympy.Derivative | sympy.Integral):
            raise BadInput(f"{quoted(str(node))} cannot be said in a lemma; work it out first, with .doit()")
        known = ", ".join(function.__name__ for function in _FUNCTIONS)
        raise BadInput(
            f"{quoted(str(node))} cannot be said in a lemma, which takes symbols, rationals, floats, E, arithmetic, "
            f"powers, {known}, ceiling, sign and Piecewise"
        )

    def _product(self, factors: Sequence[sympy.Basic]) -> _Written:
        """sympy holds a divisor as a power of -1."""
        divisors = [x for x in factors if x.is_Pow and x.exp is sympy.S.NegativeOne]
        first, *rest = [x for x in factors if x not in divisors] or [sympy.S.One]
        text = "*".join([self.text(first, _PRODUCT), *(self.text(x, _POWER) for x in rest)])
        if first is sympy.S.NegativeOne and rest:
            text = "-" + text.removeprefix("-1*")
        return _Written(_PRODUCT, text + "".join(f"/{self.text(x.base, _POWER)}" for x in divisors))

    def _pieces(self, pieces: Sequence[tuple[sympy.Basic, sympy.Basic]]) -> _Written:
        """The value of the first piece whose condition holds. With none, it is undefined."""
        text = "1/0"
        for value, condition in reversed(pieces):
            chosen = self.text(value, _OR)
            text = chosen if condition is sympy.true else f"{chosen} if {self.text(condition, _OR)} else {text}"
        return _Written(_CHOICE, text)
