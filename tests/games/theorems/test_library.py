import tomllib

import pytest
from games.theorems.in_process import claims_in_this_process
from support import SPECS

from verify.kernel.approach import rules as approach_rules
from verify.kernel.forecasting import rules

LIBRARY = SPECS / "theorems"


@pytest.mark.parametrize("path", sorted(LIBRARY.glob("*.toml")), ids=lambda path: path.stem)
def test_each_theorem_says_what_is_checked(path):
    assert tomllib.loads(path.read_text(encoding="utf-8")).keys() >= {
        "title",
        "statement",
        "source",
        "finite_form",
        "limit",
    }


@pytest.mark.parametrize(
    ("theorem", "table", "rule", "old", "new"),
    [
        ("vovk.thm1", rules.CONTINUOUS, "next_capital", "capital - floor", "capital + floor"),
        ("vovk.thm1", rules.CONTINUOUS, "is_defensive", "spent + charge", "spent - charge"),
        ("vovk.thm2", rules.RANDOMIZED, "side_bet", "- charge", "+ charge"),
        ("vovk.thm2", rules.RANDOMIZED, "side_bet", "1 + epsilon", "1 - epsilon"),
        ("blackwell.rate", approach_rules.APPROACH, "next_total", "+ paid", "- paid"),
        ("blackwell.rate", approach_rules.APPROACH, "is_safe", "<= offset", ">= offset"),
    ],
)
def test_a_flipped_sign_in_a_referee_fails_its_theorem(monkeypatch, theorem, table, rule, old, new):
    assert claims_in_this_process(LIBRARY / f"{theorem}.toml")["verdict"] == "proved"
    monkeypatch.setitem(table, rule, table[rule].replace(old, new))
    assert claims_in_this_process(LIBRARY / f"{theorem}.toml", 3)["verdict"] != "proved"
