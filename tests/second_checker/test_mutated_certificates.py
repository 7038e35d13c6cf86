"""The kernel accepts no mutant that the second checker rejects, and answers for every one.

VERIFY_MUTANTS sets the count, and `pytest -s` prints the counts. README.md describes the long run.
"""

from functools import cache

import pytest
from second_checker import campaign, naive, naive_tallies, originals, trials

from verify.kernel.proof import steps
from verify.kernel.proof.obligations import Obligation
from verify.kernel.tallies import cells
from verify.kernel.theorems import replay


@pytest.fixture(scope="module")
def texts_of(tmp_path_factory):
    return cache(lambda group: originals.made(originals.ORIGINALS[group], tmp_path_factory.mktemp("originals")))


@pytest.mark.parametrize("group", originals.ORIGINALS)
def test_the_two_checkers_agree(group, texts_of, tmp_path):
    for text in texts_of(group).values():
        naive.check(text.encode())
    count = max(30, trials.MUTANTS * campaign.PERCENT[group] // 100)
    trials.report(group, counts := campaign.run(group, texts_of(group), count, tmp_path))
    assert not campaign.FAULTS & set(counts), (tmp_path / "disagreements.tsv").read_text()
    assert 0 < counts["accepted by both"] < count


def test_the_groups_share_the_whole_run():
    assert list(campaign.PERCENT) == list(originals.ORIGINALS)
    assert sum(campaign.PERCENT.values()) == 100


def test_the_originals_use_every_rule_of_the_kernel(texts_of):
    lines = [line for group in originals.PROOFS for text in texts_of(group).values() for line in trials.decode(text)]
    assert {step["rule"] for line in lines for step in line.get("steps", [])} >= set(steps.RULES)


@pytest.mark.parametrize("group", originals.PROOFS)
def test_a_kernel_that_takes_any_steps_is_caught(group, texts_of, tmp_path, monkeypatch):
    texts = texts_of(group)
    monkeypatch.setattr(replay, "grade_of_proof", lambda *_: "kernel")
    assert campaign.run(group, texts, 20, tmp_path)["accepted by the kernel alone"]


def test_a_kernel_that_takes_any_witness_is_caught(texts_of, tmp_path, monkeypatch):
    texts = {name: text for name, text in texts_of("lemmas").items() if '"refuted"' in text}
    monkeypatch.setattr(Obligation, "witnessed", lambda *_: {})
    campaign.run("lemmas", texts, 30, tmp_path)
    assert "the witness refutes nothing" in (tmp_path / "disagreements.tsv").read_text()


def test_the_page_gives_the_kernels_cells():
    assert naive_tallies.EDGES == cells.EDGES
    for cell in range(cells.CELLS):
        assert naive_tallies.middle_and_logit(cell) == (cells.MIDDLES[cell], cells.logit(cell))
