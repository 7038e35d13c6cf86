"""Processes, time limits, locks and progress: what depends on the operating system."""
