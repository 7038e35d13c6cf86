"""Floating-point search for a play of a Sceptic or an algorithm at whose end something goes wrong."""
