"""Forecasts as Python programs hold them give the true score in every entry point."""

from collections import namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables.table_helpers import load, seconds

import verify
from verify.online.defence import Defence

pa, xr = pytest.importorskip("pyarrow"), pytest.importorskip("xarray")

P, Y = [0.8, 0.3, 0.6, 0.4, 0.2, 0.7], [1, 0, 1, 1, 0, 0]
Q = [0.2, 0.7, 0.4, 0.6, 0.8, 0.3]
BOTH = np.array([Q, P]).T
Weather = namedtuple("Weather", "rain dry")


def brier(*table, **options):
    (figures,) = verify.audit(*table, **options).forecasters.values()
    return Fraction(figures["brier"]).limit_denominator(10**7)


FORECASTS = {
    "pyarrow": lambda: pa.array(P, pa.float32()),
    "pyarrow chunks": lambda: pa.chunked_array([P[:2], P[2:]]),
    "pyarrow lists": lambda: pa.array(BOTH.tolist()),
    "pyarrow table": lambda: pa.table({"1": P, "0": Q}),
    "xarray": lambda: xr.DataArray(np.float32(P)),
    "xarray matrix": lambda: xr.DataArray(BOTH[:, ::-1], dims=("row", "class"), coords={"class": [1, 0]}),
    "0-d arrays": lambda: [np.array(p, np.float32) for p in P],
    "0-d xarrays": lambda: list(xr.DataArray(P)),
    "dictionaries": lambda: [{True: p, False: q} for p, q in zip(P, Q, strict=True)],
    "Series as rows": lambda: [pd.Series({"yes": p, "no": q}) for p, q in zip(P, Q, strict=True)],
    "arrays in cells": lambda: pd.Series(list(np.float32(BOTH))),
    "frame": lambda: pd.DataFrame({True: P, False: Q}),
    "polars frame": lambda: pl.DataFrame({"prob_1": P, "prob_0": Q}),
    "matrix": lambda: BOTH,
    "column vector": lambda: BOTH[:, 1:],
    "frame of one column": lambda: pd.DataFrame({"prob_1": P}),
    "sorted Series": lambda: pd.Series(P).sort_values(),
    "generator": lambda: (p for p in P),
}


@pytest.mark.parametrize("kind", FORECASTS)
def test_a_forecast_keyword_takes_any_container(kind):
    make = FORECASTS[kind]
    assert brier(forecast=make(), outcome=pd.Series(Y)) == Fraction(59, 300)
    assert brier(pd.DataFrame({"y": Y, "forecast": Q}), forecast=make(), outcome="y") == Fraction(59, 300)


@pytest.mark.parametrize(
    "outcome", [pa.array(Y), xr.DataArray(Y), [np.array(y) for y in Y], np.eye(2)[Y], pd.get_dummies(Y)[[1, 0]]]
)
def test_an_outcome_keyword_takes_any_container(outcome):
    assert brier(forecast=P, outcome=outcome, outcomes=[0, 1]) == Fraction(59, 300)


@pytest.mark.parametrize("table", [pl.DataFrame({"y": Y}), pa.table({"y": Y}), {"y": Y}, [{"y": y} for y in Y]])
def test_any_table_in_memory_takes_one_more_column(table):
    assert brier(table, forecast=np.array(P), outcome="y") == Fraction(59, 300)
    with pytest.raises(verify.BadInput, match="has 5 values"):
        brier(table, forecast=np.array(P[1:]), outcome="y")


def test_a_frame_is_matched_by_its_columns_names():
    frame = pd.DataFrame([[0.7, 0.2, 0.1], [0.5, 0.3, 0.2]], columns=["win", "draw", "loss"])
    assert brier(forecast=frame, outcome=["win", "draw"], outcomes=["draw", "loss", "win"]) == Fraction(46, 100)
    assert brier(forecast=frame, outcome=["win", "draw"]) == Fraction(46, 100)


@pytest.mark.parametrize("forecast", [pd.Series(Q, name="prob_0"), pd.DataFrame({"prob_0": Q})])
def test_a_lone_column_named_after_the_first_outcome_is_refused(forecast):
    with pytest.raises(verify.BadInput, match="named after the first"):
        verify.audit(forecast=forecast, outcome=Y)


def test_an_empty_dictionary_sits_out_and_a_class_left_out_has_no_chance():
    forecasts = [{}, {"a": 1.0}, {"b": 0.5, "a": 0.5}, {"c": 0.5, "a": 0.25, "b": 0.25}]
    assert brier(forecast=forecasts, outcome=list("abca")) == (2 + Fraction(3, 2) + Fraction(7, 8)) / 3


def test_every_series_follows_the_outcomes_index():
    frame = pd.DataFrame({"p": P, "y": Y, "g": list("aabbcc"), "t": [3, 1, 2, 6, 5, 4]}, index=list("uvwxyz"))
    columns = {"forecast": frame.p.sort_values(), "time": frame.t[::-1], "group": frame.g[::-1]}
    expected = verify.certify(frame, forecast="p", outcome="y", time="t", group="g").forecasts
    assert verify.certify(outcome=frame.y, **columns).forecasts == expected
    assert verify.certify(frame[["y"]], outcome="y", **columns).forecasts == expected
    assert brier({"p": frame.p.sort_values(), "y": frame.y}, forecast="p", outcome="y") == Fraction(59, 300)
    assert brier(forecast=frame.p[::-1].to_xarray(), outcome=frame.y.to_xarray()) == Fraction(59, 300)
    assert brier(frame.to_xarray(), forecast=frame.p[::-1].to_xarray(), outcome="y") == Fraction(59, 300)


def test_a_new_frame_goes_by_position_beside_the_labels_of_a_test_split():
    assert brier(forecast=pd.DataFrame(BOTH), outcome=pd.Series(Y, [9, 3, 7, 11, 20, 4])) == Fraction(59, 300)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"forecast": pd.Series(P, range(1, 7))}, "not hold the same labels"),
        ({"forecast": pd.Series(P, [0, 0, 1, 2, 3, 4])}, "labels repeat"),
        ({"forecast": pd.Series(P), "outcome": pd.Series(Y)[::-1]}, "just their positions"),
        ({"forecast": pd.Series(P)[::-1], "group": list("aabbcc")}, "'group' has none"),
    ],
)
def test_indexes_that_cannot_be_aligned_are_refused(columns, cause):
    with pytest.raises(verify.BadInput, match=cause):
        verify.audit(**{"outcome": pd.Series(Y)} | columns)


@pytest.mark.parametrize(
    "forecast",
    [
        {"rain": 0.7, "dry": 0.3},
        {"p_rain": 0.7, "p_dry": 0.3},
        {"dry": 0.3},
        Weather(0.7, 0.3),
        pd.Series({"rain": 0.7, "dry": 0.3}, dtype="float32"),
        pd.Series([0.3, 0.7]).sort_values(ascending=False),
        pd.Series([0.7]),
        pd.DataFrame({"Rain": [0.7], "Dry": [0.3]}),
        pd.DataFrame({"p_dry": [0.3]}),
        pl.DataFrame({"rain": [0.7], "dry": [0.3]}),
        pa.table({"rain": [0.7], "dry": [0.3]}),
        xr.DataArray([0.7, 0.3], coords={"sky": ["rain", "dry"]}),
        xr.DataArray(0.7),
        np.array([(0.7, 0.3)], [("rain", "f8"), ("dry", "f8")]),
        np.float32([[0.3, 0.7]]),
        [[0.3, 0.7]],
        pa.array([0.3, 0.7], pa.float32()),
    ],
)
def test_services_match_a_forecast_by_its_labels(forecast):
    monitor, forecaster = verify.Monitor(outcomes=["dry", "rain"]), verify.Forecaster(outcomes=["dry", "rain"])
    monitor.observe(forecast, "rain")
    forecaster.forecast(forecast)
    forecaster.observe("rain")
    assert monitor.result().brier == pytest.approx(0.09, abs=1e-15)
    assert forecaster.result().brier_given == pytest.approx({"given": 0.09}, abs=1e-15)


def test_services_refuse_what_leaves_doubt():
    with pytest.raises(verify.BadInput, match="list the outcomes as '0,1'"):
        verify.Monitor(outcomes=[1, 0]).observe(0.7, 1)
    with pytest.raises(verify.BadInput, match="not different outcomes"):
        verify.Monitor(outcomes=["dry", "rain"]).observe({"sun": 0.3, "snow": 0.7}, "rain")
    with pytest.raises(verify.BadInput, match="not different outcomes"):
        verify.Monitor().observe(Weather(0.7, 0.3), 1)


def test_keys_that_name_forecasters_are_not_outcomes():
    for names, terms in [(["model_0", "model_1"], {}), (["a", "b"], {"outcomes": ["a", "b"], "given": ["a", "b"]})]:
        forecaster = verify.Forecaster(**terms)
        forecaster.forecast(dict(zip(names, (0.3, 0.7), strict=True)))
        forecaster.observe(1)
        assert list(forecaster.result().brier_given) == names


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(st.integers(2, 12), st.sampled_from([1, 30, 300]), st.sampled_from(["f4", "f8"]), st.integers(0, 99))
def test_softmax_output_is_read_untouched(classes, spread, dtype, seed):
    random = np.random.default_rng(seed)
    logits = (spread * random.normal(size=(4, classes))).astype(dtype)
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    proba, y = powers / powers.sum(axis=1, keepdims=True), random.integers(classes, size=4)
    expected = ((proba - np.eye(classes)[y]) ** 2).sum(axis=1).mean() / (2 if classes == 2 else 1)
    monitor, wrapper = verify.Monitor(outcomes=range(classes)), Defence(range(classes), 1)
    for p, happened in zip(proba, y, strict=True):
        monitor.observe(p, happened)
    wrapper.learn(proba.tolist(), y.tolist())
    scores = [brier(forecast=proba, outcome=y), monitor.result().brier, wrapper.result().brier_given["model"]]
    assert list(map(float, scores)) == pytest.approx([expected] * 3, abs=1e-6)


@pytest.mark.parametrize("tiny", [1e-30, 1e-300, 5e-324])
def test_a_tiny_probability_stays_positive(tiny, tmp_path):
    exact = Fraction(str(tiny))
    assert seconds(load({"p": np.array([[1.0, tiny]]), "y": [0]}, forecast="p", outcome="y")) == [
        str(exact / (1 + exact))
    ]
    wrapper = Defence([0, 1], 1)
    wrapper.learn([[1.0, tiny]], [0])
    wrapper.save(tmp_path / "log.jsonl")
    assert str(exact) in (tmp_path / "log.jsonl").read_text()


def test_a_wrapper_plays_none_of_a_batch_that_has_a_bad_row():
    wrapper = Defence([0, 1], 2)
    with pytest.raises(verify.BadInput, match="not a distribution"):
        wrapper.learn([[0.5, 0.5], [0.9, 0.9]], [0, 1])
    wrapper.learn([[0.5, 0.5]] * 2, [0, 1])
    assert wrapper.result().rows == 2
