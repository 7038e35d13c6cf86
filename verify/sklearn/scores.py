"""From what a classifier says, be it probabilities or a decision function, to probabilities that can be calibrated."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from verify.kernel.errors import BadInput

Floats = NDArray[np.float64]
_LOG_SLOPES = (-3, 3)  # the range searched, for scores whose spread is 1


class Link(NamedTuple):
    """A softmax of decision scores. They have no natural scale, and on a wrong one probabilities round to 0 and 1."""

    slope: float
    offsets: Floats

    def apply(self, scores: Floats) -> Floats:
        # In column order, NumPy sums across a few classes several times faster.
        return np.asarray(softmax(np.multiply(scores, self.slope, order="F") + self.offsets, axis=1))


def fitted_link(scores: Floats, happened: NDArray[np.int64]) -> Link:
    """The one with the least log loss, of those that give average scores the classes' frequencies."""
    centres = scores.mean(axis=0)
    spread = float((scores - centres).std(axis=1).mean()) or 1.0
    log_counts = np.log(np.bincount(happened, minlength=len(centres)) + 1)

    def link(log_slope: float) -> Link:
        slope = float(np.exp(log_slope)) / spread
        return Link(slope, log_counts - slope * centres)

    def log_loss(log_slope: float) -> float:
        slope, offsets = link(log_slope)
        return -float(log_softmax(slope * scores + offsets, axis=1)[np.arange(len(happened)), happened].mean())

    return link(minimize_scalar(log_loss, bounds=_LOG_SLOPES, method="bounded").x)


def response_method(model: Any) -> str:
    for method in ("predict_proba", "decision_function"):
        if hasattr(model, method):
            return method
    raise BadInput(f"{type(model).__name__} has neither predict_proba nor decision_function")


def by_class(response: ArrayLike, method: str, classes: int) -> Floats:
    """What that method returned, with a column for each class. With two, a lone score is for the second."""
    scores = np.asarray(response, dtype=np.float64)
    if classes == 2 and method == "decision_function" and scores.shape[1:] in ((), (1,)):
        scores = np.stack([np.zeros(len(scores)), scores.ravel()]).T
    if scores.shape[1:] != (classes,):
        raise BadInput(f"{method} gave an array of shape {scores.shape}, not one column for each of {classes} classes")
    if not np.isfinite(scores).all():
        row = np.isfinite(scores).all(axis=1).argmin()
        raise BadInput(f"{method} gave NaN or infinity for row {row}, counting from 0")
    return scores
