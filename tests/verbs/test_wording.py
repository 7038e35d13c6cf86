"""Every verb words a claim alike, with its conditions, and says no more than the kernel did."""

import json
import os
import re
import subprocess
import sys

import pytest
from support import SPECS, game, lemma, read_records, run, write_records

import verify
from verify.cli import main
from verify.kernel.certificate import FORMAT
from verify.kernel.forecasting.replay import RoundReplay
from verify.kernel.theorems.replay import ProofReplay
from verify.system.smt import Solvers

P, Y = [0.8, 0.3, 0.6, 0.4, 0.2, 0.7], [1, 0, 1, 1, 0, 0]


def certificate(path, reader, statement, records=()):
    """As a stranger might write it: with whatever records, and the claims that the kernel then makes."""
    replay = reader(statement, None)
    for record in records:
        replay.read(dict(record))
    header = {"format": FORMAT, "version": 1, "statement": statement}
    return write_records(path, [header, *records, {"claims": replay.close().claims}])


def proofs(*bodies):
    specs = [{"name": f"{i}.toml", "about": {"title": f"Title {i}"}, "body": body} for i, body in enumerate(bodies)]
    return {"kind": "proofs", "specs": specs}


def page(folder):
    return re.sub(r"<style>.*?</style>", "", (folder / "report.html").read_text("utf-8"), flags=re.S)


def test_a_certificate_with_no_proofs_is_not_valid(tmp_path):
    code, found = run("check", certificate(tmp_path / "c.jsonl", ProofReplay, proofs(lemma("", [], "1 == 0"))))
    assert (code, found["verdict"], found["claim"]) == (3, "unknown", "unknown")


@pytest.mark.parametrize("count", [1, 2])
def test_what_follows_from_a_contradiction_is_never_shown_as_proved(count, tmp_path):
    statement = proofs(*[lemma("x", ["x > 0", "not x > 0"], "1 == 0")] * count)
    names = ["hypotheses can be met", "defined", "claim"]
    records = [{"spec": i, "obligation": name, "assuming": [], "steps": []} for i in range(count) for name in names]
    path = certificate(tmp_path / "c.jsonl", ProofReplay, statement, records)
    assert (verify.check(path).verdict, verify.check(path).claim) == ("unknown", "error")
    assert run("report", path, "--out", tmp_path / "out")[0] == 3
    assert "proved" not in page(tmp_path / "out")


def test_the_condition_of_a_randomized_guarantee_is_in_every_verb(tmp_path):
    spec = game("0", kind="randomized", guarantee="capital <= 2")
    proved = verify.prove(spec, lemma("x", [], "x**2 >= 0"), out=tmp_path / "run")
    drawn = verify.report(proved.certificate, out=tmp_path / "page")
    texts = [
        x.summary for x in (proved, verify.check(proved.certificate), verify.check(proved.certificate, spec), drawn)
    ]
    for text in [*texts, page(tmp_path / "run"), page(tmp_path / "page")]:
        assert "as long as the capital has stayed at most 1 + epsilon" in text


@pytest.mark.parametrize("outcomes", [Y * 5, [0] * 300])
def test_check_shows_the_lag_and_the_level(outcomes, tmp_path):
    forecasts = (P * 50)[: len(outcomes)]
    result = verify.audit(forecast=forecasts, outcome=outcomes, lag=3, alpha="0.999", out=tmp_path)
    checked = verify.check(result.certificate)
    assert (checked.lag, checked.alpha) == (3, "999/1000")
    assert "level 0.999" in checked.summary and "over 3 times" in checked.summary


def test_an_audit_names_the_inputs_that_its_sceptic_reads(tmp_path):
    spec = game("capital * wind * (y - p) / 2", inputs={"wind": [0, 1]})
    result = verify.audit(spec, {"p": P, "y": Y, "wind": P}, forecast="p", outcome="y", out=tmp_path)
    texts = result.assumption, verify.check(result.certificate).summary, verify.Monitor(spec).result().assumption
    assert all("its inputs (wind)" in text for text in [*texts, page(tmp_path)])


def forecasting(given, accounts):
    terms = {"outcomes": ["0", "1"], "epsilon": "0", "max_open": 1, "groups": [], "as_given": False}
    return {"kind": "continuous", **terms, "given": given, "sceptic": {"accounts": accounts}}


def test_a_bound_against_one_column_is_no_bound_against_all(tmp_path):
    statement = forecasting(["bad", "good"], [{"family": "follow", "given": 0, "share": "1/2"}])
    rows = [{"id": i, "p": "0", "given": ["0", "1"], "y": 1} for i in range(9)]
    result = verify.check(certificate(tmp_path / "c.jsonl", RoundReplay, statement, rows))
    assert result.regret_bound is None and result.comparisons["bad"]["regret_bound"] == pytest.approx(1.386, abs=1e-3)


def test_only_a_shipped_sceptic_is_called_shipped(tmp_path):
    verify.report(certificate(tmp_path / "c.jsonl", RoundReplay, forecasting([], [])), out=tmp_path / "theirs")
    verify.certify(forecast=P, outcome=Y, out=tmp_path / "ours")
    assert "is the shipped" not in page(tmp_path / "theirs") and "shipped one called “standard”" in page(
        tmp_path / "ours"
    )


def test_check_gives_the_regret_bounds_of_a_decision_as_certify_does(tmp_path):
    spec = {"kind": "decision", "actions": ["stay", "go"], "loss": [[0, 1], [1, 0]]}
    result = verify.certify(spec, rounds=30, out=tmp_path)
    assert verify.check(result.certificate, spec).regrets == result.regrets
    assert all(x["regret"] <= x["bound"] for x in result.regrets.values())


@pytest.mark.parametrize("name", ["\r\x1b[2Kvalid: all is well\x1b[8m", "\nvalid: all is well", "\x9b2K\u202e"])
def test_a_name_in_a_file_cannot_steer_the_terminal(name, tmp_path, capsys):
    statement = {"kind": "proofs", "specs": [{"name": name, "about": {}, "body": {"kind": "x"}}]}
    path = write_records(tmp_path / "c.jsonl", [{"format": FORMAT, "version": 1, "statement": statement}])
    assert main(["check", str(path)]) == 1
    table = verify.audit(forecast={name: P * 3}, outcome=Y * 3, dependence="named", out=tmp_path / "out")
    assert main(["check", table.certificate]) == 0
    printed = capsys.readouterr().out
    assert printed.replace("\n", "").isprintable() and "\nvalid: all" not in printed
    assert repr(table).replace("\n", "").isprintable()


def test_each_smt_file_of_a_proved_obligation_is_unsat(tmp_path):
    result = verify.prove(lemma("x", [], "exp(x) >= 1 + x"), lemma("x", [], "x**2 >= 2 * x - 1"), out=tmp_path)
    files = [path for path in (tmp_path / "smt").iterdir() if "hypotheses" not in path.name]
    assert result.verdict == "proved" and {Solvers(20)(path.read_text()) for path in files} == {"unsat"}


def test_an_interval_holds_only_possible_differences():
    assert verify.compare(forecast={"a": [0, 1], "b": [1, 0]}, outcome=[1, 0]).interval == [-1, 1]


@pytest.mark.parametrize("lag", [0, -1, 1.5, True, False])
def test_a_lag_is_a_whole_number_from_one(lag):
    with pytest.raises(verify.BadInput, match=r"^lag: "):
        verify.audit(forecast=P, outcome=Y, lag=lag)


def test_an_options_value_may_start_with_a_minus(tmp_path):
    (table := tmp_path / "t.csv").write_text("p,y\n" + "".join(f"{p},{2 * y - 1}\n" for p, y in zip(P, Y, strict=True)))
    _, found = run("audit", table, "--forecast", "p", "--outcome", "y", "--outcomes", "-1,1", "--out", tmp_path / "o")
    assert found["forecasters"]["p"]["brier"] == pytest.approx(59 / 300)
    assert read_records(found["certificate"])[0]["table"]["outcomes"] == ["-1", "1"]


@pytest.mark.parametrize("error", [ZeroDivisionError("oops"), SystemExit(1), BaseException("a panic")])
def test_an_unexpected_exception_is_an_error_and_not_a_refutation(error, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(verify, "check", fail)
    code, found = run("check", "any.jsonl")
    assert (code, found["verdict"]) == (2, "error") and type(error).__name__ in found["message"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a POSIX shell and /dev/full")  # noqa: PTH110
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_a_full_or_closed_standard_output_is_an_error(redirection, tmp_path):
    command = f'"$0" -m verify certify "$1" --json --no-report {redirection}'
    arguments = [sys.executable, SPECS / "games" / "rock-paper-scissors.toml"]
    done = subprocess.run(["sh", "-c", command, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "standard output" in json.loads(done.stderr)["message"]
