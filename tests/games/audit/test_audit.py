import json
import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from gmpy2 import mpfr, mpq
from hypothesis import given
from hypothesis import strategies as st
from support import game, read_records, run, write_records

import verify
from verify.kernel.audit.referee import DOWN

KELLY = game("capital * (y - p)")


def figures(*arguments, **options):
    return verify.audit(*arguments, **options).forecasters["forecast"]


def test_only_one_outcome_occurs():
    found = figures(forecast=[0.9, 0.7, 1], outcome=[1, 1, 1])
    assert (found["brier"], found["unc"]) == (1 / 30, 0)


def test_bin_means():
    assert figures(forecast=[0, 1], outcome=[0, 1])["mcb"] == 0


def test_certain_and_wrong():
    result = verify.audit(forecast=[0, 1, 0, 0.5], outcome=[0, 1, 1, 1])
    found = result.forecasters["forecast"]
    assert (result.verdict, found["brier"], found["impossible"], found["log10_e"]) == ("evidence", 5 / 16, [4], "inf")
    assert "NaN" not in json.dumps(result.to_dict())


def test_evidence_is_not_counted_twice():
    result = verify.audit(KELLY, forecast=[0.5] * 5, outcome=[1] * 5)
    assert (result.verdict, result.forecasters["forecast"]["capital"]) == ("no-evidence", "243/32")


@pytest.mark.parametrize("spec", [KELLY, None], ids=["formulas", "standard"])
@pytest.mark.parametrize("options", [{}, {"lag": 2}, {"time": [1, 1, 2, 3, 3]}, {"group": list("abaab")}])
def test_the_capital_has_mean_one_under_true_forecasts(spec, options):
    said, mean = [Fraction(k, 10) for k in (5, 1, 7, 7, 3)], 0
    for outcomes in product((0, 1), repeat=5):
        chance = math.prod(p if y else 1 - p for p, y in zip(said, outcomes, strict=True))
        mean += chance * Fraction(figures(spec, forecast=said, outcome=outcomes, **options)["capital"])
    assert 1 - Fraction(1, 10**30) < mean <= 1


@pytest.mark.parametrize("options", [{"lag": 8}, {"time": [i // 8 for i in range(40)]}])
def test_one_coin_for_eight_rows_gives_no_more_than_fair_odds(options):
    capitals = [
        Fraction(figures(forecast=[0.5] * 40, outcome=[y for y in coins for _ in range(8)], **options)["capital"])
        for coins in product((0, 1), repeat=5)
    ]
    assert sum(capitals) <= 32


@pytest.mark.parametrize(("move", "cause"), [("y - p", "below 0"), ("capital * (y - 0.4)", "expected gain")])
def test_a_sceptic_that_cannot_audit(move, cause, tmp_path):
    result = verify.audit(game(move), forecast=[0.5] * 9, outcome=[0] * 9, out=tmp_path)
    assert result.verdict == "refuted" and cause in result.summary
    assert verify.check(result.certificate, {"forecast": [0.5] * 9, "outcome": [0] * 9}).claim == "refuted"


def test_a_sceptic_may_stake_all_it_has():
    found = figures(game("capital * (y - p) / p"), forecast=[0.3] * 9, outcome=[1] * 8 + [0])
    assert (found["first_crossing"], found["log10_e"]) == (4, "-inf")


@given(st.fractions(-9, 9), st.integers(0, 2**128 - 1))
def test_the_capital_is_rounded_down(fraction, mantissa):
    base = mpfr(mantissa, 128)
    assert mpq(DOWN.add(base, mpq(fraction))) <= mantissa + mpq(fraction)
    for gain in (mpq(fraction), fraction.numerator * 10**50):
        assert mpq(DOWN.div(DOWN.mul(base, gain), 3 * 10**60)) <= mantissa * mpq(gain, 3 * 10**60)


def test_findings_name_the_group_and_the_range():
    chance = random.Random(0)
    said, teams = [round(chance.random(), 2) * 0.98 + 0.01 for _ in range(6000)], chance.choices("abcdef", k=6000)
    happened = [
        int(chance.random() < (p - 0.25 if team == "c" and p > 0.5 else p)) for p, team in zip(said, teams, strict=True)
    ]
    first = figures(forecast=said, outcome=happened, group={"team": teams})["findings"][0]
    assert first["group"] == {"team": "c"} and first["p_range"][0] > 0.4
    assert first["said"] - first["happened"] == pytest.approx(0.25, abs=0.06)


def test_several_forecasters_share_the_level():
    data = {"outcome": [1] * 8, "spec": KELLY}
    assert verify.audit(forecast=[0.5] * 8, **data).verdict == "evidence"
    assert verify.audit(forecast=[[0.5] * 8, [0.9] * 8], **data).verdict == "no-evidence"


def test_three_outcomes_from_arrays():
    outcomes = np.random.default_rng(0).choice(3, 600, p=[0.6, 0.2, 0.2])
    [found] = verify.audit(forecast=np.tile([0.2, 0.3, 0.5], (600, 1)), outcome=outcomes).forecasters.values()
    assert found["log10_e"] > 20 and found["brier"] == pytest.approx(found["mcb"] - found["dsc"] + found["unc"])


@pytest.mark.parametrize("verb", [verify.audit, verify.compare])
def test_forgeries(verb, tmp_path):
    table = {"a": [0.2, 0.6, 0.9, 0.4], "b": [0.5] * 4, "y": [1, 0, 0, 1], "day": [1, 2, 2, 3]}
    result = verb(table, forecast=["a", "b"], outcome="y", time="day", out=tmp_path)
    assert verify.check(result.certificate, table).claim == result.verdict
    assert verify.check(result.certificate, table | {"day": [1, 2, 3, 4]}).verdict == "invalid"
    header, first, *rest, closing = read_records(result.certificate)
    for forged in ([first | {"y": 0}, *rest, closing], [*rest, closing], [first, *rest]):
        assert verify.check(write_records(tmp_path / "forged", [header, *forged])).verdict == "invalid"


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


def test_noaa_is_better_than_sidc(shared, tmp_path):
    options = ["--forecast", "NOAA", "--forecast", "SIDC", "--outcome", "rlz.C1", "--out", tmp_path]
    code, result = run("compare", shared / "data" / "SF.FC.C1.csv", *options)
    assert (code, result["better"], round(result["difference"], 4)) == (0, "NOAA", -0.0223)


def test_rows_that_share_a_time_widen_the_interval():
    data = {"forecast": {"a": [0.8] * 60, "b": [0.5] * 60}, "outcome": [1] * 60}
    assert verify.compare(**data).better == "a"
    assert verify.compare(**data, time=[i // 30 for i in range(60)]).better is None


def test_a_live_log_is_not_replaced(tmp_path):
    with verify.Monitor(log=tmp_path / "certificate.jsonl"), pytest.raises(verify.BadInput, match="has a writer"):
        verify.audit(forecast=[0.5], outcome=[1], out=tmp_path)
