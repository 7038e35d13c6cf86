"""The derivative rule. By the mean value theorem, f(x) = f(a) + (x - a)·f'(t) for some t strictly between."""

from itertools import count

from verify.kernel.errors import FalseRecord
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.goals import Goal, comparison, goal_of, without


def _times(slope: Term, factor: Term) -> Term:
    return ZERO if slope is ZERO else terms.mul(slope, factor)


def derivative(function: Term, x: Term) -> Term:
    """The function's derivative in x, wherever it is defined and no square root is of 0."""
    varying = terms.dependents([function], [x])
    slopes = {x: terms.ONE}
    for term in terms.walk([function]):
        if term in varying and term is not x:
            slopes[term] = _chain_rule(term, [slopes.get(arg, ZERO) for arg in term.args])
    return slopes.get(function, ZERO)


def _chain_rule(term: Term, slopes: list[Term]) -> Term:
    """The slope of a node, from the slopes of its arguments."""
    first, last = term.args[0], term.args[-1]
    match term.op:
        case "add":
            return terms.add(*slopes)
        case "mul":
            return terms.add(_times(slopes[0], last), _times(slopes[1], first))
        case "div":
            return terms.div(terms.sub(slopes[0], _times(slopes[1], term)), last)
        case "exp":
            return _times(slopes[0], term)
        case "log":
            return terms.div(slopes[0], first)
        case "sqrt":
            return terms.div(slopes[0], terms.mul(terms.const(2), term))
    raise FalseRecord(f"{term.op} is not smooth")


def by_mean_value(goal: Goal, fact: Term, x: Term, anchor: Term, strict_slope: bool) -> list[Goal]:
    """The fact says f(x) < 0 or f(x) <= 0. Refute it by showing that f grows from a non-negative f(anchor).

    Against f(x) <= 0, one of the two must be strict: f(anchor) > 0, or with `strict_slope` the growth.
    """
    compared = comparison(fact)
    if compared is None or compared.relation not in (">", ">=") or x.op != "var" or anchor.is_condition:
        raise FalseRecord("expected an inequality, a variable and a number")
    t = _fresh_variable([*goal, anchor, x])
    f_at_x = terms.neg(compared.difference)
    [f_at_anchor] = terms.substitute([f_at_x], {x: anchor})
    [f_at_t] = terms.substitute([f_at_x], {x: t})
    slope = derivative(f_at_t, t)

    reads_t = terms.dependents([f_at_t], [t])
    varying = [term for term in terms.walk([f_at_t]) if term in reads_t]
    continuous = terms.and_(*map(terms.domain, varying))
    smooth = terms.and_(*(terms.lt(ZERO, term.args[0]) for term in varying if term.op == "sqrt"))

    # Each way in which the argument could fail is left as a goal.
    wrong_start = terms.le if compared.relation == ">=" and not strict_slope else terms.lt
    wrong_slope = terms.le if strict_slope else terms.lt
    failures = [
        [wrong_start(f_at_anchor, ZERO)],
        [terms.eq(x, anchor) if strict_slope else terms.FALSE],
    ]
    for low, high, falls in ((anchor, x, wrong_slope(slope, ZERO)), (x, anchor, wrong_slope(ZERO, slope))):
        inside = [terms.lt(low, t), terms.lt(t, high)]
        failures += [
            [terms.le(low, t), terms.le(t, high), terms.not_(continuous)],
            [*inside, terms.not_(smooth)],
            [*inside, continuous, smooth, falls],
        ]
    return [goal_of([*without(goal, fact), *failure]) for failure in failures]


def _fresh_variable(formulas: list[Term]) -> Term:
    """The first of t#0, t#1, ... that the formulas do not read."""
    taken = set(terms.variables(formulas))
    candidates = (terms.var(f"t#{i}") for i in count())
    return next(t for t in candidates if t not in taken)
