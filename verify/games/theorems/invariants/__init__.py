"""Guesses the invariants that a proof lacks. The kernel proves them like any others."""
