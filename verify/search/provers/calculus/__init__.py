"""Proves inequalities with exp and log as a person would. Sample points choose each step, and the kernel checks it."""
