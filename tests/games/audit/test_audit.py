import json
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import verify


def figures(*arguments, **options):
    return verify.audit(*arguments, **options).forecasters["forecast"]


def test_only_one_outcome_occurs():
    found = figures(forecast=[0.9, 0.7, 1], outcome=[1, 1, 1])
    assert (found["brier"], found["unc"]) == (1 / 30, 0)


def test_bin_means():
    assert figures(forecast=[0, 1], outcome=[0, 1])["mcb"] == 0


def test_certain_and_wrong():
    result = verify.audit(forecast=[0, 1, 0, 0.5], outcome=[0, 1, 1, 1], rounded_to=0)
    found = result.forecasters["forecast"]
    assert (result.verdict, found["brier"], found["impossible"], found["log10_e"]) == ("evidence", 5 / 16, [4], "inf")
    assert "NaN" not in json.dumps(result.to_dict())


@pytest.mark.parametrize("options", [{"lag": 8}, {"time": [i // 8 for i in range(40)]}])
def test_one_coin_for_eight_rows_gives_no_more_than_fair_odds(options):
    capitals = [
        Fraction(figures(forecast=[0.5] * 40, outcome=[y for y in coins for _ in range(8)], **options)["capital"])
        for coins in product((0, 1), repeat=5)
    ]
    assert sum(capitals) <= 32


def test_findings_name_the_group_and_the_range():
    chance = random.Random(0)
    said, teams = [round(chance.random(), 2) * 0.98 + 0.01 for _ in range(6000)], chance.choices("abcdef", k=6000)
    happened = [
        int(chance.random() < (p - 0.25 if team == "c" and p > 0.5 else p)) for p, team in zip(said, teams, strict=True)
    ]
    first = figures(forecast=said, outcome=happened, group={"team": teams})["findings"][0]
    assert first["group"] == {"team": "c"} and first["p_range"][0] > 0.4
    assert first["said"] - first["happened"] == pytest.approx(0.25, abs=0.06)


def test_three_outcomes_from_arrays():
    outcomes = np.random.default_rng(0).choice(3, 600, p=[0.6, 0.2, 0.2])
    [found] = verify.audit(forecast=np.tile([0.2, 0.3, 0.5], (600, 1)), outcome=outcomes).forecasters.values()
    assert found["log10_e"] > 20 and found["brier"] == pytest.approx(found["mcb"] - found["dsc"] + found["unc"])


def test_every_published_figure(shared):
    wheres = {"ties_dropped": {"nfl_games.csv": "result1 != 0.5", "mlb_games.csv": "prob1_outcome != 0.5"}}
    checked = 0
    for name, entry in json.loads((shared / "data" / "figures.json").read_text())["files"].items():
        for key, figure in entry["figures"].items():
            if (
                name.startswith(("seattle", "club"))
                or (name == "mlb_games.csv" and key != "all")
                or not figure.get("brier")
            ):
                continue
            included = figure["rows_included"].replace(", uncalled included", "") if "2018" in name else "all"
            where = " and ".join(
                f"{column} == {value if value.isdigit() else repr(value)}"
                for column, _, value in (part.partition(" = ") for part in included.split(" and "))
                if value
            )
            options = {"where": wheres.get(key, {}).get(name) or where or None, "missing": "-0.01"}
            result = verify.audit(
                shared / "data" / name, forecast=figure["forecast"], outcome=figure["outcome"], **options
            )
            found = result.forecasters[figure["forecast"]]
            assert found["rows"] == figure["n"]
            assert all(f"{found[x]:.12f}" == figure[x] for x in ("brier", "mcb", "dsc", "unc") if x in figure), (
                name,
                key,
            )
            assert "2018" not in name or result.verdict == "unknown"
            checked += 1
    assert checked > 40


def test_a_live_log_is_not_replaced(tmp_path):
    with verify.Monitor(log=tmp_path / "certificate.jsonl"), pytest.raises(verify.BadInput, match="has a writer"):
        verify.audit(forecast=[0.5], outcome=[1], out=tmp_path)
