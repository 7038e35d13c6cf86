"""`Monitor.restart()`."""

import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import game, read_records

import verify
from verify.online import ledger

DOUBLING = game("capital * (y - p)")
FORMAT_1 = Path(__file__).parents[1] / "format_1"


def raise_alarm(monitor):
    while not monitor.has_evidence:
        monitor.observe(0.1, 1)
    return monitor.result().first_crossing


def play_true_forecasts(monitor, rows=60):
    chance = random.Random(1)
    for _ in range(rows):
        monitor.observe(p := chance.random(), chance.random() < p)


@pytest.mark.parametrize("settings", [{}, {"independent": True}, {"rounded_to": 0.01}, {"spec": DOUBLING}])
def test_a_new_run_plays_as_a_new_monitor_and_the_alarm_stays_on_record(settings, tmp_path):
    with verify.Monitor(log=tmp_path / "log", **settings) as monitor:
        alarm = raise_alarm(monitor)
        monitor.forecast(0.1, id="late")
        monitor.restart()
        assert not monitor.has_evidence
        play_true_forecasts(monitor)
        monitor.observe(1, id="late")
    play_true_forecasts(new := verify.Monitor(**settings))
    result, checked = monitor.result(), verify.check(tmp_path / "log")
    assert result.forecasters == new.result().forecasters == checked.forecasters
    assert result.earlier_runs == checked.earlier_runs == [{"run": 1, "rows": alarm, "first_crossing": alarm}]
    assert (result.run, result.alpha, result.alpha_all_runs) == (2, "1/20", "1/10")
    assert f"1 alarm, in run 1 at id {alarm}." in result.summary
    assert "over these 2 runs the chance of any false alarm is at most 0.1." in result.summary
    assert result.summary in checked.summary
    assert verify.report(tmp_path / "log", out=tmp_path).verdict == "valid"
    assert "Earlier runs raised 1 alarm" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("independent", [False, True])
def test_ids_of_earlier_runs_count_in_no_later_one(independent):
    monitor = verify.Monitor(independent=independent)
    monitor.observe(0.1, 1, id="settled")
    monitor.forecast(0, id="waiting")
    monitor.restart()
    assert (list(monitor.waiting), monitor.result().open) == (["waiting"], 0)
    monitor.observe(1)
    monitor.observe(0, 1, id="waiting")
    monitor.observe(0.1, 1, id="settled")
    with pytest.raises(verify.BadInput, match="different forecast"):
        monitor.forecast(0.2, id="settled")
    assert (monitor.result().rows, monitor.has_evidence, monitor.waiting) == (0, False, {})


def test_a_restart_with_nothing_to_end_changes_nothing():
    monitor = verify.Monitor()
    monitor.restart()
    monitor.observe(0.5, 1, groups={"city": "north"})  # the first call still names the groups
    monitor.restart()
    monitor.restart()
    assert monitor.result().run == 2


@pytest.mark.parametrize("settings", [{}, {"independent": True, "rounded_to": 0.01}])
def test_runs_survive_snapshots_and_pickles(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "_SNAPSHOT_LINES", 5)
    logged, kept = verify.Monitor(log=tmp_path / "log", **settings), verify.Monitor(**settings)
    for monitor in (logged, kept):
        raise_alarm(monitor)
        monitor.forecast(0.1, id="late")
        monitor.restart()
        monitor.observe(0, 1 if settings else 0)
        play_true_forecasts(monitor)
    logged.close()
    with monkeypatch.context() as patch:
        patch.setattr("verify.kernel.audit.monitoring.MonitorReferee.restart", None)  # the snapshot spares the replay
        resumed = verify.Monitor(log=tmp_path / "log")
    copied = pickle.loads(pickle.dumps(kept))
    for monitor in (resumed, copied, kept):
        monitor.observe(1, id="late")
        monitor.observe(0, 1 if settings else 0)
    assert resumed.close().to_dict() == copied.result().to_dict() == kept.result().to_dict()
    assert verify.check(tmp_path / "log").run == 2


def test_a_restart_survives_a_kill(tmp_path):
    service = "import os, sys, verify; m = verify.Monitor(log=sys.argv[1]); m.observe(0, 1); m.restart(); os._exit(9)"
    assert subprocess.run([sys.executable, "-c", service, tmp_path / "log"], check=False).returncode == 9
    with verify.Monitor(log=tmp_path / "log") as monitor:
        assert not monitor.has_evidence
        assert monitor.result().earlier_runs == [{"run": 1, "rows": 1, "first_crossing": 1}]


def test_a_log_of_format_1_refuses_a_restart_and_goes_on(tmp_path):
    log = Path(shutil.copy(FORMAT_1 / "monitor.log", tmp_path))
    with verify.Monitor(log=log) as monitor:
        before = log.read_bytes()
        with pytest.raises(verify.BadInput, match="format 1, which has no restarts"):
            monitor.restart()
        assert log.read_bytes() == before
        monitor.observe(0.5, "rain")
    assert (read_records(log)[0]["version"], verify.check(log).verdict) == (1, "valid")
