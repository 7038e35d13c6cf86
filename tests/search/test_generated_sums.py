import importlib
import random

import pytest
from support import SPECS


@pytest.fixture
def generated_sums(monkeypatch):
    monkeypatch.syspath_prepend(SPECS.parent / "benchmarks")
    return importlib.import_module("generated_sums")


@pytest.mark.slow
def test_proofs_for_any_size_agree_with_the_unrolled_claims(generated_sums):
    found = generated_sums.tally(15, random.Random(0))
    assert (found["wrong"], found["disagreements"]) == (0, 0)
    assert found["true", "proved"] and found["false", "refuted"] and found["unrolled", "proved"]


def test_the_unrolled_claims_show_the_size_from_which_one_is_false(generated_sums):
    claim = generated_sums.Claim("sum(x) <= 3", 4, ("all(v <= 1 for v in x)",))
    assert generated_sums.unrolled_verdicts(claim, 30) == ["proved"] * 3 + ["refuted"] * 3
