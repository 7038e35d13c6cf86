"""Games that a long-running service plays one call at a time, and that outlive it in a log."""

from verify.online.forecaster import Forecaster
from verify.online.monitor import Monitor
from verify.system.locks import LogError

__all__ = ["Forecaster", "LogError", "Monitor"]
