"""Proofs of what scalar formulas come to at a point: for witnesses, and for the rounds of a play."""

from verify.coq.points.point import Enclosed, Point

__all__ = ["Enclosed", "Point"]
