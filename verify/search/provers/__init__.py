"""Untrusted searches for evidence and for witnesses. The kernel checks whatever they find."""
