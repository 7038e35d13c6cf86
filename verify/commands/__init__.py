"""The driver behind each verb. The command line and the Python API call the same functions."""

from verify.system.memory_cap import fit_threads_to_cap

fit_threads_to_cap()  # before any verb imports those libraries
