"""A formula that is read at an open size means what it means at each size."""

import random

import pytest
from gmpy2 import mpq

from verify.kernel.errors import BadInput
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import Assignment, declared, unknowns
from verify.kernel.formulas.parser import as_number, parse
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.term_records import read_any_term, write_term
from verify.kernel.theorems.lemmas import lemma_obligations

VARIABLES = ["c", "x[N]", "y[N]", "z[M]", "A[N][M]", "B[N][N]", "T[N][2]"]


def scope_at(**sizes):
    scope = dict(sizes)
    for text in VARIABLES:
        name, scope[name] = declared(text, scope)
    return scope


OPEN = scope_at(N=sums.size("N"), M=sums.size("M"))
NAMES = [text[0] for text in VARIABLES]


def term(text, scope=OPEN):
    return as_number(parse(text, scope, analytic=True))


def random_formula(chance, depth, loops):
    """`loops` gives the size of each loop's name. Names are few, so that inner loops hide outer ones."""

    def index(size):
        return chance.choice([name for name in loops if loops[name] == size] * 4 + ["0", "-1", f"{size} - 1"])

    def inner(**more):
        return random_formula(chance, depth - 1, loops | more)

    if not depth:
        n, m = index("N"), index("M")
        leaves = [f"x[{n}]", f"y[{n}]", f"z[{m}]", f"A[{n}][{m}]", f"B[{n}][{index('N')}]", f"T[{n}][1]"]
        return chance.choice([*leaves, *loops, "c", "N", "2"])
    (i, j), size = chance.sample("ijk", 2), chance.choice("NM")
    loop, one, two = f"for {i} in range({size})", {i: size}, {i: size, j: "N"}
    shapes = [
        lambda: f"({inner()} {chance.choice('+-*/')} {inner()})",
        lambda: f"({inner()} if {inner()} < {inner()} else {inner()})",
        lambda: f"{chance.choice(['sum', 'max', 'min'])}({inner(**one)} {loop})",
        lambda: f"{chance.choice(['all', 'any'])}({inner(**one)} <= {inner(**one)} {loop})",
        lambda: f"{chance.choice(['sum', 'all', 'any'])}({inner(**two)} {loop} for {j} in range(N) if {j} < {i})",
        lambda: f"[{inner(**one)} {loop}][{index(size)}]",
        lambda: f"[[{inner(**two)} {loop}] for {j} in range(N)][{index('N')}][{index(size)}]",
        lambda: f"sum(v * {inner()} for row in B for v in row)",
        lambda: f"(x if {inner()} > 0 else y)[{index('N')}]",
        lambda: f"[x, y][{inner()} > 0][{index('N')}]",
    ]
    return chance.choice(shapes)()


def test_unrolling_a_formula_gives_the_value_that_it_has_at_that_size():
    chance, compared = random.Random(0), 0
    for _ in range(250):
        text = random_formula(chance, chance.randint(1, 3), {})
        sizes = {name: terms.const(chance.randint(1, 3)) for name in "NM"}
        fixed, values = scope_at(**sizes), Assignment({sums.size(name): size for name, size in sizes.items()})
        for name in NAMES:
            values.add(OPEN[name], fixed[name])
        general, direct = term(text), term(text, fixed)
        assert read_any_term(write_term(general)) is general
        both = [*values.substitution().of_each([general, terms.defined(general)]), direct, terms.defined(direct)]
        point = {x: mpq(chance.randint(-3, 3)) for name in NAMES for x in unknowns(fixed[name])}
        value, is_defined, expected, is_defined_directly = evaluator(both)(point)
        if is_defined:  # at a fixed size, `all` and `any` may stop before an item that is undefined
            assert is_defined_directly and value == expected, text
            compared += 1
        else:
            assert not is_defined_directly or "all(" in text or "any(" in text, text
    assert compared > 200


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("sum(x)", "sum(x[k] for k in range(0, N))", True),
        ("x[-1]", "x[N - 1]", True),
        ("sum(sum(row) for row in B)", "sum(B[j][i] for j in range(N) for i in range(N))", True),
        (
            "sum(x[i] * sum(B[i]) for i in range(N))",
            "sum(x[i] * sum(B[i][i] for i in range(N)) for i in range(N))",
            False,
        ),
        ("sum(1 for v in x)", "sum(1 for v in z)", False),
        ("x[0]", "x[-1]", False),
    ],
)
def test_sums_are_one_term_just_if_they_differ_only_in_the_names_of_loops(first, second, is_same):
    assert (term(first) is term(second)) == is_same


def test_a_table_can_be_read_at_its_own_indices_transposed():
    table = OPEN["B"]
    row, column = table.index, table.item.index
    assert table.at(column).at(row) is sums.entry("B", [column, row])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sum(x[i + 1] for i in range(N))", "indexed by 0, -1 or the name of a loop"),
        ("x[1]", "indexed by 0, -1 or the name of a loop"),
        ("x[M - 1]", "a list of length N is indexed"),
        ("sum(x[j] for j in range(M))", "a list of length N is indexed"),
        ("sum(x[i] for i in range(N - 1))", r"runs over range\(N\)"),
        ("sum(x[i] for i in range(1, N))", r"runs over range\(N\)"),
        ("sum(x[j] for i in range(N) for j in range(i))", "add a test such as 'if j < i'"),
        ("max(x[i] for i in range(N) if i > 0)", "nothing might be left"),
        ("sum(v for v in x if v > 0)", "may read only indices and sizes"),
        ("[x[i] for i in range(N) if i > 0][0]", "found one of any length"),
        ("c in x", "found one of any length"),
        ("x + 1", "expected a number, found a list"),
        ("sum(B)", "expected a number, found a list"),
        ("(x if c > 0 else z)[0]", "expected a number, found a list"),
    ],
)
def test_what_cannot_be_stated_is_refused_with_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        term(text)


def chained(first, step, claim, length):
    let = {"s0": first} | {f"s{k + 1}": step.replace("@", f"s{k}") for k in range(length)}
    body = {"kind": "lemma", "sizes": {"N": "any"}, "variables": ["x[N]", "B[N][N]"], "let": let}
    return body | {"claim": claim.replace("@", f"s{length}")}


def using(lemma, **formulas):
    uses = [{"lemma": lemma, "with": formulas}]
    return {"kind": "lemma", "sizes": {"N": "any"}, "variables": ["x[N]", "B[N][N]"], "claim": "1 > 0", "using": uses}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (chained("1", "sum(v + 1 / @ for v in x)", "@ > 0", 2_000), "limit of 32 levels"),
        (chained("x", "[sum(B[i][j] + @[j] for j in range(N)) for i in range(N)]", "@[0] > 0", 30), "20,000 nodes"),
        (chained("x", "[@ for v in x]", "@[0] > 0", 2_000), "levels"),
        (
            using(
                chained("sum(a * b * c for a in x for b in x for c in x)", "", "@ > 0", 0) | {"variables": ["x[N]"]},
                N=1_000,
                x="[k for k in range(1000)]",
            ),
            "300,000 nodes when unrolled",
        ),
    ],
)
def test_what_would_take_too_long_is_refused(body, message):
    with pytest.raises(BadInput, match=message):
        lemma_obligations(body)


def test_a_sum_that_is_shared_by_many_is_substituted_once():
    doubling = chained("x[0]", "sum(v + @ for v in x) + max(v - @ for v in x)", "@ > 0", 30)
    obligations = lemma_obligations(using(doubling))
    assert list(obligations[-1].premises.values()) == [terms.not_(lemma_obligations(doubling)[-1].failure)]
