"""The library's theorems about every size and horizon."""

import pytest
from games.theorems.in_process import claims_in_this_process
from support import SPECS

import verify
from verify.kernel.theorems.definitions import REFEREE_RULES

LIBRARY = SPECS / "theorems"
GUARANTEES = ["vovk.thm1.any-outcomes", "vovk.thm2.any-outcomes", "blackwell.rate.any-cone", "blackwell.rate.any-game"]
FALSE_TWINS = {
    "whole.aggregating": "too-sharp",
    "whole.perceptron": "no-square",
    "whole.prod": "first-order",
    "whole.projected-descent": "too-sharp",
    "whole.weighted-majority": "too-sharp",
}


@pytest.mark.parametrize("theorem", [*GUARANTEES, *FALSE_TWINS])
def test_the_kernel_checks_the_whole_theorem(theorem):
    claims = claims_in_this_process(LIBRARY / f"{theorem}.toml", 240)
    assert claims["verdict"] == "proved"
    assert {obligation["grade"] for obligation in claims["obligations"]} == {"kernel"}


@pytest.mark.slow
@pytest.mark.parametrize(("theorem", "twin"), FALSE_TWINS.items())
def test_a_false_twin_is_refuted_with_a_size_and_a_play(theorem, twin, tmp_path):
    claims = verify.prove(LIBRARY / f"{theorem}.{twin}.toml", timeout=30, out=tmp_path).to_dict()
    [refuted] = [obligation for obligation in claims["obligations"] if obligation["verdict"] == "refuted"]
    assert refuted["name"].startswith("guarantee")
    assert refuted["sizes"]
    assert refuted["play"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("theorem", "rule", "old", "new"),
    [
        ("vovk.thm1.any-outcomes", "continuous.next_capital", "capital - floor", "capital + floor"),
        ("vovk.thm2.any-outcomes", "randomized.side_bet", "- charge", "+ charge"),
        ("blackwell.rate.any-cone", "approach.is_safe", "<= offset", ">= offset"),
        ("blackwell.rate.any-game", "approach.next_total", "+ paid", "- paid"),
    ],
)
def test_a_flipped_sign_in_a_referee_refutes_its_guarantee(monkeypatch, theorem, rule, old, new):
    monkeypatch.setitem(REFEREE_RULES, rule, REFEREE_RULES[rule].replace(old, new))
    assert claims_in_this_process(LIBRARY / f"{theorem}.toml", 30)["verdict"] == "refuted"
