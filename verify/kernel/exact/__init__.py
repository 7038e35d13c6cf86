"""Exact numbers: reading, rounding and ordering."""
