"""The learners behind the standard Sceptic's advice. No guarantee rests on them: they can cost only quality.

Inside this package the last axis of an array is its rows. Long products go through `einsum`, since the rounding of
`@` can depend on the number of threads and of rows.
"""

from verify.games.forecasting.advice.adviser import Adviser
from verify.games.forecasting.advice.fitted_once import Calibration, calibration
from verify.games.forecasting.advice.rows import Known

__all__ = ["Adviser", "Calibration", "Known", "calibration"]
