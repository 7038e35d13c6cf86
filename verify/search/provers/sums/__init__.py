"""Proofs about sums and vectors of any length."""
