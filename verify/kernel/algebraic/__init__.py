"""Algebraic numbers, as polynomials in one isolated root. They need FLINT, which most games never load."""
