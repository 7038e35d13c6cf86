"""A folder holds one run, the run before is in previous/, and no file of the user's is lost."""

import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import SPECS, lemma, run

import verify
from verify.runs import folder as run_folder
from verify.runs.output import staged_output

COLUMNS = ["--forecast", "p", "--outcome", "y"]
CERTIFIED = {"certificate.jsonl", "forecasts.csv", "report.html"}


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "table.csv").write_text("p,y\n" + "0.8,1\n0.3,0\n0.6,1\n0.4,1\n0.2,0\n0.7,0\n")
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def files(folder):
    """Name and content, without previous/ and what is hidden."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in found.items() if not name.startswith((".", "previous"))}


def certify(table, out, *more):
    code, result = run("certify", table, *COLUMNS, "--out", out, *more)
    assert code == 0, result
    return files(out)


def write_run(out, text, names=("certificate.jsonl", "forecasts.csv", "smt/1.1-claim.smt2")):
    with staged_output(out, False, []) as output:
        for name in names:
            with output.open(name) as file:
                file.write(text)
        output.move_into_place(verify.Result("copied", ""))
    return dict.fromkeys(names, text.encode())


def test_the_run_before_moves_to_previous(table, out):
    verify.prove(lemma("x", [], "x * x >= 0"), out=out)
    proved = files(out)
    certified = certify(table, out)
    assert (set(certified), files(out / "previous"), (out / "smt").exists()) == (CERTIFIED, proved, False)
    run("audit", table, *COLUMNS, "--out", out, "--no-report")
    assert (set(files(out)), files(out / "previous")) == ({"certificate.jsonl"}, certified)


@pytest.mark.parametrize("name", ["report.html", "junit.xml", "certificate.jsonl", "smt/1.1-claim.smt2"])
@pytest.mark.parametrize("is_an_edit", [False, True])
def test_a_file_of_the_users_is_never_overwritten(out, name, is_an_edit):
    names = ["report.html", "junit.xml", "certificate.jsonl", "smt/1.1-claim.smt2"]
    if is_an_edit:
        write_run(out, "first", names)
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("mine")
    before = files(out)
    with pytest.raises(verify.BadInput, match=f"{name} is not from an earlier run"):
        write_run(out, "second", names)
    assert files(out) == before


def test_other_files_stay_where_they_are(table, out):
    (out / "previous").mkdir(parents=True)
    own = [out / "notes.txt", out / "junit.xml", out / "report.html", out / "previous" / "notes.txt"]
    for path in own:
        path.write_text("mine")
    for _ in range(3):
        certify(table, out, "--no-report")
    assert [path.read_text() for path in own] == ["mine"] * 4


@pytest.mark.parametrize("place", ["previous", "previous/forecasts.csv"])
def test_the_users_own_previous_is_not_overwritten(table, out, place):
    before = certify(table, out)
    (out / place).parent.mkdir(exist_ok=True)
    (out / place).write_text("mine")
    code, result = run("audit", table, *COLUMNS, "--out", out)
    assert (code, files(out), (out / place).read_text()) == (2, before, "mine")
    assert place in result["summary"]


def test_an_edit_in_previous_is_kept(out):
    write_run(out, "first")
    write_run(out, "second", ["certificate.jsonl"])
    (out / "previous" / "forecasts.csv").write_text("mine")
    write_run(out, "third", ["certificate.jsonl"])
    assert files(out / "previous") == {"certificate.jsonl": b"second", "forecasts.csv": b"mine"}


def test_previous_is_kept_while_no_run_takes_its_place(out):
    first = write_run(out, "first")
    write_run(out, "second", ["certificate.jsonl"])
    (out / "certificate.jsonl").unlink()
    write_run(out, "third")
    assert files(out / "previous") == first


def test_a_redrawn_run_stays_whole(table, out):
    before = certify(table, out, "--no-report")
    for _ in range(2):
        assert run("report", out / "certificate.jsonl", "--out", out)[0] == 0
        assert set(files(out)) == CERTIFIED and before.items() <= files(out).items()


def test_an_input_from_the_run_before_stays(table, out):
    before = certify(table, out)
    run("audit", out / "forecasts.csv", "--forecast", "p_1", "--outcome", "y", "--out", out)
    assert (files(out)["forecasts.csv"], files(out / "previous")) == (before["forecasts.csv"], before)
    assert verify.check(out / "certificate.jsonl", out / "forecasts.csv").claim == "unknown"  # too few rows to bet on


@pytest.mark.parametrize("place", ["forecasts.csv", "previous/forecasts.csv"])
def test_an_input_that_would_be_lost_is_refused(table, out, place):
    certify(table, out)
    before = certify(table, out)
    code, result = run("certify", out / place, *COLUMNS, "--out", out)
    assert (code, files(out), files(out / "previous")) == (2, before, before)
    assert "is an input of this run" in result["summary"]


@pytest.mark.parametrize(
    "first",
    [
        lambda table, out: certify(table, out),
        lambda table, out: run("audit", table, *COLUMNS, "--out", out, "--no-report"),
        lambda table, out: verify.prove(lemma("x", [], "x * x >= 0"), out=out),
        lambda table, out: verify.fuzz(SPECS / "sceptics" / "kelly-overbets.toml", examples=50, out=out),
    ],
)
def test_a_folder_with_no_record_is_known_by_its_files(table, out, first):
    first(table, out)
    for path in out.glob(".verify-*"):
        path.unlink()
    before = files(out)
    assert (set(certify(table, out)), files(out / "previous")) == (CERTIFIED, before)


@pytest.mark.parametrize("kind", [verify.Forecaster, verify.Monitor])
def test_a_services_certificate_is_the_users(table, out, kind):
    out.mkdir()
    kind().save(out / "certificate.jsonl")
    assert run("certify", table, *COLUMNS, "--out", out)[0] == 2
    assert [path.name for path in out.iterdir()] == ["certificate.jsonl"]


def test_copied_specs_are_no_run(table, out):
    before = certify(table, out)
    verify.shipped_specs("kelly", out=out)
    assert before.items() < files(out).items() and not (out / "previous").exists()
    assert set(certify(table, out)) == {*CERTIFIED, "sceptics/kelly.toml"}


def test_runs_at_once_take_turns(out):
    names = [["certificate.jsonl", "forecasts.csv"], ["certificate.jsonl", "junit.xml", "smt/1.1-claim.smt2"]]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda number: write_run(out, str(number), names[number % 2]), range(12)))
    assert files(out) in runs and files(out / "previous") in runs


@pytest.mark.parametrize("step", range(6))
def test_a_failure_in_mid_move_puts_the_run_before_back(out, step, monkeypatch):
    before, move, steps = write_run(out, "first"), run_folder._move, iter(range(99))

    def failing(source, target):
        if next(steps) == step:
            raise OSError(errno.EIO, "Input/output error")
        move(source, target)

    monkeypatch.setattr(run_folder, "_move", failing)
    with pytest.raises(verify.BadInput, match="Input/output error"):
        write_run(out, "second")
    assert (files(out), files(out / "previous")) == (before, {})


@pytest.mark.parametrize("step", [1, 4])
def test_the_next_run_repairs_a_crash_in_mid_move(out, step):
    before = write_run(out, "first")
    program = f"""
import os, sys, verify
from verify.runs import output, folder as run_folder
move, steps = run_folder._move, iter(range(99))
run_folder._move = lambda *paths: os._exit(9) if next(steps) == {step} else move(*paths)
with output.staged_output(sys.argv[1], False, []) as run:
    for name in ["certificate.jsonl", "forecasts.csv", "junit.xml"]:
        run.open(name).close()
    run.move_into_place(verify.Result("copied", ""))
"""
    assert subprocess.run([sys.executable, "-c", program, out], timeout=60).returncode == 9
    assert "certificate.jsonl" not in files(out)
    assert (write_run(out, "third"), before) == (files(out), files(out / "previous"))


def test_a_record_cannot_name_a_file_outside_the_folder(table, out):
    write_run(out, table.read_text())
    record = json.loads((path := out / ".verify-runs.json").read_text())
    path.write_text(json.dumps(record | {"current": {"../table.csv": record["current"]["forecasts.csv"]}}))
    with pytest.raises(verify.BadInput, match="is damaged"):
        write_run(out, "second")
    assert table.exists()


@pytest.mark.parametrize(("mode", "expected"), [(0o600, 0o600), (0o640, 0o640), (0o444, 0o644), (0o666, 0o644)])
def test_no_output_is_less_private_than_the_input(table, out, mode, expected, request):
    umask = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(umask))
    table.chmod(mode)
    certify(table, out)
    run("report", out / "certificate.jsonl", "--out", out)
    assert {path.stat().st_mode & 0o777 for path in out.rglob("*") if path.is_file()} == {expected}


def test_a_private_file_on_standard_input_stays_private(table, out):
    table.chmod(0o600)
    with table.open() as file:
        command = [sys.executable, "-m", "verify", "certify", "-", *COLUMNS, "--out", out, "--no-report"]
        subprocess.run(command, stdin=file, check=True, capture_output=True, timeout=60)
    assert Path(out, "forecasts.csv").stat().st_mode & 0o777 == 0o600
