"""Exports certificates as Coq files, so that nobody need trust the kernel."""
