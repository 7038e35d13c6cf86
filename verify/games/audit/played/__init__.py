"""Audits that are played row by row: by a Sceptic of formulas or accounts, by a Monitor, and in format 1."""
