"""Untrusted searches that no one game owns: linear programs, searches of the simplex, and provers."""
