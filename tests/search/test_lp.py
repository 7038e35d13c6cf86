from concurrent.futures import ThreadPoolExecutor

import highspy
import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.search import lp
from verify.search.lp.float_basis import float_basis


def program(objective, rows, bounds, equalities=0):
    sparse = [{j: mpq(entry) for j, entry in enumerate(row) if entry} for row in rows]
    return lp.Program(list(map(mpq, objective)), sparse, list(map(mpq, bounds)), equalities)


@pytest.fixture(params=[0, 10**9], ids=["from HiGHS", "by pivoting"])
def solve(request):
    return lambda problem: lp.solve(problem, small=request.param)


def test_a_program_that_cycles_under_the_largest_coefficient_rule(solve):
    rows = [["1/2", "-15/2", -4, 14], ["1/2", "-5/2", -1, "3/2"], [1, 1, 1, 1]]
    assert solve(program([10, -58, -7, -33], rows, [0, 0, 1])).x == [mpq(2, 3), 0, mpq(1, 3), 0]


def test_a_redundant_equality(solve):
    rows = [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]]
    ends = [solve(program([sign, 0, 0, 0], rows, ["0.7", "0.3", "0.6", "0.4"], 4)).x[0] for sign in (-1, 1)]
    assert ends == [mpq(3, 10), mpq(3, 5)]
    slightly_off = program([1, 0, 0, 0], rows, ["0.7", "0.3", "0.6", "0.400000000001"], 4)
    assert solve(slightly_off).status == "infeasible"
    assert lp.certifies(slightly_off, solve(slightly_off))


@pytest.mark.parametrize("size", ["1e-10", "1e16", "1e-400", "1e400"])
def test_scales_that_floats_get_wrong(solve, size):
    assert solve(program([1], [[size]], [1])).x == [1 / mpq(size)]


entries = st.sampled_from([0, 0, 1, -1, 2, -3, mpq(1, 3), mpq(1, 10**12)])


@settings(max_examples=300)
@given(st.data(), st.integers(1, 5), st.integers(1, 5), st.sampled_from([0, 10**9]))
def test_every_answer_has_a_certificate(data, height, width, small):
    def vector(length):
        return data.draw(st.lists(entries, min_size=length, max_size=length))

    problem = program(
        vector(width), [vector(width) for _ in range(height)], vector(height), data.draw(st.integers(0, height))
    )
    assert lp.certifies(problem, lp.solve(problem, small=small))


def test_wrong_answers_have_none():
    problem = program([1], [[1]], [1])
    wrong = [("optimal", [0], [0]), ("optimal", [2], [2]), ("infeasible", [], [-1]), ("unbounded", [0], [], [1])]
    assert not any(lp.certifies(problem, lp.Solution(*answer)) for answer in wrong)


def test_highs_keeps_the_number_of_threads_that_its_other_user_chose():
    def run_theirs():
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 2)
        highs.addVar(0, 1)
        return highs.run()

    def in_turn():
        return [(float_basis(program([1], [[1]], [1]), None), run_theirs()) for _ in range(2)]

    with ThreadPoolExecutor(1) as fresh_thread:
        assert fresh_thread.submit(in_turn).result() == [([0], highspy.HighsStatus.kOk)] * 2
