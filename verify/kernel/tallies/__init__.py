"""The standard audit: a witness over exact tallies.

A countable family of bettors is fixed in advance, with prior weights that sum to at most 1. If the forecasts are true,
the weighted sum of their capitals has mean at most 1, and any finite part of that sum is a lower bound on it. So a
search may see every outcome, and list the bettors that did well. docs/tallies.md specifies it all.
"""
