"""Checked proofs, written out for a reader. Nothing here bears on a verdict."""
