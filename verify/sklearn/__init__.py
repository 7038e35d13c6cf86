"""Wrappers of scikit-learn classifiers: `Calibrated` is fitted once, and `Defended` goes on learning."""

from verify.sklearn.calibrated import Calibrated
from verify.sklearn.defended import Defended

__all__ = ["Calibrated", "Defended"]
