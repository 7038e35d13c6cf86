"""Searches of the simplex that know a move only by asking what it gains at a forecast."""
