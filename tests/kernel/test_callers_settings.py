"""Python, gmpy2 and FLINT keep settings for the whole program. The kernel neither depends on them nor alters them."""

import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import flint
import gmpy2
import pytest
from gmpy2 import mpq

from verify.kernel.algebraic.numbers import read_root, value_of, write_root
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
from verify.kernel.proof.balls import evaluator
from verify.kernel.proof.intervals import excluder
from verify.kernel.solved.expert_counts import regret_bounds

X = terms.var("x")


def kernel_answers():
    root = read_root({"minpoly": ["-2", "0", "1"], "interval": ["1", "2"]})
    is_excluded = excluder(parse("exp(x) > 2.01", {"x": X}, analytic=True))({X: (mpq(69, 100), mpq(691, 1000))})
    return write_root(root), str(value_of(root)), is_excluded, regret_bounds(300, 2**90, is_exact=False)


@pytest.mark.parametrize(
    "settings",
    [
        lambda: gmpy2.context(precision=2, round=gmpy2.RoundUp),
        lambda: gmpy2.context(precision=2, round=gmpy2.RoundDown),
        lambda: gmpy2.context(trap_inexact=True, trap_underflow=True, emin=-20, emax=20, rational_division=True),
        lambda: flint.ctx.workprec(2),
        lambda: flint.ctx.workprec(2_000),
    ],
)
def test_answers_do_not_depend_on_the_callers_settings(settings):
    usual = kernel_answers()
    with settings():
        assert kernel_answers() == usual


def test_the_longest_sum_parses_and_leaves_the_process_as_it_was():
    program = """
import sys, warnings
before = sys.getrecursionlimit(), list(warnings.filters)
import verify
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import parse
assert parse("+".join("1" * 5_000), {}) is terms.const(5_000)
assert parse("1if 1else 0", {}) is terms.ONE
assert (sys.getrecursionlimit(), warnings.filters) == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("action", ["error", "always"])
def test_a_formula_means_the_same_under_any_warning_filter_and_warns_of_nothing(action):
    with warnings.catch_warnings(record=True, action=action) as heard:
        assert parse("2if 1.and 1else 3", {}) is terms.const(2)
        assert parse(r"'a\d'", {}) == r"a\d"
    assert not heard


def test_parsing_does_not_bring_back_a_warning_that_was_shown_once():
    with warnings.catch_warnings(record=True, action="default") as heard:
        for _ in range(2):
            warnings.warn("the caller's own", stacklevel=1)
            parse("1 if x > 0 else 2", {"x": X})
    assert len(heard) == 1


def test_threads_neither_share_nor_leak_a_precision():
    sum_of_exps = "sum(exp(x * k) for k in range(2000))"
    is_increasing = parse(f"{sum_of_exps} + 1e-400 > {sum_of_exps}", {"x": X}, analytic=True)
    is_positive = parse(f"{sum_of_exps} > 0", {"x": X}, analytic=True)
    tests, before = [evaluator([is_increasing]), evaluator([is_positive], 64)] * 8, flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda test: test({X: mpq(1, 3000)}), tests)) == {(True,)}
    assert flint.ctx.prec == before
