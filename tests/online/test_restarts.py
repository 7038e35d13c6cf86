"""A program that gives no ids is killed between a forecast and its outcome, and is run again."""

import re
import subprocess
import sys

import pytest
from support import SPECS, read_records

import verify


def killed_after_a_forecast(kind, log, **settings):
    game = kind(log=log, **settings)
    game.forecast(0.7)
    game._log.release()


def labels(log):
    return {record["id"]: record["y"] for record in read_records(log) if "y" in record}


def test_the_readme_example_runs_again(tmp_path):
    example = re.search(r"```python\n(.*?Forecaster\(log=.*?)```", (SPECS.parent / "README.md").read_text(), re.S)[1]
    killed = example.replace("forecaster.observe(1)", "import os; os._exit(9)")
    for program, code in [(killed, 9), (example, 0)]:
        program = f"import sys; sys.path.insert(0, {str(SPECS.parent)!r})\n{program}"
        assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, timeout=60).returncode == code
    assert labels(tmp_path / "run.jsonl") == {1: None, 2: 1}


@pytest.mark.parametrize("given", [0.7, 0.2])
@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
@pytest.mark.parametrize("max_open", [1, 5])
def test_the_outcome_goes_to_the_new_forecast(kind, max_open, given, tmp_path):
    log = tmp_path / "run.jsonl"
    for _ in range(2):
        killed_after_a_forecast(kind, log, max_open=max_open)
    with kind(log=log) as game:
        game.forecast(given)
        game.observe(1)
    assert labels(log) == ({1: None, 2: None, 3: 1} if max_open == 1 else {3: 1})
    assert verify.check(log).verdict == ("valid" if kind is verify.Forecaster else "unknown")  # too few rows to say


@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
def test_an_outcome_that_comes_first_is_for_the_forecast_that_waited(kind, tmp_path):
    killed_after_a_forecast(kind, log := tmp_path / "run.jsonl")
    with kind(log=log) as game:
        game.observe(0)
    assert labels(log) == {1: 0}


def test_a_repeated_outcome_does_not_go_to_the_forecast_that_was_left(tmp_path):
    killed_after_a_forecast(verify.Monitor, log := tmp_path / "run.jsonl")
    with verify.Monitor(log=log) as monitor:
        monitor.forecast(0.2)
        monitor.observe(1)
        with pytest.raises(verify.BadInput, match="give its id"):
            monitor.observe(1)
    with verify.Monitor(log=log) as monitor:
        with pytest.raises(verify.BadInput, match="give its id"):
            monitor.observe(1)
        monitor.observe(0, id=1)
    assert labels(log) == {1: 0, 2: 1}


def test_with_no_limit_a_forecast_that_was_left_waits_until_an_outcome_has_no_id(tmp_path):
    for _ in range(2):
        killed_after_a_forecast(verify.Forecaster, log := tmp_path / "run.jsonl")
    with verify.Forecaster(log=log) as forecaster:
        forecaster.forecast(0.5)
        forecaster.observe(0, id=1)
        with pytest.raises(verify.BadInput):
            forecaster.observe("snow")
        assert list(forecaster.waiting) == [2, 3]
        forecaster.observe(1)
    assert labels(log) == {1: 0, 2: None, 3: 1}


def test_nothing_else_cancels_a_forecast(tmp_path):
    killed_after_a_forecast(verify.Forecaster, log := tmp_path / "run.jsonl", max_open=1)
    with verify.Forecaster(log=log) as forecaster:
        with pytest.raises(verify.BadInput):
            forecaster.forecast(7)
        with pytest.raises(verify.BadInput, match="max_open"):
            forecaster.forecast(0.5, id="named")
        assert list(forecaster.waiting) == [1]
        forecaster.forecast(0.5)
        with pytest.raises(verify.BadInput, match="max_open"):
            forecaster.forecast(0.5)
        assert list(forecaster.waiting) == [2]
