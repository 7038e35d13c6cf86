"""Recognises a formula in the action a and the outcome y as one of the losses that the referee knows."""

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.kernel.decisions.losses import SQUARE
from verify.kernel.errors import BadInput, quoted
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_number, parse

_RING = fmpq_mpoly_ctx.get(("y", "distance"), "lex")
_Y, _DISTANCE = _RING.gens()
_MAX_DEGREE = 8


def recognised_loss(formula: str) -> str | dict[str, str]:
    """As a statement spells it. The formula is expanded exactly, at the outcome and on each side of it."""
    loss = as_number(parse(formula, {"a": terms.var("a"), "y": terms.var("y")}))
    if loss.degree <= _MAX_DEGREE and _expanded(loss, _Y) == _RING.constant(0):
        under, over = _expanded(loss, _Y - _DISTANCE), _expanded(loss, _Y + _DISTANCE)
        if under is not None and over is not None:
            if under == over == _DISTANCE**2:
                return SQUARE
            if under.monoms() == over.monoms() == _DISTANCE.monoms():
                return {"under": str(under.leading_coefficient()), "over": str(over.leading_coefficient())}
    raise BadInput(
        f"with outcomes in a range, {quoted(formula)} cannot be used: a formula must be (a - y)**2, "
        "or linear on each side of a = y, as is 3 * max(y - a, 0) + max(a - y, 0)"
    )


def _expanded(loss: terms.Term, action: fmpq_mpoly) -> fmpq_mpoly | None:
    """The loss as one polynomial for every distance above 0, or None if it is not seen to be one."""
    numbers: dict[terms.Term, fmpq_mpoly] = {}
    holds: dict[terms.Term, bool] = {}
    for term in terms.walk([loss]):
        match term.op, term.args:
            case "const", _:
                numbers[term] = _RING.constant(fmpq(int(term.value.numerator), int(term.value.denominator)))
            case "var", _:
                numbers[term] = action if term.value == "a" else _Y
            case "add", parts:
                numbers[term] = sum((numbers[part] for part in parts), _RING.constant(0))
            case "mul", (left, right):
                numbers[term] = numbers[left] * numbers[right]
            case "ite", (condition, then, otherwise):
                numbers[term] = numbers[then if holds[condition] else otherwise]
            case "not", (condition,):
                holds[term] = not holds[condition]
            case "le" | "lt", (left, right) if numbers[left] == numbers[right]:
                holds[term] = term.op == "le"
            case "le" | "lt", (left, right) if (gap := numbers[right] - numbers[left]).monoms() == _DISTANCE.monoms():
                holds[term] = gap.leading_coefficient() > 0
            case _:
                return None
    return numbers[loss]
