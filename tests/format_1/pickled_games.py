"""The models inside the pickles here, and the play that the pickled games go on with.

The models keep no state, so that no release of scikit-learn or river can make them unreadable.
"""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class FirstFeature(ClassifierMixin, BaseEstimator):
    """Its probability is the first feature, in the manner of both scikit-learn and river."""

    classes_ = np.array([0, 1])

    def __reduce__(self):
        return FirstFeature, ()

    def __sklearn_is_fitted__(self):
        return True

    def fit(self, X, y):
        return self

    def predict_proba(self, X):
        return np.array([[1 - row[0], row[0]] for row in X])

    def learn_one(self, x, y):
        pass

    def predict_proba_one(self, x):
        return {False: 1 - x["p"], True: x["p"]}


def play_on(name, loaded):
    """The game, after a few more rounds."""
    if name == "sklearn":
        return loaded.partial_fit([[0.25], [0.5]], [1, 0]).forecaster_
    if name == "river":
        loaded.learn_one({"p": 0.25}, True)
        return loaded.forecaster
    loaded.observe(loaded.outcomes[1], id="day 5")
    if name == "spec":
        loaded.forecast(inputs={"x": 0.3, "sky": "cloudy"}, id="new")
    elif name == "randomized":
        loaded.forecast(id="new")
    else:
        loaded.forecast(0.3, groups={"city": "north"}, id="new")
    loaded.observe(loaded.outcomes[0], id="new")
    return loaded
