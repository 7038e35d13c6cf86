"""Games that a long-running service plays one call at a time, and that outlive it in a log."""

from verify.log_locks import LogError
from verify.online.forecaster import Forecaster
from verify.online.monitor import Monitor

__all__ = ["Forecaster", "LogError", "Monitor"]
