"""The comparison of any number of forecasters, from sums."""
