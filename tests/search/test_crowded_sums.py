"""Goals with many sums, of which few matter, and sums under a root."""

import time
from itertools import pairwise

import pytest

from verify.kernel.errors import Undecided
from verify.kernel.theorems.replay import SpecProofs
from verify.search.provers.portfolio import Question

POWERS = [f"sum(v**{k} for v in x)" for k in range(1, 10)]
RISING = [f"{low} <= {high}" for low, high in pairwise(POWERS)]


def prove(name, seconds, **keys):
    proofs = SpecProofs({"kind": "lemma", "sizes": {"N": "any"}, "variables": ["x[N]"], **keys}, None)
    steps = Question(proofs.obligations[name].contradiction([])).quickly(time.monotonic() + seconds)
    proofs.read({"obligation": name, "assuming": [], "steps": steps})
    return proofs.proof_of(name)


def test_a_chain_of_hypotheses_about_many_sums():
    assert prove("claim", 60, assume=RISING, claim=f"{POWERS[0]} <= {POWERS[-1]}")


def test_a_chain_with_a_link_missing_proves_nothing():
    with pytest.raises(Undecided):
        prove("claim", 1, assume=RISING[:-1], claim=f"{POWERS[-2]} <= {POWERS[-1]}")


def test_a_root_of_a_sum_of_squares_is_defined_in_a_divisor():
    assert prove("defined", 60, claim="1 / max(1, sqrt(sum(v**2 for v in x))) <= 1")
