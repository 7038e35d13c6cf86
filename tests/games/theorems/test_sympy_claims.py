"""sympy's expressions as the input of `verify.prove`."""

import random

import pytest
import sympy
from gmpy2 import mpq
from sympy import Abs, And, E, Eq, Float, Ge, Implies, Max, Min, Ne, Not, Or, Piecewise, Rational, Symbol, exp, log

import verify
from verify.games.theorems.from_sympy import lemma_of
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.proof.balls import evaluator

x, y = sympy.symbols("x y")
positive = Symbol("a", positive=True)


def test_a_claim_is_proved_and_its_certificate_checks(tmp_path):
    result = verify.prove(log(1 + x) >= x - x**2, assume=[x >= Rational(-1, 2)], out=tmp_path)
    assert result.verdict == "proved"
    assert verify.check(result.certificate).claim == "proved"


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        (log(1 + x) >= x - x**2, x > -1, "refuted"),
        (positive + 1 / positive >= 2, [positive > 0], "proved"),
        (x + 1 / x >= 2, [Ne(x, 0)], "refuted"),
        (Symbol("b", nonnegative=True) > 0, [], "refuted"),
        (Or(log(x) <= x, x <= 0), [], "proved"),
        (Implies(And(x > 0, y > x), Not(1 / y > 1 / x)), [], "proved"),
        (Eq(Max(x, y) - Min(x, y), Abs(x - y)), [], "proved"),
        (Piecewise((x, x > 0), (-x, True)) >= x, [], "proved"),
        (Piecewise((x, x > 0)) >= x, [], "refuted"),  # it has no value elsewhere
        (E * x <= 3 * x, {x >= 0}, "proved"),
        (Eq(0.1 * x, x / 10, evaluate=False), [], "proved"),
        (Ge(positive**2, 0, evaluate=False), [], "proved"),
        (Symbol("lambda") ** 2 + Symbol("exp") ** 2 >= -exp(Symbol(r"\eta_{1}")), [], "proved"),
        (Eq(Symbol("lambda"), Symbol("lambda_")), [], "refuted"),
        (Eq(sympy.Dummy("x"), sympy.Dummy("x")), [], "refuted"),
        (Eq(Symbol("\N{MICRO SIGN}"), Symbol("\N{GREEK SMALL LETTER MU}")), [], "refuted"),
        (Symbol("1 or True") > 0, [], "refuted"),
    ],
)
def test_verdicts(claim, assume, verdict):
    assert verify.prove(claim, assume=assume).verdict == verdict


@pytest.mark.parametrize(
    ("declared", "hypotheses"),
    [
        ({}, []),
        ({"real": True}, []),
        ({"negative": True}, ["s < 0"]),
        ({"nonpositive": True}, ["s <= 0"]),
        ({"nonzero": True}, ["s != 0"]),
        ({"positive": False}, ["s <= 0"]),
        ({"extended_nonnegative": True}, ["s >= 0"]),
    ],
)
def test_a_symbols_sign_is_a_hypothesis(declared, hypotheses):
    assert lemma_of(Symbol("s", **declared) >= x, [])["assume"] == hypotheses


def test_formulas_mean_what_the_trees_do():
    chance = random.Random(0)
    of_two = [sympy.Add, sympy.Mul, lambda a, b, **_: a - b, lambda a, b, **_: a / (b * b + 1), Max, Min]
    of_two.append(lambda a, b, **_: Piecewise((a, x > y), (b, True)))
    of_two += [lambda a, b, n=n, **keys: sympy.Pow(a * a + 1, n, **keys) * b for n in (-2, -1, 2)]
    of_two += [lambda a, b, f=f, **_: f(a) - b**2 for f in (Abs, sympy.floor, sympy.ceiling, sympy.sign)]

    def tree(depth):
        if not depth:
            return chance.choice([x, y, -x, Rational(-2, 3), sympy.S.NegativeOne, sympy.S(3)])
        return chance.choice(of_two)(tree(depth - 1), tree(depth - 1), evaluate=chance.random() < 0.5)

    point = {x: Rational(-7, 5), y: Rational(3, 11)}
    scope = {symbol.name: terms.const(mpq(value.p, value.q)) for symbol, value in point.items()}
    for _ in range(150):
        expression = tree(chance.randint(1, 3))
        claim = lemma_of(Eq(expression, expression.xreplace(point).doit(), evaluate=False), [])["claim"]
        assert evaluator([parse(claim, scope, analytic=True)])({}) == (True,), claim


def test_floats_keep_their_digits():
    assert lemma_of(x >= 0.1 + 0.2, [])["claim"] == "x >= 0.30000000000000004"
    assert lemma_of(x >= Float("0.12345678901234567890123"), [])["claim"] == "x >= 0.12345678901234567890123"


@pytest.mark.parametrize(
    ("claim", "assume", "cause"),
    [
        (positive > 0, [], "already reduced it to True"),
        (x / x < 1, [], "already reduced it to False"),
        (x == y, [], "sympy.Eq"),
        (x >= 0, [x != 0], "assume: found Python's True"),
        (x >= 0, [positive < 0], "assume: sympy has already"),
        (x >= 0, "x > 1", "expected a sympy relation"),
        (x + 1, [], "expected a sympy relation"),
        (Symbol("n", integer=True) >= x, [], "declared integer"),
        (Symbol("n", irrational=True) >= x, [], "declared irrational"),
        (Eq(Symbol("z", imaginary=True), x), [], "not real"),
        (positive >= 1, [Symbol("a") >= 1], "two symbols are named 'a'"),
        (sympy.sin(x) <= 1, [], r"sin\(x\)' cannot be said"),
        (sympy.Function("exp")(x) >= 0, [], "cannot be said"),
        (x <= sympy.pi, [], "'pi' cannot be said"),
        (x < sympy.oo, [], "'oo' cannot be said"),
        (sympy.Sum(x**y, (y, 0, 2)) >= 0, [], "doit"),
        ({"kind": "lemma", "claim": "1 < 2"}, [x > 0], "goes with sympy claims"),
    ],
)
def test_refusals(claim, assume, cause):
    with pytest.raises(verify.BadInput, match=cause):
        verify.prove(claim, assume=assume)
