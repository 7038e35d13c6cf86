import contextlib
import itertools
import os
import pickle
import random
import re
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import SPECS, game

import verify
from verify.kernel.forecasting.replay import RoundReplay
from verify.online import ledger, snapshots

KELLY = game("capital * (x - p) * (y - p) / 2", inputs={"x": [0, 1]})
CATEGORIES = game("(x - p) * (y - p)", inputs={"x": {"values": ["low", "high"]}})
JUMPY = game("(1 if p < m else -1) * (y - p)", kind="randomized", state={"m": "1/3"}, update={"m": "cut((m + y) / 2)"})
ALGEBRAIC = game("(m - p * p) * (y - p)", epsilon=0, state={"m": "1/2"}, update={"m": "p / 2 if n < 3 else 1/4"})


def two(chance):
    return (chance.random(),), {"groups": {"g": chance.choice("abc")}}


def with_input(chance):
    return (chance.random(),), {"inputs": {"x": chance.random()}}


GAMES = {
    "standard": (verify.Forecaster, None, {"max_open": 4}, two),
    "three outcomes": (verify.Forecaster, None, {"outcomes": ["a", "b", "c"]}, lambda _: (([0.2, 0.3, 0.5],), {})),
    "pool": (verify.Forecaster, game(use="pool"), {"given": ["x"], "max_open": 3}, lambda c: ((c.random(),), {})),
    "polynomial": (verify.Forecaster, SPECS / "sceptics" / "polynomial.toml", {"max_open": 3}, lambda _: ((), {})),
    "capital": (verify.Forecaster, KELLY, {"max_open": 2}, with_input),
    "categories": (verify.Forecaster, CATEGORIES, {}, lambda c: ((), {"inputs": {"x": c.choice(["low", "high"])}})),
    "randomized": (verify.Forecaster, JUMPY, {"max_open": 3, "seed": 5}, lambda _: ((), {})),
    "algebraic": (verify.Forecaster, ALGEBRAIC, {}, lambda _: ((), {})),
    "monitor": (verify.Monitor, None, {"max_open": 5}, two),
    "monitor of formulas": (verify.Monitor, KELLY, {"max_open": 5}, with_input),
}


def move(player, chance, step, most, arguments):
    waiting = list(player.waiting)
    if len(waiting) == most or (waiting and chance.random() < 0.4):
        player.observe(chance.choice([*player.outcomes * 4, None]), id=chance.choice(waiting))
    else:
        given, more = arguments(chance)
        player.forecast(*given, **more, id=f"row {step}")


def play(log, rounds=30):
    with verify.Forecaster(log=log) as forecaster:
        for _ in range(rounds):
            forecaster.forecast(0.4)
            forecaster.observe(1)
    return forecaster.result()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.mark.parametrize("name", GAMES)
def test_restarts_leave_no_trace(name, tmp_path, monkeypatch):
    """Some follow `close`, and some drop the game, so that the log is ahead of its snapshot."""
    monkeypatch.setattr(ledger, "_SNAPSHOT_LINES", 7)
    monkeypatch.setattr(ledger, "_STATE_BYTES_PER_LINE", 10**9)
    kind, spec, settings, arguments = GAMES[name]
    for path, restarts in ((tmp_path / "once.jsonl", 0), (tmp_path / "often.jsonl", 0.25)):
        player, chance, fate = kind(spec, log=path, **settings), random.Random(1), random.Random(2)
        for step in range(70):
            move(player, chance, step, settings.get("max_open", 1), arguments)
            if fate.random() < restarts:
                waiting = [(bet, float(p), len(p.mixture)) for bet, p in player.waiting.items()]
                player.close() if step % 2 else player._log.release()
                seed = {key: settings[key] for key in settings.keys() & {"seed"}}
                player = kind(spec, log=path, **settings) if step % 3 else kind(log=path, **seed)
                assert [(bet, float(p), len(p.mixture)) for bet, p in player.waiting.items()] == waiting
        player.close()
        assert verify.check(path, spec).verdict == "valid"
    once, often = ((tmp_path / f"{x}.jsonl").read_text().splitlines() for x in ("once", "often"))
    assert once[-1] == often[-1]
    assert once == often or name == "algebraic"  # the interval around a root may be narrower


@pytest.fixture
def replayed(monkeypatch):
    records, read = [], RoundReplay.read
    monkeypatch.setattr(RoundReplay, "read", lambda self, record: (records.append(record), read(self, record)))
    return records


def test_a_restart_replays_only_what_follows_the_snapshot(log, replayed):
    play(log)
    with verify.Forecaster(log=log) as forecaster:
        forecaster.observe(1, id=7)
        with pytest.raises(verify.BadInput, match="different outcome"):
            forecaster.observe(0, id=7)
    assert (replayed, forecaster.result().rows) == ([], 30)


def edit_state(snapshot, change):
    whole = Path(snapshot).read_bytes()
    Path(snapshot).write_bytes(whole[:20] + change(whole[20:]))


def of_another_log(snapshot):
    with verify.Forecaster(log=(other := snapshot.with_name("other.jsonl"))) as forecaster:
        forecaster.forecast(0.9)
    Path(f"{other}.snapshot").replace(snapshot)


@pytest.mark.parametrize(
    "spoil",
    [
        Path.unlink,
        lambda snapshot: snapshot.write_bytes(b""),
        lambda snapshot: snapshot.write_bytes(b"junk" * 999),
        lambda snapshot: snapshot.write_bytes(snapshot.read_bytes()[:500]),
        lambda snapshot: edit_state(snapshot, lambda state: state.replace(b"K\x1e", b"K\x1f")),
        lambda snapshot: (snapshot.unlink(), snapshot.mkdir()),
        lambda snapshot: Path(f"{snapshot}-ids").unlink(),
        lambda snapshot: edit_state(f"{snapshot}-ids", lambda ids: ids[::-1]),
        of_another_log,
    ],
)
def test_a_spoilt_snapshot_is_passed_over(log, spoil, replayed):
    before = play(log)
    spoil(Path(f"{log}.snapshot"))
    with verify.Forecaster(log=log) as forecaster:
        forecaster.observe(1, id=3)
        assert (forecaster.result().to_dict(), len(replayed)) == (before.to_dict(), 60)
    assert verify.check(log)


def test_a_snapshot_that_is_removed_in_play_comes_back(log, replayed):
    play(log)
    with verify.Forecaster(log=log) as forecaster:
        for path in log.parent.glob("*.snapshot*"):
            path.unlink()
        forecaster.forecast(0.5)
    with verify.Forecaster(log=log) as forecaster:
        forecaster.observe(1, id=2)
    assert (replayed, list(forecaster.waiting)) == ([], [31])


def test_a_snapshot_runs_no_code(log, tmp_path, monkeypatch, replayed):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    monkeypatch.setattr(snapshots.SnapshotStore, "_checksum", lambda *_: 0)
    play(log)
    edit_state(f"{log}.snapshot", lambda _: pickle.dumps(Payload()))
    assert (play(log, 0).rows, len(replayed), (tmp_path / "ran").exists()) == (30, 60, False)


def test_a_snapshot_is_as_private_as_its_log(log):
    log.touch(0o600)
    play(log)
    with verify.Forecaster(log=log) as forecaster:
        forecaster.save(log.with_name("copy.jsonl"))
    assert [path.stat().st_mode & 0o777 for path in log.parent.iterdir()] == [0o600] * 4


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [('"id":2,"y":1', '"id":2,"y":0', 6), ('"id":3,"y":1}', '"id":3,', 7), ('"rows":30', '"rows":3', 62)],
)
def test_an_edited_log_is_refused_and_left_alone(log, old, new, line):
    play(log)
    log.write_text(edited := log.read_text().replace(old, new))
    with pytest.raises(verify.LogError, match=f"run.jsonl cannot be resumed: line {line}: "):
        verify.Forecaster(log=log)
    assert log.read_text() == edited


def test_a_log_cut_at_any_byte_keeps_its_whole_records(log):
    play(log, 2)
    whole = log.read_bytes()
    header = whole.index(b"\n")
    for end in [*range(0, header, 37), *range(header - 1, whole.index(b'{"claims"') + 12), len(whole) - 1]:
        log.write_bytes(whole[:end])
        with verify.Forecaster(log=log) as forecaster:
            assert forecaster.result().rows == whole[:end].count(b'"y":1}')
            assert forecaster.result().rows + len(forecaster.waiting) == len(
                re.findall(rb'"advice":"[\d.]+"}', whole[:end])
            )
        assert verify.check(log)


def test_a_log_that_windows_has_saved_resumes(log):
    play(log)
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert play(log).rows == verify.check(log).rows == 60


@pytest.mark.parametrize("text", ["p,y\n0.5,1\n", "notes", '{"level": "info"}', "\n\nnotes\n"])
def test_another_file_is_not_taken_for_a_log(log, text):
    log.write_text(text)
    with pytest.raises(verify.LogError, match="cannot be resumed: line 1"):
        verify.Forecaster(log=log)
    assert (log.read_text(), list(log.parent.iterdir())) == (text, [log])


def test_a_log_that_has_lost_its_line_ends_is_not_taken_for_a_torn_one(log):
    play(log)
    log.write_bytes(joined := log.read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(verify.LogError, match="line 1"):
        verify.Forecaster(log=log)
    assert log.read_bytes() == joined


def test_only_its_own_kind_of_log_resumes(log, tmp_path):
    play(log)
    with pytest.raises(verify.LogError, match="not the log of a Monitor"):
        verify.Monitor(log=log)
    with pytest.raises(verify.LogError, match="not the log of a Forecaster"):
        verify.Forecaster(log=verify.certify(forecast=[0.5], outcome=[1], out=tmp_path).certificate)
    with pytest.raises(verify.LogError, match="not a regular file"):
        verify.Forecaster(log=tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"spec": KELLY}, "different spec"),
        ({"spec": game("(x - p) * (y - p)", inputs={"x": {"values": ["high", "low"]}})}, "different spec"),
        ({"max_open": 2}, "max_open = 1, not 2"),
        ({"epsilon": 0.5}, "epsilon"),
        ({"outcomes": ["no", "yes"]}, "outcomes"),
        ({"given": ["rival"]}, "given"),
    ],
)
def test_a_changed_game_is_refused(log, change, cause):
    verify.Forecaster(CATEGORIES, log=log).close()
    before = log.read_bytes()
    with pytest.raises(verify.LogError, match=cause):
        verify.Forecaster(log=log, **change)
    assert log.read_bytes() == before
    with verify.Forecaster(log=log) as forecaster:
        assert float(forecaster.forecast(inputs={"x": "high"})) == 1


def test_a_bad_spec_makes_no_file(log):
    with pytest.raises(verify.BadInput, match=r"sceptic\.move"):
        verify.Forecaster(game("p +"), log=log)
    assert not log.exists()


def test_a_refutation_is_logged_and_stays(log):
    with pytest.raises(verify.Refuted):
        verify.Forecaster(game("1"), log=log).forecast()
    assert verify.check(log).claim == "refuted"
    with verify.Forecaster(log=log) as again, pytest.raises(verify.BadInput, match="refutation"):
        again.forecast()


def test_there_is_one_writer_at_a_time(log):
    first = verify.Forecaster(log=log)
    with pytest.raises(verify.LogError, match="already has a writer"):
        verify.Forecaster(log=log)
    with pytest.raises(TypeError, match="one writer"):
        pickle.dumps(first)
    first.close()
    play(log, 3)
    with first:
        assert first.forecast(0.5).id == 4
    assert verify.check(log).rows == 3


def test_a_forked_child_is_a_second_writer(log):
    program = f"""
import os, verify
with verify.Forecaster(log={str(log)!r}) as forecaster:
    forecaster.forecast(0.5)
    if not os.fork():
        try:
            forecaster.observe(0)
        except verify.LogError as error:
            print(error, flush=True)
        os._exit(0)
    os.wait()
    forecaster.observe(1)
"""
    assert "already has a writer" in subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60)
    assert verify.check(log).rows == 1


@pytest.mark.parametrize("meddle", [Path.unlink, lambda log: log.write_text("")], ids=["rotated", "truncated"])
def test_a_log_that_is_taken_away_stops_the_game(log, meddle):
    forecaster = verify.Forecaster(log=log)
    forecaster.forecast(0.5)
    meddle(log)
    for _ in range(2):
        with pytest.raises(verify.LogError, match=r"removed|emptied"):
            forecaster.observe(1)


@pytest.mark.parametrize("room", [0, 9, 70])
def test_a_full_disk_loses_nothing(log, tmp_path, room):
    forecaster, twin = verify.Forecaster(log=log), verify.Forecaster()
    calls = [lambda x: x.forecast(0.4), lambda x: x.observe(1)] * 4
    assert [call(forecaster) for call in calls[:2]] == [call(twin) for call in calls[:2]]
    limits, failures = resource.getrlimit(resource.RLIMIT_FSIZE), []
    for call in calls:
        resource.setrlimit(resource.RLIMIT_FSIZE, (log.stat().st_size + room * (not failures), limits[1]))
        try:
            answer = call(forecaster)
        except verify.LogError as error:
            failures.append(str(error))
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            answer = call(forecaster)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert answer == call(twin)
        room = 0
    assert "run.jsonl cannot be written: File too large" in failures[0]
    assert forecaster.close().to_dict() == twin.close().to_dict()
    assert verify.check(log)


def test_an_interrupt_in_mid_move_leaves_a_true_certificate(log, monkeypatch):
    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), verify.Forecaster(log=log) as forecaster:
        forecaster.forecast(0.5)
        monkeypatch.setattr("verify.kernel.advised.slots.Slots.repay", interrupt)
        forecaster.observe(1)
    assert (verify.check(log).rows, verify.check(log).unscored) == (0, 1)


def test_threads_share_a_log(log):
    with verify.Forecaster(log=log, max_open=4) as forecaster, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: forecaster.observe(i % 2, id=forecaster.forecast(0.3).id), range(2_500)))
    assert verify.check(log).rows == 2_500


def test_save_copies_a_live_log(log, tmp_path):
    play(log)
    with verify.Forecaster(log=log) as forecaster:
        forecaster.forecast(0.5)
        forecaster.save(tmp_path / "copy.jsonl")
        with pytest.raises(verify.BadInput, match="the log itself"):
            forecaster.save(log)
        with pytest.raises(verify.LogError, match="already has a writer"):
            verify.Monitor().save(log)
        forecaster.observe(1)
    assert (verify.check(tmp_path / "copy.jsonl").rows, verify.check(log).rows) == (30, 31)


def test_a_worker_that_outlives_the_writer_does_not_keep_the_lock(log):
    program = f"""
import os, sys, verify
forecaster = verify.Forecaster(log={str(log)!r})
forecaster.forecast(0.5)
if not os.fork():
    print("forked", flush=True)
    sys.stdin.read()
os._exit(0)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert (parent.stdout.readline(), parent.wait()) == (b"forked\n", 0)
        with verify.Forecaster(log=log) as forecaster:
            assert list(forecaster.waiting) == [1]


def test_a_full_disk_at_the_first_forecast_keeps_the_header(log):
    forecaster, limits = verify.Forecaster(log=log, outcomes=["a", "b"]), resource.getrlimit(resource.RLIMIT_FSIZE)
    before = log.read_bytes()
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 5, limits[1]))
    try:
        with pytest.raises(verify.LogError, match="cannot be written"):
            forecaster.forecast(0.7)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert log.read_bytes() == before
    with forecaster:
        forecaster.forecast(0.7)
    assert verify.check(log).outcomes == ["a", "b"]


@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
@pytest.mark.parametrize("call", ["result", "close"])
def test_a_signal_handler_cannot_spoil_the_log(log, kind, call):
    """It breaks in at a different line each time, and returns if it can."""
    for start in range(1, 700, 11):
        player, lines = kind(log=log, max_open=200), itertools.count(1)

        def trace(frame, event, _, start=start, player=player, lines=lines):
            if event == "line" and next(lines) == start:
                getattr(player, call)()
            return trace

        sys.settrace(trace)
        with contextlib.suppress(ValueError, KeyError):
            player.forecast(0.4, id=start)
            player.observe(1, id=start)
        sys.settrace(None)
        assert player.close().summary in verify.check(log).summary


def test_a_log_with_no_rounds_keeps_its_names(log):
    verify.Forecaster(log=log, groups=["city"]).close()
    with verify.Forecaster(log=log) as forecaster:
        forecaster.cancel(forecaster.forecast(0.5).id)
        forecaster.forecast(0.5, groups={"city": "north"})
    assert verify.check(log).unscored == 2
