import pickle

import numpy as np
import pandas as pd
import pytest
from river import checks, datasets, linear_model, naive_bayes, preprocessing
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import read_records

import verify


@parametrize_with_checks([verify.sklearn.Defended(), verify.sklearn.Defended(GaussianNB(), max_open=8)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [
        verify.river.Defended(preprocessing.StandardScaler() | linear_model.LogisticRegression()),
        verify.river.Defended(naive_bayes.GaussianNB()),
    ],
    ids=str,
)
def test_rivers_own_checks(model):
    checks.check_estimator(model)


def certified(forecaster, folder):
    forecaster.save(folder / "run.jsonl")
    assert verify.check(folder / "run.jsonl").claim == "certified"
    return [record["p"] for record in read_records(folder / "run.jsonl") if "p" in record]


@pytest.mark.slow
@pytest.mark.parametrize(("batch", "max_open"), [(1, None), (5, 5), (50, None)])
def test_scikit_learn_certifies_what_it_predicted_and_mends_an_overconfident_model(tmp_path, batch, max_open):
    X, y = make_classification(900, n_informative=3, n_redundant=15, n_classes=3, flip_y=0.2, random_state=0)
    y = np.array(["ant", "bee", "cat"])[y]
    model, said = verify.sklearn.Defended(GaussianNB(), max_open=max_open).fit(X[:100], y[:100]), []
    for start in range(100, 900, batch):
        if start == 500:
            model = pickle.loads(pickle.dumps(model))
        said += model.predict_proba(X[start : start + batch]).tolist()
        model.partial_fit(X[start : start + batch], y[start : start + batch])
    assert np.array(certified(model.forecaster_, tmp_path), dtype=float) == pytest.approx(np.array(said), abs=1e-15)
    result = model.forecaster_.result()
    assert result.brier < result.brier_given["model"] - 0.02
    assert result.not_as_served == 0
    assert not hasattr(clone(model), "forecaster_")


def test_scikit_learn_wraps_a_trained_pipeline_of_text():
    texts, labels = ["good fine", "bad poor", "good", "poor"], ["yes", "no", "yes", "no"]
    trained = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, labels)
    model = verify.sklearn.Defended(FrozenEstimator(trained)).partial_fit(pd.Series(texts), labels)
    assert (model.predict(["good"])[0], model.forecaster_.result().comparisons["model"]["rows"]) == ("yes", 4)
    with pytest.raises(ValueError, match="not one of the classes"):
        model.partial_fit(["odd"], ["maybe"])


def test_river_certifies_what_it_predicted(tmp_path):
    model, said = verify.river.Defended(naive_bayes.GaussianNB()), []
    for x, y in datasets.Phishing():
        if len(said) == 500:
            model = pickle.loads(pickle.dumps(model))
        said.append(model.predict_proba_one(x)[True])
        model.learn_one(x, y)
    assert list(map(float, certified(model.forecaster, tmp_path))) == pytest.approx(said, abs=1e-15)
    result = model.forecaster.result()
    assert result.brier < result.brier_given["model"]
    assert result.not_as_served == 0
    assert model.clone().forecaster.result().rows == 0
    with pytest.raises(verify.BadInput, match="classes="):
        model.learn_one(x, "spam")


def test_the_test_helper_fails_on_evidence_and_on_too_few_rows():
    chance = np.random.default_rng(0)
    p = chance.random(2_000)
    assert verify.testing.assert_no_evidence(forecast=np.c_[1 - p, p], outcome=chance.random(2_000) < p)
    with pytest.raises(AssertionError, match=r"(?s)can be beaten.* The forecasts are too high.*\n +rows +Brier"):
        verify.testing.assert_no_evidence(forecast=p, outcome=chance.random(2_000) < p**2)
    with pytest.raises(AssertionError, match="cannot say"):
        verify.testing.assert_no_evidence(forecast=[0.9], outcome=[0])


def test_it_says_when_what_was_served_is_not_what_it_certified():
    defended = verify.river.Defended(linear_model.LogisticRegression())
    model = preprocessing.StandardScaler() | defended
    for x, y in datasets.Phishing().take(50):
        model.predict_proba_one(x)
        model.learn_one(x, y)
    result = defended.forecaster.result()
    assert result.not_as_served > 40
    assert "does not cover what was served" in result.summary


def test_scikit_learn_leaves_a_frozen_model_alone_and_survives_a_failed_start():
    X, y = make_classification(100, random_state=0)
    trained = GaussianNB().fit(X[:50], y[:50])
    verify.sklearn.Defended(FrozenEstimator(trained)).partial_fit(X[50:], y[50:])
    assert trained.class_count_.sum() == 50
    model = verify.sklearn.Defended()
    with pytest.raises(ValueError, match="class"):
        model.partial_fit(X[:1], y[:1], classes=[0, 1])
    assert model.partial_fit(X, y, classes=[0, 1]).score(X, y) > 0.8
    assert GridSearchCV(model, {"max_open": np.array([1, 4])}, cv=2).fit(X, y).best_score_ > 0.6


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_model_that_says_nan_sits_the_row_out():
    (X, y), model = make_classification(30, random_state=0), verify.sklearn.Defended(GaussianNB())
    for i in range(30):
        model.partial_fit(X[[i]], y[[i]], classes=[0, 1])
    result = model.forecaster_.result()
    assert 0 < result.comparisons["model"]["rows"] < result.rows - 1 == 29


@pytest.mark.parametrize("is_frozen", [True, False])
def test_scikit_learn_refuses_weights_that_no_one_would_use(is_frozen):
    X, y = make_classification(20, random_state=0)
    inner = FrozenEstimator(GaussianNB().fit(X, y)) if is_frozen else LogisticRegression()
    model = verify.sklearn.Defended(inner).fit(X, y)
    for method in [model.partial_fit, model.fit] if is_frozen else [model.partial_fit]:
        with pytest.raises(verify.BadInput, match="sample_weight would be ignored"):
            method(X, y, sample_weight=np.arange(20))
    assert model.partial_fit(X, y, sample_weight=None).forecaster_.result().rows == (40 if is_frozen else 20)


def test_scikit_learn_hands_weights_to_a_model_that_learns():
    X, y = make_classification(20, random_state=0)
    model = verify.sklearn.Defended(GaussianNB()).partial_fit(X, y, classes=[0, 1], sample_weight=np.full(20, 3))
    assert model.estimator_.class_count_.sum() == 60


def test_scikit_learn_refuses_a_new_max_open_in_mid_game():
    X, y = make_classification(20, random_state=0)
    model = verify.sklearn.Defended(GaussianNB()).fit(X, y).set_params(max_open=20)
    with pytest.raises(verify.BadInput, match="max_open is None"):
        model.partial_fit(X, y)
    assert model.fit(X, y).partial_fit(X, y).forecaster_.max_open == 20
