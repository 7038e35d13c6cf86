"""One writer, on systems with and without POSIX's names; and what `sync=True` and `save` do to files."""

import errno
import fcntl
import os
import subprocess
import sys

import pytest

import verify
from verify.system import durability

WITHOUT_POSIX = """
import os, sys
sys.modules["fcntl"] = None
for name in "fork register_at_fork pwrite pread fchmod fdatasync lockf getuid O_NOFOLLOW O_DIRECTORY O_CLOEXEC".split():
    delattr(os, name)
import verify
"""


@pytest.fixture
def log(tmp_path):
    return tmp_path / "run.jsonl"


def python(program, *arguments):
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=60)


def test_logs_and_output_folders_need_no_posix_name(log):
    killed = python(WITHOUT_POSIX + "(f := verify.Forecaster(log=sys.argv[1])).forecast(0.7); os._exit(9)", log)
    assert killed.returncode == 9, killed.stderr
    program = """
log = sys.argv[1]
os.symlink(log, log + ".link")
with verify.Forecaster(log=log, sync=True) as forecaster:
    forecaster.observe(1)
    forecaster.save(log + ".copy")
    for second in (lambda: verify.Forecaster(log=log + ".link"), lambda: verify.Monitor().save(log)):
        try:
            second()
        except verify.LogError as error:
            print(error)
for _ in range(2):
    verify.report(log, out=log + ".out")
"""
    done = python(WITHOUT_POSIX + program, log)
    assert (done.returncode, done.stdout.count("already has a writer")) == (0, 2), done.stderr
    assert verify.check(log).rows == 1


def test_importing_installs_no_hook():
    program = """
import logging, os, random, sys, threading  # the standard library's own hooks are not ours
hooks = []
os.register_at_fork = lambda **hook: hooks.append(hook)
import verify
verify.Forecaster().forecast(0.5), verify.Monitor()
print(hooks, "filelock" in sys.modules)
"""
    assert python(program).stdout == "[] False\n"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_log_has_one_writer_under_all_its_names(log, link):
    with verify.Forecaster(log=log):
        link(log, other := log.with_name("other.jsonl"))
        with pytest.raises(verify.LogError, match="already has a writer"):
            verify.Forecaster(log=other)


def test_the_lock_is_the_one_that_the_last_release_takes(log):
    with verify.Forecaster(log=log), log.open("rb") as file, pytest.raises(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    with log.open("rb") as file, pytest.raises(verify.LogError, match="already has a writer"):
        fcntl.flock(file, fcntl.LOCK_EX)
        verify.Forecaster(log=log)


@pytest.mark.parametrize(("system", "message"), [("nfs", "already has a writer"), ("broken", "lock failed")])
def test_a_live_log_is_never_replaced(tmp_path, monkeypatch, system, message):
    log, flock = tmp_path / "certificate.jsonl", fcntl.flock

    def fussy(descriptor, operation):
        is_read_only = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
        if operation & fcntl.LOCK_EX and (is_read_only or system == "broken"):
            raise OSError(errno.EBADF if system == "nfs" else errno.ENOLCK, "refused")
        flock(descriptor, operation)

    with verify.Forecaster(log=log) as forecaster:
        monkeypatch.setattr(fcntl, "flock", fussy)
        with pytest.raises(verify.LogError, match=message):
            verify.Forecaster().save(log)
        with pytest.raises(verify.LogError, match=message):
            verify.certify(forecast=[0.5], outcome=[1], out=tmp_path)
        forecaster.observe(1, id=forecaster.forecast(0.5).id)
    assert verify.check(log).rows == 1


def test_sync_reaches_the_log_and_each_new_folder(tmp_path, monkeypatch):
    synced, log = set(), tmp_path / "new" / "run.jsonl"
    monkeypatch.setattr("verify.system.durability.os.fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(sys, "platform", "linux")
    with verify.Forecaster(log=log, sync=True):
        assert synced == {path.stat().st_ino for path in (log, log.parent, tmp_path)}


def test_macos_is_asked_to_empty_the_drives_cache(monkeypatch):
    calls = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda *arguments: calls.append(arguments))
    durability.sync_file(7)
    assert calls == [(7, 51)]


def played(given, **settings):
    forecaster = verify.Forecaster(**settings)
    forecaster.forecast(given)
    forecaster.observe(1)
    return forecaster


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("my notes\n"),
        lambda path: played(0.2, log=path).close(),
        lambda path: played(0.7, log=path).close(),
        lambda path: played(0.2).save(path),
        lambda path: verify.Monitor().save(path),
    ],
)
def test_save_replaces_nothing_of_another_game(log, make):
    make(log)
    before = log.read_bytes()
    with pytest.raises(verify.BadInput, match="not an earlier certificate of this game"):
        played(0.7).save(log)
    assert log.read_bytes() == before


def test_save_replaces_its_own_earlier_certificate_and_keeps_it_private(log):
    log.touch(0o600)
    forecaster = verify.Forecaster()
    for rows in range(3):
        forecaster.save(log)
        assert (verify.check(log).rows, log.stat().st_mode & 0o777) == (rows, 0o600)
        forecaster.observe(1, id=forecaster.forecast(0.7).id)
