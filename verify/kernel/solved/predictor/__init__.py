"""Optimal predictors: the NAND circuits of each size with the least Brier error on a language."""
