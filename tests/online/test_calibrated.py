import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs, make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, RidgeClassifier, SGDClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import read_records

import verify
from verify.sklearn import Calibrated, Defended


def rows(classes=3):
    """Rows to train on, to calibrate on and to test on. Their repeated features make naive Bayes too sure."""
    X, y = make_classification(1_500, n_informative=3, n_redundant=15, n_classes=classes, flip_y=0.2, random_state=0)
    y = np.array(["ant", "bee", "cat"])[y]
    return [(X[start : start + 500], y[start : start + 500]) for start in (0, 500, 1_000)]


def loss(model, X, y):
    return log_loss(y, model.predict_proba(X))


@parametrize_with_checks([Calibrated(cv=3), Calibrated(RidgeClassifier(), cv=3)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("wrapper", [Calibrated, Defended])
@pytest.mark.parametrize("is_in_pipeline", [False, True])
def test_fit_calibrates_a_frozen_model_on_rows_that_are_sorted_by_class(wrapper, is_in_pipeline):
    train, (X, y), test = rows()
    trained, order = GaussianNB().fit(*train), np.argsort(y)
    frozen = FrozenEstimator(trained)
    model = wrapper(make_pipeline(FunctionTransformer(), frozen) if is_in_pipeline else frozen).fit(X[order], y[order])
    assert loss(model, *test) < 0.8 * loss(trained, *test)
    assert trained.class_count_.sum() == 500


def test_an_untrained_model_is_calibrated_on_rows_that_it_has_not_seen():
    train, _, test = rows()
    model = Calibrated(DecisionTreeClassifier(random_state=0)).fit(*train)
    assert model.estimator_.score(*train) == 1
    assert loss(model, *test) < np.log(3)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("scorer", [RidgeClassifier(alpha=1e9), SGDClassifier(random_state=0, average=True)])
def test_a_decision_function_of_any_scale_is_enough(scorer, classes):
    train, held_out, test = rows(classes)
    frozen = FrozenEstimator(clone(scorer).fit(*train))
    ours, theirs = Calibrated(frozen).fit(*held_out), CalibratedClassifierCV(frozen, method="isotonic").fit(*held_out)
    assert loss(ours, *test) < min(0.97 * np.log(classes), 1.02 * loss(theirs, *test))


def test_a_hundred_classes_get_no_zero_even_if_no_held_out_row_has_them():
    X, y = make_blobs(600, centers=100, random_state=0)
    trained = DecisionTreeClassifier(random_state=0).fit(X, y)
    said = Calibrated(FrozenEstimator(trained)).fit(X[y < 90], y[y < 90]).predict_proba(X)
    assert said.shape == (600, 100)
    assert said.min() > 0
    assert said.sum(axis=1) == pytest.approx(1)


def test_frames_pipelines_and_groups():
    (X, y), *_ = rows()
    frame = pd.DataFrame(X).add_prefix("x")
    model = Calibrated(make_pipeline(StandardScaler(), GaussianNB()), cv=GroupKFold(3))
    model.fit(frame, pd.Series(y, dtype="category"), groups=np.arange(500) // 10)
    assert list(model.feature_names_in_) == list(frame)
    assert model.score(frame, y) > 0.5


def test_the_certificate_is_of_a_game_in_an_order_that_no_label_decides(tmp_path):
    train, (X, y), _ = rows(2)
    frozen, played = FrozenEstimator(GaussianNB().fit(*train)), []
    for name, labels in [("true", y[:60]), ("sorted", np.sort(y[:60]))]:
        model = Calibrated(frozen).fit(X[:60], labels)
        model.save(path := tmp_path / name)
        assert verify.check(path).claim == "certified"
        played.append(read_records(path))
    assert [record.get("given") for record in played[0]] == [record.get("given") for record in played[1]]
    assert (outcomes := [record["y"] for record in played[1] if "y" in record]) != sorted(outcomes)
    result = model.result()
    assert (result.rows, result.covers_predict_proba) == (60, False)
    assert "does not cover what predict_proba returns" in result.summary


def test_a_pickle_names_only_the_public_class():
    train, _, (X, _) = rows()
    model, named = Calibrated(GaussianNB()).fit(*train), set()
    result = model.result()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    loaded = Noting(io.BytesIO(pickle.dumps(model))).load()
    assert {name for name in named if name.startswith("verify")} == {"verify.sklearn.Calibrated"}
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
    assert loaded.result().to_dict() == result.to_dict()


def test_what_it_cannot_honour_is_refused():
    X, y = make_blobs(40, centers=4, random_state=0)
    frozen = FrozenEstimator(GaussianNB().fit(X, y))
    for model, labels, params, cause in [
        (GaussianNB(), y, {"sample_weight": np.arange(40)}, "sample_weight would be ignored"),
        (frozen, y, {"groups": y}, "groups would be ignored"),
        (frozen, y + 1, {}, "the label 4 is not one of the classes"),
        (frozen, y * 0, {}, "every row has the class 0"),
        (LinearRegression(), y, {}, "neither predict_proba nor decision_function"),
        (FrozenEstimator(SVC(decision_function_shape="ovo").fit(X, y)), y, {}, "one column for each of 4 classes"),
    ]:
        with pytest.raises(verify.BadInput, match=cause):
            Calibrated(model).fit(X, labels, **params)


@pytest.mark.filterwarnings("ignore:.*class")
def test_a_class_with_one_row_does_not_spoil_a_decision_function():
    (X, y), _, (X_test, y_test) = rows()
    model = Calibrated(RidgeClassifier()).fit(X, ["eel", *y[1:]])
    assert log_loss(y_test, model.predict_proba(X_test), labels=model.classes_) < 0.95 * np.log(3)
