import pytest
from gmpy2 import mpq

from verify.coq.errors import Unsupported
from verify.coq.points import Point
from verify.coq.proof_file import ProofFile
from verify.kernel.exact import numbers
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_term, parse
from verify.kernel.proof.obligations import point_reader

X, Y = terms.var("x"), terms.var("y")
RATIONAL = {X: mpq(1, 3), Y: mpq(-9, 4)}
ROOT_OF_TWO = {"root": {"minpoly": ["-2", "0", "1"], "interval": ["1", "2"]}}


def formula(text):
    return as_term(parse(text, {"x": X, "y": Y}, analytic=True))


def algebraic():
    """x = √2, y = 1/2 - √2/3."""
    return point_reader(ROOT_OF_TWO)({"x": ["0", "1"], "y": ["1/2", "-1/3"]})


EXACT = [
    "3*x == 1 and x*y == -3/4 and x/y == -4/27 and not x == y and not y == x",
    "x/(3*x - 1) == 0 and not x < x and x <= x and not x <= y and not x < y",
    "floor(y) == -3 and floor(3*x) == 1 and (x if y > 0 else y) == y and (x if y < 0 else y) == x",
    "abs(y) == 9/4 and min(x, y, 0) == y and max(y, x, abs(y), 1) == -y",
    "x > 1 or y > 1 or x > y or y > 2",
    "not (x > 0 and y > 0 and x > y) and not (x > 1 or y > 1)",
    f"cut(x) == {numbers.cut(mpq(1, 3))} and cut(-x) == -cut(x) and cut(y) == y and cut(3*x - 1) == 0",
    "cut(x*2**64*2**64*2**64) < x*2**64*2**64*2**64",
    "sqrt(-y) == 3/2 and sqrt(y) == 0 and 0.577 < sqrt(x) < 0.578",
    "exp(3*x - 1) == 1 and log(3*x) == 0 and log(y) == 0 and (3*x - 1)*exp(y) == 0",
    "exp(10**9*x)*(3*x - 1) == 0 and (3*x - 1)/log(x) == 0",
]
ANALYTIC = [
    "1.3956 < exp(x) < 1.3957 and -1.0987 < log(x) < -1.0986 and floor(exp(3*x)) == 2",
    "exp(x/10**15) > 1 + x/10**15",
    "log(1 + exp(y)) < exp(y) and 1/log(x) < 0 and cut(exp(y)) > 0.1 and exp(4000*y) > 0",
    "abs(log(exp(x)) - x) < 0.000001",
    "log(exp(x)) == x or x > 0",
]
ALGEBRAIC = [
    "x*x == 2 and x**3 == 2*x and 1/x == x/2 and x + 3*y == 3/2 and x*x - 2 <= 0",
    "not x < x*x*x/2 and 0 < y < x and floor(1000*x) == 1414 and max(x, y)*x == 2",
    "cut(x) < x and cut(-x) > -x and y/(x*x - 2) == 0 and sqrt(x*x + 2) == 2 and 1.18 < sqrt(x) < 1.19",
    "4.11 < exp(x) < 4.12",
]


@pytest.mark.slow
def test_conditions_hold_at_their_points(coq):
    proofs = ProofFile()
    for values, texts in ((RATIONAL, EXACT + ANALYTIC), (algebraic(), ALGEBRAIC)):
        point = Point(proofs, values)
        for text in texts:
            point.exists(formula(text))
    assert coq.errors_in(proofs) is None


def test_exact_conditions_do_not_load_the_library_for_exp_and_log():
    proofs = ProofFile()
    for text in EXACT:
        Point(proofs, RATIONAL).holds(formula(text))
    assert list(proofs.modules) == ["Formulas", "PointBounds"]


def test_a_value_can_be_a_coordinate_of_the_next_point(coq):
    proofs = ProofFile()
    first = Point(proofs, RATIONAL)
    first.equals(formula("floor(y)*x + abs(y)"), mpq(5, 4))
    exact, root = first.enclosed(formula("x*y")), first.enclosed(formula("sqrt(x)"))
    assert exact.low == exact.high == mpq(-3, 4)
    assert root.low**2 < mpq(1, 3) < root.high**2 < root.low**2 + mpq(1, 10**40)
    Point(proofs, {X: root, Y: exact}).holds(formula("y == -3/4 and 0.333 < x*x < 0.334"))
    assert coq.errors_in(proofs) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x > 1", "false"),
        ("log(exp(x)) == x", "not settled"),
        ("exp(10**9*x) > 0", "to write"),
        ("exp(50000*x)**2 > 0", "to write"),
    ],
)
def test_what_is_not_shown_is_refused(text, reason):
    with pytest.raises(Unsupported, match=reason):
        Point(ProofFile(), RATIONAL).holds(formula(text))


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("x*y == -3/4", "((-3) # 4)", "((-1) # 4)"),
        ("floor(y) < -2", "bounded_floor (-3) (-3)", "bounded_floor (-4) (-4)"),
        ("x + y < 0", "< 0)", "< (-5))"),
    ],
)
def test_an_altered_lemma_is_rejected(coq, text, old, new):
    proofs = ProofFile()
    Point(proofs, RATIONAL).holds(formula(text))
    assert old in proofs.commands[-1]
    proofs.commands[-1] = proofs.commands[-1].replace(old, new)
    assert coq.errors_in(proofs)
