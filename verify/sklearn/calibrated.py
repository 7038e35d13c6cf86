"""`verify.sklearn.Calibrated`: a scikit-learn classifier whose probabilities are calibrated once, on held-out rows."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.model_selection import check_cv, cross_val_predict
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from verify.games.forecasting.advice import Calibration, calibration
from verify.kernel.errors import BadInput
from verify.online.defence import Defence
from verify.results.verb_results import ForecasterResult
from verify.results.wording import plural
from verify.sklearn.scores import Floats, Link, by_class, fitted_link, response_method
from verify.sklearn.wrapper import Wrapper, is_frozen, positions, refuse_unused, require_class_count, shuffled_rows


class Calibrated(Wrapper):
    """Calibrates a classifier's probabilities, in place of scikit-learn's `CalibratedClassifierCV`.

    **What `predict_proba` returns is not certified.** It is a fixed function, and later rows can beat any such
    function. `result()` and `save(path)` certify something else: a game in which the same learners forecast the
    held-out rows one at a time. For certified predictions, use `Defended` or `verify.Forecaster`.

    Parameters
    ----------
    estimator : classifier with `predict_proba` or `decision_function`, default: logistic regression
        For one that is already trained, give `FrozenEstimator(model)`, and fit on rows that it was not trained on.
        Any other is calibrated on its cross-validated predictions, and then trained on all the rows.
    cv : int, splitter or iterable of splits, default: 5 stratified folds
        Each row must be in exactly one test fold. A frozen model needs none.
    n_jobs : int, default: 1
        How many folds are trained at once.

    Attributes
    ----------
    estimator_ : the trained classifier
    classes_ : its labels, from 2 to 100 of them, in the order of the columns of `predict_proba`

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.frozen import FrozenEstimator
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = make_classification(300, random_state=0)
    >>> trained = GaussianNB().fit(X[:150], y[:150])
    >>> model = verify.sklearn.Calibrated(FrozenEstimator(trained)).fit(X[150:290], y[150:290])
    >>> model.predict_proba(X[290:]).shape
    (10, 2)
    """

    __module__ = "verify.sklearn"  # so that a pickle has the public name

    def __init__(self, estimator: Any = None, *, cv: Any = None, n_jobs: int | None = None) -> None:
        self.estimator = estimator
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None, **params: Any) -> Self:
        """Calibrate the classifier on these rows, and train it too unless it is frozen.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            Whatever the classifier takes.
        y : array-like of shape (rows,)
            The labels.
        groups : array-like, optional
            For the splitter.
        **params
            For the classifier. `sample_weight` is refused.

        Returns
        -------
        self

        Raises
        ------
        BadInput
            If the rows have fewer than 2 classes or more than 100, or a parameter would be ignored.
        """
        labels, model = self._labels(X, y), clone(self._model())
        method = response_method(model)
        if params.pop("sample_weight", None) is not None:
            raise BadInput("sample_weight would be ignored: calibration counts each row once")
        if is_frozen(model):
            refuse_unused(params | {"groups": groups}, model)
            require_class_count(model.fit(X, labels).classes_)
            response = getattr(model, method)(X)
        else:
            require_class_count(unique_labels(labels))
            model.fit(X, labels, **params)
            response = self._cross_validated(X, labels, groups, method, params)
        classes = np.asarray(model.classes_)
        happened, scores = np.array(positions(labels, classes)), by_class(response, method, len(classes))
        if len(np.unique(happened)) < 2:
            raise BadInput(f"every row has the class {labels[0]}; calibration needs rows of at least 2 classes")
        link = None if method == "predict_proba" else fitted_link(scores, happened)
        given, order = link.apply(scores) if link else scores, shuffled_rows(len(happened))
        self._given, self._happened = given[order], happened[order]
        self._calibration = calibration(self._given, self._happened)
        self._link = link._asdict() if link else None  # plain values, for a pickle
        self._method, self.estimator_, self.classes_ = method, model, classes
        self._games: list[Defence] = []  # the game, once it has been played
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give a probability for each row and class. None is 0, and none is certified.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            Whatever the classifier takes.

        Returns
        -------
        ndarray of shape (rows, classes)
            The columns are in the order of `classes_`.
        """
        check_is_fitted(self)
        scores = by_class(getattr(self.estimator_, self._method)(X), self._method, len(self.classes_))
        return self._calibration.apply(Link(**self._link).apply(scores) if self._link else scores)

    def result(self) -> ForecasterResult:
        """Give the verdict on the game over the held-out rows, which is played when it is first asked for.

        Returns
        -------
        ForecasterResult
            It does not cover what `predict_proba` returns.
        """
        result = self._game().result()
        result.keys["covers_predict_proba"] = False
        result.summary = (
            f"This is about a game over the {plural(len(self._happened), 'held-out row')}, shuffled and forecast one "
            f"at a time. It does not cover what predict_proba returns, for those rows or any others. {result.summary}"
        )
        return result

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the certificate of the game over the held-out rows.

        Parameters
        ----------
        path : path
            The file, for `verify.check`.
        """
        self._game().save(path)

    def _game(self) -> Defence:
        check_is_fitted(self)
        if not self._games:
            game = Defence(self.classes_.tolist(), max_open=1)
            game.learn(self._given.tolist(), self._happened.tolist())
            self._games.append(game)
        return self._games[0]

    def _cross_validated(
        self, X: ArrayLike, labels: NDArray[Any], groups: ArrayLike | None, method: str, params: dict[str, Any]
    ) -> Any:
        folds = list(check_cv(self.cv, labels, classifier=True).split(X, labels, groups))
        said = cross_val_predict(self._model(), X, labels, cv=folds, method=method, n_jobs=self.n_jobs, params=params)
        # A class that a fold was not trained on gets the lowest float for a score, which would swamp all others.
        is_unknown = said == np.finfo(said.dtype).min
        return np.where(is_unknown, said[~is_unknown].min(), said)

    def __getstate__(self) -> dict[str, Any]:
        state: dict[str, Any] = super().__getstate__()
        return state | {"_calibration": self._calibration.state(), "_games": []} if "_calibration" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_calibration" in state:
            self._calibration = Calibration.restore(state["_calibration"])
