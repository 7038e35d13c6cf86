"""Untrusted searches for Forecaster's move. They see Sceptic's move, never an outcome, and only propose."""
