import subprocess
import sys

import pytest
from support import SPECS, game, read_records, run, write_records

import verify

TABLE = {"p": [0.3, 0.6, 0.8, 0.5, 0.1, 0.7], "y": [0, 1, 1, 0, 1, 0]}


@pytest.fixture(params=[None, SPECS / "sceptics" / "polynomial.toml"], ids=["standard", "formulas"])
def records(request, tmp_path):
    return read_records(verify.certify(request.param, TABLE, forecast="p", outcome="y", out=tmp_path).certificate)


def verdict(records, tmp_path, *about):
    return verify.check(write_records(tmp_path / "altered.jsonl", records), *about).verdict


@pytest.mark.parametrize(
    "change",
    [{"p": "0.25"}, {"p": "-7"}, {"p": 0.5}, {"y": 0}, {"y": 2}, {"y": True}, {"y": None}, {"y": "3/2"},
     {"given": ["0.2"]}, {"given": ["1.5"]}, {"given": []}, {"id": [1]}, {"extra": 1}],
)  # fmt: skip
def test_an_altered_round_is_rejected(records, change, tmp_path):
    assert verdict(records, tmp_path) == "valid"
    records[3] |= change
    assert verdict(records, tmp_path) == "invalid"


def test_every_altered_claim_is_rejected(records, tmp_path):
    for key in records[-1]["claims"]:
        assert verdict([*records[:-1], {"claims": records[-1]["claims"] | {key: "1/7"}}], tmp_path) == "invalid"


def test_an_altered_sceptic_is_rejected(records, tmp_path):
    records[0]["statement"]["sceptic"] = {"move": "y - p"}
    assert verdict(records, tmp_path) == "invalid"


def test_every_cut_is_rejected(records, tmp_path):
    whole = write_records(tmp_path / "whole.jsonl", records).read_bytes()
    for length in [*range(0, len(whole) - 1, 37), len(whole) - 2]:
        (tmp_path / "cut.jsonl").write_bytes(whole[:length])
        assert run("check", tmp_path / "cut.jsonl")[0] == 1
    assert verdict([*records, records[1]], tmp_path) == "invalid"


def test_a_true_certificate_of_another_table_is_rejected(records, tmp_path):
    assert verdict(records, tmp_path, TABLE) == "valid"
    assert verdict(records, tmp_path, TABLE | {"y": [0, 1, 1, 0, 1, 1]}) == "invalid"
    assert verdict(records, tmp_path, TABLE | {"p": [0.4, *TABLE["p"][1:]]}) == "invalid"
    assert verdict(records, tmp_path, {key: [*column, 1] for key, column in TABLE.items()}) == "invalid"


def test_a_true_certificate_of_another_spec_is_rejected(tmp_path):
    path = verify.certify(game("0", epsilon="1e-3"), rounds=3, out=tmp_path).certificate
    assert verify.check(path, game("0", epsilon="1e-3")).verdict == "valid"
    assert verify.check(path, game("y - p", epsilon="1e-3")).verdict == "invalid"
    assert verify.check(path, game("0", epsilon="1e-9")).verdict == "invalid"
    assert verify.check(path, game("0", epsilon="1/2")).verdict == "invalid"


def test_a_fault_in_the_spec_is_not_the_certificates(tmp_path):
    path = verify.certify(game("0"), rounds=3, out=tmp_path).certificate
    with pytest.raises(verify.BadInput, match="unknown key 'epsilom'"):
        verify.check(path, game("0") | {"epsilom": 0})


def test_check_needs_no_solver(records, tmp_path):
    absent = "import sys; sys.modules.update(dict.fromkeys(['sympy', 'z3', 'scipy', 'numpy', 'flint']))"
    program = f"{absent}; from verify.cli import main; sys.exit(main(['check', 'certificate.jsonl']))"
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False).returncode == 0


def test_the_example_on_the_format_page_is_valid(tmp_path):
    page = (SPECS.parent / "docs" / "certificate.md").read_text(encoding="utf-8")
    (tmp_path / "example.jsonl").write_text(page.split("```json\n")[1].split("```")[0])
    assert verify.check(tmp_path / "example.jsonl").verdict == "valid"
