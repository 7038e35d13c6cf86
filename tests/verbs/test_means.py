"""Forecasts of the mean of a number in a range: `audit`, `certify`, and the services."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from support import game, read_csv, read_records, run, write_records

import verify
from verify.kernel.errors import BadInput

WIDE = {"forecast": "f", "outcome": "y", "range": (0, 1000)}
OF_PROBABILITIES = ("brier", "log_loss", "log loss", "probabilit", "% of the time")


def regression(rows, bias=0, seed=0):
    chance = np.random.default_rng(seed)
    means = chance.uniform(400, 600, rows).round(3)
    return {"f": means + bias, "y": (means + chance.uniform(-80, 80, rows)).round(3), "t": np.arange(rows)}


def speaks_of_means(result):
    said = " ".join([result.summary, *result.details, *map(str, result.keys.items())]).lower()
    return not any(word in said for word in OF_PROBABILITIES)


def test_a_bias_of_a_third_of_a_deviation_is_found_and_told_in_the_outcomes_units():
    table = regression(600, bias=15)
    result = verify.audit(table, **WIDE)
    figures = result.forecasters["f"]
    assert result.verdict == "evidence" and result.range == ["0", "1000"] and speaks_of_means(result)
    assert figures["mean_squared_error"] == pytest.approx(np.mean((table["f"] - table["y"]) ** 2))
    finding = figures["findings"][0]
    assert (finding["rule"], finding["direction"]) == ("True", "too high")
    assert [finding["said"], finding["happened"]] == pytest.approx([table["f"].mean(), table["y"].mean()])


def test_true_means_leave_an_error_that_could_hide_in_the_outcomes_units():
    result = verify.audit(regression(2000), **WIDE)
    assert result.verdict == "no-evidence" and speaks_of_means(result)
    assert 2 < result.forecasters["f"]["hidden_error"] < 12


@pytest.mark.parametrize("ends", [(0, 1000), (-100, 803), ("0.5", "900.25")])
def test_a_rule_on_the_forecast_selects_its_rows_with_where(ends):
    table, options = regression(1500), WIDE | {"range": ends}
    table["f"] = table["f"] + np.where(table["f"] > 520, 50, -30)
    findings = verify.audit(table, **options).forecasters["f"]["findings"]
    assert {(x["rule"][:3], x["direction"]) for x in findings} >= {("f >", "too high"), ("f <", "too low")}
    for finding in findings:
        assert verify.audit(table, where=finding["rule"], **options).forecasters["f"]["rows"] == finding["rows"]


def test_a_bias_in_one_group_is_named():
    table = regression(1500)
    table |= {"shop": np.where(table["t"] % 4, "a", "b"), "f": table["f"] + 40 * (table["t"] % 4 == 0)}
    findings = verify.audit(table, group="shop", **WIDE).forecasters["f"]["findings"]
    assert {"shop": "b"} in [finding["group"] for finding in findings]


def test_a_peak_is_never_taken_inside_one_time():
    """Each time's rows are sorted by outcome, so bets would win for half of it."""
    swing = np.tile(np.repeat([300, 700], 50), 8)
    table = {"f": np.full(800, 500.00001), "y": swing, "t": np.arange(800) // 100}
    result = verify.audit(table, time="t", same_time="independent", dependence="named", **WIDE)
    assert result.forecasters["f"]["p_value"] == 1


def test_an_order_that_follows_the_outcomes_is_no_time():
    table = regression(600)
    order = table["y"].argsort()
    table |= {"f": table["f"][order], "y": table["y"][order]}
    assert verify.audit(table, time="t", **WIDE).verdict != "evidence"
    assert "sorted by outcome" in verify.certify(table, **WIDE).summary


def test_rows_that_share_one_outcome_are_one_event():
    chance = np.random.default_rng(1)
    outcomes, event = chance.uniform(50, 350, 20).round(2), chance.permutation(np.arange(20).repeat(50))
    said = outcomes.mean() + 15 + chance.normal(0, 3, 1000)
    table = {"f": said, "y": outcomes[event], "question": [f"q{number}" for number in event]}
    assert verify.audit(table, dependence="named", **WIDE).verdict == "evidence"
    assert verify.audit(table, **WIDE).verdict == "unknown"


def test_whole_ratings_may_be_rounded_means():
    table, options = {"f": [5] * 400, "y": [5, 5, 4, 5] * 100}, WIDE | {"range": (1, 5)}
    rounded, exact = verify.audit(table, **options), verify.audit(table, rounded_to=0, **options)
    assert rounded.verdict == "no-evidence" and "rounded, by 0.5." in rounded.summary
    assert exact.verdict == "evidence" and exact.forecasters["f"]["impossible"][0] == 4
    assert speaks_of_means(rounded) and speaks_of_means(exact)


def test_certify_takes_out_a_bias_and_gives_means():
    table = regression(1000, bias=40)
    result = verify.certify(table, **WIDE)
    errors = np.array(list(map(float, result.forecasts))) - table["y"]
    assert result.verdict == "certified" and speaks_of_means(result)
    assert result.mean_squared_error == pytest.approx(np.mean(errors**2))
    assert result.mean_squared_error < 1.04 * np.mean((table["f"] - 40 - table["y"]) ** 2)
    assert result.regret_bound == pytest.approx(1000**2 * 2 * np.log(32))


@pytest.mark.slow
def test_certify_learns_from_groups_and_features():
    table, chance = regression(600), np.random.default_rng(2)
    table |= {"x": chance.uniform(-1, 1, 600), "shop": chance.choice(["a", "b", "c"], 600)}
    noise = np.mean((table["f"] - table["y"]) ** 2)
    table["y"] = table["y"] + 120 * table["x"] + 90 * (table["shop"] == "b")
    result = verify.certify(table, feature="x", group="shop", **WIDE)
    assert result.mean_squared_error < 1.2 * noise < result.mean_squared_error_given["f"] / 3


def test_the_regret_bound_holds_against_outcomes_inside_the_range():
    """The given forecast is always right, and the learners have been taught to distrust it."""
    forecaster, chance = verify.Forecaster(range=(-5, 5)), np.random.default_rng(3)
    for said in chance.uniform(-5, 5, 600).tolist():
        forecaster.forecast(said)
        forecaster.observe(-said if forecaster.result().rows < 8 else said)
    result = forecaster.result()
    assert 600 * (result.mean_squared_error - result.mean_squared_error_given["given"]) <= result.regret_bound


@pytest.mark.parametrize("verb", ["audit", "certify"])
def test_certificates_state_their_range_and_check_and_draw(tmp_path, verb):
    table, out = tmp_path / "table.csv", tmp_path / "out"
    table.write_text("f,y\n" + "".join(f"{3 + row % 3}.25,{1 + row * 7 % 5}\n" for row in range(300)))
    run(verb, table, "--forecast", "f", "--outcome", "y", "--range", "1,7", "--out", out)
    certificate = out / "certificate.jsonl"
    for checked in (verify.check(certificate), verify.check(certificate, table)):
        assert (checked.verdict, checked.range) == ("valid", ["1", "7"]) and speaks_of_means(checked)
    verify.report(certificate, out=tmp_path / "report")
    page = (tmp_path / "report" / "report.html").read_text()
    assert "mean outcome" in page and "Brier" not in page and "probability" not in page
    if verb == "certify":
        first = read_csv(out / "forecasts.csv")[0]
        assert list(first) == ["f", "y", "mean", "exact_mean"]
        assert float(first["mean"]) == pytest.approx(float(Fraction(first["exact_mean"]))) == pytest.approx(3.25, 0.01)
    header, *records = read_records(certificate)
    header["statement"]["range"] = ["1", "2"]
    write_records(certificate, [header, *records])
    assert verify.check(certificate, table).verdict == "invalid"


def test_formulas_read_p_and_y_in_the_ranges_units():
    follower = game("(last - p) * (y - p) / 100", outcomes={"range": [-5, 5]}, state={"last": 2}, update={"last": "y"})
    result = verify.certify(follower, {"y": [1.5, -4, 5, 0]}, outcome="y", epsilon=0)
    assert [p.mean for p in result.forecasts] == [2, Fraction(3, 2), -4, 5]


def test_a_certificate_on_shares_is_not_about_a_spec_in_units(tmp_path):
    spec = game("0 * (y - p)", outcomes={"range": [-5, 5]})
    verify.certify(spec, rounds=3, out=tmp_path)
    header, *records = read_records(certificate := tmp_path / "certificate.jsonl")
    assert verify.check(certificate, spec).verdict == "valid"
    header["statement"]["bets_on_shares"] = True
    write_records(certificate, [header, *records])
    assert "differs from the spec in its bets_on_shares" in verify.check(certificate, spec).summary


def test_a_formula_audits_with_the_capital_that_it_states():
    spec = game("capital * (y - p) / 10", outcomes={"range": [-5, 5]})
    result = verify.audit(spec, {"f": [1, -2], "y": [3.5, 3]}, forecast="f", outcome="y", rounded_to=0)
    assert Fraction(result.forecasters["f"]["capital"]) == Fraction(5, 4) * Fraction(3, 2)


@pytest.mark.parametrize("formula", ["y * y - p", "abs(y - p)", "1 if y > p else -1", "1 / (y + 9)", "cut(y)"])
@pytest.mark.parametrize("place", ["move", "update"])
def test_formulas_that_are_not_linear_in_y_are_refused(formula, place):
    formulas = {"move": "0", "update": "s"} | {place: formula}
    spec = game(formulas["move"], outcomes={"range": [0, 2]}, state={"s": 0}, update={"s": formulas["update"]})
    with pytest.raises(BadInput, match=f"sceptic.{place}: .* linear in y"):
        verify.certify(spec, rounds=2)


def test_simulated_outcomes_lie_in_the_range(tmp_path):
    verify.certify(rounds=60, range=(10, 20), out=tmp_path)
    rows = read_csv(tmp_path / "forecasts.csv")
    assert len({row["outcome"] for row in rows}) > 40
    assert all(10 <= float(row[key]) <= 20 for row in rows for key in ("outcome", "mean"))


def test_a_forecaster_plays_as_certify_does_through_its_log_and_its_pickle(tmp_path):
    table, log = regression(120, bias=30), tmp_path / "log.jsonl"
    rows, served = list(zip(table["f"].tolist(), table["y"].tolist(), strict=True)), []
    copied = verify.Forecaster(range=(0, 1000))
    for part, settings in ((rows[:50], {"range": (0, 1000)}), (rows[50:], {})):
        copied = pickle.loads(pickle.dumps(copied))
        with verify.Forecaster(log=log, **settings) as logged:
            for said, outcome in part:
                served.append(logged.forecast(said))
                assert copied.forecast(said) == served[-1]
                logged.observe(outcome), copied.observe(outcome)
    certified = verify.certify(table, **WIDE).forecasts
    assert list(map(float, served)) == pytest.approx(list(map(float, certified)))
    assert verify.check(log).range == ["0", "1000"]
    with pytest.raises(BadInput, match="begun with range"):
        verify.Forecaster(log=log, range=(0, 999))


def test_a_monitor_finds_a_bias_and_says_where():
    monitor, table = verify.Monitor(range=(0, 1000)), regression(600, bias=-20)
    for said, outcome in zip(table["f"], table["y"], strict=True):
        monitor.observe(said, outcome)
    result, finding = monitor.result(), monitor.findings()[0]
    assert result.first_crossing < 300 and speaks_of_means(result)
    assert finding["direction"] == "too low" and finding["happened"] == pytest.approx(table["y"].mean())


def test_a_monitor_allows_for_rounding_in_every_forecast():
    exact, rounded = verify.Monitor(range=(1, 5)), verify.Monitor(range=(1, 5), rounded_to=1)
    for outcome in [3, 4, 3, 4, 3] * 60:
        exact.observe(3, outcome), rounded.observe(3, outcome)
    assert exact.has_evidence and not rounded.has_evidence


# Each is a forecast, and a law with that mean: pairs of an outcome and its chance.
LAWS = [
    (0, [(-1, "5/6"), (5, "1/6")]),
    (2, [(-5, "1/8"), (3, "7/8")]),
    ("-4.5", [(-5, "1/2"), ("-4.5", "1/4"), ("-3.5", "1/4")]),
]


@pytest.mark.parametrize(("said", "law"), LAWS)
@pytest.mark.parametrize("rounded_to", [None, "0.5"])
def test_a_monitors_bet_has_no_mean_gain_under_any_law(said, law, rounded_to):
    monitor = verify.Monitor(range=(-5, 5), rounded_to=rounded_to)
    for _ in range(30):
        monitor.observe(said, Fraction(said) + 1, groups={"shop": "a"})
    before, after = Fraction(monitor.result().capital), []
    for outcome, _ in law:
        twin = pickle.loads(pickle.dumps(monitor))
        twin.observe(Fraction(said) - Fraction(rounded_to or 0) / 2, outcome, groups={"shop": "a"})
        after.append(Fraction(twin.result().capital))
    assert min(after) < before < max(after)
    assert sum(Fraction(chance) * capital for (_, chance), capital in zip(law, after, strict=True)) <= before


def test_an_audits_e_value_has_a_mean_of_at_most_one():
    """Over every sequence of four outcomes, from a skewed law whose mean is the forecast."""
    mean = 0
    for jumps, orders in enumerate([1, 4, 6, 4, 1]):
        table = {"f": [-4] * 4, "y": [1] * jumps + [-4.5] * (4 - jumps)}
        result = verify.audit(table, forecast="f", outcome="y", range=(-5, 5), rounded_to=0)
        chance = orders * Fraction(1, 11) ** jumps * Fraction(10, 11) ** (4 - jumps)
        mean += chance * Fraction(result.forecasters["f"]["capital"])
    assert 0.1 < mean <= 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verify.Forecaster(range=(1, 5)).forecast(5.5), "the forecast 5.5 is outside the range, 1 to 5"),
        (lambda: verify.Monitor(range=(1, 5)).observe(2, 0), "the outcome 0 is outside the range, 1 to 5"),
        (lambda: verify.Monitor(range=(1, 5)).observe([0.5, 0.5], 2), "is not one number"),
        (lambda: verify.Monitor(range=(1, 5), rounded_to=4), "below the width of the range"),
        (lambda: verify.Monitor(range=(2, 2)), "its two ends are equal"),
        (lambda: verify.Forecaster(range=5), "the least and the greatest outcome"),
        (lambda: verify.Forecaster(range=(1, 5), outcomes=3), "names or a range, not both"),
        (lambda: verify.Forecaster(game("0", outcomes={"range": [0, 1]}), range=(0, 2)), "differs from"),
    ],
)
def test_bad_values_are_refused(call, message):
    with pytest.raises(BadInput, match=message):
        call()
