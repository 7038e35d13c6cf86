import importlib
import random
from fractions import Fraction

import pytest
from support import SPECS


@pytest.fixture
def near_misses(monkeypatch):
    monkeypatch.syspath_prepend(SPECS.parent / "benchmarks")
    return importlib.import_module("near_misses")


def test_generated_near_misses_are_refuted_and_never_proved(near_misses):
    found = near_misses.tally(24, random.Random(0))
    assert (found["proved"], found["refuted"]) == (0, 24)


def test_the_prover_under_test_proves_what_is_true(near_misses):
    spec = {"kind": "lemma", "variables": ["x"], "claim": "exp(x - x**2/2) <= 1 + x + x**2/2"}
    assert near_misses.is_proved(spec, 60)


def test_the_judge_is_certain_only_of_what_is_true(near_misses):
    point = {"x": Fraction(1, 10**30)}
    assert near_misses.is_certain("exp(x) > 1 + x + x**2/2", point)
    assert not near_misses.is_certain("exp(x) > 1 + x + x**2", point)
    assert not near_misses.is_certain("log(-x) < 0", point)
