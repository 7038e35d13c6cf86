"""What `Calibrated` and `Defended` share as scikit-learn classifiers that wrap another."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from verify.kernel.betting.protocol import MAX_ADVISED_OUTCOMES
from verify.kernel.errors import BadInput


class Wrapper(MetaEstimatorMixin, ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A classifier that mends the probabilities of `estimator`, and leaves the features for that one to check."""

    estimator: Any
    estimator_: Any
    classes_: NDArray[Any]

    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]: ...

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give the likeliest class of each row.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            Whatever the classifier takes.

        Returns
        -------
        ndarray of shape (rows,)
            The labels.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _model(self) -> Any:
        return LogisticRegression() if self.estimator is None else self.estimator

    def _labels(self, X: ArrayLike, y: ArrayLike) -> NDArray[Any]:
        labels: NDArray[Any] = column_or_1d(validate_data(self, y=y, reset=False), warn=True)
        check_classification_targets(labels)
        check_consistent_length(X, labels)
        return labels

    @property
    def n_features_in_(self) -> Any:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        return self.estimator_.feature_names_in_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self._model())
        tags.input_tags, tags.non_deterministic = inner.input_tags, inner.non_deterministic
        if inner.classifier_tags:
            tags.classifier_tags.poor_score = inner.classifier_tags.poor_score
            tags.classifier_tags.multi_class = inner.classifier_tags.multi_class
        return tags


def is_frozen(model: Any) -> bool:
    """Whether `fit` leaves the classifier as it is, so that the rows are held out from it."""
    return is_frozen(model[-1]) if isinstance(model, Pipeline) else isinstance(model, FrozenEstimator)


def require_class_count(classes: NDArray[Any]) -> None:
    if not 2 <= len(classes) <= MAX_ADVISED_OUTCOMES:
        raise BadInput(f"there must be from 2 to {MAX_ADVISED_OUTCOMES} classes, and y has {len(classes)} class(es)")


def refuse_unused(params: dict[str, Any], model: Any) -> None:
    if names := [name for name, value in params.items() if value is not None]:
        raise BadInput(
            f"{', '.join(names)} would be ignored: {type(model).__name__} does not learn from these rows, "
            "and calibration counts each row once"
        )


def positions(labels: NDArray[Any], classes: NDArray[Any]) -> list[int]:
    """Of each label among the classes."""
    position = {label: w for w, label in enumerate(classes.tolist())}
    try:
        return [position[label] for label in labels.tolist()]
    except KeyError as unknown:
        raise BadInput(f"the label {unknown} is not one of the classes {classes}") from None


def shuffled_rows(count: int) -> NDArray[np.int64]:
    """An order of play that depends on nothing but the count. Held-out rows often come sorted by class."""
    return np.random.RandomState(0).permutation(count)  # unlike a Generator's, its stream is fixed for good
