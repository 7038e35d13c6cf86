"""Text and formulas as LaTeX, in ASCII. Formulas are parsed and never run, and no text can become a command."""

import ast
import re
import unicodedata

from verify.results.prose import PRIME

_GREEK = {
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu"),
    *("xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"),
    *("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"),
}
_SHORT_NAMES = {"lam": "lambda", "eps": "epsilon", "lamda": "lambda", "Lamda": "Lambda"}
_SYMBOLS = {"≤": "le", "≥": "ge", "≠": "ne", "·": "cdot", "∑": "sum", "√": "surd", "∞": "infty", "∈": "in", "→": "to"}
_CHARACTERS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"\\ensuremath{{{character}}}" for character in "<>|"},
    **{character: f"\\ensuremath{{\\{name}}}" for character, name in _SYMBOLS.items()},
    **{character: f"\\texttt{{\\char{ord(character)}}}" for character in '\\^~"$'},
    **{"\N{MINUS SIGN}": "-", "\N{EN DASH}": "--", "\N{EM DASH}": "---", "\N{RIGHT SINGLE QUOTATION MARK}": "'"},
    **{"²": r"\ensuremath{^2}", "³": r"\ensuremath{^3}", "“": "``", "”": "''"},
}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u030c": "v", "\u0327": "c"}
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.And: r"\text{ and }\allowbreak", ast.Or: r"\text{ or }\allowbreak"}
_SIGNS |= {ast.Eq: "=", ast.NotEq: r"\ne", ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge"}
_SIGNS |= {ast.In: r"\in", ast.NotIn: r"\notin", ast.USub: "-", ast.UAdd: "+", ast.Not: r"\neg"}
_QUANTIFIERS = {"sum": r"\sum", "all": r"\forall", "any": r"\exists", "max": r"\max", "min": r"\min"}
_FENCES = {"abs": (r"\lvert ", r"\rvert "), "floor": (r"\lfloor ", r"\rfloor ")}
_CHOICE, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_LONGEST_UNBROKEN = 160  # characters of LaTeX; a fraction or a tall bracket cannot break across lines
_LONGEST_TEXT = 2_000


def tex_text(text: str) -> str:
    shown = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
    return "".join(map(_character, unicodedata.normalize("NFC", shown)))


def _character(character: str) -> str:
    """What plain LaTeX has no glyph for is shown by its code point."""
    if character in _CHARACTERS:
        return _CHARACTERS[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    if greek := _greek(character):
        return rf"\ensuremath{{{greek}}}"
    decomposed = unicodedata.normalize("NFD", character)
    letter, accent = decomposed[0], decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def _greek(name: str) -> str | None:
    """The command for a Greek letter, or for its name."""
    match unicodedata.name(name, "").split() if len(name) == 1 else []:
        case ["GREEK", size, "LETTER", letter]:
            name = letter.lower() if size == "SMALL" else letter.title()
    name = _SHORT_NAMES.get(name, name)
    return f"\\{name} " if name in _GREEK else None


def tex_formula(formula: object) -> str:
    """For math mode. Whatever has no rule here is shown as it was written."""
    text = f"({str(formula).strip()}\n)"
    try:
        return _Typesetter(text).show(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        return rf"\text{{{tex_text(str(formula))}}}"


def _name(name: str) -> str:
    if numbered := re.fullmatch(r"([A-Za-z])_?([0-9]+)", name):
        return f"{{{numbered[1]}_{{{numbered[2]}}}}}"
    return _greek(name) or (name if len(name) == 1 and name.isascii() and name.isalpha() else _italic(name))


def _function(name: str) -> str:
    plain = name.removesuffix(PRIME)
    if len(plain) == 1 or plain[-1:].isdigit():
        return _name(plain) + "'" * (plain != name)
    return rf"\mathop{{\text{{{tex_text(name)}}}}}\nolimits"


def _italic(name: str) -> str:
    return rf"\text{{\itshape {tex_text(name)}}}"


def _bracketed(inside: str, opening: str = "(", closing: str = ")") -> str:
    if r"\frac" in inside and len(inside) <= _LONGEST_UNBROKEN:
        return rf"\mathopen{{}}\left{opening}{inside}\right{closing}"
    return f"{opening}{inside}{closing}"


class _Typesetter:
    def __init__(self, text: str) -> None:
        self.text = text

    def show(self, node: ast.expr, needs: int = _CHOICE) -> str:
        """In brackets, if it binds more loosely than its place needs."""
        binding, shown = self._rule(node)
        return _bracketed(shown) if binding < needs else shown

    def _list(self, nodes: list[ast.expr]) -> str:
        return r",\allowbreak ".join(map(self.show, nodes))

    def _ranges(self, loops: list[ast.comprehension]) -> str:
        parts = []
        for loop in loops:
            match loop.iter:
                case ast.Call(ast.Name("range"), [end]):
                    parts.append(f"{self.show(loop.target)} < {self.show(end)}")
                case _:
                    parts.append(rf"{self.show(loop.target)} \in {self.show(loop.iter)}")
            parts += map(self.show, loop.ifs)
        return ", ".join(parts)

    def _fraction(self, top: ast.expr, bottom: ast.expr) -> tuple[int, str]:
        (top_binding, above), (bottom_binding, below) = self._rule(top), self._rule(bottom)
        if max(len(above), len(below)) <= _LONGEST_UNBROKEN:
            return _POWER, rf"\frac{{{above}}}{{{below}}}"
        above, below = (
            (f"({above})" if top_binding < _PRODUCT else above),
            (f"({below})" if bottom_binding < _POWER else below),
        )
        return _SUM, rf"{above} \mathbin{{/}} {below}"

    def _rule(self, node: ast.expr) -> tuple[int, str]:
        show = self.show
        match node:
            case ast.Name(name):
                return _ATOM, _name(name)
            case ast.BinOp(ast.UnaryOp(ast.USub(), top), ast.Div(), bottom):
                return _SUM, f"-{self._fraction(top, bottom)[1]}"
            case ast.BinOp(top, ast.Div(), bottom):
                return self._fraction(top, bottom)
            case ast.BinOp(base, ast.Pow(), exponent):
                return _POWER, f"{show(base, _ATOM)}^{{{show(exponent)}}}"
            case ast.BinOp(ast.UnaryOp(ast.USub(), left), ast.Mult(), right):
                return _SUM, f"-{self._rule(ast.BinOp(left, ast.Mult(), right))[1]}"
            case ast.BinOp(left, ast.Mult(), right):
                first, second = show(left, _PRODUCT), show(right, _PRODUCT)
                space = r"\,\allowbreak" if len(first + second) > _LONGEST_UNBROKEN else r"\,"
                sign = r"\cdot" if second[0].isdigit() or second.startswith(r"\frac") else space
                return _PRODUCT, f"{first} {sign} {second}"
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                return _SUM, f"{show(left, _SUM)} {_SIGNS[type(operator)]} {show(right, _PRODUCT)}"
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not() as operator, operand):
                binding = _AND if isinstance(operator, ast.Not) else _SUM
                return binding, f"{_SIGNS[type(operator)]} {show(operand, _PRODUCT)}"
            case ast.BoolOp(operator, parts):
                binding = _OR if isinstance(operator, ast.Or) else _AND
                return binding, f" {_SIGNS[type(operator)]} ".join(show(part, _COMPARISON) for part in parts)
            case ast.Compare(left, operators, rights):
                rest = (f"{_SIGNS.get(type(x), '?')} {show(y, _SUM)}" for x, y in zip(operators, rights, strict=True))
                return _COMPARISON, " ".join([show(left, _SUM), *rest])
            case ast.IfExp(test, then, otherwise):
                return _CHOICE, rf"{show(then, _OR)} \text{{ if }} {show(test, _OR)} \text{{ else }} {show(otherwise)}"
            case ast.Subscript(base, index):
                return _ATOM, f"{{{show(base, _ATOM)}}}_{{{show(index)}}}"
            case ast.List(items):
                return _ATOM, f"[{self._list(items)}]"
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return _ATOM, f"[{show(item)} : {self._ranges(loops)}]"
            case ast.Call(ast.Name(name), [ast.GeneratorExp(item, loops)]) if name in _QUANTIFIERS:
                return _SUM, rf"{_QUANTIFIERS[name]}_{{{self._ranges(loops)}}}\, {show(item, _PRODUCT)}"
            case ast.Call(ast.Name(name), [argument]) if name in _FENCES:
                return _ATOM, _bracketed(show(argument), *_FENCES[name])
            case ast.Call(ast.Name("sqrt"), [argument]):
                return _ATOM, rf"\sqrt{{{show(argument)}}}"
            case ast.Call(ast.Name(name), arguments, []):
                return _ATOM, _function(name) + _bracketed(self._list(arguments))
        source = ast.get_source_segment(self.text, node) or ""
        return _ATOM, source if source.isascii() and source.isdigit() else rf"\text{{{tex_text(source)}}}"
