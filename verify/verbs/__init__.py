"""The driver behind each verb. The command line and the Python API call the same functions."""
