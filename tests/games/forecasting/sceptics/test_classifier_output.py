"""Every entry point runs to the end on untouched `predict_proba` output. VERIFY_ROWS=1000 runs the long version."""

import os
import warnings

import numpy as np
import pytest

import verify

pytest.importorskip("sklearn")
from sklearn import (
    datasets,
    discriminant_analysis,
    ensemble,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    tree,
)

ROWS = int(os.environ.get("VERIFY_ROWS", "20"))
DATA = {
    "cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "iris": lambda: datasets.load_iris(return_X_y=True),
    "wine": lambda: datasets.load_wine(return_X_y=True),
    "five": lambda: datasets.make_classification(2_000, 12, n_informative=6, n_classes=5, random_state=0),
    "digits": lambda: datasets.load_digits(return_X_y=True),
}
MODELS = {
    "gaussian bayes": naive_bayes.GaussianNB,
    "multinomial bayes": naive_bayes.MultinomialNB,
    "tree": lambda: tree.DecisionTreeClassifier(min_samples_leaf=3, random_state=0),
    "forest": lambda: ensemble.RandomForestClassifier(7, random_state=0),
    "neighbours": lambda: neighbors.KNeighborsClassifier(3),
    "discriminant": discriminant_analysis.LinearDiscriminantAnalysis,
    "logistic": lambda: linear_model.LogisticRegression(C=1e4, max_iter=30),
    "network": lambda: neural_network.MLPClassifier((8,), learning_rate_init=0.02, max_iter=30, random_state=0),
}
IN_FLOAT32 = ["gaussian bayes", "discriminant", "logistic", "network"]


def predictions(data, model, precision):
    features, labels = DATA[data]()
    features = (features - features.min()).astype(precision)  # multinomial Bayes takes no negative feature
    train, test = np.array_split(np.random.default_rng(0).permutation(len(labels)), 2)
    with warnings.catch_warnings(action="ignore"):  # a fit that has not converged is as good a source as any
        fitted = MODELS[model]().fit(features[train], labels[train])
        return fitted.predict_proba(features[test[:ROWS]]), labels[test[:ROWS]]


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(
    ("model", "precision"), [*((x, "float64") for x in MODELS), *((x, "float32") for x in IN_FLOAT32)]
)
def test_every_row_is_played(data, model, precision):
    probabilities, labels = predictions(data, model, precision)
    outcomes = list(range(probabilities.shape[1]))
    audited = verify.audit(forecast=probabilities, outcome=labels, outcomes=outcomes)
    certified = verify.certify(forecast=probabilities, outcome=labels, outcomes=outcomes)
    forecaster, monitor = verify.Forecaster(outcomes=outcomes), verify.Monitor(outcomes=outcomes)
    for p, y in zip(probabilities, labels, strict=True):
        forecaster.forecast(p)
        forecaster.observe(y)
        monitor.observe(p, y)

    assert {audited.verdict, monitor.result().verdict} <= {"evidence", "no-evidence"}
    assert certified.verdict == forecaster.result().verdict == "certified"
    [figures] = audited.forecasters.values()
    assert figures["rows"] == certified.rows == forecaster.result().rows == monitor.result().rows == len(labels)


@pytest.mark.parametrize(("name", "classes", "rows"), [("forest-ten", 10, 1_920), ("bayes-five", 5, 3_272)])
def test_tables_on_which_newtons_method_cycles_are_certified(shared, name, classes, rows):
    columns = ",".join(f"c{w}" for w in range(classes))
    result = verify.certify(None, shared / "faults" / f"{name}-classes.csv.gz", forecast=columns, outcome="y")
    assert (result.verdict, result.rows) == ("certified", rows)


def test_a_wrappers_preview_needs_no_luck_with_newtons_method(monkeypatch):
    from verify.sklearn import Defended

    monkeypatch.setattr("verify.games.forecasting.solvers.many_portfolio._CELL_CHANGES", 0)
    features, labels = DATA["digits"]()
    model = Defended(naive_bayes.GaussianNB(), max_open=4).fit(features[:200], labels[:200])
    model.partial_fit(features[200:212], labels[200:212])
    assert model.predict_proba(features[212:232]).sum(axis=1) == pytest.approx([1] * 20)
    assert (model.forecaster_.result().verdict, model.forecaster_.result().rows) == ("certified", 12)
