"""Uses each extra once. tools/check_install.py runs it with the oldest version that is allowed of each."""

import pickle

from distributed import LocalCluster
from river import linear_model, preprocessing
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

import verify
from verify.system.smt import SolverRun

ROWS, LABELS = [[0.1], [0.4], [0.6], [0.9]], [0, 1, 0, 1]


def use_river():
    model = verify.river.Defended(preprocessing.StandardScaler() | linear_model.LogisticRegression())
    for [x], label in zip(ROWS, LABELS, strict=True):
        model.predict_proba_one({"x": x})
        model.learn_one({"x": x}, bool(label))
    assert pickle.loads(pickle.dumps(model)).forecaster.result().rows == 4
    assert model.clone().forecaster.result().rows == 0


def use_scikit_learn():
    for classifier in (GaussianNB(), FrozenEstimator(GaussianNB().fit(ROWS, LABELS))):
        model = verify.sklearn.Defended(classifier).partial_fit(ROWS, LABELS, classes=[0, 1])
        assert model.predict_proba(ROWS).shape == (4, 2)
        assert pickle.loads(pickle.dumps(model.partial_fit(ROWS, LABELS))).forecaster_.result().rows == 8
        model = pickle.loads(pickle.dumps(verify.sklearn.Calibrated(classifier, cv=2).fit(ROWS * 2, LABELS * 2)))
        assert model.predict_proba(ROWS).min() > 0
        assert model.result().rows == 8


def use_dask():
    lemmas = [{"kind": "lemma", "variables": ["x"], "claim": claim} for claim in ("x * x >= 0", "x >= 0")]
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        result = verify.prove(*lemmas, scheduler=cluster.scheduler_address)
    assert [spec["verdict"] for spec in result.specs] == ["proved", "refuted"]


def use_cvc5():
    with SolverRun("cvc5", "(set-logic QF_NRA)(declare-const x Real)(assert (< (* x x) 0))(check-sat)", 60) as run:
        assert run.answer(60) == "unsat"


if __name__ == "__main__":
    use_river()
    use_scikit_learn()
    use_dask()
    use_cvc5()
