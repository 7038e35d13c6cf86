"""Certificates of proofs: which obligations a spec has, and what its records establish."""
