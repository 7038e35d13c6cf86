"""`verify.river.Defended`: a river classifier whose probabilities the standard Sceptic cannot beat."""

from collections.abc import Iterator, Sequence
from typing import Any

from river import base, linear_model, preprocessing

from verify.kernel.errors import BadInput, quoted
from verify.online.defence import Defence, Said
from verify.online.wrapper_pickles import with_live_game, with_plain_game


class Defended(base.Wrapper[base.Classifier], base.Classifier):
    """Defends a classifier's probabilities. Each `learn_one` certifies those that `predict_proba_one` gave before it.

    Wrap a whole pipeline: a step outside would change the features between the two calls.

    Parameters
    ----------
    classifier : river classifier
        Any classifier that has `predict_proba_one`.
    classes : sequence, default (False, True)
        Every label that can occur, from 2 to 100 of them.

    Attributes
    ----------
    forecaster
        The `verify.Forecaster` that holds the verdict and the certificate.

    Examples
    --------
    >>> from river import linear_model
    >>> model = verify.river.Defended(linear_model.LogisticRegression())
    >>> for x, y in [({"size": 1.0}, True), ({"size": -2.0}, False)]:
    ...     served = model.predict_proba_one(x)
    ...     model.learn_one(x, y)
    >>> model.forecaster.result().verdict
    'certified'
    """

    def __init__(self, classifier: base.Classifier, classes: Sequence[Any] = (False, True)) -> None:
        self.classifier = classifier
        self.classes = classes
        self.forecaster = Defence(classes, 1)

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """Give the forecast that `learn_one` on this row would play, if it came next.

        Parameters
        ----------
        x : dict
            The features.
        **kwargs
            For the classifier.

        Returns
        -------
        dict
            The probability of each class.
        """
        return dict(zip(self.classes, self.forecaster.preview([self._said(x, **kwargs)])[0], strict=True))

    def learn_one(self, x: dict[Any, Any], y: Any, **kwargs: Any) -> None:
        """Play this row, and let the classifier learn from it.

        Parameters
        ----------
        x : dict
            The features.
        y : object
            The label.
        **kwargs
            For the classifier.

        Raises
        ------
        BadInput
            If the label is not one of `classes`.
        """
        happened, said = self._position(y), self._said(x)
        self.classifier.learn_one(x, y, **kwargs)
        self.forecaster.learn([said], [happened])

    def __getstate__(self) -> dict[str, Any]:
        return with_plain_game(vars(self), "forecaster")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(with_live_game(state, "forecaster"))

    def _position(self, label: object) -> int:
        if label not in self.classes:
            raise BadInput(f"{quoted(label)} is not one of the classes {list(self.classes)}; list them all in classes=")
        return list(self.classes).index(label)

    def _said(self, x: dict[Any, Any], **kwargs: Any) -> Said:
        said = [0.0] * len(self.classes)
        for label, probability in self.classifier.predict_proba_one(x, **kwargs).items():
            said[self._position(label)] = probability
        return said

    @property
    def _wrapped_model(self) -> base.Classifier:
        return self.classifier

    @property
    def _multiclass(self) -> bool:
        return len(self.classes) > 2

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"classifier": preprocessing.StandardScaler() | linear_model.LogisticRegression()}
