import re
import tomllib

import pytest
from games.theorems.in_process import claims_in_this_process
from support import SPECS

import verify
from verify.kernel.approach import rules as approach_rules
from verify.kernel.forecasting import rules

LIBRARY = SPECS / "theorems"
TITLED = sorted(SPECS.glob("*/*.toml"))


def read(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


def fixed_sizes(spec):
    """The sizes that a spec lists, and the lengths that it writes as numbers."""
    sizes = [size if isinstance(size, list) else [size] for size in spec.get("sizes", {}).values() if size != "any"]
    declared = " ".join(name for key in ("variables", "parameters", "inputs") for name in spec.get(key, []))
    return {str(size) for choices in sizes for size in choices} | set(re.findall(r"\[(\d+)\]", declared))


@pytest.mark.parametrize("path", TITLED, ids=lambda path: path.stem)
def test_a_title_starts_with_false_just_when_a_refutation_is_expected(path):
    spec = read(path)
    assert spec["title"].startswith("False: ") == (spec.get("expect") == "refuted")


@pytest.mark.parametrize("path", sorted(LIBRARY.glob("*.toml")), ids=lambda path: path.stem)
def test_a_theorem_at_fixed_sizes_is_titled_as_an_instance_with_its_sizes(path):
    spec = read(path)
    is_one_game = spec["kind"] in ("approach", "regret")
    if (fixed_sizes(spec) or is_one_game) and spec.get("expect") != "refuted":
        assert re.match(r"Instance: .*\d", spec["title"])


def test_no_two_specs_share_a_title():
    titles = [read(path)["title"] for path in TITLED]
    assert [title for title in titles if titles.count(title) > 1] == []


@pytest.mark.parametrize("words", [2, 5])
def test_a_lemma_for_any_size_can_be_used_at_a_listed_one(tmp_path, words):
    spec = read(LIBRARY / "kosoy.a7.variance.toml")
    user = {key: spec[key] for key in ("kind", "variables", "assume", "claim")}
    result = verify.prove(user | {"sizes": {"W": [words]}, "using": ["kosoy.a7.variance"]}, out=tmp_path)
    assert result.verdict == "proved"


@pytest.mark.parametrize("path", sorted(LIBRARY.glob("*.toml")), ids=lambda path: path.stem)
def test_each_theorem_says_what_is_checked(path):
    assert read(path).keys() >= {"title", "statement", "source", "finite_form", "limit"}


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
