"""Every later release must accept these files of format 2. make.py says how they were made."""

import json
import pickle
import re
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from format_2 import kept_games
from format_2.figures import figures, table_of
from support import read_records

import verify
from verify.kernel import games
from verify.kernel.proof import steps

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "recorded.json").read_text(encoding="utf-8"))
CERTIFICATES = sorted(HERE.glob("certificates/*.jsonl"))


def assert_near(position, recorded):
    """A solver may pick another forecast."""
    assert position | {"capital": None} == recorded | {"capital": None}
    assert Fraction(position["capital"]) == pytest.approx(Fraction(recorded["capital"]), abs=1e-6)


@pytest.mark.parametrize("path", CERTIFICATES, ids=lambda path: path.stem)
def test_a_certificate_checks_with_its_recorded_figures(path):
    found, recorded = figures(path, table_of(path)), RECORDED["certificates"][path.stem]
    header, *_, closing = read_records(path)
    assert (header["version"], found["claim"]) == (2, closing["claims"]["verdict"])
    assert {place: found.get(place) for place in recorded} == pytest.approx(recorded)


def test_no_kind_lacks_a_certificate():
    cases = re.findall(r"^ +case (.*?):", Path(games.__file__).read_text(encoding="utf-8"), re.MULTILINE)
    kinds = {kind for case in cases for kind in re.findall(r'"(\w+)"', case)}
    assert {read_records(path)[0]["statement"]["kind"] for path in CERTIFICATES} == kinds


def test_no_rule_of_proof_lacks_a_certificate():
    proofs = [record["steps"] for path in CERTIFICATES for record in read_records(path) if "steps" in record]
    assert {step["rule"] for proof in proofs for step in proof} >= set(steps.RULES)


@pytest.mark.parametrize("parts", [".log", ".log*"], ids=["alone", "with its snapshot"])
@pytest.mark.parametrize("name", kept_games.LOGGED)
def test_a_log_that_was_never_closed_resumes(name, parts, tmp_path):
    assert (HERE / "logs" / f"{name}.log.snapshot").exists()
    for path in HERE.glob(f"logs/{name}{parts}"):
        shutil.copy(path, tmp_path)
    with kept_games.LOGGED[name](log=(log := tmp_path / f"{name}.log")) as resumed:
        assert kept_games.position(resumed) == RECORDED["logs"][name]["kept"]
        assert_near(kept_games.position(kept_games.play_on(name, resumed)), RECORDED["logs"][name]["later"])
        assert name != "monitor" or resumed.result().run == 2
    assert verify.check(log).verdict == "valid"


@pytest.mark.parametrize("name", kept_games.PICKLED)
def test_a_pickle_plays_on(name, tmp_path):
    played = kept_games.play_on(name, pickle.loads((HERE / "pickles" / f"{name}.pickle").read_bytes()))
    assert_near(kept_games.position(played), RECORDED["pickles"][name])
    played.save(tmp_path / "game.jsonl")
    assert verify.check(tmp_path / "game.jsonl").verdict == "valid"
