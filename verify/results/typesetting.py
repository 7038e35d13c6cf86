"""Formulas as MathML. They are parsed and never run, and whatever has no rule here is shown as it was written."""

import ast

from markupsafe import Markup

_SIGNS = {
    ast.Add: "+",
    ast.Sub: "\N{MINUS SIGN}",
    ast.Mult: "·",
    ast.And: "and",
    ast.Or: "or",
    ast.In: "∈",
    ast.NotIn: "∉",
}
_SIGNS |= {ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
_PREFIXES = {ast.USub: "\N{MINUS SIGN}", ast.UAdd: "+", ast.Not: "¬"}
_GREEK = {"alpha": "\N{GREEK SMALL LETTER ALPHA}", "delta": "δ", "epsilon": "ε", "mu": "μ", "phi": "φ", "lam": "λ"}
_GREEK |= {"chi": "χ", "psi": "ψ", "eps": "ε", "theta": "θ", "pi": "π", "eta": "η", "beta": "β", "tau": "τ"}
_QUANTIFIERS = {"sum": "∑", "all": "∀", "any": "∃", "max": "max", "min": "min"}
_CHOICE, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(8)


def typeset(formula: object) -> Markup:
    text = str(formula).strip()
    try:
        return _tag("math", _Typesetter(f"({text}\n)").whole())
    except (SyntaxError, ValueError, RecursionError):
        return _tag("code", text)


def _tag(name: str, *parts: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(name, Markup().join(parts))


def _word(text: str) -> Markup:
    return _tag("mtext", f"\N{NO-BREAK SPACE}{text}\N{NO-BREAK SPACE}")


def _sign(operator: ast.AST) -> Markup:
    sign = _SIGNS.get(type(operator), "?")
    return _word(sign) if sign.isalpha() else _tag("mo", sign)


def _fenced(pair: str, *parts: Markup) -> Markup:
    fence = Markup('<mo stretchy="false" lspace="0" rspace="0">{}</mo>')
    return _tag("mrow", fence.format(pair[0]), _tag("mo", ",").join(parts), fence.format(pair[1]))


class _Typesetter:
    def __init__(self, text: str) -> None:
        self.text = text

    def whole(self) -> Markup:
        return self.show(ast.parse(self.text, mode="eval").body)

    def show(self, node: ast.expr, needs: int = _CHOICE) -> Markup:
        """In brackets, if it binds more loosely than its place needs."""
        binding, shown = self._rule(node)
        return _fenced("()", shown) if binding < needs else _tag("mrow", shown)

    def _ranges(self, loops: list[ast.comprehension]) -> Markup:
        parts = []
        for loop in loops:
            match loop.iter:
                case ast.Call(ast.Name("range"), [end]):
                    parts.append(self.show(loop.target) + _tag("mo", "<") + self.show(end))
                case _:
                    parts.append(self.show(loop.target) + _tag("mo", "∈") + self.show(loop.iter))
            parts += map(self.show, loop.ifs)
        return _tag("mrow", _tag("mo", ",").join(parts))

    def _rule(self, node: ast.expr) -> tuple[int, Markup]:
        show = self.show
        match node:
            case ast.Name(name):
                return _ATOM, _tag("mi", _GREEK.get(name, name))
            case ast.BinOp(top, ast.Div(), bottom):
                return _POWER, _tag("mfrac", show(top), show(bottom))
            case ast.BinOp(base, ast.Pow(), exponent):
                return _POWER, _tag("msup", show(base, _ATOM), show(exponent))
            case ast.BinOp(ast.UnaryOp(ast.USub(), left), ast.Mult(), right):
                return _SUM, _tag("mo", _PREFIXES[ast.USub]) + show(ast.BinOp(left, ast.Mult(), right))
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as operator, right):
                binding = _PRODUCT if isinstance(operator, ast.Mult) else _SUM
                return binding, show(left, binding) + _sign(operator) + show(right, _PRODUCT)
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not() as operator, operand):
                binding = _AND if isinstance(operator, ast.Not) else _SUM
                return binding, _tag("mo", _PREFIXES[type(operator)]) + show(operand, _PRODUCT)
            case ast.BoolOp(operator, parts):
                binding = _OR if isinstance(operator, ast.Or) else _AND
                return binding, _sign(operator).join(show(part, _COMPARISON) for part in parts)
            case ast.Compare(left, operators, rights):
                rest = (_sign(x) + show(right, _SUM) for x, right in zip(operators, rights, strict=True))
                return _COMPARISON, show(left, _SUM) + Markup().join(rest)
            case ast.IfExp(test, then, otherwise):
                return _CHOICE, show(then, _OR) + _word("if") + show(test, _OR) + _word("else") + show(otherwise)
            case ast.Subscript(base, index):
                return _ATOM, _tag("msub", show(base, _ATOM), show(index))
            case ast.List(items):
                return _ATOM, _fenced("[]", *map(show, items))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return _ATOM, _fenced("[]", show(item) + _tag("mo", ":") + self._ranges(loops))
            case ast.Call(ast.Name(name), [ast.GeneratorExp(item, loops)]) if name in _QUANTIFIERS:
                return _SUM, _tag("munder", _tag("mo", _QUANTIFIERS[name]), self._ranges(loops)) + show(item, _PRODUCT)
            case ast.Call(ast.Name("abs" | "floor" as name), [argument]):
                return _ATOM, _fenced("||" if name == "abs" else "⌊⌋", show(argument))
            case ast.Call(ast.Name(name), arguments, []):
                return _ATOM, _tag("mi", name) + _fenced("()", *map(show, arguments))
        return _ATOM, _tag("mn", ast.get_source_segment(self.text, node) or "")
