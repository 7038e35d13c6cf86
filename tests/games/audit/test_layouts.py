"""The layouts of the benchmark, in a few seeded runs each."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[3] / "benchmarks"))
from audit_layouts import FAULT_ROWS, REAL_FAULTS, TRUE_FORECASTS, Maker, verdicts

DEPENDENT = [
    "each row five times, with an id",
    "a horizon of 7 days, forecast daily",
    "ten stations a day, each with a horizon of 30 days",
    "questions forecast unevenly often, shuffled",
    "rows copied unevenly by a join",
]


@pytest.mark.parametrize("layout", TRUE_FORECASTS)
def test_true_forecasts_seldom_give_evidence(layout):
    assert verdicts(TRUE_FORECASTS[layout], range(5), rows=600).count("evidence") <= 1


@pytest.mark.parametrize("layout", DEPENDENT)
def test_only_the_guess_prevents_a_false_alarm(layout):
    samples = (TRUE_FORECASTS[layout](Maker(seed, rows=600)) for seed in range(40))
    fooling = next(sample for sample in samples if sample.given(dependence="named").verdict() == "evidence")
    assert fooling.verdict() == "unknown"


@pytest.mark.parametrize("layout", REAL_FAULTS)
def test_a_real_fault_is_found(layout):
    assert verdicts(REAL_FAULTS[layout], range(2), rows=FAULT_ROWS, is_plain=True) == ["evidence"] * 2
