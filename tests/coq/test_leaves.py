"""The three rules that close a goal: Coq accepts what the kernel accepts, and rejects forged evidence."""

import random
import re

import pytest
from flint import fmpq

from verify.coq.errors import Unsupported
from verify.coq.proof_file import ProofFile
from verify.coq.steps import combination, intervals, roots
from verify.coq.steps.gram import squares
from verify.kernel.errors import FalseRecord
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_term, parse
from verify.kernel.proof.goals import goal_of, is_closed
from verify.kernel.proof.steps import apply

SCRIPTS = {"combination": combination.script, "roots": roots.script, "intervals": intervals.script}
X, Y = [["1", 0]], [["1", 1]]
QUADRANT, OCTANT = "x >= 0 and y >= 0 and ", "x >= 0 and y >= 0 and z >= 0 and "
DIFFERENCE_SQUARED = [["1", 0, 0], ["-2", 0, 1], ["1", 1, 1]]
INDEFINITE = [["1", 0, 0], ["-3", 0, 1], ["1", 1, 1]]
MEANS = [["1", 0, 0, 0], ["1", 1, 1, 1], ["1", 2, 2, 2], ["-3", 0, 1, 2]]


def goal(facts):
    return goal_of([as_term(parse(facts, {name: terms.var(name) for name in "xyz"}, analytic=True))])


def part(*factors, weight="1", **others):
    return {"weight": weight, "factors": list(factors), **others}


def form(polynomial, *subdivision, unknowns=2):
    return part(
        bernstein={"at": [["1", i] for i in range(unknowns)], "form": polynomial, "subdivision": list(subdivision)}
    )


def sums_to_zero(facts, *parts, eliminate=()):
    positions = list(range(len(goal(facts))))
    return facts, {"rule": "combination", "facts": positions, "eliminate": list(eliminate), "parts": list(parts)}


def no_root(facts, unknown=0, eliminate=()):
    positions = list(range(len(goal(facts))))
    evidence = {"unknown": unknown, "literals": positions}
    return facts, {"rule": "roots", "facts": positions, "eliminate": list(eliminate), "in": evidence}


def cells(facts, *subdivision):
    return facts, {"rule": "intervals", "subdivision": list(subdivision)}


def replayed(*cases):
    proofs = ProofFile()
    for facts, step in cases:
        proofs.refuted(goal(facts), SCRIPTS[step["rule"]](proofs, goal(facts), step, []))
    return proofs


def kernel_accepts(facts, step):
    try:
        return apply(goal(facts), step) == []
    except FalseRecord:
        return False


MERGED = [
    "exp(x + y) < exp(y + x)",
    "exp(x - x) < 1",
    "log(x - x + 1) + log(y - y) < 0",
    "sqrt(x - x + 1) + sqrt(y - y) < 1",
    "floor(x - x) + (y - y) / z < 0",
    "x / (y - y + 2) < x / 2",
    "x / (y + z) < x / (z + y)",
    "x / (y - y) < x / (z - z)",
    "log(exp(x * y) + exp(z - z)) < log(1 + exp(y * x))",
    "exp(abs(x) + y) < exp(y + abs(x))",
]
GOOD = [
    sums_to_zero("x*x < 0", part(0), part(square=X)),
    sums_to_zero("x > 1/3 and x * 1e70 <= -1e70", part(0), part(1, weight=f"1/{10**70}"), part(weight="4/3")),
    sums_to_zero("x != 0 and x == 0", part(0), {"equality": 1, "multiplier": X}),
    sums_to_zero("x*x + x*y + y*y < 0", part(0), part(gram={"basis": [X, Y], "matrix": [["1"], ["1/2", "1"]]})),
    sums_to_zero("(x + y)**2 < 0", part(0), part(gram={"basis": [X, Y], "matrix": [["1"], ["1", "1"]]})),
    sums_to_zero(QUADRANT + "(x - y)**2 < 0", part(2), form(DIFFERENCE_SQUARED, [0, 1, "1/2"], None, None)),
    sums_to_zero(
        QUADRANT + "(2*x - y)**2 < 0",
        part(2),
        form([["4", 0, 0], ["-4", 0, 1], ["1", 1, 1]], [0, 1, "1/3"], None, None),
    ),
    sums_to_zero(
        OCTANT + "x**3 + y**3 + z**3 < 3*x*y*z", part(3), form(MEANS, {"symmetric": [2, 0, 1]}, None, unknowns=3)
    ),
    sums_to_zero("x == y + 1 and y == 2 * z and x < 2 * z", part(2), part(), eliminate=[[0, 0, None], [1, 1, None]]),
    no_root("y != 0 and 2 * x * y == 1 and x * y < 0", eliminate=[[1, 1, 0]]),
    no_root("y > 0 and x * y == 1 and x**3 < 0", eliminate=[[1, 1, 0]]),
    *(sums_to_zero(facts, part(0)) for facts in MERGED),
    no_root("(x*x - 2)**2 < 0"),
    no_root("(x*x - 2)**2 <= 0 and x**4 != 4"),
    no_root("x**3 == 2 and x**2 == 3"),
    no_root("x*x == 2 and x > 0 and x < 1.41421356237309504880168872420969807"),
    no_root("x**6 - x + 1 <= 0"),
    no_root("x >= 10**50 and x*x < 1e100"),
    no_root("x - x != 0"),
    cells("0 <= x <= 1 and exp(x) > 3", "x", 2, 2),
    cells("0 < x and not x > 1 and 1/3 <= y < 2 and x * y > 2.1", "y", 4, "x", 4, 4),
    cells("0 <= x <= 2 and x*x > 3 and log(x + 3) < 1.3", "x", 2, 3),
    cells("1 <= x <= 2 and (exp(x) > 9 or sqrt(x) < 1/2 and x > 0)", 2),
    cells("1 <= x <= 2 and (exp(x) if x > 1/2 else 100) + abs(-x) + min(x, 5) + max(x, -1) > 14", 2),
    cells("1.1 <= x <= 1.2 and floor(exp(x)) / x + log(-x) + sqrt(-x) > 3", 2),
    cells("sqrt(1/9) + exp(0) + log(1) != 4/3", 0),
    cells("exp(1 / 10**60) <= 1", 0),
    cells("exp(-10**4) + log(2) > 1 or exp(10**4) < 1", 0),
    no_root("(7*x**4 + x - 1)**2 + 1e-30 <= 0"),
]
FORGED = {
    "an altered weight": sums_to_zero("x*x < 0", part(0, weight="2"), part(square=X)),
    "a negative weight": sums_to_zero("x*x > 0", part(0), part(weight="-1", square=X)),
    "a weight of 0": sums_to_zero("x > 0", part(0, weight="0")),
    "no positive part": sums_to_zero("x*x <= 0", part(0), part(square=X)),
    "a positive fact times a square": sums_to_zero("x > 0", part(0, square=[])),
    "an inequality as an equality": sums_to_zero("x > 0", part(0), {"equality": 0, "multiplier": [["-1"]]}),
    "an indefinite matrix": sums_to_zero(
        "x*x + 4*x*y + y*y < 0", part(0), part(gram={"basis": [X, Y], "matrix": [["1"], ["2", "1"]]})
    ),
    "a negative coefficient": sums_to_zero(
        QUADRANT + "x*x - 3*x*y + y*y < 0", part(2), form(INDEFINITE, [0, 1, "1/2"], None, None)
    ),
    "a false symmetry": sums_to_zero(
        QUADRANT + "x < y", part(2), form([["1", 0], ["-1", 1]], {"symmetric": [0, 1]}, None)
    ),
    "atoms that differ": sums_to_zero("exp(x + y) < exp(x - y)", part(0)),
    "a fact that may hold": cells("0 <= x <= 1 and exp(x) > 2.7", "x", 2, 2),
    "a disjunct that may hold": cells("0 <= x <= 1 and (x > 2 or exp(x) > 2.7)", 2),
    "a branch that may be taken": cells("0 <= x <= 1 and (5 if x > 0.9 else 0) > 4", 2),
}


@pytest.mark.slow
def test_what_the_kernel_accepts_is_replayed_on_the_axioms_of_the_reals(coq):
    assert [facts for facts, step in GOOD if not kernel_accepts(facts, step)] == []
    proofs = replayed(*GOOD)
    lemmas = ", ".join(f"lemma{n}" for n in range(len(proofs.commands)))
    proofs.commands += [f"Definition everything := ({lemmas}).", 'Redirect "leaves" Print Assumptions everything.']
    assert coq.errors_in(proofs) is None
    axioms = set(re.findall(r"^[\w.]*?(\w+)\s+:", (coq.folder / "leaves.out").read_text(), re.MULTILINE))
    assert axioms == {"sig_forall_dec", "sig_not_dec", "functional_extensionality_dep", "classic"}


def test_random_conditions_without_a_solution(coq):
    chance, cases = random.Random(1), []
    factors = ["x", "(x - 1)", "(3*x + 1)", "(x*x - 2)", "(x**3 - x - 1)", "(x*x + 1)", "(5*x - 7)", "(2 - x*x)"]
    while len(cases) < 40:
        products = ["*".join(chance.choices(factors, k=chance.randint(1, 3))) for _ in range(chance.randint(2, 4))]
        facts = " and ".join(f"{p} {chance.choice(['<', '<=', '>', '>=', '==', '!='])} 0" for p in products)
        if not is_closed(goal(facts)) and kernel_accepts(*no_root(facts)):
            cases.append(no_root(facts))
    assert coq.errors_in(replayed(*cases)) is None


@pytest.mark.slow
@pytest.mark.parametrize("case", FORGED.values(), ids=FORGED)
def test_forged_evidence_is_rejected(coq, case):
    assert not kernel_accepts(*case)
    assert '"true = true"' in coq.errors_in(replayed(case))


@pytest.mark.parametrize(
    ("case", "old", "new"),
    [
        (sums_to_zero("x*x < 0", part(0), part(square=X)), "v_x) < 0)", "v_x) < 1)"),
        (sums_to_zero("exp(x - x) < 1", part(0)), "(exp ", "(ln "),
        (no_root("x*x == 2 and x > 2"), "(2 < v_x)", "(1 < v_x)"),
        (cells("0 <= x <= 1 and exp(x) > 3", 2), "(v_x <= 1)", "(v_x <= 2)"),
    ],
)
def test_an_altered_fact_is_rejected(coq, case, old, new):
    proofs = replayed(case)
    assert old in proofs.commands[0]
    proofs.commands[0] = proofs.commands[0].replace(old, new)
    assert re.search("has type|Cannot find witness", coq.errors_in(proofs))


def test_roots_that_are_too_close_are_unsupported(monkeypatch):
    monkeypatch.setattr(roots, "MAX_CELLS", 50)
    with pytest.raises(Unsupported, match="too close"):
        replayed(no_root("(x*x - 2)**2 + 1e-60 <= 0"))


def test_a_long_multiplier_is_replayed_up_to_the_limit(coq):
    def case(side):
        multiplier = [["1", *[0] * i, *[1] * j] for i in range(side) for j in range(side)]
        return sums_to_zero("x - x == 0 and y < y", part(1), {"equality": 0, "multiplier": multiplier})

    assert coq.errors_in(replayed(case(21))) is None
    with pytest.raises(Unsupported, match="5,000 terms"):
        replayed(case(71))


def test_a_huge_exponential_is_unsupported():
    with pytest.raises(Unsupported, match="past the limit"):
        replayed(cells("exp(-10**9) + log(2) > 1", 0))


def test_a_rounded_number_is_enclosed(coq):
    x, proofs = terms.var("x"), ProofFile()
    facts = (*goal("-2 <= x <= -1"), terms.lt(terms.cut(x), terms.const(-3)))
    proofs.refuted(facts, intervals.script(proofs, facts, {"subdivision": [2]}, []))
    assert coq.errors_in(proofs) is None


@pytest.mark.parametrize("rank", [3, 8, 12])
def test_squares_sum_to_the_matrix_and_are_short_if_it_is_definite(rank):
    chance, size = random.Random(rank), 8
    vectors = [[fmpq(chance.randint(-(2**20), 2**20), 2**20) for _ in range(size)] for _ in range(rank)]
    matrix = [[sum(v[i] * v[j] for v in vectors) for j in range(i + 1)] for i in range(size)]
    found = squares(matrix)
    assert all(weight > 0 for weight, _ in found)
    assert matrix == [[sum(w * c[i] * c[j] for w, c in found if i < len(c)) for j in range(i + 1)] for i in range(size)]
    assert rank < size or max(weight.height_bits() for weight, _ in found) <= 128
