"""Where a formula as written is defined: where Python would evaluate it without an error."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from weakref import WeakKeyDictionary

from verify.coq.formulas.bridge import term_of
from verify.coq.formulas.tree import (
    TRUE,
    ZERO,
    Aggregate,
    Definition,
    Entry,
    Index,
    Loop,
    Named,
    Operation,
    Position,
    Power,
    Written,
    apply,
    conjuncts,
    joined,
)
from verify.coq.notation import printed
from verify.kernel.formulas import terms

_of_definitions: WeakKeyDictionary[Definition, Definition] = WeakKeyDictionary()


def defined(*formulas: Written) -> Written:
    """The condition that they all are. It is `TRUE` itself if there is nothing to ask."""
    return _each(*map(_defined, formulas))


def never_zero(conditions: Iterable[terms.Term]) -> dict[terms.Term, str]:
    """The kernel asks that the divisor in `tanh` is not 0, and a statement does not. Gives a proof against each."""
    powers = (x for x in terms.walk(conditions) if x.op == "exp")
    return {terms.eq(terms.add(x, terms.ONE), terms.ZERO): f"(tanh_divisor {printed(x.args[0])})" for x in powers}


def _each(*conditions: Written) -> Written:
    return joined("and", list({_form(part): part for x in conditions for part in conjuncts(x)}.values()))


def _form(formula: Written) -> tuple[object, ...]:
    """The same for two formulas that are written alike, so that nothing is asked twice."""
    if isinstance(formula, Operation):
        return formula.op, *map(_form, formula.args)
    parts = (part for name, part in vars(formula).items() if not hasattr(Written, name))
    return type(formula), *(_form(part) if isinstance(part, Written) else part for part in parts)


def _given(premise: Written, conclusion: Written) -> Written:
    return TRUE if conclusion is TRUE else apply("->", premise, conclusion)


def _defined(formula: Written) -> Written:
    match formula:
        case Named(definition=definition):
            if definition not in _of_definitions:
                where = _defined(definition.body)
                _of_definitions[definition] = Definition(f"{definition.name}_is_defined", where, definition.loops)
            return TRUE if _of_definitions[definition].body is TRUE else Named(_of_definitions[definition], formula.at)
        case Power():
            return _defined(formula.base)
        case Aggregate():
            return _of_aggregate(formula)
        case Operation(op="ite" | "if", args=(test, then, otherwise)):
            return _each(_defined(test), _given(test, _defined(then)), _given(apply("not", test), _defined(otherwise)))
        case Operation(op="and" | "or" | "->"):
            return _in_turn(formula.args, formula.op == "or")
        case Operation():
            return _each(*map(_defined, formula.args), _domain(formula))
    return TRUE


def _in_turn(parts: Sequence[Written], stops_at_true: bool) -> Written:
    """A part is reached only if none before it decided."""
    rest: Written = TRUE
    for part in reversed(parts):
        rest = _each(_defined(part), _given(apply("not", part) if stops_at_true else part, rest))
    return rest


def _of_aggregate(formula: Aggregate) -> Written:
    if (of_body := _defined(formula.body)) is TRUE:
        return TRUE
    if not (formula.is_condition and formula.loops[0].is_fixed):
        return Aggregate("all", formula.loops, of_body)
    turns = product(*(range(int(loop.size.value)) for loop in formula.loops))
    return _in_turn([_at(formula.body, dict(zip(formula.loops, x, strict=True))) for x in turns], formula.op == "any")


def _at(formula: Written, turn: Mapping[Loop, int]) -> Written:
    def moved(position: Position) -> Position:
        return turn.get(position, position) if isinstance(position, Loop) else position

    match formula:
        case Index():
            return Index(moved(formula.position))
        case Entry() | Named():
            return replace(formula, at=tuple(map(moved, formula.at)))
        case Power():
            return replace(formula, base=_at(formula.base, turn))
        case Aggregate():
            return replace(formula, body=_at(formula.body, turn))
        case Operation():
            return replace(formula, args=tuple(_at(arg, turn) for arg in formula.args))
    return formula


def _domain(formula: Operation) -> Written:
    """What the operation itself asks of its arguments. That 2 is not 0 goes without saying."""
    match formula.op, formula.args:
        case "/", (_, bottom):
            asked = apply("<>", bottom, ZERO)
        case (("log" | "sqrt"), (x,)):
            asked = apply(">" if formula.op == "log" else ">=", x, ZERO)
        case "xlogx", (x,):
            asked = apply("or", apply("=", x, ZERO), apply(">", x, ZERO))
        case "kl", _:
            asked = apply("kl_is_defined", *formula.args)
        case "real_power", (base, exponent) if _sample(base).op != "exp":
            at_zero = apply("and", apply("=", base, ZERO), apply(">", exponent, ZERO))
            asked = apply("or", apply(">", base, ZERO), at_zero)
        case _:
            return TRUE
    return TRUE if not any(map(_is_fixed, asked.free)) and term_of(asked) is terms.TRUE else asked


def _is_fixed(symbol: object) -> bool:
    return isinstance(symbol, Loop) and symbol.is_fixed


def _sample(formula: Written) -> terms.Term:
    """The kernel's term in the first turn of the fixed loops around it."""
    return term_of(_at(formula, {x: 0 for x in formula.free if isinstance(x, Loop) and x.is_fixed}))
