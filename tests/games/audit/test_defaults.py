"""What the standard audit assumes by default, and what it finds."""

import numpy as np
import pytest
from support import read_records, run, write_records

import verify
from verify.kernel.tallies.referee import TallyReferee


def shifted(p, shift):
    return 1 / (1 + (1 - p) / p * np.exp(-shift))


def table(rows, truth, seed=0, **columns):
    """`truth` gives the real probabilities from the columns."""
    chance = np.random.default_rng(seed)
    found = {"p": chance.uniform(0.05, 0.95, rows)} | {name: make(chance, rows) for name, make in columns.items()}
    return found | {"y": (chance.random(rows) < truth(found)).astype(int)}


def audit(data, **options):
    return verify.audit(data, forecast="p", outcome="y", **options)


def normal(chance, rows):
    return chance.normal(size=rows)


def days(_, rows):
    return np.datetime64("2020-01-01") + np.arange(rows)


def oracle(data, truth):
    q, p = truth(data), data["p"]
    return np.log10(np.where(data["y"], q / p, (1 - q) / (1 - p))).sum()


FEATURES = dict.fromkeys("abcd", normal)
FAULTS = {
    "a shift": (lambda x: shifted(x["p"], 0.4), 0.93),
    "a slope": (lambda x: shifted(x["p"], -0.35 * np.log(x["p"] / (1 - x["p"]))), 0.93),
    "a wave": (lambda x: x["p"] + 0.1 * np.sin(2 * np.pi * x["p"]), 0.88),
    "one condition": (lambda x: shifted(x["p"], 0.8 * (x["b"] >= 0.5)), 0.85),
    "two conditions": (lambda x: shifted(x["p"], 0.9 * (x["b"] >= 0) * (x["d"] < 0.3)), 0.8),
    "linear": (lambda x: shifted(x["p"], 0.45 * x["c"]), 0.8),
    "exclusive or": (lambda x: shifted(x["p"], 0.4 * np.sign(x["a"] * x["b"])), 0.7),
}


@pytest.mark.parametrize(("truth", "share"), FAULTS.values(), ids=FAULTS)
def test_it_makes_most_of_what_the_oracle_would(truth, share):
    data = table(8_000, truth, **FEATURES)
    assert audit(data, feature=list(FEATURES)).forecasters["p"]["log10_e"] > share * oracle(data, truth)


def test_a_findings_rule_selects_its_rows():
    data = table(4_000, FAULTS["two conditions"][0], **FEATURES)
    first = audit(data, feature=list(FEATURES)).forecasters["p"]["findings"][0]
    assert (first["direction"], first["p_value"] < 1e-9) == ("too low", True)
    assert audit(data, where=first["rule"]).forecasters["p"]["rows"] == first["rows"]


def test_the_order_of_the_rows_changes_nothing():
    data = table(2_000, FAULTS["one condition"][0], **FEATURES)
    orders = np.arange(2_000), np.argsort(data["y"], kind="stable"), np.random.default_rng(1).permutation(2_000)
    results = [audit({name: x[order] for name, x in data.items()}, feature=list(FEATURES)) for order in orders]
    assert {result.verdict for result in results} == {"evidence"}
    assert len({result.forecasters["p"]["log10_e"] for result in results}) == 1


def test_a_named_time_says_when_a_fault_began():
    data = table(3_000, lambda x: shifted(x["p"], 1.2 * (np.arange(3_000) >= 2_500)), day=days)
    found = audit(data, time="day").forecasters["p"]
    began = np.datetime64(found["findings"][0]["period"][0][:10])
    assert abs(began - data["day"][2_500]) < np.timedelta64(60, "D") and 2_500 < found["first_crossing"] < 2_900
    assert audit(data, where=found["findings"][0]["rule"]).forecasters["p"]["rows"] == found["findings"][0]["rows"]


def test_the_order_of_a_date_that_we_picked_gives_no_evidence():
    data = table(2_000, lambda x: shifted(x["p"], np.where(np.arange(2_000) < 1_000, 0.5, -0.5)), day=days)
    result = audit(data)
    assert result.verdict == "unknown" and 'time="day"' in result.summary


def test_a_named_time_that_follows_the_outcomes_gives_no_evidence():
    data = table(1_000, lambda x: x["p"])
    order = np.argsort(data["y"], kind="stable")
    assert audit({name: x[order] for name, x in data.items()} | {"t": np.arange(1_000)}, time="t").verdict == "unknown"


def test_blank_outcomes_count_at_their_worst():
    data = table(1_500, lambda x: x["p"])
    data["y"] = [None if not y and i % 3 == 0 else y for i, y in enumerate(data["y"].tolist())]
    result = audit(data)
    assert result.verdict == "unknown" and "blank_outcomes=" in result.summary
    assert audit(data, blank_outcomes="ignore").verdict == "evidence"


def test_rounding_alone_is_no_evidence():
    data = {"p": [0.01] * 20_000, "y": [1] * 290 + [0] * 19_710}
    result = audit(data)
    assert result.verdict == "unknown" and "rounded_to=" in result.summary
    assert (audit(data, rounded_to=0).verdict, audit(data, rounded_to=0.01).verdict) == ("evidence", "no-evidence")


def test_rounding_alone_is_no_finding():
    data = {"p": [0.01] * 20_000 + [0.53] * 500, "y": [1] * 296 + [0] * 19_704 + [1] * 150 + [0] * 350}
    assert {x["direction"] for x in audit(data).forecasters["p"]["findings"]} == {"too high"}


def test_a_rounded_zero_that_happens_is_listed_and_is_no_proof():
    data = {"p": [0.0] * 400 + [0.37], "y": [1] + [0] * 400}
    result = audit(data)
    assert (result.verdict, result.forecasters["p"]["impossible"]) == ("no-evidence", [2])


@pytest.mark.parametrize(("side", "verdict"), [("low", "evidence"), ("high", "no-evidence")])
def test_one_side(side, verdict):
    assert audit(table(1_000, lambda x: shifted(x["p"], 0.6)), side=side).verdict == verdict


def test_rows_that_all_share_a_date_cannot_say():
    assert audit(table(300, lambda x: x["p"] ** 3) | {"day": ["2020-01-01"] * 300}).verdict == "unknown"


def test_a_count_stands_for_its_trials():
    counted = verify.audit({"p": [0.2, 0.6], "k": [40, 55], "n": [100, 100]}, forecast="p", outcome="k", count="n")
    spelled = audit(
        {"p": [0.2] * 100 + [0.6] * 100, "y": [1] * 40 + [0] * 60 + [1] * 55 + [0] * 45}, dependence="named"
    )
    for key in ("log10_e", "brier", "log_loss", "mcb"):
        assert counted.forecasters["p"][key] == pytest.approx(spelled.forecasters["p"][key])


@pytest.mark.slow
def test_many_classes_that_are_too_sure():
    chance = np.random.default_rng(0)
    truth = chance.dirichlet(np.full(200, 0.02), 1_500)
    outcomes = (truth.cumsum(axis=1) > chance.random((1_500, 1))).argmax(axis=1)
    said = truth**2 / (truth**2).sum(axis=1, keepdims=True)
    assert verify.audit(forecast=truth, outcome=outcomes).verdict == "no-evidence"
    [found] = verify.audit(forecast=said, outcome=outcomes).forecasters.values()
    assert (found["findings"][0]["outcome"], found["findings"][0]["direction"]) == ("the top label", "too high")
    assert found["log_loss"] == pytest.approx(-np.log(said[np.arange(1_500), outcomes]).mean())


def test_defaults_that_are_ten_times_too_low(shared, tmp_path):
    options = [shared / "data" / "sp_defaults.csv", "--outcome", "defaults", "--count", "n", "--time", "year"]
    assert run("audit", *options, "--forecast", "pd", "--out", tmp_path)[1]["verdict"] == "no-evidence"
    assert (
        run("audit", *options, "--forecast", "pd_tenth", "--out", tmp_path)[1]["forecasters"]["pd_tenth"]["log10_e"] > 6
    )


def test_a_certificate_that_leaves_out_a_guessed_clustering_does_not_check(tmp_path):
    data = {name: x.repeat(30) for name, x in table(100, lambda x: x["p"], seed=3).items()}
    header, forecaster, *views, _ = read_records(audit(data, out=tmp_path).certificate)
    assert forecaster["undecided"]["reason"] == "dependence"
    records = [forecaster | {"ways": forecaster["ways"][:1], "undecided": None}, *(x for x in views if x["way"] == 0)]
    referee = TallyReferee(header["statement"])
    for record in records:
        referee.read(record)
    forged = write_records(tmp_path / "forged.jsonl", [header, *records, {"claims": referee.close().claims}])
    assert (verify.check(forged).claim, verify.check(forged, data).verdict) == ("evidence", "unknown")


def test_a_search_that_lies_about_its_counts_gets_no_evidence(monkeypatch):
    from verify.games.audit.search import one_by_one

    monkeypatch.setattr(one_by_one._Sums, "log_capitals", lambda _, stakes: np.full(len(stakes), 99.0))
    assert audit(table(500, lambda x: x["p"])).verdict == "no-evidence"
