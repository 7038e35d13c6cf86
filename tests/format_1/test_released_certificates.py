"""Every later release must accept these. Never write them again: add a migration instead."""

import shutil
from pathlib import Path

import pytest

import verify


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.jsonl")), ids=lambda path: path.stem)
def test_it_still_opens(path):
    result = verify.check(path)
    assert result.verdict == "valid", result.summary


@pytest.mark.parametrize(
    ("kind", "name", "capital"),
    [
        (verify.Forecaster, "forecaster.log", "250000000000000000002708930280897475261/25" + "0" * 37),
        (verify.Monitor, "monitor.log", f"199749528464663647029666737971733758381/{2**127}"),
    ],
)
def test_a_log_that_was_never_closed_still_resumes(kind, name, capital, tmp_path):
    log = shutil.copy(Path(__file__).with_name(name), tmp_path)
    with kind(log=log) as game:
        assert (list(game.waiting), game.result().rows, game.result().capital) == (["day 11", "day 12"], 11, capital)
        game.observe("rain", id="day 11")
        game.forecast(0.5, groups={"city": "north"})
    assert verify.check(log).verdict == "valid"
