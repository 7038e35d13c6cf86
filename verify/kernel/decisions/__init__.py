"""Decisions whose outcome is a number in a range. docs/decisions.md specifies the rules."""
