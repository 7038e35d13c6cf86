"""Hypothesis strategies for your own tests. Numbers are Fractions, and end points and ties come up often."""

from verify.fuzzing.strategies import approachable_games, forecasts, matrices, moves, plays, probabilities, sceptics

__all__ = ["approachable_games", "forecasts", "matrices", "moves", "plays", "probabilities", "sceptics"]
