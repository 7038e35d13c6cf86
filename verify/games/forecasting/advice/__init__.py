"""The learners behind the standard Sceptic's advice. No guarantee rests on them: they can cost only quality."""

from verify.games.forecasting.advice.adviser import Adviser, Calibration, Known, calibration

__all__ = ["Adviser", "Calibration", "Known", "calibration"]
