"""`verify.sklearn.Defended`: a scikit-learn classifier whose probabilities the standard Sceptic cannot beat."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from verify.kernel.errors import BadInput, quoted
from verify.online.defence import Defence, Said
from verify.online.wrapper_pickles import with_live_game, with_plain_game
from verify.sklearn.wrapper import Wrapper, is_frozen, positions, refuse_unused, require_class_count, shuffled_rows


class Defended(Wrapper):
    """Certifies a classifier's probabilities as it serves them, and goes on learning from their labels.

    `fit` starts a game. Then call `predict_proba` on some rows, and `partial_fit` on the same rows once their labels
    are known. To calibrate once and predict quickly, use `Calibrated`.

    Parameters
    ----------
    estimator : classifier with `predict_proba`, default: logistic regression
        For one that is already trained, give `FrozenEstimator(model)`.
    max_open : int, default: no limit
        The most rows that are played as one batch. The regret bounds grow with the largest batch.

    Attributes
    ----------
    forecaster_ : the `verify.Forecaster` that holds the verdict and the certificate
    estimator_ : the trained classifier
    classes_ : its labels, from 2 to 100 of them, in the order of the columns of `predict_proba`

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.frozen import FrozenEstimator
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = make_classification(300, random_state=0)
    >>> trained = GaussianNB().fit(X[:150], y[:150])
    >>> model = verify.sklearn.Defended(FrozenEstimator(trained)).fit(X[150:200], y[150:200])
    >>> served = model.predict_proba(X[200:210])
    >>> model.partial_fit(X[200:210], y[200:210]).forecaster_.result().verdict
    'certified'
    """

    __module__ = "verify.sklearn"  # so that a pickle has the public name

    def __init__(self, estimator: Any = None, *, max_open: int | None = None) -> None:
        self.estimator = estimator
        self.max_open = max_open

    def fit(self, X: ArrayLike, y: ArrayLike, **params: Any) -> Self:
        """Train the classifier and start a game. With a frozen one, the rows count as held out, and are played.

        Otherwise the Sceptic does not see them: a model is too sure of the rows that it was trained on.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            Whatever the classifier takes.
        y : array-like of shape (rows,)
            The labels.
        **params
            For the classifier.

        Returns
        -------
        self

        Raises
        ------
        BadInput
            If the classifier has no `predict_proba`, or a parameter would be ignored.
        """
        labels, model = self._labels(X, y), clone(self._model())
        if is_frozen(model):
            refuse_unused(params, model)
            params = {}
        known = model.fit(X, labels, **params).classes_
        game = self._new_game(model, known)
        if is_frozen(model):
            said, happened, order = _said(model, X, known), positions(labels, known), shuffled_rows(len(labels))
            game.learn([said[row] for row in order], [happened[row] for row in order])
        self.forecaster_, self.estimator_, self.classes_ = game, model, known
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, **params: Any) -> Self:
        """Play these rows, and let the classifier learn from them if it can.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            Whatever the classifier takes.
        y : array-like of shape (rows,)
            The labels.
        classes : array-like, optional
            Every label that can occur. It is needed on the first call, unless the classifier is trained.
        **params
            For the classifier.

        Returns
        -------
        self

        Raises
        ------
        BadInput
            If a label is not one of the classes, or `classes` or `max_open` has changed.
        """
        labels = self._labels(X, y)
        if self.__sklearn_is_fitted__():
            model, known, game = self.estimator_, self.classes_, self.forecaster_
            if classes is not None and not np.array_equal(unique_labels(classes), known):
                raise BadInput(f"classes={quoted(classes)} is not the same as before: {known}")
            if self.max_open != game.max_open:
                raise BadInput(f"max_open is {game.max_open} for the life of this game; call fit to start another")
        else:
            model = clone(self._model())
            if classes is None and not _is_fitted(model):
                raise BadInput("classes must be passed on the first call to partial_fit")
            known = model.classes_ if classes is None else unique_labels(classes)
            game = self._new_game(model, known)
        happened, is_trained = positions(labels, known), _is_fitted(model)
        said = _said(model, X, known) if is_trained else [None] * len(labels)
        if hasattr(model, "partial_fit") and not is_frozen(model):  # a frozen one passes the call on
            model.partial_fit(X, labels, classes=known, **params)
        elif not is_trained:
            model.fit(X, labels, **params)
        else:
            refuse_unused(params, model)
        game.learn(said, happened)
        self.forecaster_, self.estimator_, self.classes_ = game, model, known
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Give the forecasts that `partial_fit` on these rows would play, if it came next.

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
        return np.array(self.forecaster_.preview(_said(self.estimator_, X, self.classes_)))

    def _new_game(self, model: Any, classes: NDArray[Any]) -> Defence:
        if not hasattr(model, "predict_proba"):
            raise BadInput(f"{type(model).__name__} has no predict_proba; wrap it in verify.sklearn.Calibrated")
        require_class_count(classes)
        return Defence(classes.tolist(), self.max_open)

    def __getstate__(self) -> dict[str, Any]:
        return with_plain_game(super().__getstate__(), "forecaster_")

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(with_live_game(state, "forecaster_"))


def _said(model: Any, X: ArrayLike, classes: NDArray[Any]) -> list[Said]:
    """A classifier that was fitted once may not have met every class."""
    probabilities = model.predict_proba(X)
    said = np.zeros((len(probabilities), len(classes)))
    said[:, positions(model.classes_, classes)] = probabilities
    return list(said.tolist())


def _is_fitted(model: Any) -> bool:
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True
