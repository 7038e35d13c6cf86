"""`verify.sklearn.Defended`: a scikit-learn classifier whose probabilities the standard Sceptic cannot beat."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from verify.kernel.betting.protocol import MAX_OUTCOMES
from verify.kernel.errors import BadInput, quoted
from verify.online.defence import Defence, Said
from verify.online.wrapper_pickles import with_live_game, with_plain_game


class Defended(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Wraps a classifier that has `predict_proba` (default: logistic regression).

    `fit` trains it and starts a game. Then call `predict_proba` on up to `max_open` rows, and `partial_fit` on the
    same rows once their labels are known. Those probabilities are certified by `forecaster_`, a `verify.Forecaster`.
    """

    def __init__(self, estimator: Any = None, *, max_open: int = 1) -> None:
        self.estimator = estimator
        self.max_open = max_open

    def fit(self, X: ArrayLike, y: ArrayLike, **params: Any) -> Self:
        """The Sceptic does not see these rows: a model is too sure of those that it was trained on."""
        labels = self._labels(X, y)
        if isinstance(self._model(), FrozenEstimator):
            _refuse_unused(params, self._model())
        model = clone(self._model()).fit(X, labels, **params)
        self.forecaster_, self.estimator_, self.classes_ = self._new_game(model, model.classes_), model, model.classes_
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, **params: Any) -> Self:
        """Play these rows, and let the classifier learn from them if it can. `params` are for the classifier."""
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
        happened, is_trained = _positions(labels, known), _is_fitted(model)
        said = _said(model, X, known) if is_trained else [None] * len(labels)
        if hasattr(model, "partial_fit") and not isinstance(model, FrozenEstimator):  # that one passes the call on
            model.partial_fit(X, labels, classes=known, **params)
        elif not is_trained:
            model.fit(X, labels, **params)
        else:
            _refuse_unused(params, model)
        game.learn(said, happened)
        self.forecaster_, self.estimator_, self.classes_ = game, model, known
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return np.array(self.forecaster_.preview(_said(self.estimator_, X, self.classes_)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _model(self) -> Any:
        return LogisticRegression() if self.estimator is None else self.estimator

    def _labels(self, X: ArrayLike, y: ArrayLike) -> NDArray[Any]:
        """The features are the wrapped classifier's to check: it may take text or data frames."""
        labels: NDArray[Any] = column_or_1d(validate_data(self, y=y, reset=False), warn=True)
        check_classification_targets(labels)
        check_consistent_length(X, labels)
        return labels

    def _new_game(self, model: Any, classes: NDArray[Any]) -> Defence:
        if not hasattr(model, "predict_proba"):
            raise BadInput(f"{type(model).__name__} has no predict_proba; wrap it in CalibratedClassifierCV")
        if not 2 <= len(classes) <= MAX_OUTCOMES:
            raise BadInput(f"there must be from 2 to {MAX_OUTCOMES} classes, and y has {len(classes)} class(es)")
        return Defence(classes.tolist(), self.max_open)

    @property
    def n_features_in_(self) -> Any:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        return self.estimator_.feature_names_in_

    def __getstate__(self) -> dict[str, Any]:
        return with_plain_game(super().__getstate__(), "forecaster_")

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(with_live_game(state, "forecaster_"))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forecaster_")

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self._model())
        tags.input_tags, tags.non_deterministic = inner.input_tags, inner.non_deterministic
        if inner.classifier_tags:
            tags.classifier_tags.poor_score = inner.classifier_tags.poor_score
            tags.classifier_tags.multi_class = inner.classifier_tags.multi_class
        return tags


def _refuse_unused(params: dict[str, Any], model: Any) -> None:
    if names := [name for name, value in params.items() if value is not None]:
        raise BadInput(
            f"{', '.join(names)} would be ignored: {type(model).__name__} does not learn from these rows, "
            "and the Sceptic counts each row once"
        )


def _positions(labels: NDArray[Any], classes: NDArray[Any]) -> list[int]:
    position = {label: w for w, label in enumerate(classes.tolist())}
    try:
        return [position[label] for label in labels.tolist()]
    except KeyError as unknown:
        raise BadInput(f"the label {unknown} is not one of the classes {classes}") from None


def _said(model: Any, X: ArrayLike, classes: NDArray[Any]) -> list[Said]:
    """A classifier that was fitted once may not have met every class."""
    probabilities = model.predict_proba(X)
    said = np.zeros((len(probabilities), len(classes)))
    said[:, _positions(model.classes_, classes)] = probabilities
    return list(said.tolist())


def _is_fitted(model: Any) -> bool:
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True
