"""Compiled formulas against Python's own evaluation of the same text in Fractions."""

import math
import re
from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.kernel.errors import BadInput
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import Result, compile_function
from verify.kernel.formulas.parser import as_number, parse

X, Z = terms.var("x"), terms.var("z")


def evaluate(text, x=0, z=0, scale=1000):
    term = as_number(parse(text, {"x": X, "z": Z}))
    function = compile_function([X, Z], {X: scale, Z: 3}, [Result(terms.defined(term)), Result(term, 7)])
    arguments = [mpq(x) * scale, mpq(z) * 3]
    is_defined, value = function(*(int(a) if a.denominator == 1 else a for a in arguments))
    assert not isinstance(value, float) and type(value).__name__ != "mpfr"
    return mpq(value, 7) if is_defined else None


def pick(items, index):
    if index not in range(len(items)):
        raise ZeroDivisionError
    return items[int(index)]


def python_value(text, x, z):
    exact = re.sub(r"(?<!\*\*)(?<!\*\*-)\b(\d+(?:\.\d+)?)", r"F('\1')", text)
    exact = exact.replace("[x, z, F('2')][", "pick([x, z, F(2)], ").replace("+ F('1')]", "+ 1)")
    names = {"F": Fraction, "pick": pick, "floor": lambda v: Fraction(math.floor(v)), "x": x, "z": z}
    try:
        return eval(exact, names)
    except ZeroDivisionError:
        return None


SHAPES = [
    "({} + {})", "({} - {})", "({} * {})", "({} / {})", "(-{})", "({})**2", "({})**0", "({})**-1", "abs({})",
    "floor({})", "min({}, {})", "max({}, {}, {})", "({} if {} < {} else {})", "({} if {} == {} else {})",
    "({} if {} <= {} < {} else {})", "({} if not {} > {} or {} != {} else {})", "({} and {})", "({} or {})",
    "({} if {} >= {} and {} else {})", "(({} < {}) * {})", "[x, z, 2][abs({}) + 1]",
]  # fmt: skip
formulas = st.recursive(
    st.sampled_from(["x", "z", "0", "1", "3", "0.5", "0.29"]),
    lambda parts: st.builds(str.format, st.sampled_from(SHAPES), *[parts] * 6),
    max_leaves=60,
)
values = st.sampled_from([Fraction(k, d) for k in (-3, -1, 0, 1, 2) for d in (1, 2, 3, 7)])


@settings(max_examples=600)
@given(formulas, values, values, st.sampled_from([1, 42, 10**18, 10**200]))
def test_compiled_code_agrees_with_python(text, x, z, scale):
    try:
        value = evaluate(text, x, z, scale)
    except BadInput as error:  # a constant index is judged when the formula is read
        assert "index" in str(error)
    else:
        assert value == python_value(text, x, z)


@pytest.mark.parametrize("x", [29, 35, 57, 58])
def test_values_on_a_bins_edge(x):
    assert evaluate("floor(100 * x)", Fraction(x, 100)) == x


@pytest.mark.parametrize("text", ["x/x", "1/x - 1/x", "0 * (1/x)", "(1/x)**0", "1 if 1/x > 0 else 1"])
def test_poles_are_not_simplified_away(text):
    assert evaluate(text, 0) is None
    assert evaluate(text, 2) is not None


def test_literals_keep_every_digit():
    assert evaluate("0.24999999999999999999 + 1e-400") == Fraction(1, 4) - Fraction(1, 10**20) + Fraction(1, 10**400)


def test_long_and_deep_formulas_within_the_limits():
    assert evaluate("+".join(["x"] * 2000), 1) == 2000
    assert evaluate("1+x*(" * 50 + "1" + ")" * 50, 1) == 51
    assert evaluate("sum(i * x for i in range(25000))", 1) == sum(range(25000))
    assert evaluate("sum(i * j for i in range(3)  # a comment\n for j in range(i + 1) if j != 1)") == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("len([1,2]) > 1", "unknown function"),
        ("9**9**11 > 0", "exponent"),
        ("((9**64)**64)**64", "too large"),
        ("((x**64)**64)**64", "too large"),
        ("x**x", "whole constant"),
        ("x^2", r"write \*\*"),
        ("__import__('os').getcwd()", "not part of"),
        ("x.real", "not part of"),
        ("x] + [x", "one formula"),
        ("q", "unknown name 'q'"),
        ("exp(x)", "unknown function"),
        ("x +", "cannot read"),
        ("[1, 2][2]", "outside"),
        ("-" * 200 + "x", "nesting"),
        ("x" + " " * 10_000, "characters"),
        ("sum(x for i in range(10**18))", "nodes"),
        ("sum(x for i in range(1000) for j in range(1000))", "nodes"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        evaluate(text)


def test_text_that_cannot_be_encoded_is_bad_input():
    with pytest.raises(BadInput, match="cannot read the formula"):
        parse("\ud800", {})
