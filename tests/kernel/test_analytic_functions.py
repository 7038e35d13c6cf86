"""Real powers, hyperbolic functions, xlogx and kl: their values, and where they are defined."""

import math
import operator
from itertools import product

import pytest
from gmpy2 import mpq

from verify.kernel.errors import BadInput
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse

A, B = terms.var("a"), terms.var("b")
GRID = [mpq(k, 4) for k in (-8, -1, 0, 1, 2, 4, 6)]


def read(text, a=A, b=B):
    return parse(text, {"a": a, "b": b}, analytic=True)


def in_floats(term):
    if term.op == "const":
        return float(term.value)
    if term.op in ("true", "false"):
        return term.op == "true"
    if term.op == "ite":
        return in_floats(term.args[1] if in_floats(term.args[0]) else term.args[2])
    args = [in_floats(arg) for arg in term.args]
    if term.op in ("eq", "not"):
        return getattr(operator, f"__{term.op}__")(*args)
    if term.op in ("exp", "log", "sqrt"):
        return getattr(math, term.op)(*args)
    return args[0] / args[1] if term.op == "div" else {"add": sum, "mul": math.prod}[term.op](args)


def power(a, b):
    return a**b if a > 0 or (a == 0 and b > 0) else None


def divergence(p, q):
    pairs = [(x, y) for x, y in ((p, q), (1 - p, 1 - q)) if x != 0]
    if not (0 <= p <= 1 and 0 <= q <= 1) or any(y == 0 for _, y in pairs):
        return None
    return sum(x * math.log(x / y) for x, y in pairs)


MEANINGS = {
    "a**b": power,
    "a**(1/3)": lambda a, b: power(a, 1 / 3),
    "a**-0.25": lambda a, b: power(a, -0.25),
    "a**0.5": lambda a, b: power(a, 0.5),
    "a**(5/2)": lambda a, b: power(a, 2.5),
    "a**(-3/2)": lambda a, b: power(a, -1.5),
    "2**b": lambda a, b: 2**b,
    "0**b": lambda a, b: power(0, b),
    "(-2)**b": lambda a, b: None,
    "exp(1/a)**b": lambda a, b: math.exp(b / a) if a else None,
    "a**(1/b)": lambda a, b: power(a, 1 / b) if b else None,
    "cosh(a)": lambda a, b: math.cosh(a),
    "sinh(a)": lambda a, b: math.sinh(a),
    "tanh(a)": lambda a, b: math.tanh(a),
    "xlogx(a)": lambda a, b: None if a < 0 else a * math.log(a or 1),
    "kl(a, b)": divergence,
    "kl(a, 1/b)": lambda a, b: divergence(a, 1 / b) if b else None,
}


@pytest.mark.parametrize("text", MEANINGS)
def test_value_and_domain(text):
    term = read(text)
    for a, b in product(GRID, GRID):
        value, is_defined = terms.substitute([term, terms.defined(term)], {A: terms.const(a), B: terms.const(b)})
        expected = MEANINGS[text](float(a), float(b))
        assert in_floats(is_defined) == (expected is not None), (a, b)
        if expected is not None:
            assert in_floats(value) == pytest.approx(expected), (a, b)


def test_simple_powers_stay_simple():
    assert read("a**3") is read("a*a*a")
    assert read("a**(3/2)") is read("a*sqrt(a)")
    assert read("2**b") is read("exp(b*log(2))")


def test_a_name_is_a_function_only_where_it_is_called():
    assert parse("kl(kl, b) + kl", {"kl": A, "b": B}, analytic=True) is read("kl(a, b) + a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("kl(a)", "cannot take 1"), ("cosh(a, b)", "cannot take 2"), ("a**100.5", "limit of 64")],
)
def test_refusals(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


@pytest.mark.parametrize("text", ["a**b", "a**0.5", "cosh(a)", "kl(a, b)"])
def test_exact_formulas_have_none_of_them(text):
    with pytest.raises(BadInput, match=r"whole constant|unknown function"):
        parse(text, {"a": A, "b": B})
