"""Format 2's rules for audits, and what stays as it was in format 1."""

import io
import json
import shutil
from pathlib import Path

import pytest
from second_checker import naive
from support import game, read_records, write_records

import verify
from verify.games.forecasting.sceptics import shipped_name
from verify.kernel.betting.protocol import Facts
from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput
from verify.kernel.exact.numbers import GRID, read_scaled

FORMAT_1 = Path(__file__).parents[3] / "format_1"
TINY = {"p": ["1e-25", "1e-25", 0.5, 0.5, "1e-300", 0.5], "y": [0, 0, 1, 0, 1, 0]}
STANDARD = game(use="standard")


def audited(folder, spec=None, table=TINY):
    """The standard online bettors are a Monitor's."""
    if spec in (None, STANDARD):
        with verify.Monitor(log=folder / "certificate.jsonl") as monitor:
            for p, y in zip(table["p"], table["y"], strict=True):
                monitor.observe(p, y)
    else:
        verify.audit(spec, table, forecast="p", outcome="y", out=folder, report=False)
    return folder / "certificate.jsonl"


def format_1_referee():
    header = read_records(FORMAT_1 / "monitor.log")[0]
    return Certificate(io.BytesIO(json.dumps(header).encode())).replay.referee


def row(text):
    return Facts((), (), ("north",)), (GRID - read_scaled(text), read_scaled(text))


@pytest.mark.parametrize("name", ["standard", "k29*", "portfolio"])
def test_a_rule_of_format_2_checks_there_and_is_refused_in_format_1(name, tmp_path):
    path = audited(tmp_path, game(use=name))
    assert verify.check(path, game(use=name)).verdict == "valid"
    assert naive.objection(path.read_bytes()) is None
    header, *rest = read_records(path)
    assert header["version"] == 2
    write_records(path, [header | {"version": 1}, *rest])
    assert "not part of format 1" in verify.check(path).summary
    assert naive.objection(path.read_bytes()) == "a key of format 2"


@pytest.mark.parametrize(("key", "value"), [("max_stake", 0), ("max_stake", 2**40 + 1), ("max_risk", "1/2")])
def test_bettors_take_only_a_max_stake_that_rules_out_debt(key, value, tmp_path):
    header, *rest = read_records(audited(tmp_path))
    header["statement"]["game"]["sceptic"][key] = value
    result = verify.check(write_records(tmp_path / "edited.jsonl", [header, *rest]))
    assert result.verdict == "invalid"
    assert key in result.summary


def test_a_bet_is_cut_down_to_max_risk_and_otherwise_is_debt():
    def result(**more):
        spec = game("100 * (y - p)", **more)
        return verify.audit(spec, {"p": [0.5, 0.5, 0.5], "y": [1, 1, 0]}, forecast="p", outcome="y")

    assert result().verdict == "refuted"
    assert result(max_risk="1/2").forecasters["p"]["capital"] == "9/8"
    for share in ("0", "1"):
        with pytest.raises(BadInput, match="max_risk"):
            result(max_risk=share)


def test_max_risk_does_not_make_an_unfair_bet_legal():
    spec = game("100 * (y - p) + 1", max_risk="1/2")
    assert verify.audit(spec, TINY, forecast="p", outcome="y").verdict == "refuted"


def test_format_1_is_still_about_the_standard_spec_and_its_log_stays_format_1(tmp_path):
    assert verify.check(FORMAT_1 / "monitor.jsonl", STANDARD).verdict == "valid"
    assert verify.check(FORMAT_1 / "monitor.jsonl", game(use="k29")).verdict == "invalid"
    log = Path(shutil.copy(FORMAT_1 / "monitor.log", tmp_path))
    with verify.Monitor(STANDARD, log=log) as monitor:
        monitor.observe(0.5, "rain", groups={"city": "north"})
    assert read_records(log)[0] == read_records(FORMAT_1 / "monitor.log")[0]
    assert verify.check(log).verdict == "valid"


@pytest.mark.parametrize("version", [1, 2])
def test_a_log_whose_header_was_cut_short_starts_again(version, tmp_path):
    (log := tmp_path / "log").write_text(f'{{"format":"verify-certificate","version":{version},"statement":{{"ki')
    assert verify.Monitor(log=log).close().rows == 0


def test_format_1_names_the_rows_that_would_lead_to_a_foul():
    referee = format_1_referee()
    for text in ("0", "1e-15", "0.5", "0." + "9" * 300):
        referee.require_safe(*row(text))
    with pytest.raises(BadInput, match="format 1"):
        referee.require_safe(*row("1e-25"))
    referee.open(1, *row("1e-25"))  # as 0.2.0 did
    referee.settle(1, 0)
    with pytest.raises(BadInput, match="format 1"):
        referee.require_safe(*row("0.5"))


@pytest.mark.parametrize(
    ("file", "name"), [("standard", "standard"), ("pool", "pool"), ("audit", "standard"), ("continuous", None)]
)
def test_shipped_sceptics_of_format_1_keep_their_names(file, name):
    assert shipped_name(read_records(FORMAT_1 / f"{file}.jsonl")[0]["statement"]) == name


@pytest.mark.parametrize("name", ["standard", "portfolio", "contrarian", "k29", "k29*", "kernel"])
def test_only_a_sceptic_that_equals_a_shipped_one_has_its_name(name, tmp_path):
    statement = read_records(audited(tmp_path, game(use=name)))[0]["statement"]
    assert shipped_name(statement) == name
    sceptic = statement["game"]["sceptic"]
    changed = next(key for key in ("bettors", "accounts", "move") if key in sceptic)
    sceptic[changed] = sceptic[changed][1:]
    assert shipped_name(statement) is None


def test_no_accounts_are_not_a_shipped_sceptic():
    statement = read_records(FORMAT_1 / "pool.jsonl")[0]["statement"]
    assert shipped_name(statement | {"given": [], "sceptic": {"accounts": []}}) is None
